//! The first list of a cell: the scene's triangles that may be nearest to a point of it.

use super::bounds::{ROUNDING, Rival, View};
use super::list::{Candidate, Lists};
use crate::cells::Cell;
use crate::distance::nearest::nearest_primitive;
use crate::distance::pruning::{PrunableMeasure, SearchFrame};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::{InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::walk::{Child, PointTest, walk};
use lanecast_core::{Error, Triangle, Vec3, memory};
use lanecast_scalar::body::{Body, Place};
use lanecast_scalar::measure::Distance;
use lanecast_scalar::narrow::Frame;
use lanecast_scalar::{Kind, Primitive, with_placed, with_primitive};
use lanecast_simd::{Isa, Kernel, Simd8, lanes_in, vectorize};

/// Within this range of lengths, no square overflows or vanishes in `f32`.
const LENGTHS: std::ops::Range<f64> = 1e-12..1e12;

/// The most triangles of a list for each point, from a cell on a surface to one far from any. The tree is
/// quick close to a surface, and slow far from it, where many triangles all but tie.
const SHARES: [f64; 2] = [0.5, 12.0];

/// Says whether it could. It gives up on a solid or a plane, or if there are too many for the cell's points.
pub(super) fn gather(
    (scene, options): (&SceneTree, WalkOptions<'_>),
    cell: &Cell,
    most: f32,
    points: usize,
    lists: &mut Lists,
) -> Result<bool, Error> {
    let (center, radius) = (Vec3::<f64>::from(cell.center), f64::from(cell.radius().next_up()));
    let reach = ((f64::from(most) + radius) * (1.0 + f64::from(ROUNDING))) as f32;
    lists.candidates.clear();
    let Some(nearest) = nearest_primitive(scene, center, options, reach) else { return Ok(true) };
    let distance = nearest.value.sqrt();
    let (Some(object), true) = (scene.get(nearest.object), LENGTHS.contains(&(distance + radius)))
    else {
        return Ok(false);
    };
    let offset = with_primitive!(object.primitives(), nearest.primitive as usize, |shape| {
        with_placed!(shape, &object.map, |body| body.nearest(center).offset)
    });
    lists.origin = cell.center;
    lists.slack = ROUNDING * (2.0 * radius + f64::from(ROUNDING) * center.norm1()) as f32;
    let share = (distance / radius).powi(2).clamp(SHARES[0], SHARES[1]);
    let most_triangles = (share * points as f64) as usize;
    memory::reserve(&mut lists.candidates, most_triangles)?;
    let rival = Rival::new(
        (offset * (-1.0 / distance)).rounded(),
        distance as f32,
        lists.slack,
        cell.half,
        most,
    );
    let reach = (distance + 2.0 * radius).min(reach.into()) * (1.0 + f64::from(ROUNDING))
        + f64::from(lists.slack);
    let mut search = Gather {
        options,
        center,
        square: reach * reach,
        rival,
        lists,
        most_triangles,
        leaves: Some(most_triangles),
    };
    scene.visit(options.isa, &mut search);
    Ok(search.leaves.is_some())
}

struct Gather<'a> {
    options: WalkOptions<'a>,
    center: Vec3<f64>,
    /// Of the distance from the centre past which no triangle counts.
    square: f64,
    rival: Rival,
    lists: &'a mut Lists,
    most_triangles: usize,
    /// How many more it may look at, unless it has given up.
    leaves: Option<usize>,
}

impl<'a> SceneVisitor<'a> for Gather<'a> {
    type Test<S: Simd8> = PointTest<S>;

    fn filter(&self) -> Filter<'a> {
        self.options.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, instances: &InstanceTree) -> PointTest<S> {
        Distance(self.center).node_test(s, SearchFrame::new(instances.tree.bounds(), None))
    }

    fn bound(&self) -> f32 {
        self.bound_in(1.0)
    }

    fn narrows(&self) -> bool {
        false
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {
        self.leaves = None;
    }

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        vectorize!(self.options.isa.unwrap_or(Isa::PORTABLE) => |s| self.walk_tree(s, placed));
    }
}

impl Gather<'_> {
    #[inline(always)]
    fn bound_in(&self, stretch: f64) -> f32 {
        self.leaves.map_or(f32::NEG_INFINITY, |_| Distance::bound(self.square, stretch))
    }

    #[inline(always)]
    fn walk_tree<S: Simd8>(&mut self, s: S, placed: PlacedTree<'_>) {
        let (tree, frame) =
            (placed.view(), SearchFrame::new(placed.geometry.tree.bounds(), placed.map));
        let centered = Frame::of_object(placed.map, self.center);
        walk(
            s,
            tree,
            &Distance(self.center).node_test(s, frame),
            self.bound_in(frame.weighted_stretch),
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                let has_room = self.lists.candidates.len() + leaf.count() <= self.most_triangles;
                self.leaves = self
                    .leaves
                    .filter(|_| leaf.kind() == Kind::Triangles && has_room)
                    .and_then(|left| left.checked_sub(1));
                if self.leaves.is_some() {
                    let all = centered.triangle(&Triangle::widen_lanes(s, &leaf));
                    let mut corners = [s.splat3([0.0; 3]); 3];
                    for (corner, wide) in corners.iter_mut().zip([all.a, all.b, all.c]) {
                        *corner = Vec3::new(
                            s.narrow(wide.x.lanes),
                            s.narrow(wide.y.lanes),
                            s.narrow(wide.z.lanes),
                        );
                    }
                    let view =
                        View::new(s, corners, s.splat(self.lists.slack + frame.rounding as f32));
                    for lane in lanes_in(leaf.used() & !self.rival.beats(s, view.way, view.lower)) {
                        let (triangle, (object, primitive)) =
                            (leaf.shape::<Triangle>(lane).widen(), placed.locate(leaf.id(lane)));
                        let triangle = placed.map.map_or(triangle, |map| triangle.place(map));
                        self.lists.candidates.push(Candidate { triangle, object, primitive });
                    }
                }
                self.bound_in(frame.weighted_stretch)
            },
        );
    }
}
