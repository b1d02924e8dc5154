//! Boxes. Rays use the slab test of Kay and Kajiya, "Ray Tracing Complex Scenes" (1986).

use super::body::{Body, Motion, Nearest, Place, enter_ball, enter_cylinder, enter_slab, when};
use super::primitive::{Face, Primitive};
use super::{range, rounded::Rounded, triangle::TriangleBody};
use crate::exact::{Sum, TRUSTED, power_of_two};
use crate::narrow::{Core, Frame, Shape};
use crate::{affine::Affine, real::Real};
use lanecast_core::{Aabb, Crossing, Ray, Vec3};

/// A slab's `t` is rounded twice, so two that differ by this share of their size are in order.
pub const ORDERED: f64 = power_of_two(-50);

impl Primitive for Aabb {
    const IS_SOLID: bool = true;

    type Body = BoxBody<f64>;

    #[inline(always)]
    fn widen(&self) -> Self::Body {
        BoxBody { min: self.min.into(), max: self.max.into() }
    }

    #[inline]
    fn to_shape(&self, frame: &Frame) -> Shape<'static> {
        Core::Box(frame.cuboid(self.min.into(), self.max.into())).into()
    }

    #[inline]
    fn intersect(&self, ray: &Ray) -> Option<Crossing> {
        let [x, y, z] = slabs(ray, self)?;
        let (entry, exit) = (x.near.max(y.near).max(z.near), x.far.min(y.far).min(z.far));
        let too_close_to_call = (exit - entry).abs() < ORDERED * (entry.abs() + exit.abs());
        let meets = if too_close_to_call { line_meets(ray, self) } else { entry <= exit };
        if meets { range::entry_or_exit(ray, entry, exit) } else { None }
    }

    /// At an edge or corner, the normal is that of the lowest axis.
    fn normal(&self, ray: &Ray, front: bool) -> [f32; 3] {
        let face = |axis: usize| {
            let (near, far) = faces(ray, self, axis);
            (axis, if front { near } else { far })
        };
        // The ray enters by the last of the near faces, and leaves by the first of the far ones.
        let wins = |a, b| if front { precedes(ray, b, a) } else { precedes(ray, a, b) };
        let crossed = (0..3).filter(|&axis| ray.direction()[axis] != 0.0).map(face);
        let mut normal = [0.0; 3];
        if let Some((axis, _)) = crossed.reduce(|best, f| if wins(f, best) { f } else { best }) {
            normal[axis] = if (ray.direction()[axis] < 0.0) == front { 1.0 } else { -1.0 };
        }
        normal
    }

    #[inline(always)]
    fn bounds(&self) -> Aabb {
        *self
    }

    fn farthest_from(&self, point: Vec3<f64>) -> f64 {
        let (low, high) = (Vec3::from(self.min) - point, Vec3::from(self.max) - point);
        0.5 * ((low + high).abs() + (high - low)).length()
    }

    fn normal_at(&self, point: Vec3<f64>) -> Vec3<f64> {
        let faces =
            (0..3).flat_map(|axis| [(axis, -1.0, self.min[axis]), (axis, 1.0, self.max[axis])]);
        let gap =
            |&(axis, _, face): &(usize, f32, f32)| (point.to_array()[axis] - f64::from(face)).abs();
        let (axis, sign, _) = faces.min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or_default();
        [0, 1, 2].map(|i| if i == axis { sign } else { 0.0 }).into()
    }

    fn faces(&self, point: [f32; 3]) -> impl Iterator<Item = Face> {
        let faces = [(-1.0, self.min), (1.0, self.max)];
        (0..3).flat_map(move |axis| {
            faces.map(|(sign, corner)| Face {
                normal: [0, 1, 2].map(|i| if i == axis { sign } else { 0.0 }).into(),
                height: f64::from(sign) * (f64::from(point[axis]) - f64::from(corner[axis])),
            })
        })
    }

    fn project(&self, point: Vec3<f64>, normal: Vec3<f64>) -> Vec3<f64> {
        let (point, normal) = (point.to_array(), normal.to_array());
        let [x, y, z] = [0, 1, 2].map(|i| {
            let (min, max) = (f64::from(self.min[i]), f64::from(self.max[i]));
            match normal[i] {
                0.0 => point[i].max(min).min(max),
                ..0.0 => min,
                _ => max,
            }
        });
        Vec3::new(x, y, z)
    }

    fn meets_box(&self, center: Vec3<f64>, half: Vec3<f64>) -> bool {
        let gaps = [Vec3::from(self.min) - center - half, center - self.max.into() - half];
        gaps.iter().flat_map(|gap| gap.to_array()).all(|gap| gap <= 0.0)
    }

    fn extent_from(&self, point: Vec3<f64>, direction: Vec3<f64>) -> f64 {
        let along = direction.to_array();
        let corner = [0, 1, 2].map(|i| if along[i] < 0.0 { self.min[i] } else { self.max[i] });
        direction.dot(Vec3::from(corner) - point)
    }

    fn holds(&self, point: Vec3<f64>) -> bool {
        Rounded::from(*self).holds(point.rounded())
    }
}

