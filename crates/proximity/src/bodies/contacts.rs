//! All the contacts of a body, with their seams mended.

use super::nearby::Limit;
use super::touched::ObjectSet;
use super::{Placed, is_within};
use lanecast_bvh::collections::sort::double_key;
use lanecast_core::{Error, ErrorKind, error, memory};
use lanecast_scalar::narrow::{Core, Frame, Separation, Shape, Want};
use lanecast_scalar::seams::{Contact, Leader, PairIds, Seams, has_turned};
use lanecast_scalar::{Primitive, triangle::TriangleBody};
use std::cell::{Cell, RefCell};

/// A thread keeps room for no more contacts than this.
const MOST_KEPT: usize = 1 << 14;

/// The contacts or overlaps of one pose.
#[derive(Default)]
pub struct Workspace {
    /// In the order of their ids.
    pub contacts: Vec<Contact>,
    /// For overlaps.
    pub objects: RefCell<ObjectSet>,
    pub(super) leaders: Vec<Leader>,
    /// Contacts are large, so these are sorted in their place. Each ends with an index.
    keys: Vec<u128>,
    /// The contacts in the order of `keys`.
    sorted: Vec<Contact>,
    followed: Vec<Option<Separation>>,
    /// The triangle of each contact with a mesh.
    triangles: Vec<Option<TriangleBody<f64>>>,
}

impl Workspace {
    /// Lends this thread's to `work`, so that a call need not allocate.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KEPT: Cell<Workspace> = Cell::default());
        let mut workspace = KEPT.try_with(Cell::take).unwrap_or_default();
        let result = work(&mut workspace);
        if workspace.contacts.capacity().max(workspace.sorted.capacity()) <= MOST_KEPT {
            _ = KEPT.try_with(|kept| kept.set(workspace));
        }
        result
    }

    /// The error for more `results` than the caller allows.
    pub fn too_many(results: &str, limit: usize) -> Error {
        let message =
            format!("there are more than {limit} {results}; raise the limit to keep them all");
        error(ErrorKind::LimitExceeded, message)
    }

    /// Puts the contacts in the order of their ids. A tree may give a primitive twice.
    pub(super) fn sort(&mut self) -> Result<(), Error> {
        self.sort_keys(|Contact { ids, .. }| {
            (ids.object, u64::from(ids.primitive) << 32 | u64::from(ids.body_primitive))
        })?;
        self.keys.dedup_by_key(|key| *key >> 32);
        self.arrange()?;
        std::mem::swap(&mut self.contacts, &mut self.sorted);
        Ok(())
    }

    #[inline(always)]
    fn sort_keys(&mut self, key: impl Fn(&Contact) -> (u32, u64)) -> Result<(), Error> {
        let keys = self.contacts.iter().map(key).enumerate();
        self.keys.clear();
        memory::extend(
            &mut self.keys,
            keys.map(|(i, (high, low))| u128::from(high) << 96 | u128::from(low) << 32 | i as u128),
        )?;
        self.keys.sort_unstable();
        Ok(())
    }

    fn arrange(&mut self) -> Result<(), Error> {
        self.sorted.clear();
        memory::extend(
            &mut self.sorted,
            self.keys.iter().map(|&key| self.contacts[key as u32 as usize]),
        )
    }
}

impl<'a> Placed<'a> {
    /// Finds the contacts within a margin, unless there are more than `most`.
    pub fn contacts(&self, margin: f32, most: usize, space: &mut Workspace) -> Result<(), Error> {
        self.gather(Limit::within(margin), |contact| is_within(contact, margin), most, space)?;
        self.mend(&[], Some(margin), space)
    }

    /// Finds the contacts that a cast with this margin starts in. They keep their own gaps.
    pub(super) fn touching(&self, margin: f64, space: &mut Workspace) -> Result<(), Error> {
        self.touching_where(margin, &|_| true, space)
    }

    /// As [`touching`](Self::touching), for only the pairs that `counts` accepts.
    pub(super) fn touching_where(
        &self,
        margin: f64,
        counts: &dyn Fn(PairIds) -> bool,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        self.gather(Limit::new(margin), |contact| counts(contact.ids), usize::MAX, space)?;
        self.mend(&[], None, space)
    }

