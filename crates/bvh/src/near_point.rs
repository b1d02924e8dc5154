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
    pub fn for_each_near(
        &self,
        isa: Option<Isa>,
        near: NearPoint<'_>,
        found: &mut dyn FnMut(u32, u32),
    ) {
        self.visit(isa, &mut NearSearch { isa: isa.unwrap_or(Isa::PORTABLE), near, found });
    }
}

struct NearSearch<'a> {
    isa: Isa,
    near: NearPoint<'a>,
    found: &'a mut dyn FnMut(u32, u32),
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
        PointTest::new(s, self.near.point.into(), self.near.radius)
    }

    fn bound(&self) -> f32 {
        0.0
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, id: u32, planes: &Object) {
        (0..planes.primitives().count() as u32).for_each(|index| (self.found)(id, index));
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        let Some(bounds) = placed.geometry.tree.bounds() else { return };
        let (sizes, point) =
            (bounds.coordinate_sizes(Vec3::default()), Vec3::from(self.near.point));
        let radius = point.map(|_| self.near.radius);
        let (center, half) = match placed.map {
            Some(map) => {
                (map.local_point(point), map.local_reach(allowance(sizes, placed.map) + radius))
            }
            None => {
                let least = sizes.norm_max() * (2.0 * NOISE);
                (point, point.map(|x| x.abs() * (2.0 * ROUNDING) + least) + radius)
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
            0.0,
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
                    (self.found)(object, index);
                }
                0.0
            },
        );
    }
}
