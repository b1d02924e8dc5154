//! 64 close rays through the tree together. One slab test serves them all at a node, and each ray is
//! tested only at the leaves.

use super::candidates::{Candidates, IDLE, MAX_LEAVES, Place};
use super::columns::{Column, VectorColumns, groups};
use super::span::Span;
use crate::bvh::layout::{ARITY, LEAF_SIZE, Link, TreeRef};
use crate::ray::batch::{Outcome, Output, TILE_OCTETS, Tile};
use crate::walk::octant::Octant;
use crate::walk::stack::{Child, Children, StackMemory};
use bytemuck::Zeroable;
use lanecast_core::{Vec3, paths::Path};
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::{Reciprocals, Slabs};
use lanecast_simd::{Floats, Kernel, Lanes, Mask, RayLanes, Simd, Splat, lanes_in};
use std::hint::select_unpredictable;

/// A leaf costs a packet about this many nodes.
const LEAF_WORK: usize = 4;
/// With more work than this, the wavefront would have been quicker.
const COSTLY_WORK: usize = 600;
/// With this much, it is quicker to start again there.
const MAX_WORK: usize = LEAF_WORK * (MAX_LEAVES - 1);

const MAILBOXES: usize = 32;

/// Which groups have met a primitive in this pass. A spatial split puts one in several leaves.
#[derive(Clone, Copy, Default)]
struct Mailbox {
    id: u32,
    groups: u32,
}

/// The working memory of a packet, for any back end.
pub(crate) struct Packet {
    found: Candidates,
    inverse: Reciprocals<VectorColumns>,
    /// While one octant has its pass, where the other rays' ranges end.
    ends: Column,
    /// For each triangle of a leaf, what the first half of the filter gave.
    weights: [Column; LEAF_SIZE],
    /// By id, modulo their number.
    mailboxes: [Mailbox; MAILBOXES],
    pub work: usize,
    has_tested: bool,
}

impl Default for Packet {
    fn default() -> Self {
        Self {
            found: Candidates::new(),
            inverse: Reciprocals { near: Zeroable::zeroed(), far: Zeroable::zeroed() },
            ends: Zeroable::zeroed(),
            weights: Zeroable::zeroed(),
            mailboxes: Default::default(),
            work: 0,
            has_tested: false,
        }
    }
}

