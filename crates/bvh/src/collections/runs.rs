//! Finding which of many consecutive runs of numbers holds one.

use lanecast_core::{Error, memory};

/// The starts of some runs, with a table that leaves a search only a few of them to look at.
#[derive(Clone, Debug, Default)]
pub(crate) struct Runs {
    starts: Vec<u32>,
    /// For each multiple of `1 << shift`, how many runs start before it.
    buckets: Vec<u32>,
    shift: u32,
}

impl Runs {
    /// The starts are in order. Of runs with one start, all but the last are empty.
    pub fn new(starts: Vec<u32>) -> Result<Self, Error> {
        let last = starts.last().copied().unwrap_or(0);
        let shift = (last as usize / (2 * starts.len() + 1) + 1).ilog2();
        let mut buckets: Vec<u32> = memory::zeroed((last >> shift) as usize + 2)?;
        starts.iter().for_each(|start| buckets[(start >> shift) as usize + 1] += 1);
        (1..buckets.len()).for_each(|i| buckets[i] += buckets[i - 1]);
        Ok(Self { starts, buckets, shift })
    }

    #[inline(always)]
    pub fn starts(&self) -> &[u32] {
        &self.starts
    }

    /// The index of the last run that starts at or before a number. There must be one.
    #[inline(always)]
    pub fn find(&self, number: u32) -> usize {
        match self.buckets.get((number >> self.shift) as usize..) {
            Some(&[first, end, ..]) => {
                let few = &self.starts[first as usize..end as usize];
                first as usize + few.partition_point(|&start| start <= number) - 1
            }
            _ => self.starts.len() - 1,
        }
    }

    /// The memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts) + size_of_val(&*self.buckets)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_search_of_them_all_does() {
        for count in [1u32, 2, 7, 300] {
            // Runs of no length, short ones and a few that are very long.
            let length =
                |i: u32| [0, 1, 12, 0, 5000, 3][(i.wrapping_mul(0x9e37_79b1) >> 8) as usize % 6];
            let starts =
                Vec::from_iter((0..count).map(|end| 4 + (0..end).map(length).sum::<u32>()));
            let runs = Runs::new(starts.clone()).unwrap();
            let near = starts.iter().flat_map(|&start| [start - 1, start, start + 1]);
            for number in near.chain([u32::MAX]).filter(|&number| number >= 4) {
                assert_eq!(runs.find(number), starts.partition_point(|&start| start <= number) - 1);
            }
        }
    }
}
