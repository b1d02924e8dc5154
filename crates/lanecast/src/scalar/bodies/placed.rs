//! The questions about a body at one pose.

use super::pairs::{AllPairs, Part, distance, objects_of};
use crate::bodies::{Lists, Poses, Query, Question, checked_motion, options};
use crate::{Assembly, Body, BodyHit, Clearance, Contact, Contacts, Error, ErrorKind, Pose, Scene};
use lanecast_core::error;
use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::narrow::{Separation, Want};
use std::collections::BTreeSet;

/// [`Scene::place_one`], but each question tests every pair of primitives.
pub fn place<'a, B: Body>(scene: &'a Scene, body: &'a B, pose: B::Pose<'a>) -> PlacedBody<'a> {
    PlacedBody { query: Query::new(Some(scene), body), poses: pose.into() }
}

/// [`Assembly::place_one`], likewise.
pub fn place_assembly<'a>(assembly: &'a Assembly, poses: &'a [Pose]) -> PlacedBody<'a> {
    PlacedBody { query: Query::new(None, assembly), poses: poses.into() }
}

/// The reference for [`lanecast::PlacedBody`](crate::PlacedBody), whose errors it gives too.
///
/// Slides and the contacts of `solid` are searches through many poses, and have no brute-force form.
/// Their reference is [`Backend::Scalar`](crate::Backend::Scalar).
#[derive(Clone, Copy, Debug)]
#[must_use = "a placed body does nothing until it is asked a question"]
pub struct PlacedBody<'a> {
    query: Query<'a>,
    poses: Poses<'a>,
}

impl<'a> PlacedBody<'a> {
    options!();

    /// Whether it touches anything.
    pub fn collides(self) -> Result<bool, Error> {
        in_default(|| {
            for pairs in self.pairs(Question::Collisions)? {
                if self.touches(&pairs)? {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// Its nearest point to the scene; none if it sees nothing.
    pub fn clearance(self) -> Result<Option<Clearance>, Error> {
        in_default(|| {
            let mut all = Vec::new();
            for pairs in self.pairs(Question::Clearances)? {
                all.extend(pairs.nearest().map(|nearest| {
                    let Separation { gap, normal, point } = nearest.separation;
                    Clearance {
                        distance: distance(&nearest),
                        point: (pairs.position + point).rounded(),
                        body_point: (pairs.position + (point + normal * gap)).rounded(),
                        ids: nearest.ids,
                    }
                }));
            }
            all.retain(|found| self.query.within.is_none_or(|most| found.distance <= most));
            all.sort_by(|a, b| a.distance.total_cmp(&b.distance).then(a.ids.cmp(&b.ids)));
            Ok(all.first().copied())
        })
    }

    /// Replaces the contents of `contacts` with its own. With `solid`, it is an error.
    pub fn contacts(self, contacts: &mut Contacts) -> Result<(), Error> {
        *contacts = Contacts::new();
        let all = in_default(|| self.all_contacts())?;
        *contacts = Contacts(Lists { offsets: vec![0, all.len()], all });
        Ok(())
    }

    /// Replaces the contents of `objects` with the ids of those that it touches, in order.
    pub fn overlaps(self, objects: &mut Vec<u32>) -> Result<(), Error> {
        objects.clear();
        let mut all = BTreeSet::new();
        in_default(|| {
            for pairs in self.pairs(Question::Overlaps)? {
                for &(object, _) in &pairs.objects {
                    if self.touches(&AllPairs::new(pairs.part, &[object]))? {
                        all.insert(object.id);
                    }
                }
            }
            self.query.check_count(Question::Overlaps, all.len())
        })?;
        objects.extend(all);
        Ok(())
    }

    /// What it meets first as its position moves by `motion`.
    pub fn cast(self, motion: impl Into<[f32; 3]>) -> Result<Option<BodyHit>, Error> {
        let motion = checked_motion(0, motion.into())?;
        in_default(|| {
            let hit = |pairs: &AllPairs<'_>| {
                let (time, contact) = pairs.cast(motion, self.query.margin().into())?;
                Some(BodyHit {
                    t: time as f32,
                    point: (pairs.position + contact.separation.point).rounded(),
                    normal: contact.separation.normal.rounded(),
                    ids: contact.ids,
                })
            };
            Ok(self.pairs(Question::Casts)?.iter().map(hit).fold(None, BodyHit::earlier))
        })
    }

    fn touches(&self, pairs: &AllPairs<'_>) -> Result<bool, Error> {
        Ok(pairs.measured(Want::Distance).any(|pair| distance(&pair) <= self.query.margin())
            || self.query.is_solid && pairs.nested()?.is_some())
    }

    fn all_contacts(&self) -> Result<Vec<Contact>, Error> {
        if self.query.is_solid {
            let message = "solid contacts have no brute-force form; use the scalar back end";
            return Err(error(ErrorKind::Unsupported, message));
        }
        let mut all = Vec::new();
        for pairs in self.pairs(Question::Contacts)? {
            all.extend(pairs.contacts(self.query.margin())?.iter().map(|contact| Contact {
                point: (pairs.position + contact.separation.point).rounded(),
                normal: contact.separation.normal.rounded(),
                depth: 0.0 - distance(contact),
                ids: contact.ids,
            }));
        }
        self.query.check_count(Question::Contacts, all.len())?;
        all.sort_by_key(|contact| contact.ids);
        Ok(all)
    }

    /// Checks a question, and lists what it is about: each part against the scene, and an assembly's
    /// parts against each other. Beside a scene, those count only for collisions.
    fn pairs(&self, question: Question) -> Result<Vec<AllPairs<'a>>, Error> {
        self.query.check(question)?;
        let placed = (0..).zip(self.query.parts).zip(self.query.configuration(&self.poses)?);
        let parts: Vec<_> =
            placed.map(|((index, part), &pose)| Part::at(index, part.shared(), pose)).collect();
        let mut all = Vec::new();
        if let Some(objects) = self.query.scene.map(objects_of) {
            all.extend(parts.iter().map(|&part| AllPairs::new(part, &objects)));
        }
        if self.query.scene.is_none() || question == Question::Collisions {
            for pair in self.query.pairs.unwrap_or_default() {
                let [lower, higher] = pair.map(|index| parts[index as usize]);
                all.push(AllPairs::new(higher, &[lower.to_object()]));
            }
        }
        Ok(all)
    }
}
