//! Culling a world's objects.

use super::query::Query;
use super::routes::Positions;

use super::state::World;
use crate::{Error, Frustum, Origin, Visible};
use lanecast_core::memory;

/// The part of a [`Query`] that is about frusta.
#[derive(Clone, Copy, Debug)]
pub struct CullQuery<'a>(&'a [Frustum]);

impl World {
    /// Starts a query of which objects' bounds some frusta see. Planes are always visible.
    ///
    /// For a view that is far from zero, see [`Frustum::moved`].
    pub fn cull<'a>(
        &self,
        frusta: &'a (impl AsRef<[Frustum]> + ?Sized),
    ) -> Query<'a, CullQuery<'a>> {
        let frusta = frusta.as_ref();
        // A frustum is in `f64` in any frame, so it loses nothing about zero.
        let positions =
            Positions { count: frusta.len(), are_f32: true, get: |i: usize| frusta[i].corner() };
        Query::new(self.route(positions), frusta.len(), CullQuery(frusta))
    }
}

impl<'a> Query<'a, CullQuery<'a>> {
    /// Lists the sorted ids. Frustum i has those from `offsets[i]` up to `offsets[i + 1]`.
    ///
    /// # Errors
    /// Those of [`World::scene`] and [`Cull::visible`](crate::Cull::visible).
    pub fn visible(self, offsets: &mut Vec<usize>, ids: &mut Vec<u32>) -> Result<(), Error> {
        self.options.check_one_filter()?;
        let mut visible = Visible::new();
        self.fill_lists(usize::MAX, 1, offsets, ids, |block, counts, ids| {
            let frusta = memory::collect(
                block.rows.iter().map(|i| about(&self.question.0[i], block.origin)),
            )?;
            block.scene.cull(&frusta).with_options(block.common).visible(&mut visible)?;
            (0..frusta.len()).try_for_each(|i| {
                memory::push(counts, visible.get(i).len())?;
                memory::append(ids, visible.get(i))
            })
        })
    }
}

/// A frustum in the frame of an origin.
pub(super) fn about(frustum: &Frustum, origin: Origin) -> Frustum {
    frustum.shifted(origin.position().map(|x| -x))
}
