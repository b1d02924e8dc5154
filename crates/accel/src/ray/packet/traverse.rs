//! 64 close rays through the tree together. One slab test serves them all at a node, and each ray is
//! tested only at the leaves.

use super::candidates::{Candidates, Group, MAX_LEAVES, Place};
use super::span::Span;
use crate::bvh::layout::{ARITY, LEAF_SIZE, Link, TreeRef};
use crate::ray::batch::{Outcome, Output, TILE, Tile};
use crate::walk::octant::Octant;
use crate::walk::stack::{Children, StackMemory};
use lanecast_core::{Vec3, paths::Path};
use lanecast_scalar::{Kind, with_kind};
use lanecast_simd::fan::Fan;
use lanecast_simd::slab::Slabs;
use lanecast_simd::triangle::Terms;
use lanecast_simd::{
    Floats, Floats8, Kernel, Lanes, Mask, OCTET, RayLanes, Simd8, Splat, lanes_in,
};
use std::hint::select_unpredictable;

/// A leaf costs a packet about this many nodes.
const LEAF_WORK: usize = 4;
/// With more work than this, the wavefront would have been quicker.
const COSTLY_WORK: usize = 600;
/// With this much, it is quicker to start again there.
const MAX_WORK: usize = LEAF_WORK * (MAX_LEAVES - 1);

const MAILBOXES: usize = 32;

pub(crate) struct Packet<S: Simd8> {
    groups: [Group<S>; TILE],
    candidates: Candidates,
    /// A spatial split puts one triangle in several leaves. By id, modulo their number, these hold
    /// the id and the groups that have met it in this pass.
    mailboxes: [[u32; 2]; MAILBOXES],
    /// A leaf's triangles and groups that passed the first half of the filter.
    pairs: [(Terms<S>, u8, u8); TILE * LEAF_SIZE],
    pub work: usize,
    has_tested: bool,
}

impl<S: Simd8> Packet<S> {
    #[inline(always)]
    pub fn new(s: S) -> Self {
        let zero = s.splat(0.0);
        Self {
            groups: [Group::new(s); TILE],
            candidates: Candidates::new(),
            mailboxes: [[0; 2]; MAILBOXES],
            pairs: [(Terms::new(zero, zero, zero, zero), 0, 0); TILE * LEAF_SIZE],
            work: 0,
            has_tested: false,
        }
    }

