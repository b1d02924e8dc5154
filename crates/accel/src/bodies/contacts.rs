//! All the contacts of a body, with their seams mended.

use super::nearby::Limit;
use super::{Placed, is_within};
use lanecast_core::{Error, ErrorKind, error, memory};
use lanecast_scalar::narrow::Want;
use lanecast_scalar::seams::{Contact, Leader, Seams};
use std::cell::Cell;

/// A thread keeps room for no more contacts than this.
const MOST_KEPT: usize = 1 << 14;

/// The contacts of one pose.
#[derive(Default)]
pub struct Workspace {
    /// In the order of their ids.
    pub contacts: Vec<Contact>,
    pub(super) leaders: Vec<Leader>,
}

impl Workspace {
    /// Lends this thread's to `work`, so that a call need not allocate.
    pub fn with<R>(work: impl FnOnce(&mut Self) -> R) -> R {
        thread_local!(static KEPT: Cell<Workspace> = Cell::default());
        let mut own = KEPT.try_with(Cell::take).unwrap_or_default();
        let result = work(&mut own);
        if own.contacts.capacity() <= MOST_KEPT {
            _ = KEPT.try_with(|kept| kept.set(own));
        }
        result
    }

    /// The error for more contacts than the caller allows.
    pub fn too_many(limit: usize) -> Error {
        let message =
            format!("there are more than {limit} contacts; raise the limit to keep them all");
        error(ErrorKind::LimitExceeded, message)
    }

    /// A tree may give a primitive twice.
    fn sort(&mut self) {
        self.contacts.sort_unstable_by(|a, b| {
            let (index, gap) = (a.ids.body_primitive, a.separation.gap + 0.0);
            index
                .cmp(&b.ids.body_primitive)
                .then_with(|| gap.total_cmp(&(b.separation.gap + 0.0)))
                .then_with(|| a.ids.cmp(&b.ids))
        });
        self.contacts.dedup_by_key(|own| own.ids);
    }
}

impl Placed<'_> {
    /// Finds the contacts within a margin, unless there are more than `most`.
    pub fn contacts(&self, margin: f32, most: usize, space: &mut Workspace) -> Result<(), Error> {
        self.gather(Limit::within(margin), |own| is_within(own, margin), most, space)
    }

    /// Finds the contacts that a cast with this margin starts in.
    pub(super) fn touching(&self, margin: f64, space: &mut Workspace) -> Result<(), Error> {
        self.gather(Limit::new(margin), |_| true, usize::MAX, space)
    }

    fn gather(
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
                space.sort();
                outcome = outcome.clone().and(check_count(space, most));
            }
            if outcome.is_ok() { limit } else { Limit::STOP }
        });
        space.sort();
        outcome.and(check_count(space, most))?;
        let Workspace { contacts, leaders } = space;
        // The faces of a mesh have no depths to compare.
        let convex = if self.body.geometry.is_mesh() { &mut [] } else { &mut contacts[..] };
        for own in convex.chunk_by_mut(|a, b| a.ids.body_primitive == b.ids.body_primitive) {
            let body = &self.body.shape(own[0].ids.body_primitive);
            Seams { body, position: self.body.position, shape_of: |ids| self.shape_of(ids) }
                .mend(own, leaders);
        }
        contacts.sort_unstable_by_key(|own| own.ids);
        Ok(())
    }
}

fn check_count(space: &Workspace, most: usize) -> Result<(), Error> {
    if space.contacts.len() <= most { Ok(()) } else { Err(Workspace::too_many(most)) }
}