impl Packet {
    /// Casts a tile, whose groups `rays` gives.
    #[inline(always)]
    pub fn cast<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: impl Fn(usize) -> RayLanes<S>,
    ) -> Outcome {
        let (mut regular, mut signs) = (s.mask(S::ALL), [0u64; 3]);
        for group in 0..groups::<S>() {
            let rays = rays(group);
            regular = regular & rays.regular(s);
            for (signs, lanes) in signs.iter_mut().zip(rays.direction.to_array()) {
                *signs |= u64::from(lanes.sign_bits()) << (group * S::WIDTH);
            }
            self.found.rays.set(s, group, &rays);
            let Reciprocals { near, far } = Reciprocals::new(s, rays.direction);
            self.inverse.near.set(s, group, near);
            self.inverse.far.set(s, group, far);
        }
        if regular.bits() != S::ALL {
            return Outcome::GaveUp;
        }
        self.found.start(s);
        (self.work, self.has_tested) = (0, false);

        // The slab test needs one sign on each axis, so each octant has a pass of its own.
        let mut waiting = u64::MAX;
        while waiting != 0 {
            let [x, y, z] = signs.map(|signs| (signs >> waiting.trailing_zeros()) as u32 & 1);
            let alike = |signs: u64, sign: u32| signs ^ u64::from(sign).wrapping_sub(1);
            let pass = alike(signs[0], x) & alike(signs[1], y) & alike(signs[2], z);
            waiting &= !pass;
            if pass != u64::MAX {
                self.ends = self.found.rays.t_max;
                self.set_ends_outside(s, pass, false);
            }
            if !self.traverse::<S, ANY>(
                s,
                tree,
                pass.trailing_zeros() as usize,
                x | y << 1 | z << 2,
            ) {
                return Outcome::GaveUp;
            }
            if pass != u64::MAX {
                self.set_ends_outside(s, pass, true);
            }
        }
        Path::Packet.count();
        if self.work > COSTLY_WORK { Outcome::Costly } else { Outcome::Cheap }
    }

    /// Whether the last cast may have results other than misses.
    #[inline(always)]
    pub fn may_have_hit(&self) -> bool {
        self.has_tested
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
        self.found.write::<S, ANY>(s, tree, tile, out);
    }

    /// Makes the rays outside a pass idle, or gives them back their ranges.
    #[inline(always)]
    fn set_ends_outside<S: Simd>(&mut self, s: S, pass: u64, restore: bool) {
        let t_max = &mut self.found.rays.t_max;
        for group in 0..groups::<S>() {
            let end = if restore { self.ends.get(s, group) } else { s.splat(IDLE) };
            let within = s.mask((pass >> (group * S::WIDTH)) as u32);
            t_max.set(s, group, within.select(t_max.get(s, group), end));
        }
    }

    /// Takes the rays that are not idle, from `first` on, through the tree.
    /// Returns whether it got to the end.
    #[inline(always)]
    fn traverse<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        first: usize,
        signs: u32,
    ) -> bool {
        let (octant, eight) = (Octant::new(signs), s.eight());
        self.mailboxes = Default::default();
        let Span { mut slabs, fan, farthest: mut t_max } =
            Span::of(s, &self.found.rays, first, signs);
        // It holds a parent's line and a lane in place of a link, as a leaf needs its box.
        let mut memory = StackMemory::new();
        let (mut stack, mut link) = (memory.stack(), Link::ROOT);
        loop {
            slabs.t_max = eight.splat(t_max);
            let test = octant.test(eight, tree, link, &slabs);
            let (lanes, count) = octant.sorted_lanes(eight, tree.node(link), test.meets);
            let links = lanes & eight.splat(f32::from_bits(ARITY as u32 - 1))
                | eight.splat(f32::from_bits(link.0));
            stack.push_all(Children { links, entries: test.entries.permute(lanes), count });
            self.work += 1;

            link = loop {
                let Some(Child { link: place, .. }) = stack.pop(t_max) else { return true };
                if self.work >= MAX_WORK {
                    return false;
                }
                let child = tree.node(place).link(place.0 as usize % ARITY);
                if child.is_node() {
                    break child;
                }
                self.work += LEAF_WORK;
                if self.leaf::<S, ANY>(s, tree, place, octant, fan.as_ref()) {
                    (t_max, self.has_tested) = (self.found.rays.farthest(s), true);
                }
            };
        }
    }

    /// Tests a node's child that is a leaf. Returns whether any ray may have hit something in it.
    #[inline(always)]
    fn leaf<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        place: Link,
        octant: &Octant,
        fan: Option<&Fan>,
    ) -> bool {
        let lane = place.0 as usize % ARITY;
        let link = tree.node(place).link(lane);
        tree.prefetch(s.eight(), link);
        let [near, far] = octant.faces(tree, place);
        let near = s.splat3([near[0][lane], near[1][lane], near[2][lane]]);
        let far = s.splat3([far[0][lane], far[1][lane], far[2][lane]]);
        let active = match fan {
            Some(fan) => {
                let origin = s.splat3(fan.origin);
                self.groups_in::<S, true>(s, near - origin, far - origin)
            }
            None => self.groups_in::<S, false>(s, near, far),
        };
        if active == 0 {
            return false;
        }
        let leaf = tree.leaf(link);
        if let (Some(fan), Kind::Triangles) = (fan, leaf.kind()) {
            return self.fan_leaf::<S, ANY>(s, tree, link, active, fan);
        }
        let visit = self.found.note(link);
        with_kind!(leaf.kind(), |Shape| {
            for lane in lanes_in(leaf.used()) {
                let shape: Shape = leaf.shape(lane);
                for group in lanes_in(self.first_meetings(leaf.id(lane), active)) {
                    let filtered = Shape::filter(s, &self.found.rays.get(s, group), &Splat(&shape));
                    self.found.offer::<S, ANY>(
                        s,
                        tree,
                        group,
                        &filtered,
                        Place { link, visit, lane },
                    );
                }
            }
        });
        true
    }

    /// The bits of the groups that meet a box. If `RELATIVE`, it is measured from their origin.
    #[inline(always)]
    fn groups_in<S: Simd, const RELATIVE: bool>(
        &self,
        s: S,
        near: Vec3<S::F>,
        far: Vec3<S::F>,
    ) -> u32 {
        let mut active = 0;
        for group in (0..groups::<S>()).rev() {
            let rays = self.found.rays.get(s, group);
            let origin = if RELATIVE { s.splat3([0.0; 3]) } else { rays.origin };
            let inverse = Reciprocals {
                near: self.inverse.near.get(s, group),
                far: self.inverse.far.get(s, group),
            };
            let meets = Slabs::new(&RayLanes { origin, ..rays }, &inverse).test(near, far).meets;
            active = 2 * active + u32::from(meets.bits() != 0);
        }
        active
    }

    /// Those of the groups that have not yet met a primitive.
    #[inline(always)]
    fn first_meetings(&mut self, id: u32, groups: u32) -> u32 {
        let mailbox = &mut self.mailboxes[id as usize % MAILBOXES];
        let met = select_unpredictable(mailbox.id == id, mailbox.groups, 0);
        *mailbox = Mailbox { id, groups: met | groups };
        groups & !met
    }

    /// Tests a leaf of triangles against rays from one origin. Most groups pass beside most
    /// triangles, and which cannot be predicted, so the others are listed without a branch.
    #[inline(always)]
    fn fan_leaf<S: Simd, const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        active: u32,
        fan: &Fan,
    ) -> bool {
        Path::Fan.count();
        let leaf = tree.leaf(link);
        // A byte for each triangle, with a bit for each group that may hit it.
        let (triangles, mut pairs) = (fan.prepare(s.eight(), &leaf), 0u64);
        for lane in lanes_in(leaf.used() & !triangles.missed) {
            let (wanted, mut open) = (self.first_meetings(leaf.id(lane), active), 0);
            // With few groups, testing them all is quicker than a branch that cannot be predicted.
            let tested = if groups::<S>() <= 4 { (1 << groups::<S>()) - 1 } else { wanted };
            for group in lanes_in(tested) {
                let weight = triangles.weight(s, lane, self.found.rays.direction.get(s, group));
                self.weights[lane].set(s, group, weight);
                open |= u32::from(triangles.beside(s, lane, weight).bits() != S::ALL) << group;
            }
            pairs |= u64::from(open & wanted) << (lane * TILE_OCTETS);
        }
        if pairs == 0 {
            return false;
        }
        let visit = self.found.note(link);
        while pairs != 0 {
            let pair = pairs.trailing_zeros() as usize;
            let (lane, group) = (pair / TILE_OCTETS % LEAF_SIZE, pair % TILE_OCTETS);
            let (weight, rays) = (self.weights[lane].get(s, group), self.found.rays.get(s, group));
            let filtered = triangles.classify(s, lane, weight, &rays);
            self.found.offer::<S, ANY>(s, tree, group, &filtered, Place { link, visit, lane });
            pairs &= pairs - 1;
        }
        true
    }
}
