//! Where a search puts its pairs.

use lanecast_core::Error;

/// Takes blocks of pairs, which it may change. An error ends the search.
pub(crate) type Sink<'a> = dyn FnMut(&mut Vec<[u32; 2]>) -> Result<(), Error> + 'a;

/// A sink is handed about this many pairs at a time.
pub(crate) const BLOCK_PAIRS: usize = 4096;

/// Keeps the pairs that `test` passes, under the names that it gives them, without a branch.
#[inline]
pub(crate) fn keep(pairs: &mut Vec<[u32; 2]>, test: impl Fn([u32; 2]) -> (bool, [u32; 2])) {
    let mut kept = 0;
    for i in 0..pairs.len() {
        let (passes, renamed) = test(pairs[i]);
        pairs[kept] = renamed;
        kept += usize::from(passes);
    }
    pairs.truncate(kept);
}
