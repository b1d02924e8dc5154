//! A hash of results that is the same on every machine.

use lanecast::packet::PacketHits;
use lanecast::{AnyHits, Hits, Pairs, Visible, VisibleObjects};

/// FNV-1a, a word at a time.
pub fn hash(words: impl IntoIterator<Item = u64>) -> u64 {
    let step = |hash: u64, word: u64| (hash ^ word).wrapping_mul(0x100_0000_01b3).rotate_left(29);
    words.into_iter().fold(0xcbf2_9ce4_8422_2325, step)
}

pub fn floats(values: &[f32]) -> u64 {
    hash(values.iter().map(|x| x.to_bits().into()))
}

fn integers(values: &[impl Copy + Into<u64>]) -> u64 {
    hash(values.iter().map(|&x| x.into()))
}

/// A buffer of results.
pub trait Checksum {
    fn checksum(&self) -> u64;
}

impl Checksum for PacketHits {
    fn checksum(&self) -> u64 {
        hash([floats(self.t()), floats(self.u()), floats(self.v()), integers(self.front())])
    }
}

impl Checksum for Hits {
    fn checksum(&self) -> u64 {
        let (t, uv) = (floats(self.t()), floats(self.uv().as_flattened()));
        hash([t, uv, integers(self.object()), integers(self.primitive())])
    }
}

impl Checksum for AnyHits {
    fn checksum(&self) -> u64 {
        integers(self.hit())
    }
}

impl Checksum for Pairs {
    fn checksum(&self) -> u64 {
        integers(self.as_slice().as_flattened())
    }
}

impl Checksum for Visible {
    fn checksum(&self) -> u64 {
        integers(self.get(0))
    }
}

impl Checksum for VisibleObjects {
    fn checksum(&self) -> u64 {
        hash([integers(self.ids()), floats(self.pixels())])
    }
}

impl Checksum for Vec<bool> {
    fn checksum(&self) -> u64 {
        integers(self)
    }
}

impl Checksum for Vec<f32> {
    fn checksum(&self) -> u64 {
        floats(self)
    }
}

/// Work that has no result of its own to check.
impl Checksum for () {
    fn checksum(&self) -> u64 {
        0
    }
}
