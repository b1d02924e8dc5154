//! The pairs of primitives that are within some gap, for a body that is a mesh.
//!
//! Its tree and the scene's are walked together. A solid or a plane of the scene searches the body's
//! tree, as a convex body searches the scene's.

use super::Placed;
use super::candidates::{
    CandidateSearch, CandidateVisitor, Ids, SearchVolume, bounds_of, pick, unpack,
};
use super::nearby::{Limit, Nearby, Report};
use crate::tree_pair::walk_pair;
use crate::tree_pair::{PrismTest, Subtree, TreeFrame, Triangles, between_boxes, first_lane};
use lanecast_bvh::scene::PlacedTree;
use lanecast_bvh::tree::{GeometryTree, LEAF_SIZE, Leaf, Link};
use lanecast_bvh::walk::{Child, walk_from};
use lanecast_core::{Aabb, INVALID_ID, Triangle, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Frame, Shape, Want, triangles};
use lanecast_scalar::real::Real;
use lanecast_scalar::{Kind, Primitive, with_kind};
use lanecast_simd::prism::at_most_unit;
use lanecast_simd::{Floats, Isa, Kernel, Lanes, Mask, Simd8, lanes_in, vectorize};

/// The sides of the walk.
const BODY: usize = 0;
const SCENE: usize = 1;

impl<'a> Placed<'a> {
    /// Reports each pair within the limit, some twice.
    pub(super) fn each_near_mesh(&self, isa: Isa, tree: &'a GeometryTree, report: &mut Report<'_>) {
        let (Some(bounds), Some(map)) = (tree.tree.bounds(), self.body.map()) else { return };
        let body = PlacedTree::alone(tree, Some(&map), 0);
        let around = self.body.frame().cuboid(bounds.min.into(), bounds.max.into());
        self.search(
            SearchVolume::still(around, 0.0),
            &mut Mesh { placed: self, isa, body, bounds, stretch: self.body.stretch(&map), report },
        );
    }
}

struct Mesh<'a, 'b> {
    placed: &'a Placed<'a>,
    isa: Isa,
    body: PlacedTree<'a>,
    bounds: Aabb,
    /// The local stretch of the body's transform.
    stretch: f64,
    report: &'a mut Report<'b>,
}

impl Mesh<'_, '_> {
    /// Has a shape of the scene search a subtree of the body.
    #[inline(never)]
    fn offer_to(&mut self, link: Link, ids: Ids, other: &Shape<'_>) {
        if self.report.wanted(ids, 0).is_some() {
            let (reach, probe) =
                (SearchVolume::of(other), &mut Nearby::of_scene(other, ids, self.report));
            // The ids of the body's tree are not those of the scene's objects.
            let placed = &Placed { touched: None, ..*self.placed };
            CandidateSearch { placed, reach, probe }.walk_subtree(self.body, link);
        }
    }
}

impl CandidateVisitor for Mesh<'_, '_> {
    #[inline(always)]
    fn limit(&self) -> f64 {
        self.report.limit.gap
    }

    fn narrows(&self) -> bool {
        self.report.want == Want::Distance
    }

    fn offer(&mut self, ids: Ids, other: &Shape<'_>) {
        self.offer_to(Link::ROOT, ids, other);
    }

    fn offer_tree(search: &mut CandidateSearch<'_, Self>, scene: PlacedTree<'_>) {
        let mesh = &mut *search.probe;
        let Some(bounds) = scene.geometry.tree.bounds() else { return };
        let maps =
            [mesh.body.map.unwrap_or(&Affine::IDENTITY), scene.map.unwrap_or(&Affine::IDENTITY)];
        let stretches = [mesh.stretch, scene.map.map_or(1.0, Affine::local_stretch)];
        let frames = &TreeFrame::pair([&mesh.bounds, &bounds], maps, stretches);
        let (body, isa, position) = (mesh.bounds, mesh.isa, mesh.placed.body.position);
        let placements = [mesh.placed.body.frame(), Frame::of_object(scene.map, position)];
        let mut pair =
            Pair { mesh, scene, frames, maps, placements, axes: None, bound: 0.0, last: 0 };
        if pair.update() {
            vectorize!(isa => |s| pair.walk(s, [body, bounds]));
        }
    }
}

/// The body and one tree of the scene.
struct Pair<'a, 'm, 'b> {
    mesh: &'a mut Mesh<'m, 'b>,
    scene: PlacedTree<'a>,
    frames: &'a [TreeFrame; 2],
    maps: [&'a Affine; 2],
    /// The two sides' frames in the narrow phase.
    placements: [Frame; 2],
    /// In each tree's frame, the way to it across the last gap that was found. Near the nearest pair,
    /// no axis shows a wider gap.
    axes: Option<[[f32; 3]; 2]>,
    bound: f32,
    /// No later id of the scene's tree is wanted.
    last: u32,
}

