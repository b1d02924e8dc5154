//! The primitives that may be at a point, or close to it.

use crate::filter::Filter;
use crate::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use crate::walk::{Child, PointTest, walk};
use lanecast_core::Vec3;
use lanecast_scalar::leaving::{NOISE, ROUNDING, allowance};
use lanecast_scalar::{Kind, Primitive};
use lanecast_simd::{Isa, Mask, Simd8, lanes_in, triangle, vectorize};

/// The surroundings of a point.
#[derive(Clone, Copy)]
pub struct NearPoint<'a> {
    /// The centre of the search.
    pub point: [f32; 3],
    /// A distance that is added to the rounding of each primitive.
    pub radius: f64,
    /// Which objects are searched.
    pub filter: Filter<'a>,
}

impl SceneTree {
    /// Calls `found` with the object and index of every primitive that gives the point a foothold or
    /// is within the radius. It may also give others, and some twice.
    #[inline]
    pub fn for_each_near(
        &self,
        isa: Option<Isa>,
        near: NearPoint<'_>,
        found: &mut impl FnMut(u32, u32),
    ) {
        self.all_near(isa, near, [0.0; 3], &mut |id, index| {
            found(id, index);
            true
        });
    }

    /// The same for every point of a box with this half size, until `passes` is false. Returns whether all passed.
    pub fn all_near(
        &self,
        isa: Option<Isa>,
        near: NearPoint<'_>,
        half: [f32; 3],
        passes: &mut dyn FnMut(u32, u32) -> bool,
    ) -> bool {
        let half = Vec3::from(half).map(|x: f64| x + near.radius);
        let mut search =
            NearSearch { isa: isa.unwrap_or(Isa::PORTABLE), near, half, passes, goes_on: true };
        self.visit(isa, &mut search);
        search.goes_on
    }
}

struct NearSearch<'a> {
    isa: Isa,
    near: NearPoint<'a>,
    /// With the radius.
    half: Vec3<f64>,
    passes: &'a mut dyn FnMut(u32, u32) -> bool,
    goes_on: bool,
}

impl<'a> SceneVisitor<'a> for NearSearch<'a> {
    type Test<S: Simd8> = PointTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.near.filter
    }

    /// An instance's box has room for its allowance.
    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, _: &InstanceTree) -> PointTest<S> {
        PointTest::around(s, self.near.point.into(), self.half)
    }

    fn bound(&self) -> f32 {
        if self.goes_on { 0.0 } else { f32::NEG_INFINITY }
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        self.goes_on = self.goes_on
            && (0..planes.primitives().count() as u32).all(|index| (self.passes)(id, index));
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let Some(bounds) = placed.geometry.tree.bounds() else { return };
        let (sizes, point) =
            (bounds.coordinate_sizes(Vec3::default()), Vec3::from(self.near.point));

        let (center, half) = match placed.map {
            Some(map) => {
                (map.local_point(point), map.local_reach(allowance(sizes, placed.map) + self.half))
            }
            None => {
                let least = sizes.norm_max() * (2.0 * NOISE);
                (point, point.map(|x| x.abs() * (2.0 * ROUNDING) + least) + self.half)
            }
        };
        vectorize!(self.isa => |s| self.search(s, placed, &PointTest::around(s, center, half)));
    }
}

impl NearSearch<'_> {
    #[inline(always)]
    fn search<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>, test: &PointTest<S>) {
        let tree = placed.view();
        walk(
            s,
            tree,
            test,
            self.bound(),
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let mut lanes = leaf.used();
                if leaf.kind() == Kind::Triangles {
                    lanes &= test.meets(triangle::bounds(s, &leaf)).bits();
                }
                for lane in lanes_in(lanes) {
                    let (object, index) = placed.locate(leaf.id(lane));
                    self.goes_on = self.goes_on && (self.passes)(object, index);
                }
                self.bound()
            },
        );
    }
}