/// The stretch of a ray that lies between two opposite faces.
#[derive(Clone, Copy)]
struct Slab {
    near: f64,
    far: f64,
}

/// The three slabs, unless the ray runs beside one of them.
#[inline]
fn slabs(ray: &Ray, aabb: &Aabb) -> Option<[Slab; 3]> {
    let slab = |axis: usize| {
        let (o, d) = (ray.origin()[axis], ray.direction()[axis]);
        if d == 0.0 {
            let between = aabb.min[axis] <= o && o <= aabb.max[axis];
            return between.then_some(Slab { near: f64::NEG_INFINITY, far: f64::INFINITY });
        }
        let (near, far) = faces(ray, aabb, axis);
        let t = |face: f32| (f64::from(face) - f64::from(o)) / f64::from(d);
        Some(Slab { near: t(near), far: t(far) })
    };
    Some([slab(0)?, slab(1)?, slab(2)?])
}

/// The faces of one axis, in the order in which the ray passes them.
#[inline]
fn faces(ray: &Ray, aabb: &Aabb, axis: usize) -> (f32, f32) {
    let (min, max) = (aabb.min[axis], aabb.max[axis]);
    if ray.direction()[axis] < 0.0 { (max, min) } else { (min, max) }
}

/// Whether the ray's line enters every slab before it leaves any other, decided exactly.
fn line_meets(ray: &Ray, aabb: &Aabb) -> bool {
    let d = ray.direction();
    let pairs = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 0), (2, 1)];
    let mut pairs = pairs.into_iter().filter(|&(i, j)| d[i] != 0.0 && d[j] != 0.0);
    !pairs.any(|(i, j)| precedes(ray, (j, faces(ray, aabb, j).1), (i, faces(ray, aabb, i).0)))
}

/// Whether the line passes one face before another, decided exactly. Each is an axis that the ray
/// moves along, and a place on it.
#[inline]
fn precedes(ray: &Ray, (i, first): (usize, f32), (j, second): (usize, f32)) -> bool {
    let (o, d) = (ray.origin(), ray.direction());
    // (second - o[j]) / d[j] - (first - o[i]) / d[i], times d[i] d[j].
    let terms = [[second, d[i]], [-o[j], d[i]], [-first, d[j]], [o[i], d[j]]];
    let products = terms.map(|[a, b]| f64::from(a) * f64::from(b));
    let magnitude = products.iter().map(|p| p.abs()).sum();
    let gap = crate::exact::refine(products.iter().sum(), magnitude, || {
        let mut sum = Sum::ZERO;
        terms.into_iter().for_each(|term| sum.add(term));
        sum
    });
    gap * f64::from(d[i]) * f64::from(d[j]) > 0.0
}

/// Whether the box may hold a hit within the ray's range: the twin of a tree's node test.
///
/// The box's faces may be infinite. Gives a `t` that no such hit comes before.
pub fn may_hold_hit(ray: &Ray, aabb: &Aabb) -> Option<f32> {
    let [x, y, z] = slabs(ray, aabb)?;
    // A reported `t` is within 2⁻²⁵ of the true one before it is rounded.
    let lower = |t: f64| (t * if t < 0.0 { 1.0 + TRUSTED } else { 1.0 - TRUSTED }) as f32;
    let entry = lower(x.near.max(y.near).max(z.near)).max(ray.t_min());
    let exit = (-lower(-x.far.min(y.far).min(z.far))).min(ray.t_max());
    (entry <= exit).then_some(entry)
}

