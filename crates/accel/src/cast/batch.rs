//! One thread's share of a batch: packets where they pay, and the wavefront for the rest.

use super::packet::{Outcome, Packet};
use super::wavefront::Wavefront;
use super::{Output, Part};
use crate::Tree;
use lanecast_simd::{Isa, vectorize};

/// Fewer rays than this do not repay setting up a wavefront.
pub(super) const SMALLEST_WAVEFRONT: usize = 64;

/// One thread's buffers for casting parts of batches.
#[derive(Default)]
pub struct Caster {
    pub(super) wavefront: Option<Wavefront>,
    /// The rays that no packet took.
    pub(super) loose: Vec<u32>,
    /// For the rays in flight among instances.
    pub(super) outer_stacks: Vec<super::Stack>,
}

impl Caster {
    /// Casts a part, and returns how many of its rays were invalid.
    pub fn cast<const ANY: bool>(
        &mut self,
        (tree, isa): (&Tree, Option<Isa>),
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
        let view = tree.view();
        vectorize!(isa => |s| {
            let mut packet = Packet::new(s);
            part.in_tiles(tree, &mut self.loose, #[inline(always)] |first, row| {
                let first_ray = part.rays.start + first;
                let outcome = packet.cast::<ANY>(s, view, #[inline(always)] |y| part.source.lanes(s, first_ray + y * row));
                if outcome != Outcome::GaveUp {
                    packet.write::<ANY>(s, view, out, first, row);
                }
                outcome
            })
        });
        if self.loose.len() < SMALLEST_WAVEFRONT {
            return self.loose.iter().map(|&index| alone(index as usize, out)).sum();
        }
        vectorize!(isa => |s| {
            let wavefront = self.wavefront.get_or_insert_with(|| Wavefront::new(s));
            wavefront.cast::<_, ANY>(s, view, part, &self.loose, out)
        })
    }
}
