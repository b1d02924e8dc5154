//! A sparse array whose clones share all that has not been written since.
//!
//! It is a radix tree over pages, copied on write, so a clone costs nothing and a write costs one path.

use std::sync::Arc;

const BRANCH_BITS: u32 = 4;
const BRANCHES: usize = 1 << BRANCH_BITS;

/// Values by index, `N` to a page. One that was never written is absent, or the default.
#[derive(Clone, Default)]
pub(crate) struct PagedArray<T, const N: usize> {
    root: Branch<T, N>,
    /// The bits of a page's number that the tree spans.
    bits: u32,
}

#[derive(Clone, Default)]
enum Branch<T, const N: usize> {
    #[default]
    Empty,
    Fork(Arc<[Self; BRANCHES]>),
    Page(Arc<[T; N]>),
}

impl<T: Clone + Default, const N: usize> PagedArray<T, N> {
    #[inline(always)]
    pub fn get(&self, index: u32) -> Option<&T> {
        let (page, mut branch, mut bits) = (index as usize / N, &self.root, self.bits);
        if (page as u64) >> bits != 0 {
            return None;
        }
        while let Branch::Fork(branches) = branch {
            bits -= BRANCH_BITS;
            branch = &branches[(page >> bits) % BRANCHES];
        }
        if let Branch::Page(values) = branch { Some(&values[index as usize % N]) } else { None }
    }

    #[inline]
    pub fn get_mut(&mut self, index: u32) -> &mut T {
        &mut self.page_mut(index as usize / N)[index as usize % N]
    }

    /// Writes values. That is quickest in the order of their indices.
    pub fn extend(&mut self, values: impl Iterator<Item = (u32, T)>) {
        let mut values = values.map(|(index, value)| (index as usize, value)).peekable();
        while let Some(number) = values.peek().map(|(index, _)| index / N) {
            let page = self.page_mut(number);
            while let Some((index, value)) = values.next_if(|(index, _)| index / N == number) {
                page[index % N] = value;
            }
        }
    }

    /// Gives an index the default, and frees its page if `is_vacant` then holds for all of that.
    pub fn remove(&mut self, index: u32, is_vacant: fn(&T) -> bool) {
        if self.get(index).is_some() {
            self.root.remove(index as usize, self.bits, is_vacant);
        }
    }

    /// The values in the pages that exist, in order, with their indices.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let page = |first| self.root.first_page(first, 0, self.bits);
        let pages = std::iter::successors(page(0), move |&(number, _)| page(number + 1));
        pages.flat_map(|(number, values)| {
            values
                .iter()
                .enumerate()
                .map(move |(i, value)| ((number as usize * N + i) as u32, value))
        })
    }

    /// The memory that its pages take.
    pub fn bytes(&self) -> usize {
        self.iter().count() * size_of::<T>()
    }

    fn page_mut(&mut self, page: usize) -> &mut [T; N] {
        while (page as u64) >> self.bits != 0 {
            if !matches!(self.root, Branch::Empty) {
                let mut branches: [Branch<T, N>; BRANCHES] = Default::default();
                branches[0] = std::mem::take(&mut self.root);
                self.root = Branch::Fork(Arc::new(branches));
            }
            self.bits += BRANCH_BITS;
        }
        let (mut branch, mut bits) = (&mut self.root, self.bits);
        loop {
            match branch {
                Branch::Empty if bits > 0 => *branch = Branch::Fork(Arc::default()),
                Branch::Empty => {
                    *branch = Branch::Page(Arc::new(std::array::from_fn(|_| T::default())))
                }
                Branch::Fork(branches) => {
                    bits -= BRANCH_BITS;
                    branch = &mut Arc::make_mut(branches)[(page >> bits) % BRANCHES];
                }
                Branch::Page(values) => return Arc::make_mut(values),
            }
        }
    }
}

impl<T: Clone + Default, const N: usize> Branch<T, N> {
    fn remove(&mut self, index: usize, bits: u32, is_vacant: fn(&T) -> bool) {
        let is_empty = match self {
            Self::Empty => true,
            Self::Fork(branches) => {
                let (branches, bits) = (Arc::make_mut(branches), bits - BRANCH_BITS);
                branches[((index / N) >> bits) % BRANCHES].remove(index, bits, is_vacant);
                branches.iter().all(|branch| matches!(branch, Self::Empty))
            }
            Self::Page(values) => {
                Arc::make_mut(values)[index % N] = T::default();
                values.iter().all(is_vacant)
            }
        };
        if is_empty {
            *self = Self::Empty;
        }
    }

    /// The first page from `least` on, in a branch that begins at page `start`, and its number.
    fn first_page(&self, least: u64, start: u64, bits: u32) -> Option<(u64, &[T; N])> {
        match self {
            Self::Empty => None,
            Self::Page(values) => (start >= least).then_some((start, values)),
            Self::Fork(branches) => {
                let bits = bits - BRANCH_BITS;
                (least.saturating_sub(start) >> bits..BRANCHES as u64)
                    .find_map(|i| branches[i as usize].first_page(least, start + (i << bits), bits))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::BTreeMap;

    #[test]
    fn each_clone_keeps_its_own_values_and_empty_pages_go() {
        let (mut paged, mut map) = (PagedArray::<u32, 4>::default(), BTreeMap::new());
        let mut versions = Vec::new();
        for step in 1..3000u32 {
            let index = step.wrapping_mul(0x9e37_79b1) >> [31, 26, 22, 0][step as usize % 4];
            let index = if step == 2000 { u32::MAX } else { index };
            if step % 3 == 0 {
                paged.remove(index, |&value| value == 0);
                map.remove(&index);
            } else {
                paged.extend([(index, step)].into_iter());
                map.insert(index, step);
            }
            versions.extend((step % 97 == 1).then(|| (paged.clone(), map.clone())));
        }
        map.keys().for_each(|&index| paged.remove(index, |&value| value == 0));
        assert_eq!(paged.bytes(), 0);
        for (paged, map) in versions {
            assert!(
                paged.iter().filter(|entry| *entry.1 != 0).eq(map.iter().map(|(&i, v)| (i, v)))
            );
            assert!(map.iter().all(|(&index, value)| paged.get(index) == Some(value)));
        }
    }
}
