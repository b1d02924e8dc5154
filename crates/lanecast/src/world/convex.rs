//! Convex shapes in `f64` poses.

use super::extent::Extent;
use super::poses::POSE_WIDTHS;
use super::rows::{Rows, check_count, in_element};
use super::sites::Site;
use crate::{Convex, Error, Origin};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;

/// Shapes and pairs, for [`Convex::separations`] and [`Convex::overlaps`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConvexPairs {
    /// Each in its pose about an origin, and then copies about other origins.
    pub shapes: Vec<Convex>,
    /// The caller's pairs, in order, as indices of two shapes that share an origin near them.
    pub pairs: Vec<[u32; 2]>,
}

impl ConvexPairs {
    /// Gives each shape its [pose](Rows::pose), so that every pair is as precise as it would be alone.
    ///
    /// # Errors
    /// A bad pose, or not one for each shape.
    pub fn new<'a>(
        shapes: &[Convex],
        poses: impl Into<Rows<'a>>,
        pairs: &[[u32; 2]],
    ) -> Result<Self, Error> {
        let poses = poses.into();
        poses.check_width("poses", &POSE_WIDTHS)?;
        check_count(poses.len(), "poses", shapes.len(), "shapes")?;
        in_default(|| {
            let mut rigid = memory::with_capacity(shapes.len())?;
            for index in 0..shapes.len() {
                rigid.push(poses.rigid(index).map_err(|cause| in_element("pose", index, cause))?);
            }
            let position = |index: usize| rigid[index].place(Origin::ZERO);
            let site =
                Site::for_most((0..shapes.len()).map(|index| Extent::point(position(index))))?;
            let posed = |index: usize, origin| {
                Ok(shapes[index].clone().with_pose(rigid[index].about(Origin::ZERO, origin)?))
            };
            let mut all =
                Self { shapes: memory::with_capacity(shapes.len())?, pairs: memory::copy(pairs)? };
            for index in 0..shapes.len() {
                all.shapes.push(posed(index, site.origin)?);
            }
            // A pair that names no shape is refused later, and must not come to name a copy.
            let are_known =
                all.pairs.as_flattened().iter().all(|&index| (index as usize) < shapes.len());
            for pair in all.pairs.iter_mut().filter(|_| are_known) {
                if !site.holds(position(pair[0] as usize)) {
                    let origin = Extent::point(position(pair[0] as usize)).own_origin();
                    for index in pair {
                        memory::push(&mut all.shapes, posed(*index as usize, origin)?)?;
                        *index = all.shapes.len() as u32 - 1;
                    }
                }
            }
            Ok::<_, Error>(all)
        })
    }
}
