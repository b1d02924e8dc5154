//! Tables keyed by the caller's ids.

use lanecast_core::{Error, memory};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub(super) type IdMap = HashMap<u32, u32, BuildHasherDefault<IdHasher>>;

/// One multiplication. The standard hasher would take longer than the rest of a move.
#[derive(Default)]
pub(super) struct IdHasher(u64);

impl Hasher for IdHasher {
    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u32(byte.into()));
    }

    fn write_u32(&mut self, id: u32) {
        let product = (self.0 ^ u64::from(id)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        self.0 = product ^ product >> 32;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

/// A set of ids that is quick to say no.
#[derive(Default)]
pub(super) struct IdSet {
    sorted: Vec<u32>,
    /// A bit for each id, modulo their number.
    bits: Vec<u64>,
}

impl IdSet {
    /// Replaces the ids. Most that it is asked about will be below `range`.
    pub fn fill(&mut self, ids: impl Iterator<Item = u32>, range: usize) -> Result<(), Error> {
        self.sorted.clear();
        for id in ids {
            memory::push(&mut self.sorted, id)?;
        }
        self.sorted.sort_unstable();
        self.bits.clear();
        memory::resize(&mut self.bits, range.div_ceil(64).next_power_of_two(), 0)?;
        for &id in &self.sorted {
            let word = (id as usize / 64) & (self.bits.len() - 1);
            self.bits[word] |= 1 << (id % 64);
        }
        Ok(())
    }

    #[inline]
    pub fn may_contain(&self, id: u32) -> bool {
        self.bits[(id as usize / 64) & (self.bits.len() - 1)] >> (id % 64) & 1 != 0
    }

    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.may_contain(id) && self.sorted.binary_search(&id).is_ok()
    }
}
