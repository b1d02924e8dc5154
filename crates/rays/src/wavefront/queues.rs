//! Which rays in flight wait for which step.

use lanecast_bvh::tree::Link;
use lanecast_simd::{Lanes, Mask, Simd, set_bits};

/// The rays in flight: enough to hide a trip to memory, and few enough that their nodes stay in the
/// first cache. A power of two, so that masking a number proves it to be in bounds.
pub(crate) const SLOTS: usize = 32;

/// A spare slot that holds no ray, so that work can be skipped with no branch.
pub(super) const NO_SLOT: usize = SLOTS;

/// The node or leaf that each slot visits next.
pub(crate) type Links = [Link; NO_SLOT + 1];
/// Those of slots whose rays have ended.
pub(crate) const NO_LINKS: Links = [Link::END; _];

/// The slots named by some bits.
#[inline(always)]
pub(crate) fn slots_in(bits: u32) -> impl Iterator<Item = usize> {
    set_bits::<SLOTS>(bits)
}

/// The bits of the slots that wait for each kind of step. A ray that has ended is in neither.
#[derive(Clone, Copy)]
pub(crate) struct Queues {
    pub nodes: u32,
    pub leaves: u32,
}

impl Queues {
    /// Sorts the slots into queues by the link that each visits next.
    #[inline(always)]
    pub fn new<S: Simd>(s: S, links: &Links) -> Self {
        // Under the exponent of 1, tags compare as floats.
        let (end, mut queues) =
            (s.splat(f32::from_bits(Link::END.0 | 1f32.to_bits())), Self { nodes: 0, leaves: 0 });
        for (i, links) in links[..SLOTS].chunks_exact(S::WIDTH).enumerate() {
            let tags = s.load_from(bytemuck::cast_slice(links))
                & s.splat(f32::from_bits(Link::TAG))
                | s.splat(1.0);
            queues.nodes |= tags.lt(end).bits() << (i * S::WIDTH);
            queues.leaves |= end.lt(tags).bits() << (i * S::WIDTH);
        }
        queues
    }

    #[inline(always)]
    pub fn busy(self) -> u32 {
        self.nodes | self.leaves
    }
}
