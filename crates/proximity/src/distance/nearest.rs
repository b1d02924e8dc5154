//! The primitive of a scene that a point is nearest to, or that a moving sphere touches first.

use super::pruning::{LocalMeasure, PrunableMeasure, SearchFrame};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::tree::{LEAF_SIZE, Leaf, Link, TreeRef};
use lanecast_bvh::walk::{Child, walk};
use lanecast_core::{INVALID_ID, Triangle, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::body::Motion;
use lanecast_scalar::measure::{Distance, Measure};
use lanecast_scalar::{Kind, with_kind, with_placed, with_primitive};
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Isa, Kernel, Lanes, Mask, Simd8, lanes_in, vectorize};

/// The primitive that has the least of a measure so far. The fields are in the order that compares.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Nearest {
    /// The squared distance, or the time.
    pub value: f64,
    /// The object's id.
    pub object: u32,
    /// The primitive's index in it.
    pub primitive: u32,
}

impl Nearest {
    fn none<M: Measure>() -> Self {
        Self { value: M::MOST, object: INVALID_ID, primitive: INVALID_ID }
    }

    /// No primitive, with a value that any within a distance is at or under.
    pub(super) fn within(most: f32) -> Self {
        Self {
            value: f64::from(most.next_up()).powi(2).min(Distance::MOST),
            ..Self::none::<Distance>()
        }
    }

    /// The distance counts as it is reported.
    #[inline]
    pub(super) fn is_within(&self, most: f32) -> bool {
        self.value.sqrt() as f32 <= most
    }

    /// None if it stands for no primitive.
    #[inline]
    pub fn found(self) -> Option<Self> {
        (self.object != INVALID_ID).then_some(self)
    }

    #[inline]
    pub(super) fn lower_to(&mut self, other: Self) {
        if other < *self {
            *self = other;
        }
    }

    /// Measures an object as one solid, if it is a hull that needs that. Returns whether it did.
    #[inline]
    fn include_hull<M: Measure>(&mut self, measure: &M, id: u32, object: &Object) -> bool {
        let hull = object.geometry.hull.as_ref();
        let found = hull.and_then(|hull| measure.of_hull(hull, object.map.as_ref()));
        if let Some((value, point)) = found.filter(|found| found.0 <= self.value) {
            let mut face = Self::none::<Distance>();
            face.include(&Distance(point), id, object);
            self.lower_to(Self { value: M::reported(value), ..face });
        }
        found.is_some()
    }

    /// Measures each of an object's primitives.
    #[inline(never)]
    fn include<M: Measure>(&mut self, measure: &M, id: u32, object: &Object) {
        for index in object.primitives().indices() {
            let value = with_primitive!(object.primitives(), index, |shape| {
                with_placed!(shape, &object.map, |body| measure.of(&body, 0.0))
            });
            self.lower_to(Self { value: M::reported(value), object: id, primitive: index as u32 });
        }
    }
}

/// The primitive that is nearest to a point, unless its distance as an `f32` is over `most`.
pub fn nearest_primitive(
    scene: &SceneTree,
    point: Vec3<f64>,
    WalkOptions { isa, filter }: WalkOptions,
    most: f32,
) -> Option<Nearest> {
    let best = Nearest::within(most);
    search(scene, NearestVisitor { scene, isa, measure: Distance(point), filter, best })
        .filter(|found| found.is_within(most))
}

/// The primitive that a moving sphere touches first.
pub fn first_touched(
    scene: &SceneTree,
    motion: Motion<f64>,
    WalkOptions { isa, filter }: WalkOptions,
) -> Option<Nearest> {
    search(
        scene,
        NearestVisitor {
            scene,
            isa,
            measure: motion,
            filter,
            best: Nearest::none::<Motion<f64>>(),
        },
    )
}

/// The nearest or first touched primitive, found by testing every one.
pub fn least_by_brute_force<M: Measure>(
    scene: &SceneTree,
    measure: &M,
    filter: Filter,
) -> Option<Nearest> {
    let mut best = Nearest::none::<M>();
    for (id, object) in scene.objects().filter(|(_, object)| filter.sees(object)) {
        if !best.include_hull(measure, id, object) {
            best.include(measure, id, object);
        }
    }
    best.found()
}

fn search<M: PrunableMeasure>(
    scene: &SceneTree,
    mut visitor: NearestVisitor<'_, M>,
) -> Option<Nearest> {
    scene.visit(visitor.isa, &mut visitor);
    visitor.best.found()
}

struct NearestVisitor<'a, M> {
    scene: &'a SceneTree,
    isa: Option<Isa>,
    measure: M,
    filter: Filter<'a>,
    best: Nearest,
}

impl<'a, M: PrunableMeasure> SceneVisitor<'a> for NearestVisitor<'a, M> {
    type Test<S: Simd8> = M::Test<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> M::Test<S> {
        self.measure.node_test(s, SearchFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        M::bound(self.best.value, 1.0)
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        self.best.include(&self.measure, id, planes);
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        if let Some((id, object)) = placed.object.and_then(|id| Some((id, self.scene.get(id)?)))
            && self.best.include_hull(&self.measure, id, object)
        {
            return;
        }
        let isa = self.isa.unwrap_or(Isa::PORTABLE);
        let (value, id) = vectorize!(isa => |s| self.least_in(s, placed));
        if id != INVALID_ID {
            let (object, primitive) = placed.locate(id);
            self.best.lower_to(Nearest { value, object, primitive });
        }
    }
}

