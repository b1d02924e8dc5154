//! The subtrees that a walk has yet to visit, with the next on top.
//!
//! The memory is a local variable of whoever walks, so walks can nest. It is not cleared, as that
//! would take longer than many a ray does.

use crate::tree::{ARITY, Link, MAX_DEPTH};
use lanecast_simd::{Floats8, OCTET};
use std::mem::MaybeUninit;

/// Until so many subtrees have been pushed, a walk may take the oldest first.
const QUEUED: usize = 96;
/// After those, each level leaves all but one child behind, and a push writes a whole octet.
const CAPACITY: usize = QUEUED + (ARITY - 1) * MAX_DEPTH + 2 * OCTET;

/// Room for a [`Stack`].
pub struct StackMemory {
    links: [MaybeUninit<f32>; CAPACITY],
    entries: [MaybeUninit<f32>; CAPACITY],
}

/// A walk's stack. It borrows its memory, so that its length can stay in a register.
pub struct Stack<'a> {
    memory: &'a mut StackMemory,
    /// Everything below this has been written.
    length: usize,
}

/// A subtree, in which nothing comes before `entry`.
#[derive(Clone, Copy)]
pub struct Child {
    /// The node or leaf.
    pub link: Link,
    /// The least distance at which the query can meet it.
    pub entry: f32,
}

/// Some children of a node, in the first lanes, with the one to visit first last.
#[derive(Clone, Copy)]
pub struct Children<F> {
    /// The bits of each child's [`Link`].
    pub links: F,
    /// Nothing in a subtree comes before its entry.
    pub entries: F,
    /// How many lanes are in use.
    pub count: usize,
}

impl Default for StackMemory {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl StackMemory {
    /// Reserves the memory without clearing it.
    #[inline(always)]
    pub fn new() -> Self {
        Self {
            links: [const { MaybeUninit::uninit() }; CAPACITY],
            entries: [const { MaybeUninit::uninit() }; CAPACITY],
        }
    }

    /// An empty stack in this memory.
    #[inline(always)]
    pub fn stack(&mut self) -> Stack<'_> {
        Stack { memory: self, length: 0 }
    }
}

impl Stack<'_> {
    #[inline(always)]
    pub fn push(&mut self, link: Link, entry: f32) {
        self.memory.links[self.length].write(f32::from_bits(link.0));
        self.memory.entries[self.length].write(entry);
        self.length += 1;
    }

    #[inline(always)]
    pub fn push_all(&mut self, children: Children<impl Floats8>) {
        let range = self.length..self.length + OCTET;
        self.memory.links[range.clone()].write_copy_of_slice(&children.links.to_array());
        self.memory.entries[range].write_copy_of_slice(&children.entries.to_array());
        self.length += children.count.min(OCTET);
    }

    /// The next subtree of a walk that has taken those below `oldest`. At first that is the oldest, and
    /// later the newest, as only that bounds the memory.
    #[inline(always)]
    pub fn take(&mut self, oldest: &mut usize) -> Option<Link> {
        if *oldest >= self.length {
            return None;
        }
        let is_queue = self.length < QUEUED;
        let place = if is_queue { *oldest } else { self.length - 1 };
        (*oldest, self.length) =
            (*oldest + usize::from(is_queue), self.length - usize::from(!is_queue));
        // SAFETY: a push counts only what it has written.
        Some(Link(unsafe { self.memory.links[place].assume_init() }.to_bits()))
    }

    /// Drops subtrees until one begins at or before `bound`, and takes that. One that begins at
    /// `bound` may still win a tie.
    #[inline(always)]
    pub fn pop(&mut self, bound: f32) -> Option<Child> {
        loop {
            self.length = self.length.checked_sub(1)?;
            let StackMemory { links, entries } = &*self.memory;
            // SAFETY: a push checks its bounds, and counts only what it has written.
            let [link, entry] =
                [links, entries].map(|all| unsafe { all.get_unchecked(self.length).assume_init() });
            if entry <= bound {
                return Some(Child { link: Link(link.to_bits()), entry });
            }
        }
    }
}

/// A stack of a walk's own values, whose memory is not cleared either.
pub struct Frames<T, const N: usize> {
    values: [MaybeUninit<T>; N],
    /// Everything below this has been written.
    length: usize,
}

impl<T: Copy, const N: usize> Default for Frames<T, N> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<T: Copy, const N: usize> Frames<T, N> {
    /// An empty stack.
    #[inline(always)]
    pub fn new() -> Self {
        Self { values: [const { MaybeUninit::uninit() }; N], length: 0 }
    }

    /// Puts a frame on top.
    #[inline(always)]
    pub fn push(&mut self, value: T) {
        self.values[self.length].write(value);
        self.length += 1;
    }

    /// The top frame, unless the stack is empty.
    #[inline(always)]
    pub fn top(&mut self) -> Option<&mut T> {
        let value = self.values.get_mut(self.length.checked_sub(1)?)?;
        // SAFETY: a push counts only what it has written.
        Some(unsafe { value.assume_init_mut() })
    }

    /// Drops the top frame.
    #[inline(always)]
    pub fn pop(&mut self) {
        self.length = self.length.saturating_sub(1);
    }
}