impl Pair<'_, '_, '_> {
    /// Takes in the limit, and says whether anything of the tree is still wanted.
    fn update(&mut self) -> bool {
        let Limit { gap, last } = self.mesh.report.limit;
        let (objects, touched) = (&self.scene.geometry.objects, self.mesh.placed.touched);
        if touched.is_some_and(|touched| touched.has_node(&self.scene, Link::ROOT)) {
            self.bound = f32::NEG_INFINITY;
            return false;
        }
        self.last = match self.scene.object {
            Some(id) if id == last.object => last.primitive,
            Some(id) if id > last.object => return false,
            None if (last.object as usize) < objects.count() => {
                let (first, count) = objects.ids(last.object);
                first + last.primitive.min(count)
            }
            _ => INVALID_ID,
        };
        self.bound = TreeFrame::bound(self.frames, gap);
        true
    }

    #[inline(always)]
    fn walk<S: Simd8>(&mut self, s: S, bounds: [Aabb; 2]) {
        let trees = [self.mesh.body.view(), self.scene.view()];
        walk_pair(
            s,
            (&trees, self.frames),
            bounds,
            self.bound,
            #[inline(always)]
            |side, subtree, other| {
                let room = &mut None;
                let leaf = trees[side].leaf(subtree.link, room);
                let lanes = self.wanted(side, &leaf);
                if lanes == 0 {
                } else if leaf.kind() != Kind::Triangles {
                    self.offer_solids(s, &leaf, lanes, other);
                } else if other.link.is_node() {
                    self.split(s, side, (&leaf, lanes), other);
                } else {
                    let other_room = &mut None;
                    let second = trees[side ^ 1].leaf(other.link, other_room);
                    let others = self.wanted(side ^ 1, &second);
                    if second.kind() != Kind::Triangles {
                        self.offer_solids(s, &second, others, subtree);
                    } else if others != 0 {
                        self.meet_leaves(
                            s,
                            side,
                            (&leaf, lanes),
                            (&second, others),
                            [subtree, other],
                        );
                    }
                }
                self.bound
            },
        );
    }

    /// The lanes of a leaf that could still give a result.
    #[inline(always)]
    fn wanted(&self, side: usize, leaf: &Leaf<'_>) -> u32 {
        if side == BODY {
            return leaf.used();
        } else if self.last == INVALID_ID {
            return self.mesh.placed.wanted_lanes(&self.scene, leaf, leaf.used());
        }
        leaf.used()
            & (0..LEAF_SIZE)
                .fold(0, |bits, lane| bits | u32::from(leaf.id(lane) <= self.last) << lane)
    }

    #[inline(always)]
    fn within<S: Simd8>(&self, s: S, entries: S::F) -> u32 {
        entries.le(s.splat(self.bound)).bits()
    }

    /// Has each triangle of a leaf walk a smaller node of the other side.
    #[inline(always)]
    fn split<S: Simd8>(
        &mut self,
        s: S,
        side: usize,
        (leaf, mut lanes): (&Leaf<'_>, u32),
        other: &Subtree,
    ) {
        let (frames, tree) =
            (self.frames, if side == BODY { self.scene.view() } else { self.mesh.body.view() });
        let (from, to) = (&frames[side], &frames[side ^ 1]);
        let all = PrismTest::new(s, Triangles::moved(s, leaf, from), to);
        let entries = all.to_boxes(s, other.padded(s, to));
        while let left @ 1.. = lanes & self.within(s, entries) {
            let lane = first_lane(s, entries, left);
            let test = all.lane(s, lane);
            lanes = left & !(1 << lane);
            walk_from(
                s,
                (tree, other.link),
                &test,
                self.bound,
                #[inline(always)]
                |Child { link, .. }| {
                    let other_room = &mut None;
                    let second = tree.leaf(link, other_room);
                    let others = self.wanted(side ^ 1, &second);
                    if second.kind() != Kind::Triangles {
                        self.offer_to_triangle(leaf, lane, &second, others);
                        return self.bound;
                    }
                    let leaf_triangles = Triangles::of_leaf(s, &second, to);
                    let entries = test.to_triangles(s, &leaf_triangles).max(self.along_gap(
                        s,
                        side,
                        &test.triangles,
                        &leaf_triangles,
                    ));
                    if others & self.within(s, entries) != 0 {
                        let entries = entries.max(
                            PrismTest::new(s, leaf_triangles, to).to_triangles(s, &test.triangles),
                        );
                        let entries = entries.max(self.along_middles(
                            s,
                            side,
                            &test.triangles,
                            &leaf_triangles,
                        ));
                        self.measure(
                            s,
                            side,
                            (leaf, lane, &test.triangles),
                            (&second, others, &leaf_triangles),
                            entries,
                        );
                    }
                    self.bound
                },
            );
        }
    }

    #[inline(always)]
    fn meet_leaves<S: Simd8>(
        &mut self,
        s: S,
        side: usize,
        (leaf, mut lanes): (&Leaf<'_>, u32),
        (second, mut others): (&Leaf<'_>, u32),
        [subtree, other]: [&Subtree; 2],
    ) {
        let frames = self.frames;
        let (from, to) = (&frames[side], &frames[side ^ 1]);
        let (moved, fixed) = (Triangles::moved(s, leaf, from), Triangles::of_leaf(s, second, to));
        let boxes @ [center, half] = other.padded(s, to);
        let mut entries = to.entry(s, moved.square_to_box(s, center, half));
        if self.mesh.report.limit.gap > triangles::LEAST_GAP {
            // Leaves that are far apart for their size are told apart by the line between them.
            let between = at_most_unit(s, center - from.point(s, subtree.padded(s, from)[0]));
            let last = self.axes.map_or(
                between,
                #[inline(always)]
                |axes| s.splat3(axes[side ^ 1]),
            );
            for axis in [last, between] {
                let (front, back, far) =
                    (moved.span(axis).1, fixed.span(axis).0, s.splat(f32::INFINITY));
                let nearest = s.splat(s.mask(others).select(back.max(-far), far).least());
                let gaps = (nearest - front).max(s.splat(0.0));
                entries = entries.max(to.entry(s, gaps * gaps));
                lanes &= self.within(s, entries);
                if lanes == 0 {
                    return;
                }
                let farthest = s.splat(s.mask(lanes).select(front.min(far), -far).greatest());
                let gaps = (back - farthest).max(s.splat(0.0));
                others &= self.within(s, to.entry(s, gaps * gaps));
            }
        }
        if lanes & self.within(s, entries) == 0 {
            return;
        }
        let all = PrismTest::new(s, moved, to);
        entries = entries.max(all.to_boxes(s, boxes));
        if lanes & self.within(s, entries) == 0 {
            return;
        }
        let fixed = PrismTest::new(s, fixed, to);
        while let left @ 1.. = lanes & self.within(s, entries) {
            let lane = first_lane(s, entries, left);
            let one = moved.lane(s, lane);
            lanes = left & !(1 << lane);
            let entries =
                fixed.to_triangles(s, &one).max(self.along_gap(s, side, &one, &fixed.triangles));
            if others & self.within(s, entries) != 0 {
                let entries = entries.max(all.lane(s, lane).to_triangles(s, &fixed.triangles));
                let entries = entries.max(self.along_middles(s, side, &one, &fixed.triangles));
                self.measure(
                    s,
                    side,
                    (leaf, lane, &one),
                    (second, others, &fixed.triangles),
                    entries,
                );
            }
        }
    }

    /// Lower bounds on the distances from a triangle to some of the other side, along the axis of
    /// the last gap.
    #[inline(always)]
    fn along_gap<S: Simd8>(
        &self,
        s: S,
        side: usize,
        one: &Triangles<S>,
        others: &Triangles<S>,
    ) -> S::F {
        match self.axes {
            Some(axes) => self.frames[side ^ 1]
                .entry(s, one.square_along(s, s.splat3(axes[side ^ 1]), others)),
            None => s.splat(0.0),
        }
    }

    /// Lower bounds on the same distances, along the lines between the triangles' centres. They
    /// help little in a search for a touch.
    #[inline(always)]
    fn along_middles<S: Simd8>(
        &self,
        s: S,
        side: usize,
        one: &Triangles<S>,
        others: &Triangles<S>,
    ) -> S::F {
        match self.mesh.report.limit.gap > triangles::LEAST_GAP {
            true => self.frames[side ^ 1].entry(s, one.square_between(s, others)),
            false => s.splat(0.0),
        }
    }

    /// Takes the normal of a gap, which points to the body, as the axis for later tests.
    fn turn_to(&mut self, normal: Vec3<f64>) {
        let (body, scene) =
            (self.maps[BODY].local_normal(normal), self.maps[SCENE].local_normal(-normal));
        let unit = |axis: Vec3<f64>| (axis * (1.0 / (axis.length() + f64::MIN_POSITIVE))).rounded();
        self.axes = Some([unit(body), unit(scene)]);
    }

    /// Measures one triangle against those of the other side whose entries are within the bound.
    #[inline(always)]
    fn measure<S: Simd8>(
        &mut self,
        s: S,
        side: usize,
        (leaf, lane, one): (&Leaf<'_>, usize, &Triangles<S>),
        (second, mut others, many): (&Leaf<'_>, u32, &Triangles<S>),
        entries: S::F,
    ) {
        others &= self.within(s, entries);
        let order = |other: usize| match side {
            BODY => [(leaf, lane), (second, other)],
            _ => [(second, other), (leaf, lane)],
        };
        let may_touch = others & entries.le(s.splat(0.0)).bits();
        for other in lanes_in(may_touch) {
            if !one.is_parted_by_edges(s, &many.lane(s, other)) && self.offer_touch(order(other)) {
                others &= !(1 << other);
                if self.bound < 0.0 {
                    return;
                }
            }
        }
        others &= self.within(s, entries);
        if others == 0 || self.mesh.report.limit.gap <= triangles::LEAST_GAP {
            return;
        }
        let many = self.placements[side ^ 1].triangle(&Triangle::widen_lanes(s, second));
        let one =
            self.placements[side].triangle(&leaf.shape::<Triangle>(lane).widen()).like(many.a.x);
        let (body, scene) = if side == BODY { (&one, &many) } else { (&many, &one) };
        let closest = triangles::closest(body, scene);
        let (distances, zero) = (closest.square().sqrt(), many.a.x.like(0.0));
        others &= distances.le(zero.like(self.mesh.report.limit.gap)).bits();
        if others == 0 {
            return;
        }
        let (points, offsets) = (unpack(closest.point), unpack(closest.offset));
        let mut normal = None;
        for other in lanes_in(others) {
            let closest =
                triangles::Closest { point: pick(&points, other), offset: pick(&offsets, other) };
            let (separation, [(body, body_lane), (scene, other)]) =
                (triangles::apart(&closest), order(other));
            if separation.gap <= self.mesh.report.limit.gap
                && let Some(ids) =
                    self.mesh.report.wanted(self.scene.locate(scene.id(other)), body.id(body_lane))
            {
                self.mesh.report.send(ids, separation);
                normal = Some(separation.normal);
            }
        }
        if let Some(normal) = normal {
            self.turn_to(normal);
            self.update();
        }
    }

    /// Reports two triangles if they touch. Says whether that settles the pair.
    #[inline(never)]
    fn offer_touch(&mut self, leaves: [(&Leaf<'_>, usize); 2]) -> bool {
        let [(body, body_lane), (scene, other)] = leaves;
        let Some(ids) =
            self.mesh.report.wanted(self.scene.locate(scene.id(other)), body.id(body_lane))
        else {
            return true;
        };
        let first = self.placements[BODY].triangle(&body.shape::<Triangle>(body_lane).widen());
        let second = self.placements[SCENE].triangle(&scene.shape::<Triangle>(other).widen());
        let Some(separation) = triangles::touching(&first, &second, self.mesh.report.want) else {
            return false;
        };
        self.mesh.report.send(ids, separation);
        self.update()
    }

    /// Has the solids of a leaf of the scene search a subtree of the body.
    #[inline(always)]
    fn offer_solids<S: Simd8>(&mut self, s: S, leaf: &Leaf<'_>, mut lanes: u32, body: &Subtree) {
        let boxes = (&self.frames[SCENE], bounds_of(s, leaf));
        let (entries, order) = between_boxes(s, (&self.frames[BODY], body), boxes);
        while let left @ 1.. = lanes & self.within(s, entries) {
            let lane = first_lane(s, order, left);
            lanes = left & !(1 << lane);
            let (ids, shape) = self.solid(leaf, lane);
            self.mesh.offer_to(body.link, ids, &shape);
            self.update();
        }
    }

    /// Measures a large triangle of the body against some solids.
    #[inline(never)]
    fn offer_to_triangle(&mut self, body: &Leaf<'_>, lane: usize, leaf: &Leaf<'_>, lanes: u32) {
        let body_shape = body.shape::<Triangle>(lane).to_shape(&self.placements[BODY]);
        for other in lanes_in(lanes) {
            let (ids, shape) = self.solid(leaf, other);
            Nearby::of_scene(&shape, ids, self.mesh.report).offer((0, body.id(lane)), &body_shape);
        }
        self.update();
    }

    #[inline(never)]
    fn solid(&self, leaf: &Leaf<'_>, lane: usize) -> (Ids, Shape<'static>) {
        let frame = &self.placements[SCENE];
        (
            self.scene.locate(leaf.id(lane)),
            with_kind!(leaf.kind(), |Own| leaf.shape::<Own>(lane).to_shape(frame)),
        )
    }
}
