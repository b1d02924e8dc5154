//! The rays of a tile that may cross an instance at a seam. The raster leaves them to the walk.

use super::cells::Group;
use super::rectangle::{CELL, cells_in};
use super::target::Target;
use super::walk::Walk;
use crate::batch::Region;
use crate::instances::near_seams;
use lanecast_bvh::seams::Margin;
use lanecast_simd::{MAX_WIDTH, Simd, set_bits};

impl Walk {
    /// Adds them to `loose`, some more than once.
    #[inline(always)]
    pub fn find_seam_rays<S: Simd>(
        &self,
        s: S,
        target: &Target<'_>,
        tile: &Region,
        loose: &mut Vec<u32>,
    ) {
        for entered in &self.entered {
            for cell in cells_in(entered.seam_cells) {
                for group in (0..CELL / S::WIDTH).map(|index| Group { cell, index }) {
                    let rays = self.buffers.cells.ray_lanes(s, group);
                    if let Some(local) = target.local(s, Some(entered), rays)
                        && let Some(placed) = local.placed
                        && let (Some(seams), Some(map)) = (placed.seams, placed.map)
                        && let Some(bounds) = placed.geometry.tree.bounds()
                    {
                        let near = near_seams(s, seams, Margin::new(map, bounds), &local.rays);
                        loose.extend(
                            set_bits::<MAX_WIDTH>(near)
                                .map(|lane| group.ray::<S>(tile, lane) as u32),
                        );
                    }
                }
            }
        }
    }
}