/// A box in `f64`.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the fields are those of the shape")]
pub struct BoxBody<T> {
    pub min: Vec3<T>,
    pub max: Vec3<T>,
}

impl<T: Real> Body<T> for BoxBody<T> {
    #[inline(always)]
    fn nearest(&self, point: Vec3<T>) -> Nearest<T> {
        let (low, high, zero) = (point - self.min, point - self.max, point.x.like(0.0));
        let outside =
            Vec3::new(beyond(low.x, high.x), beyond(low.y, high.y), beyond(low.z, high.z));
        let [x, y, z] = [
            Vec3::new(to_face(low.x, high.x), zero, zero),
            Vec3::new(zero, to_face(low.y, high.y), zero),
            Vec3::new(zero, zero, to_face(low.z, high.z)),
        ];
        let uv = [zero; 2];
        let inside = Nearest { offset: x, uv }
            .nearer(Nearest { offset: y, uv })
            .nearer(Nearest { offset: z, uv });
        Nearest::select(self.contains(point), inside, Nearest { offset: outside, uv })
    }

    #[inline(always)]
    fn contains(&self, p: Vec3<T>) -> T::Mask {
        let (min, max) = (self.min, self.max);
        min.x.lt(p.x)
            & min.y.lt(p.y)
            & min.z.lt(p.z)
            & p.x.lt(max.x)
            & p.y.lt(max.y)
            & p.z.lt(max.z)
    }

    #[inline(always)]
    fn is_entered(&self, motion: &Motion<T>) -> T::Mask {
        let (above, below) = (motion.start - self.min, self.max - motion.start);
        let (step, zero) = (motion.step, motion.radius.like(0.0));
        let clears = |room: T, rate: T| zero.lt(room) | zero.lt(rate);
        clears(above.x, step.x)
            & clears(above.y, step.y)
            & clears(above.z, step.z)
            & clears(below.x, -step.x)
            & clears(below.y, -step.y)
            & clears(below.z, -step.z)
    }

    #[inline(always)]
    fn entry(&self, motion: &Motion<T>) -> T {
        let (zero, step) = (motion.radius.like(0.0), motion.step.to_array());
        let faces = [(motion.start - self.min).to_array(), (motion.start - self.max).to_array()];
        let mut time = zero.like(f64::INFINITY);
        for i in 0..3 {
            let (j, k) = ((i + 1) % 3, (i + 2) % 3);
            let nearer = T::select(faces[0][i].lt(zero), faces[0][i], faces[1][i].greater(zero));
            let mut face = enter_slab(nearer, step[i], motion.radius);
            for axis in [j, k] {
                let travel = step[axis] * face;
                let slack = travel.abs() * zero.like(power_of_two(-46));
                face = when(
                    (-slack).le(faces[0][axis] + travel) & (faces[1][axis] + travel).le(slack),
                    face,
                );
            }
            time = face.lesser(time);
            // With the axes turned so that these four edges lie along x.
            let turned = Motion { step: Vec3::new(step[i], step[j], step[k]), ..*motion };
            let edge = Vec3::new((self.max - self.min).to_array()[i], zero, zero);
            for corner in 0..4 {
                let from = Vec3::new(faces[0][i], faces[corner & 1][j], faces[corner >> 1][k]);
                time = enter_cylinder(from, &turned, edge).lesser(time);
            }
        }
        for corner in 0..8 {
            let from =
                Vec3::new(faces[corner & 1][0], faces[corner >> 1 & 1][1], faces[corner >> 2][2]);
            time = enter_ball(from, motion.step, motion.radius).lesser(time);
        }
        time
    }
}

impl Place for BoxBody<f64> {
    type Placed = Parallelepiped;

    fn place(&self, map: &Affine) -> Parallelepiped {
        Parallelepiped { local: *self, map: *map }
    }
}

#[inline(always)]
fn beyond<T: Real>(above_low: T, above_high: T) -> T {
    above_low.lesser(above_high.greater(above_low.like(0.0)))
}

#[inline(always)]
fn to_face<T: Real>(above_low: T, above_high: T) -> T {
    T::select(above_low.le(-above_high), above_low, above_high)
}

