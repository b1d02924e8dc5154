//! A ray's signed count of crossings with a scene's meshes.

use super::interior::FilteredInterior;
use super::open_pieces::winds;
use crate::pieces::{PieceKind, known_pieces};
use lanecast_bvh::filter::{Filter, Side};
use lanecast_bvh::scene::{Instance, InstanceTree, Object, PlacedTree, SceneTree, SceneVisitor};
use lanecast_bvh::walk::{Beam, BeamTest, Child, walk};
use lanecast_core::{Aabb, Ray, Triangle, Vec3};
use lanecast_scalar::real::Real;
use lanecast_scalar::{Kind, Primitive, signed_crossing};
use lanecast_simd::real::RealLanes;
use lanecast_simd::{Isa, Kernel, Lanes, Mask, Simd8, lanes_in, vectorize};

/// Casts the rays of one inside test after another.
pub(crate) struct RayCount<'a> {
    pub scene: &'a SceneTree,
    pub isa: Option<Isa>,
    pub view: FilteredInterior<'a>,
    /// Each ray takes this into an octant of its own.
    pub direction: Direction,
    /// Each triangle's id and count.
    hits: Vec<(u32, i8)>,
    /// What the last ray counted in closed pieces. A piece may come more than once.
    pub closed: Vec<PieceCount>,
}

#[derive(Clone, Copy)]
pub(crate) struct PieceCount {
    pub object: u32,
    pub piece: u32,
    pub count: i32,
}

/// A ray in a tree's frame, and its count in the open pieces.
#[derive(Clone, Copy)]
pub(crate) struct CountedRay {
    pub origin: Vec3<f64>,
    /// The signs of the ray's direction.
    pub signs: [f32; 3],
    pub count: i32,
}

/// A ray's direction, in each form that is needed.
#[derive(Clone, Copy, Default)]
pub(crate) struct Direction {
    step: [f32; 3],
    pub(super) unit: Vec3<f64>,
    pub(super) reciprocals: [f32; 3],
}

impl Direction {
    #[inline(always)]
    pub fn new(step: [f32; 3]) -> Self {
        Self { step, unit: Vec3::from(step).normalized(), reciprocals: step.map(f32::recip) }
    }

    #[inline(always)]
    pub(super) fn with_signs(&self, [x, y, z]: [f32; 3]) -> Self {
        let (flipped, unit) = (|[i, j, k]: [f32; 3]| [i * x, j * y, k * z], self.unit);
        let unit = Vec3::new(unit.x * f64::from(x), unit.y * f64::from(y), unit.z * f64::from(z));
        Self { step: flipped(self.step), unit, reciprocals: flipped(self.reciprocals) }
    }
}

impl<'a> RayCount<'a> {
    pub fn new(scene: &'a SceneTree, isa: Option<Isa>, view: FilteredInterior<'a>) -> Self {
        let (direction, hits, closed) = Default::default();
        Self { scene, isa, view, direction, hits, closed }
    }

    /// Casts a ray from a point of the scene through one placed mesh. None if it starts on a triangle
    /// or passes through an edge.
    pub fn cast_placed(&mut self, id: u32, point: Vec3<f64>) -> Option<CountedRay> {
        let placed = Instance::new((id, self.scene.get(id)?))?.placed(Side::Both);
        let bounds = placed.geometry.tree.bounds()?;
        let (mut ray, is_within) = aim(bounds, placed.map?.local_point(point));
        self.closed.clear();
        if is_within {
            ray.count = self.count(placed, &ray)?;
        }
        Some(ray)
    }

    /// Casts a ray from a point through all the meshes that have no transform.
    pub fn cast_unplaced(&mut self, point: Vec3<f64>) -> Option<CountedRay> {
        let (interior, scene, isa) = (self.view.interior, self.scene, self.isa);
        let (mut ray, is_within) = aim(interior.bounds, point);
        self.closed.clear();
        if is_within {
            let mut all = Unplaced { rays: self, ray: &ray, count: Some(0) };
            if let Some(shared) = scene.shared_tree(all.filter(), &mut None) {
                all.visit_tree(shared);
            }
            if interior.has_unplaced_instances {
                scene.visit_instances(isa, &mut all);
            }
            ray.count = all.count?;
        }
        Some(ray)
    }