impl<M: PrunableMeasure> NearestVisitor<'_, M> {
    /// The least value in a tree and the lowest id that has it, unless that is over the best so far.
    #[inline(always)]
    fn least_in<S: Simd8>(&self, s: S, placed: PlacedTree<'_>) -> (f64, u32) {
        let (tree, frame) =
            (placed.view(), SearchFrame::new(placed.geometry.tree.bounds(), placed.map));
        let local = self.measure.localized(frame);
        let (best, bound) =
            ((self.best.value, INVALID_ID), M::bound(self.best.value, frame.weighted_stretch));
        let mut search = TreeSearch { least: self, tree, frame, local, best, bound, leaves: 0 };
        let mut waiting = [Link::END; LAG];
        walk(
            s,
            tree,
            &self.measure.node_test(s, frame),
            bound,
            #[inline(always)]
            |Child { mut link, .. }| {
                search.leaves += 1;
                if search.leaves > LONG_SEARCH {
                    tree.prefetch(s, link);
                    link = std::mem::replace(&mut waiting[search.leaves % LAG], link);
                }
                if link != Link::END {
                    search.measure_leaf(s, link);
                }
                search.bound
            },
        );
        if search.leaves > LONG_SEARCH {
            for link in waiting {
                if link != Link::END {
                    search.measure_last_leaf(s, link);
                }
            }
        }
        search.best
    }
}

/// After this many leaves the bound has settled. Most others are then ruled out by a closer look,
/// and a search mostly waits for memory.
const LONG_SEARCH: usize = 64;
/// So from then on, each leaf is fetched this many leaves before it is measured.
const LAG: usize = 8;

/// A search's way through one tree.
struct TreeSearch<'a, M> {
    least: &'a NearestVisitor<'a, M>,
    tree: TreeRef<'a>,
    frame: SearchFrame<'a>,
    local: LocalMeasure<M>,
    /// The least value so far, and its id.
    best: (f64, u32),
    /// The node test's bound that corresponds to the best value so far.
    bound: f32,
    /// How many the walk has come to.
    leaves: usize,
}

impl<M: PrunableMeasure> TreeSearch<'_, M> {
    #[inline(always)]
    fn measure_leaf<S: Simd8>(&mut self, s: S, link: Link) {
        let (NearestVisitor { isa, measure, .. }, map) = (self.least, self.frame.map);
        let room = &mut None;
        let (leaf, zero) = (self.tree.leaf(link, room), RealLanes::splat(s, 0.0));
        let values = if isa.is_some() && leaf.kind() == Kind::Triangles {
            let left = leaf.used() & !M::ruled_out(s, &self.local, &leaf, self.bound);
            if left == 0 {
                return;
            }
            let mut body = Triangle::widen_lanes(s, &leaf);
            if let Some(map) = map {
                (body.a, body.b, body.c) =
                    (map.point(body.a), map.point(body.b), map.point(body.c));
            }
            if self.leaves > LONG_SEARCH
                && left & !measure.ruled_out_precisely(s, &body, self.best.0) == 0
            {
                return;
            }
            measure.of(&body, zero).to_array()
        } else if isa.is_some() && map.is_none() {
            with_kind!(
                leaf.kind(),
                |Shape| measure.of(&Shape::widen_lanes(s, &leaf), zero).to_array(),
                Triangles => return
            )
        } else {
            one_by_one(&leaf, map, measure)
        };
        self.keep_least(s, &leaf, values);
    }

    /// [`Self::measure_leaf`] without a second copy of its lanes, which are large. At the end of a
    /// long search, few leaves pass the first test.
    #[inline(always)]
    fn measure_last_leaf<S: Simd8>(&mut self, s: S, link: Link) {
        let room = &mut None;
        let leaf = self.tree.leaf(link, room);
        let can_rule_out = self.least.isa.is_some() && leaf.kind() == Kind::Triangles;
        if !can_rule_out || leaf.used() & !M::ruled_out(s, &self.local, &leaf, self.bound) != 0 {
            let values = one_by_one(&leaf, self.frame.map, &self.least.measure);
            self.keep_least(s, &leaf, values);
        }
    }

    #[inline(always)]
    fn keep_least<S: Simd8>(&mut self, s: S, leaf: &Leaf<'_>, values: [f64; LEAF_SIZE]) {
        let close = s.load64(&values).le(s.splat64(M::loosened(self.best.0)));
        for lane in lanes_in(leaf.used() & close.bits()) {
            let found = (M::reported(values[lane]), leaf.id(lane));
            self.best = if found < self.best { found } else { self.best };
        }
        self.bound = M::bound(self.best.0, self.frame.weighted_stretch);
    }
}

#[inline(never)]
fn one_by_one(leaf: &Leaf<'_>, map: Option<&Affine>, measure: &impl Measure) -> [f64; LEAF_SIZE] {
    let mut values = [f64::INFINITY; LEAF_SIZE];
    for (lane, value) in values[..leaf.count()].iter_mut().enumerate() {
        *value = with_kind!(leaf.kind(), |Shape| with_placed!(
            &leaf.shape::<Shape>(lane),
            map,
            |body| measure.of(&body, 0.0)
        ));
    }
    values
}
