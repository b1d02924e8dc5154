//! Every face of a mesh against every other.

use crate::bodies::check_mesh;
use crate::{Error, Geometry};
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_scalar::intersection::cross;

/// [`Geometry::self_intersections`], but it tests every pair of faces.
pub fn self_intersections(mesh: &Geometry) -> SelfIntersectionQuery<'_> {
    SelfIntersectionQuery { mesh }
}

/// The reference for [`lanecast::SelfIntersectionQuery`](crate::SelfIntersectionQuery). It runs on
/// the caller's thread.
#[derive(Clone, Copy, Debug)]
#[must_use = "a search does nothing until it is collected"]
pub struct SelfIntersectionQuery<'a> {
    mesh: &'a Geometry,
}

impl SelfIntersectionQuery<'_> {
    /// Replaces the contents of `pairs` with the faces' indices, sorted, and the lower of each first.
    ///
    /// # Errors
    /// A geometry that is not triangles, or too little memory. `pairs` is then empty.
    pub fn collect(self, pairs: &mut Vec<[u32; 2]>) -> Result<(), Error> {
        pairs.clear();
        check_mesh(self.mesh)?;
        let mesh = self.mesh.shared().mesh();
        let corners = |face: u32| mesh.face(face).map(|i| Vec3::from(mesh.vertex(i)));
        let faces = || self.mesh.shared().primitives.indices().map(|index| index as u32);
        let later = |first: u32| faces().skip_while(move |&second| second <= first);
        let all = faces().flat_map(|first| later(first).map(move |second| [first, second]));
        let mut crossing = all.filter(|&[first, second]| cross(&corners(first), &corners(second)));
        in_default(|| crossing.try_for_each(|pair| memory::push(pairs, pair)))
            .inspect_err(|_| pairs.clear())
    }
}
