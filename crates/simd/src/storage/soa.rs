//! Struct-of-arrays storage for any number of rays or shapes.

use super::fields::Rows;
use crate::OCTET;
use std::marker::PhantomData;

/// Values in blocks of eight, with a row for each field. The last block repeats its last value.
#[derive(Clone, Debug)]
pub struct Soa<T> {
    pub(crate) words: Vec<f32>,
    count: usize,
    marker: PhantomData<T>,
}

impl<T: bytemuck::Pod> Soa<T> {
    const BLOCK: usize = size_of::<T>() / size_of::<f32>() * OCTET;

    /// Stores the values.
    pub fn new(values: &[T]) -> Self {
        let mut words = vec![0.0; values.len().div_ceil(OCTET) * Self::BLOCK];
        for (block, values) in words.chunks_exact_mut(Self::BLOCK).zip(values.chunks(OCTET)) {
            for lane in 0..OCTET {
                Rows::write(block, OCTET, lane, &values[lane.min(values.len() - 1)]);
            }
        }
        Self { words, count: values.len(), marker: PhantomData }
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn block(&self, index: usize) -> Rows<'_> {
        Rows { words: &self.words[index * Self::BLOCK..][..Self::BLOCK], count: OCTET }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> T {
        self.block(index / OCTET).shape(index % OCTET)
    }
}
