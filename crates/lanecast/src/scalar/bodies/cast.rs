//! The first pair that a moving body brings within its margin.

use super::pairs::AllPairs;
use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::narrow::{ARRIVED, Cast, Shape, Want, separation};
use lanecast_scalar::seams::{Contact, Leader, PairIds};

type V = Vec3<f64>;

impl AllPairs<'_> {
    /// The time of the first contact that it closes on, and that contact.
    pub fn cast(&self, step: V, margin: f64) -> Option<(f64, Contact)> {
        if step.norm1() == 0.0 {
            return None;
        }
        // A touch at the very end counts, whichever way its time rounds.
        let end = 1.0 + power_of_two(-30);
        let mut hits = Vec::new();
        for (ids, shape, other) in self.iter() {
            let time = Cast { shape, step, margin }.time(other, end);
            if time <= end {
                hits.push((time.min(1.0), ids, shape, other));
            }
        }
        let starts_in_contact = hits.iter().any(|&(time, ..)| time == 0.0);
        if starts_in_contact && self.part.geometry.is_mesh() {
            let gaps = self.measured(Want::Distance).map(|pair| pair.separation.gap as f32);
            let least_gap = gaps.fold(f32::INFINITY, f32::min).into();
            let rounding = self.coordinate_size() * power_of_two(-21);
            hits.retain(|&(_, _, shape, other)| {
                Cast { shape, step, margin }.comes_closer(other, least_gap, rounding)
            });
        } else if starts_in_contact {
            let (contacts, leaders) = self.mended(self.touching(margin), None);
            let lean = self.rounding_of(step);
            let closes = |contact: &&Contact| contact.separation.normal.dot(step) < -lean;
            if let Some(&contact) = contacts.iter().find(closes) {
                return Some((0.0, contact));
            }
            hits.retain(|&(_, ids, _, other)| {
                contacts.iter().all(|contact| contact.ids != ids)
                    && !leaders.iter().any(|leader| is_seam(leader, ids, other))
            });
        }
        // Of times that are equal as they are reported, this keeps the first.
        let first = hits.into_iter().min_by(|a, b| (a.0 as f32).total_cmp(&(b.0 as f32)));
        let (time, ids, shape, other) = first?;
        Some((time, Contact { ids, separation: Cast { shape, step, margin }.arrival(other, time) }))
    }

    /// The pairs that a cast may take to have arrived before it moves.
    fn touching(&self, margin: f64) -> Vec<Contact> {
        let contact = |(ids, shape, other): (PairIds, &Shape<'_>, &Shape<'_>)| {
            let separation = separation(shape, other);
            let tolerance = 2.0 * ARRIVED * (shape.size() + other.size());
            (separation.gap <= margin + tolerance).then_some(Contact { ids, separation })
        };
        self.iter().filter_map(contact).collect()
    }

    /// How far a step along a slope may lean into it, for having been rounded.
    fn rounding_of(&self, step: V) -> f64 {
        step.norm1().min(self.coordinate_size()) * power_of_two(-22)
    }

    fn coordinate_size(&self) -> f64 {
        let corners =
            self.part.geometry.bounds().map_or([[0.0; 3]; 2], |aabb| [aabb.min, aabb.max]);
        let [low, high] = corners.map(|corner| V::from(corner).norm_max());
        self.position.norm1() + low.max(high)
    }
}

/// Whether a pair's shape ends in the plane of a surface that the body rests on.
fn is_seam(leader: &Leader, ids: PairIds, other: &Shape<'_>) -> bool {
    let heights = leader.height - leader.tolerance..=leader.height + leader.tolerance;
    leader.contact.ids.body_primitive == ids.body_primitive
        && heights.contains(&other.extent(leader.contact.separation.normal))
}
