//! A part of a batch through one level of a scene: packets where they pay, and the wavefront for
//! the rest.

use super::batch::{Outcome, Output, Part};
use super::instances::Task;
use super::{
    packet::Packet,
    wavefront::{RayStack, Wavefront},
};
use crate::bvh::layout::Tree;
use lanecast_simd::{Isa, Simd, Simd8, vectorize};

/// Fewer rays than this are quicker one by one.
const SMALLEST_WAVEFRONT: usize = 12;

/// One thread's buffers for casting parts of batches.
#[derive(Default)]
pub(super) struct Caster {
    packet: Packet,
    wavefront: Option<Wavefront>,
    /// The rays that no packet took.
    loose: Vec<u32>,
    /// For the rays in flight among instances.
    outer_stacks: Vec<RayStack>,
}

impl Caster {
    /// Casts a part, and returns how many of its rays were invalid.
    pub fn cast<const ANY: bool>(
        &mut self,
        isa: Option<Isa>,
        tree: &Tree,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) -> usize {
        let alone = |index: usize, out: &mut Output<'_>| {
            let ray = part.ray(index);
            out.set::<ANY>(index, &tree.cast::<ANY>(isa, &ray).0);
            usize::from(!ray.is_valid())
        };
        let Some(isa) = isa.filter(|_| part.rays.len() >= SMALLEST_WAVEFRONT) else {
            return (0..part.rays.len()).map(|index| alone(index, out)).sum();
        };
        vectorize!(isa => |s| self.cast_tiles::<_, ANY>(s.wide(), tree, part, out));
        if self.loose.len() < SMALLEST_WAVEFRONT {
            return self.loose.iter().map(|&index| alone(index as usize, out)).sum();
        }
        vectorize!(isa => |s| {
            let wavefront = self.wavefront.get_or_insert_default();
            wavefront.cast::<_, ANY>(s, tree.view(), part, &self.loose, out)
        })
    }

    #[inline(always)]
    fn cast_tiles<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: &Tree,
        part: &Part<'_>,
        out: &mut Output<'_>,
    ) {
        let (view, Self { packet, loose, .. }) = (tree.view(), self);
        part.in_tiles(
            tree,
            loose,
            #[inline(always)]
            |tile| {
                let outcome = packet.cast::<S, ANY>(
                    s,
                    view,
                    #[inline(always)]
                    |group| part.lanes(s, tile, group),
                );
                if outcome != Outcome::GaveUp {
                    packet.write::<S, ANY>(s, view, tile, out);
                }
                outcome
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
        let (Self { packet, wavefront, loose, outer_stacks }, part) = (self, task.part);
        let Some(isa) = isa.filter(|_| part.rays.len() >= SMALLEST_WAVEFRONT) else {
            loose.clear();
            loose.extend(0..part.rays.len() as u32);
            return loose;
        };
        vectorize!(isa => |s| {

            part.in_tiles(&task.instances.tree, loose, #[inline(always)] |tile| {
                task.cast_tile::<_, ANY>(s.wide(), packet, tile, out)
            })
        });
        if loose.len() >= SMALLEST_WAVEFRONT {
            vectorize!(isa => |s| {
                let wavefront = wavefront.get_or_insert_default();
                task.cast_loose::<_, ANY>(s, wavefront, outer_stacks, loose, out)
            });
        }
        loose
    }
}
