//! A part of a batch through one level of a scene: the raster and packets where they pay, and
//! the wavefront for the rest.

use crate::accept::HitTest;
use crate::batch::{Backoff, Outcome, Output, Part, Region};
use crate::instances::Task;
use crate::packet::{Packet, PacketCost, PacketRays};
use crate::raster::{Raster, Target};
use crate::single::cast_in_tree;
use crate::steep::cast_steep;
use crate::wavefront::{RayStack, Wavefront};
use lanecast_bvh::tree::{LeafFilter, Tree, TreeRef};
use lanecast_core::paths::Path;
use lanecast_dispatch::interrupt::Every;
use lanecast_simd::{Isa, Simd, Simd8, vectorize};

/// Fewer rays than this are quicker one by one.
const SMALLEST_WAVEFRONT: usize = 5;
/// The same among instances, where a wavefront takes longer to start.
const SMALLEST_AMONG_INSTANCES: usize = 12;

/// One thread's buffers for casting parts of batches.
#[derive(Default)]
pub(crate) struct Caster {
    raster: Raster,
    packet: Packet,
    wavefront: Option<Wavefront>,
    /// The back-off from packets in the shared tree, and among the instances.
    pauses: [Backoff; 2],
    /// The rays that no tile took.
    loose: Vec<u32>,
    /// For a packet among instances.
    outer_bundle: Option<Box<PacketRays>>,
    /// For the rays in flight among instances.
    outer_stacks: Vec<RayStack>,
}

impl Caster {
    /// Casts a part, and returns how many of its rays were invalid.
    pub fn cast<const ANY: bool>(
        &mut self,
        isa: Option<Isa>,
        tree: &Tree,
        leaf_filter: LeafFilter<'_>,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let alone = |index: usize, out: &mut Output<'_>| {
            let ray = part.ray(index);
            out.set::<ANY>(index, &cast_in_tree::<ANY>(tree, leaf_filter, isa, &ray).0);
            usize::from(!ray.is_valid())
        };
        let Some(isa) = isa.filter(|_| part.rays.len() >= SMALLEST_WAVEFRONT) else {
            let mut rays = Every::<4>::default();
            let wanted = (0..part.rays.len()).take_while(|_| !rays.is_interrupted());
            return wanted.map(|index| alone(index, out)).sum();
        };
        self.loose.clear();
        self.raster.cast(
            isa,
            &|_| Some(Target::Shared(tree, leaf_filter)),
            part,
            out,
            &mut self.loose,
        );
        vectorize!(isa => |s| self.cast_tiles::<_, ANY>(s.wide(), tree, leaf_filter, part, out));
        vectorize!(isa => |s| part.drop_outside_rays::<_, ANY>(s.wide(), tree, &mut self.loose, out));
        if let Some(field) = tree.height_field().filter(|_| leaf_filter.skips_nothing()) {
            vectorize!(isa => |s| cast_steep::<_, ANY>(s, field, part, &mut self.loose, out));
        }
        if self.loose.len() < SMALLEST_WAVEFRONT {
            return self.loose.iter().map(|&index| alone(index as usize, out)).sum();
        }
        self.cast_loose::<ANY>(isa, tree.view().through(leaf_filter), part, None, out)
    }

    /// Casts a part at the hits that a test accepts. Returns how many rays were invalid.
    pub fn cast_tested<const ANY: bool>(
        &mut self,
        isa: Isa,
        tree: TreeRef<'_>,
        part: &Part<'_>,
        test: &HitTest<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        self.loose.clear();
        self.loose.extend(0..part.rays.len() as u32);
        self.cast_loose::<ANY>(isa, tree, part, Some(test), out)
    }

    fn cast_loose<const ANY: bool>(
        &mut self,
        isa: Isa,
        tree: TreeRef<'_>,
        part: &Part<'_>,
        test: Option<&HitTest<'_>>,
        out: &mut Output<'_>,
    ) -> usize {
        let wavefront = self.wavefront.get_or_insert_default();
        vectorize!(isa => |s| wavefront.cast::<_, ANY>(s, tree, part, &self.loose, test, out))
    }

    #[inline(always)]
    fn cast_tiles<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: &Tree,
        leaf_filter: LeafFilter<'_>,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) {
        let (view, Self { raster, packet, loose, pauses, .. }) =
            (tree.view().through(leaf_filter), self);
        part.in_tiles::<S>(
            &raster.left,
            tree.bounds(),
            &mut pauses[0],
            loose,
            #[inline(always)]
            |tile, loose| {
                let mut cost = PacketCost::new(tile.count);
                packet.bundle.load(
                    s,
                    tile.groups::<S>(),
                    0.0,
                    #[inline(always)]
                    |group| part.lanes(s, tile, group),
                );
                if !packet.cast::<S, ANY>(s, view, &mut cost) {
                    return Outcome::GaveUp;
                }
                Path::Packet.count();
                packet.write::<S, ANY>(s, view, tile, out);
                loose.extend(packet.bundle.irregular::<S>().map(|ray| tile.ray(ray) as u32));
                cost.outcome()
            },
        )
    }

    /// Offers a part's hits on instances to `out`. Returns the rays that are left to be cast one by
    /// one, which include all the invalid ones.
    pub fn cast_instances<const ANY: bool>(
        &mut self,
        isa: Option<Isa>,
        task: &Task<'_>,
        out: &mut Output<'_>,
    ) -> &[u32] {
        let (Self { raster, packet, wavefront, pauses, loose, outer_bundle, outer_stacks }, part) =
            (self, task.part);
        loose.clear();
        let Some(isa) = isa.filter(|_| part.rays.len() >= SMALLEST_AMONG_INSTANCES) else {
            loose.extend(0..part.rays.len() as u32);
            return loose;
        };
        let target = |tile: &Region| {
            let rays = (0..tile.rows).flat_map(|y| (0..tile.columns).map(move |x| tile.ray(x, y)));
            task.common_filter(rays).map(|filter| Target::Instances(task.scene, filter))
        };
        raster.cast(isa, &target, part, out, loose);
        let outer = outer_bundle.get_or_insert_default();
        vectorize!(isa => |s| task.cast_tiles::<_, ANY>(s.wide(), &raster.left, (outer, packet), &mut pauses[1], loose, out));
        if loose.len() >= SMALLEST_AMONG_INSTANCES {
            vectorize!(isa => |s| {
                let wavefront = wavefront.get_or_insert_default();
                task.cast_loose::<_, ANY>(s, wavefront, outer_stacks, loose, out)
            });
        }
        loose
    }
}
