//! Disjoint sets whose members each agree or disagree with their set's first.

use lanecast_core::{Error, memory};

/// A union-find forest with a parity on each link.
pub struct SignedSets(Vec<Link>);

/// A member's parent, or in the end the lowest member of its set.
#[derive(Clone, Copy)]
pub struct Link {
    /// The other member.
    pub to: u32,
    /// Whether the two members disagree.
    pub is_flipped: bool,
}

impl SignedSets {
    /// Puts each of `count` members in a set of its own.
    pub fn new(count: usize) -> Result<Self, Error> {
        memory::collect((0..count as u32).map(|to| Link { to, is_flipped: false })).map(Self)
    }

    /// Joins the sets of two members. If they are in one set already, nothing changes.
    #[inline]
    pub fn join(&mut self, a: u32, b: u32, disagree: bool) {
        let (a, b) = (self.root(a), self.root(b));
        if a.to != b.to {
            let is_flipped = a.is_flipped ^ b.is_flipped ^ disagree;
            self.0[a.to.max(b.to) as usize] = Link { to: a.to.min(b.to), is_flipped };
        }
    }

    /// Each member's link to the lowest of its set.
    pub fn into_roots(mut self) -> Vec<Link> {
        // A parent is lower than its child, and so is done first.
        (0..self.0.len()).for_each(|member| self.skip_parent(member));
        self.0
    }

    #[inline]
    fn root(&mut self, member: u32) -> Link {
        let mut at = Link { to: member, is_flipped: false };
        while self.0[at.to as usize].to != at.to {
            self.skip_parent(at.to as usize);
            at = self.follow(at);
        }
        at
    }

    #[inline]
    fn skip_parent(&mut self, member: usize) {
        self.0[member] = self.follow(self.0[member]);
    }

    #[inline]
    fn follow(&self, link: Link) -> Link {
        let next = self.0[link.to as usize];
        Link { to: next.to, is_flipped: link.is_flipped ^ next.is_flipped }
    }
}
