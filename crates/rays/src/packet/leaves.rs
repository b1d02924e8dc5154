//! A packet against primitives: what its rays do at each leaf.

use super::bundle::PacketRays;
use super::candidates::Candidates;
use super::columns::{Column, RayColumns};
use super::cost::PacketCost;
use super::exact_step::LeafLane;
use super::traverse::{NodeHit, Visit};
use crate::batch::{GROUPS, Output, Tile};
use lanecast_bvh::tree::{LEAF_SIZE, Leaf, Link, TreeRef};
use lanecast_core::Triangle;
use lanecast_core::paths::Path;
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::fan::Fan;
use lanecast_simd::{Kernel, MAX_WIDTH, Mask, Simd, Splat, lanes_in, set_bits, vectorize};
use std::hint::select_unpredictable;

const MAILBOXES: usize = 32;

/// Which groups have met a primitive in a pass. A spatial split puts one in several leaves.
#[derive(Clone, Copy, Default)]
struct Mailbox {
    /// The primitive's id, above the three sign bits of the pass.
    key: u32,
    groups: u32,
}

/// The working memory of a packet, for any back end.
#[derive(Default)]
pub(crate) struct Packet {
    pub bundle: PacketRays,
    leaves: Leaves,
}

struct Leaves {
    found: Candidates,
    /// For each triangle of a leaf, what the first half of the filter gave.
    weights: [Column; LEAF_SIZE],
    /// By id, modulo their number.
    mailboxes: [Mailbox; MAILBOXES],
}

impl Default for Leaves {
    fn default() -> Self {
        Self {
            found: Candidates::new(),
            weights: bytemuck::Zeroable::zeroed(),
            mailboxes: Default::default(),
        }
    }
}

impl Packet {
    /// Casts the rays that its bundle was loaded with. Returns whether it got to the end.
    #[inline(always)]
    pub fn cast<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        cost: &mut PacketCost,
    ) -> bool {
        let Self { bundle, leaves } = self;
        leaves.found.start(s, &bundle.rays, tree.side());
        leaves.mailboxes = Default::default();
        bundle.walk::<S, false>(
            s,
            tree,
            0.0,
            cost,
            #[inline(always)]
            |meeting| leaves.test::<S, ANY>(s, tree, meeting),
        )
    }

    /// Whether the last cast may have results other than misses.
    #[inline(always)]
    pub fn may_have_hit(&self) -> bool {
        !self.leaves.found.is_empty()
    }

    /// Writes the results of the last cast.
    #[inline(always)]
    pub fn write<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        tile: Tile,
        out: &mut Output<'_>,
    ) {
        vectorize!(s, self.leaves.found.write::<S, ANY>(s, tree, &mut self.bundle.rays, tile, out));
    }
}