    /// Casts a tile, whose rows `rays` gives.
    #[inline(always)]
    pub fn cast<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        rays: impl Fn(usize) -> RayLanes<S>,
    ) -> Outcome {
        let (mut regular, mut signs) = (s.mask(S::ALL), [0u64; 3]);
        for (y, group) in self.groups.iter_mut().enumerate() {
            let rays = rays(y);
            regular = regular & rays.regular(s);
            for (signs, lanes) in signs.iter_mut().zip(rays.direction.to_array()) {
                *signs |= u64::from(lanes.sign_bits()) << (y * OCTET);
            }
            group.start(s, rays);
        }
        if regular.bits() != S::ALL {
            return Outcome::GaveUp;
        }
        self.candidates.clear();
        (self.work, self.has_tested) = (0, false);

        // The slab test needs one sign on each axis, so each octant has a pass of its own.
        let mut waiting = u64::MAX;
        while waiting != 0 {
            let [x, y, z] = signs.map(|signs| (signs >> waiting.trailing_zeros()) as u32 & 1);
            let alike = |signs: u64, sign: u32| signs ^ u64::from(sign).wrapping_sub(1);
            let pass = alike(signs[0], x) & alike(signs[1], y) & alike(signs[2], z);
            waiting &= !pass;
            for (group, lanes) in self.groups.iter_mut().zip(pass.to_le_bytes()) {
                group.idle = s.mask(u32::from(!lanes));
            }
            if !self.traverse::<ANY>(s, tree, x | y << 1 | z << 2) {
                return Outcome::GaveUp;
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
    pub fn write<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        out: &mut Output<'_>,
        tile: Tile,
    ) {
        for (y, group) in self.groups.iter_mut().enumerate() {
            group.write::<ANY>(s, tree, &self.candidates, out, tile.row(y));
        }
    }

    /// Takes the rays that are not idle through the tree. Returns whether it got to the end.
    #[inline(always)]
    fn traverse<const ANY: bool>(&mut self, s: S, tree: TreeRef<'_>, signs: u32) -> bool {
        let octant = Octant::new(signs);
        self.mailboxes = [[0; 2]; MAILBOXES];
        let mut span = Span::new(s);
        for group in &self.groups {
            span.include(&group.rays, group.idle);
        }
        let (mut slabs, fan) = span.enclose(s, signs);
        let mut t_max = self.t_max(s);
        // It holds a parent's line and a lane in place of a link, as a leaf needs its box.
        let mut memory = StackMemory::new();
        let (mut stack, mut link) = (memory.stack(), Link::ROOT);
        loop {
            slabs.t_max = s.splat(t_max);
            let test = octant.test(s, tree, link, &slabs);
            let (lanes, count) = octant.sorted_lanes(s, tree.node(link), test.meets);
            let links =
                lanes & s.splat(f32::from_bits(ARITY as u32 - 1)) | s.splat(f32::from_bits(link.0));
            stack.push_all(Children { links, entries: test.entries.permute(lanes), count });
            self.work += 1;

            link = loop {
                let Some(crate::walk::stack::Child { link: place, .. }) = stack.pop(t_max) else {
                    return true;
                };
                if self.work >= MAX_WORK {
                    return false;
                }
                let child = tree.node(place).link(place.0 as usize % ARITY);
                if child.is_node() {
                    break child;
                }
                self.work += LEAF_WORK;
                if self.leaf::<ANY>(s, tree, place, octant, fan.as_ref()) {
                    (t_max, self.has_tested) = (self.t_max(s), true);
                }
            };
        }
    }

    /// The farthest that any ray still looks.
    #[inline(always)]
    fn t_max(&self, s: S) -> f32 {
        let mut t_max = s.splat(f32::NEG_INFINITY);
        for group in &self.groups {
            t_max = group.rays.t_max.nan_where(group.idle).max(t_max);
        }
        t_max.greatest()
    }

    /// Tests a node's child that is a leaf. Returns whether any ray may have hit something in it.
    #[inline(always)]
    fn leaf<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        place: Link,
        octant: &Octant,
        fan: Option<&Fan>,
    ) -> bool {
        let lane = place.0 as usize % ARITY;
        let link = tree.node(place).link(lane);
        tree.prefetch(s, link);
        let [near, far] = octant.faces(tree, place);
        let near = s.splat3([near[0][lane], near[1][lane], near[2][lane]]);
        let far = s.splat3([far[0][lane], far[1][lane], far[2][lane]]);
        let active = match fan {
            Some(fan) => {
                let origin = s.splat3(fan.origin);
                self.groups_in::<true>(s, near - origin, far - origin)
            }
            None => self.groups_in::<false>(s, near, far),
        };
        if active == 0 {
            return false;
        }
        if let (Some(fan), Kind::Triangles) = (fan, tree.leaf(link).kind()) {
            return self.fan_leaf::<ANY>(s, tree, link, active, fan);
        }
        let (leaf, visit) = (tree.leaf(link), self.candidates.note::<S, ANY>(s, tree, link));
        with_kind!(leaf.kind(), |Shape| {
            for lane in lanes_in(leaf.used()) {
                let shape: Shape = leaf.shape(lane);
                for y in lanes_in(self.first_meetings(leaf.id(lane), active)) {
                    let group = &mut self.groups[y];
                    let filtered = Shape::filter(s, &group.rays, &Splat(&shape));
                    group.offer::<ANY>(s, tree, &filtered, Place { link, visit, lane });
                }
            }
        });
        true
    }

    /// The bits of the groups that meet a box. If `RELATIVE`, it is measured from their origin.
    #[inline(always)]
    fn groups_in<const RELATIVE: bool>(&self, s: S, near: Vec3<S::F>, far: Vec3<S::F>) -> u32 {
        let mut active = 0;
        for group in self.groups.iter().rev() {
            let origin = if RELATIVE { s.splat3([0.0; 3]) } else { group.rays.origin };
            let meets = Slabs::new(&RayLanes { origin, ..group.rays }, &group.inverse)
                .test(near, far)
                .meets;
            active = 2 * active + u32::from(meets.and_not(group.idle).bits() != 0);
        }
        active
    }

    /// Those of the groups that have not yet met a primitive.
    #[inline(always)]
    fn first_meetings(&mut self, id: u32, groups: u32) -> u32 {
        let mailbox = &mut self.mailboxes[id as usize % MAILBOXES];
        let met = select_unpredictable(mailbox[0] == id, mailbox[1], 0);
        *mailbox = [id, met | groups];
        groups & !met
    }

    /// Tests a leaf of triangles against rays from one origin. Most groups pass beside most
    /// triangles, and which cannot be predicted, so the others are listed without a branch.
    #[inline(always)]
    fn fan_leaf<const ANY: bool>(
        &mut self,
        s: S,
        tree: TreeRef<'_>,
        link: Link,
        active: u32,
        fan: &Fan,
    ) -> bool {
        let leaf = tree.leaf(link);
        Path::Fan.count();
        let (triangles, mut count) = (fan.prepare(s, &leaf), 0);
        for lane in lanes_in(leaf.used() & !triangles.missed) {
            let triangle = triangles.triangle(s, lane);
            for y in lanes_in(self.first_meetings(leaf.id(lane), active)) {
                let (terms, beside) = triangle.terms(s, self.groups[y].rays.direction);
                self.pairs[count % (TILE * LEAF_SIZE)] = (terms, lane as u8, y as u8);
                count += usize::from(beside.bits() != S::ALL);
            }
        }
        if count == 0 {
            return false;
        }
        let visit = self.candidates.note::<S, ANY>(s, tree, link);
        for &(terms, lane, y) in &self.pairs[..count] {
            let (group, lane) =
                (&mut self.groups[usize::from(y) % TILE], usize::from(lane) % LEAF_SIZE);
            let filtered = triangles.classify(s, lane, terms, &group.rays);
            group.offer::<ANY>(s, tree, &filtered, Place { link, visit, lane });
        }
        true
    }
}