/// A box under a map. If that shears it, it is measured as the twelve triangles of its faces.
#[derive(Clone, Copy)]
pub struct Parallelepiped {
    local: BoxBody<f64>,
    map: Affine,
}

impl Parallelepiped {
    /// The step to a point from the nearest one of the surface, unless it is outside a sheared box.
    fn offset(&self, point: Vec3<f64>) -> Option<Vec3<f64>> {
        let (local, axes) = (self.map.local_point(point).to_array(), self.map.axes().0);
        let (min, max) = (self.local.min.to_array(), self.local.max.to_array());
        let mut nearest = [0, 1, 2].map(|i| local[i].greater(min[i]).lesser(max[i]));
        if nearest == local {
            let from_face = |i: usize| {
                let (normal, height) =
                    (self.map.inverse[i], to_face(local[i] - min[i], local[i] - max[i]));
                normal * (height / normal.dot(normal))
            };
            return (0..3).map(from_face).reduce(|a, b| if b.dot(b) < a.dot(a) { b } else { a });
        }
        let squares = axes.map(|axis| axis.dot(axis));
        let is_square = |i: usize, j: usize| {
            axes[i].dot(axes[j]).powi(2) <= power_of_two(-38) * squares[i] * squares[j]
        };
        if !(is_square(0, 1) & is_square(1, 2) & is_square(2, 0)) {
            return None;
        }
        // A rotation in `f32` is not quite one. Each pass along the axes takes 18 bits off what that leaves.
        let mut offset = point - self.map.point(Vec3::new(nearest[0], nearest[1], nearest[2]));
        let mut is_free = [false; 3];
        for i in [0, 1, 2, 0, 1, 2] {
            let wanted = offset.dot(axes[i]) / squares[i];
            let step = wanted.greater(min[i] - nearest[i]).lesser(max[i] - nearest[i]);
            (nearest[i], offset, is_free[i]) =
                (nearest[i] + step, offset - axes[i] * step, step == wanted);
        }
        // A step along a level face or edge must not seem to close on it, so no trace of it may remain.
        let mut free = (0..3).filter(|&i| is_free[i]);
        Some(match (free.next(), free.next()) {
            (Some(i), Some(j)) => {
                let normal = axes[i].cross(axes[j]);
                normal * (normal.dot(offset) / normal.dot(normal))
            }
            (Some(i), None) => axes[i].cross(offset.cross(axes[i])) * (1.0 / squares[i]),
            _ => offset,
        })
    }

    fn triangles(&self) -> impl Iterator<Item = TriangleBody<f64>> {
        let ends = [self.local.min, self.local.max];
        let corners: [_; 8] = std::array::from_fn(|i| {
            self.map.point(Vec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z))
        });
        let faces = [(1, 2, 4), (2, 4, 1), (4, 1, 2)]
            .into_iter()
            .flat_map(|(i, j, k)| [(0, j, k), (i, j, k)]);
        faces.flat_map(move |(base, j, k)| {
            [j, k].map(|side| TriangleBody {
                a: corners[base],
                b: corners[base + side],
                c: corners[base + j + k],
            })
        })
    }
}

impl Body<f64> for Parallelepiped {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        // The inverse is rounded, so only the triangles can tell that a point is exactly on a face.
        let size = point.norm1()
            + Vec3::from(self.map.columns[3]).norm1()
            + self.map.reach(self.local.min.abs() + self.local.max.abs()).norm1();
        let least = size * self.map.condition() * power_of_two(-26);
        if let Some(offset) = self.offset(point).filter(|offset| offset.norm1() > least) {
            return Nearest { offset, uv: [0.0; 2] };
        }
        let offsets = self.triangles().map(|triangle| triangle.nearest(point).offset);
        Nearest {
            offset: offsets.min_by(|a, b| a.dot(*a).total_cmp(&b.dot(*b))).unwrap_or_default(),
            uv: [0.0; 2],
        }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        self.local.contains(self.map.local_point(point))
    }

    fn entry(&self, motion: &Motion<f64>) -> f64 {
        self.triangles().map(|triangle| triangle.entry(motion)).fold(f64::INFINITY, f64::min)
    }
}