    /// Finds contacts, with their seams not yet mended.
    pub(super) fn gather(
        &self,
        limit: Limit,
        keeps: impl Fn(&Contact) -> bool,
        most: usize,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        space.contacts.clear();
        space.leaders.clear();
        let mut outcome = Ok(());
        self.each_nearby(limit, Want::Depth, &mut |found| {
            if keeps(found) {
                outcome = memory::push(&mut space.contacts, *found);
            }
            if space.contacts.len() / 2 > most {
                outcome = outcome.clone().and(space.sort()).and(check_count(space, most));
            }
            if outcome.is_ok() { limit } else { Limit::STOP }
        });
        outcome.and(space.sort()).and(check_count(space, most))
    }

    /// Mends the normals at seams. With a margin, it also mends the points and depths to match. `hulls`
    /// are in order, and stand for the primitives of some contacts.
    pub(super) fn mend(
        &self,
        hulls: &[(PairIds, Shape<'a>)],
        margin: Option<f32>,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        if space.contacts.is_empty() {
            return Ok(());
        } else if self.body.geometry.is_mesh() {
            // The faces of a mesh have no depths of their own to compare.
            return margin.map_or(Ok(()), |_| self.add_mesh_depths(&mut space.contacts));
        }
        let hull = |ids| Some(hulls[hulls.binary_search_by_key(&ids, |entry| entry.0).ok()?].1);
        self.fetch_triangles(|ids| hull(ids).is_none(), space)?;
        space.sort_keys(|contact| {
            (contact.ids.body_primitive, double_key(contact.separation.gap))
        })?;
        space.arrange()?;
        let Workspace { contacts, leaders, keys, sorted, followed, triangles, .. } = space;
        let mut later = &keys[..];
        for mended in sorted.chunk_by_mut(|a, b| a.ids.body_primitive == b.ids.body_primitive) {
            let keys = later.split_off(..mended.len()).unwrap_or_default();
            let place = |index: usize| keys[index] as u32 as usize;
            let body = &self.body.shape(mended[0].ids.body_primitive);
            let seams = Seams::new(
                body,
                self.body.position,
                #[inline(always)]
                |index| match triangles[place(index)] {
                    Some(triangle) => Some(Core::Triangle(triangle).into()),
                    None => Some(contacts[place(index)].ids)
                        .and_then(|ids| hull(ids).or_else(|| self.shape_of(ids))),
                },
            );
            let first = leaders.len();
            followed.clear();
            memory::extend(followed, mended.iter().map(|_| None))?;
            seams.mend(mended, leaders, followed);
            for (index, contact) in mended.iter_mut().enumerate() {
                let before = &contacts[place(index)].separation;
                if let Some(margin) = margin.filter(|_| has_turned(before, &contact.separation)) {
                    seams.remeasure((index, contact), before, &leaders[first..], margin.into());
                }
            }
        }
        keys.iter().zip(sorted).for_each(|(&key, mended)| contacts[key as u32 as usize] = *mended);
        Ok(())
    }

    /// Seams ask for each triangle several times. In one short loop, the trips to memory also overlap.
    fn fetch_triangles(
        &self,
        is_wanted: impl Fn(PairIds) -> bool,
        space: &mut Workspace,
    ) -> Result<(), Error> {
        space.triangles.clear();
        for same in space.contacts.chunk_by(|a, b| a.ids.object == b.ids.object) {
            let mesh = self.against.get(same[0].ids.object).filter(|own| own.geometry.is_mesh());
            let mesh = mesh
                .map(|own| (own.geometry.mesh(), Frame::of_object(own.map, self.body.position)));
            let triangle = |&Contact { ids, .. }| {
                let (mesh, frame) = mesh.as_ref().filter(|_| is_wanted(ids))?;
                Some(frame.triangle(&mesh.triangle(ids.primitive).widen()))
            };
            memory::extend(&mut space.triangles, same.iter().map(triangle))?;
        }
        Ok(())
    }
}

pub(super) fn check_count(space: &Workspace, most: usize) -> Result<(), Error> {
    if space.contacts.len() <= most { Ok(()) } else { Err(Workspace::too_many("contacts", most)) }
}