impl Leaves {
    #[inline(always)]
    fn test<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        meeting: NodeHit<'_>,
    ) -> Visit {
        let room = &mut None;
        let leaf = tree.leaf(meeting.link, room);
        if self.found.is_full() {
            return Visit::GaveUp;
        } else if let (Some(fan), Kind::Triangles) = (meeting.fan, leaf.kind()) {
            return self.test_fan::<S, ANY>(s, tree, meeting, fan);
        }
        let NodeHit { link, groups, count, lanes, rays, signs, .. } = meeting;
        // One ray against the leaf costs about 20 lanes of a group against one triangle.
        let lanes_in_groups = groups.count_ones() as usize * leaf.count() * S::WIDTH;
        if leaf.kind() == Kind::Triangles && 20 * (count as usize) < lanes_in_groups {
            self.test_sparse::<S, ANY>(s, tree, link, rays, groups, lanes);
        } else {
            self.test_groups::<S, ANY>(s, tree, link, rays, groups, signs);
        }
        Visit::Shortened
    }

    /// Tests a leaf of any kind against some groups.
    #[inline(never)]
    fn test_groups<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        rays: &mut RayColumns,
        groups: u32,
        signs: u32,
    ) {
        let room = &mut None;
        let (leaf, visit) = (tree.leaf(link, room), self.found.note(link));
        vectorize!(
            s,
            with_kind!(leaf.kind(), |Shape| {
                for lane in lanes_in(leaf.visible(s.eight())) {
                    let shape: Shape = leaf.shape(lane);
                    for group in set_bits::<GROUPS>(self.first_meetings(leaf, lane, signs, groups))
                    {
                        let filtered = Shape::filter(s, &rays.get(s, group), &Splat(&shape));
                        let filtered = tree.side().sift(s, filtered);
                        let place = LeafLane { group, link, visit, lane };
                        self.found.offer::<S, ANY>(s, tree, rays, &filtered, place);
                    }
                }
            })
        )
    }

    /// Tests a leaf of triangles against rays from one origin. Most groups pass beside most
    /// triangles, and which cannot be predicted, so the others are listed without a branch.
    #[inline(always)]
    fn test_fan<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        meeting: NodeHit<'_>,
        fan: &Fan,
    ) -> Visit {
        Path::Fan.count();
        let NodeHit { link, groups, rays, signs, .. } = meeting;
        let room = &mut None;
        let leaf = tree.leaf(link, room);
        // For each triangle, a bit for each group that may hit it.
        let (triangles, mut pairs) = (fan.prepare(s.eight(), &leaf), 0u128);
        let seen = leaf.visible(s.eight()) & !triangles.missed;
        if seen & triangles.doubtful != 0 {
            self.test_doubtful::<S, ANY>(s, tree, link, rays, groups, *fan);
        }
        for lane in lanes_in(seen & !triangles.doubtful & tree.side().lanes(triangles.front)) {
            let (edges, mut open) = (triangles.edges(s, lane), 0);
            for group in set_bits::<GROUPS>(groups) {
                let weight = edges.weight(rays.direction.get(s, group));
                self.weights[lane].set(s, group, weight);
                open |= u32::from(edges.beside(weight).bits() != S::ALL) << group;
            }
            pairs |= u128::from(open & self.first_meetings(leaf, lane, signs, groups))
                << (lane * GROUPS);
        }
        if pairs == 0 {
            return if seen & triangles.doubtful == 0 { Visit::Missed } else { Visit::Shortened };
        }
        let visit = self.found.note(link);
        while pairs != 0 {
            let pair = pairs.trailing_zeros() as usize;
            let (lane, group) = (pair / GROUPS % LEAF_SIZE, pair % GROUPS);
            let filtered =
                triangles.classify(s, lane, self.weights[lane].get(s, group), &rays.get(s, group));
            self.found.offer::<S, ANY>(
                s,
                tree,
                rays,
                &filtered,
                LeafLane { group, link, visit, lane },
            );
            pairs &= pairs - 1;
        }
        Visit::Shortened
    }

    /// Tests a fan's doubtful triangles, with the filter for any rays.
    #[cold]
    #[inline(never)]
    fn test_doubtful<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        rays: &mut RayColumns,
        groups: u32,
        fan: Fan,
    ) {
        let room = &mut None;
        let (leaf, mut visit) = (tree.leaf(link, room), None);
        vectorize!(s, {
            let triangles = fan.prepare(s.eight(), &leaf);
            for lane in lanes_in(leaf.visible(s.eight()) & triangles.doubtful) {
                let (edges, shape) = (triangles.edges(s, lane), leaf.shape::<Triangle>(lane));
                for group in set_bits::<GROUPS>(groups) {
                    if edges.beside_either_side(rays.direction.get(s, group)).bits() != S::ALL {
                        let filtered = Triangle::filter(s, &rays.get(s, group), &Splat(&shape));
                        let filtered = tree.side().sift(s, filtered);
                        let visit = *visit.get_or_insert_with(|| self.found.note(link));
                        let place = LeafLane { group, link, visit, lane };
                        self.found.offer::<S, ANY>(s, tree, rays, &filtered, place);
                    }
                }
            }
        })
    }

    /// Tests a leaf of triangles against a few rays, one by one.
    #[inline(never)]
    fn test_sparse<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        rays: &mut RayColumns,
        groups: u32,
        lanes: &[u32; GROUPS],
    ) {
        Path::Sparse.count();
        self.found.note(link);
        vectorize!(s, {
            let room = &mut None;
            let leaf = tree.leaf(link, room);
            for group in set_bits::<GROUPS>(groups) {
                for lane in set_bits::<MAX_WIDTH>(lanes[group]) {
                    self.found.offer_leaf::<S, ANY>(s, leaf, rays, group * S::WIDTH + lane);
                }
            }
        })
    }

    /// The bits of the groups that have not yet met a primitive in this pass.
    #[inline(always)]
    fn first_meetings(&mut self, leaf: Leaf<'_>, lane: usize, signs: u32, groups: u32) -> u32 {
        let id = leaf.id(lane);
        let (mailbox, key) = (&mut self.mailboxes[id as usize % MAILBOXES], id << 3 | signs);
        // The triangle may have come without its twin before.
        let is_known = (mailbox.key == key) & !leaf.has_twin(lane);
        let met = select_unpredictable(is_known, mailbox.groups, 0);
        *mailbox = Mailbox { key, groups: met | groups };
        groups & !met
    }
}