    fn count(&mut self, placed: PlacedTree<'_>, ray: &CountedRay) -> Option<i32> {
        self.hits.clear();
        vectorize!(self.isa.unwrap_or(Isa::PORTABLE) => |s| self.find_hits(s, placed, ray))?;
        // A spatial split puts a triangle in several leaves.
        self.hits.sort_unstable();
        self.hits.dedup();
        let mut open = 0;
        for &(id, count) in &self.hits {
            let (object, primitive) = placed.locate(id);
            let pieces = known_pieces(&self.scene.get(object)?.geometry)?;
            let face = pieces.face(primitive);
            let (piece, count) =
                (&pieces.all[face.piece() as usize], i32::from(count * face.sign()));
            if piece.kind == PieceKind::Closed {
                self.closed.push(PieceCount { object, piece: face.piece(), count });
            } else if winds(piece, self.view.is_joined(object)) {
                open += count;
            }
        }
        Some(open)
    }

    #[inline(always)]
    fn find_hits<S: Simd8>(
        &mut self,
        s: S,
        placed: PlacedTree<'_>,
        ray: &CountedRay,
    ) -> Option<()> {
        let (origin, direction) = (ray.origin, self.direction.with_signs(ray.signs).step);
        let (parts, tree) = (signed_crossing::split(origin)?, placed.view());
        let margin = 2.0 * Vec3::from(parts[1]).norm_max() as f32;
        let test = Beam { ray: Ray::new(parts[0], direction), margin }.node_test(s);
        let (zero, mut is_clear) = (RealLanes::splat(s, 0.0), true);
        walk(
            s,
            tree,
            &test,
            f32::INFINITY,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                if leaf.kind() != Kind::Triangles {
                    return f32::INFINITY;
                }
                let counts = if self.isa.is_some() {
                    let (origin, direction) = (zero.like3(origin), zero.like3(direction.into()));
                    signed_crossing::filtered(&Triangle::widen_lanes(s, &leaf), origin, direction)
                } else {
                    let mut counts = zero.to_array();
                    for lane in lanes_in(leaf.used()) {
                        let triangle = leaf.shape::<Triangle>(lane).widen();
                        counts[lane] =
                            signed_crossing::filtered(&triangle, origin, direction.into());
                    }
                    RealLanes::load(s, &counts)
                };
                for lane in lanes_in(leaf.used() & !counts.lanes.eq(zero.lanes).bits()) {
                    let count = match counts.to_array()[lane] {
                        count if !count.is_nan() => Some(count as i8),
                        _ => signed_crossing::exact(&leaf.shape(lane), &parts, direction),
                    };
                    is_clear &= count.is_some();
                    self.hits.push((leaf.id(lane), count.unwrap_or(0)));
                }
                f32::INFINITY
            },
        );
        is_clear.then_some(())
    }
}

/// A ray that leads away from the middle of some meshes' box, and whether it starts in that box. If not,
/// it crosses nothing.
#[inline(always)]
fn aim(Aabb { min, max }: Aabb, origin: Vec3<f64>) -> (CountedRay, bool) {
    let near = origin.rounded();
    let signs = [0, 1, 2].map(|i| if near[i] - min[i] < max[i] - near[i] { -1.0 } else { 1.0 });
    (CountedRay { origin, signs, count: 0 }, (0..3).all(|i| min[i] <= near[i] && near[i] <= max[i]))
}

/// Adds up a ray's counts in the trees that have no transform.
struct Unplaced<'a, 'b> {
    rays: &'b mut RayCount<'a>,
    ray: &'b CountedRay,
    count: Option<i32>,
}

impl<'a> SceneVisitor<'a> for Unplaced<'a, '_> {
    type Test<S: Simd8> = BeamTest<S>;

    #[inline(always)]
    fn filter(&self) -> Filter<'a> {
        self.rays.view.filter
    }

    #[inline(always)]
    fn instance_test<S: Simd8>(&self, s: S, _: &InstanceTree) -> BeamTest<S> {
        let direction = self.rays.direction.with_signs(self.ray.signs).step;
        Beam { ray: Ray::new(self.ray.origin.rounded(), direction), margin: 0.0 }.node_test(s)
    }

    fn bound(&self) -> f32 {
        f32::INFINITY
    }

    fn visit_planes(&mut self, _: u32, _: &Object) {}

    fn visit_tree(&mut self, placed: PlacedTree<'_>) {
        if placed.map.is_none() {
            self.count = self.count.and_then(|sum| Some(sum + self.rays.count(placed, self.ray)?));
        }
    }
}
