//! The placement of an instance.

use crate::exact::{Sum, power_of_two};
use crate::nearest::{Ball, Block, Body, Corners, Flat, Nearest};
use crate::sweep::{Motion, Obstacle};
use lanecast_core::{Ray, Vec3};

/// An invertible affine map from an object's own frame to the scene's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine {
    /// The images of x, y and z, and of the origin.
    pub columns: [[f32; 3]; 4],
    /// The rows of the inverse of the linear part.
    pub inverse: [Vec3<f64>; 3],
}

impl Affine {
    /// The map that changes nothing.
    pub const IDENTITY: Self = Self {
        columns: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]],
        inverse: [
            Vec3 { x: 1.0, y: 0.0, z: 0.0 },
            Vec3 { x: 0.0, y: 1.0, z: 0.0 },
            Vec3 { x: 0.0, y: 0.0, z: 1.0 },
        ],
    };

    /// From finite columns, unless they are singular.
    pub fn new(columns: [[f32; 3]; 4]) -> Option<Self> {
        let [x, y, z, _] = columns.map(Vec3::from);
        let det =
            crate::exact::refine(x.dot(y.cross(z)), x.norm1() * y.norm1() * z.norm1(), || {
                let mut sum = Sum::ZERO;
                sum.add_determinant(columns[0], columns[1], columns[2]);
                sum
            });
        (det != 0.0).then(|| Self {
            columns,
            inverse: [y.cross(z), z.cross(x), x.cross(y)].map(|row| row.map(|x| x / det)),
        })
    }

    /// A point, in the scene's frame.
    #[inline]
    pub fn point(&self, p: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z, origin] = self.columns.map(Vec3::from);
        x * p.x + y * p.y + z * p.z + origin
    }

    /// A normal, in the scene's frame, and not of unit length. It stays on its side of the surface.
    #[inline]
    pub fn normal(&self, n: Vec3<f64>) -> Vec3<f64> {
        self.inverse[0] * n.x + self.inverse[1] * n.y + self.inverse[2] * n.z
    }

    /// A step, in the object's frame.
    #[inline]
    pub fn local_step(&self, step: Vec3<f64>) -> Vec3<f64> {
        Vec3::new(self.inverse[0].dot(step), self.inverse[1].dot(step), self.inverse[2].dot(step))
    }

    /// A point, in the object's frame.
    #[inline]
    pub fn local_point(&self, p: Vec3<f64>) -> Vec3<f64> {
        self.local_step(p - self.columns[3].into())
    }

    /// The ray that the object is tested with. It has the same `t`.
    #[inline]
    pub fn local_ray(&self, ray: &Ray) -> Ray {
        let (origin, direction) =
            (self.local_point(ray.origin().into()), self.local_step(ray.direction().into()));
        Ray::new(origin.rounded(), direction.rounded()).with_range(ray.t_min(), ray.t_max())
    }

    /// For the sizes of a vector's components, bounds on those of its image.
    #[inline]
    pub fn reach(&self, sizes: Vec3<f64>) -> Vec3<f64> {
        let [x, y, z, _] = self.columns.map(|column| Vec3::from(column).abs());
        x * sizes.x + y * sizes.y + z * sizes.z
    }

    /// How much rounding in the object's frame can grow on the way back: Skeel's condition number.
    /// It is at most 3 for any rotation of any scaling.
    #[inline]
    pub fn condition(&self) -> f64 {
        let [x, y, z] = self.inverse.map(Vec3::norm1);
        self.reach(Vec3::new(x, y, z)).norm_max()
    }

    /// At least the most that a length grows in the object's frame, by Gershgorin's theorem.
    pub fn local_stretch(&self) -> f64 {
        let sums = self.inverse.map(|row| self.local_step(row).norm1());
        Vec3::new(sums[0], sums[1], sums[2]).norm_max().sqrt() * (1.0 + power_of_two(-20))
    }

    /// The factor by which it scales every length, if it keeps spheres round to `f32` precision.
    pub fn uniform_scale(&self) -> Option<f64> {
        let [x, y, z, _] = self.columns.map(Vec3::from);
        let square = (x.dot(x) + y.dot(y) + z.dot(z)) / 3.0;
        let flaws = [x.dot(x) - square, y.dot(y) - square, x.dot(y), y.dot(z), z.dot(x)];
        flaws.iter().all(|flaw| flaw.abs() <= square * power_of_two(-20)).then(|| square.sqrt())
    }
}

/// A body that can be put in the scene's frame, where distances are measured.
pub trait Place {
    /// What it becomes.
    type Placed: Obstacle<f64>;
    /// The body under a map, which for a sphere must have a [`Affine::uniform_scale`].
    fn place(&self, map: &Affine) -> Self::Placed;
}

impl Place for Corners<f64> {
    type Placed = Self;

    fn place(&self, map: &Affine) -> Self {
        Self(self.0.map(|corner| map.point(corner)))
    }
}

impl Place for Ball<f64> {
    type Placed = Self;

    fn place(&self, map: &Affine) -> Self {
        Self(map.point(self.0), self.1 * map.uniform_scale().unwrap_or(0.0))
    }
}

impl Place for Flat<f64> {
    type Placed = Self;

    fn place(&self, map: &Affine) -> Self {
        let normal = map.normal(self.0);
        Self(normal, self.1 - normal.dot(map.columns[3].into()))
    }
}

impl Place for Block<f64> {
    type Placed = Parallelepiped;

    fn place(&self, map: &Affine) -> Parallelepiped {
        Parallelepiped(*self, *map)
    }
}

/// A box under a map, measured as the twelve triangles of its faces.
#[derive(Clone, Copy)]
pub struct Parallelepiped(Block<f64>, Affine);

impl Parallelepiped {
    fn triangles(&self) -> impl Iterator<Item = Corners<f64>> {
        let ends = [self.0.0, self.0.1];
        let corners: [_; 8] = std::array::from_fn(|i| {
            self.1.point(Vec3::new(ends[i & 1].x, ends[i >> 1 & 1].y, ends[i >> 2].z))
        });
        let faces = [(1, 2, 4), (2, 4, 1), (4, 1, 2)]
            .into_iter()
            .flat_map(|(i, j, k)| [(0, j, k), (i, j, k)]);
        faces.flat_map(move |(base, j, k)| {
            [j, k].map(|side| Corners([base, base + side, base + j + k].map(|i| corners[i])))
        })
    }
}

impl Body<f64> for Parallelepiped {
    fn nearest(&self, point: Vec3<f64>) -> Nearest<f64> {
        let offsets = self.triangles().map(|triangle| triangle.nearest(point).offset);
        Nearest {
            offset: offsets.min_by(|a, b| a.dot(*a).total_cmp(&b.dot(*b))).unwrap_or_default(),
            uv: [0.0; 2],
        }
    }

    fn contains(&self, point: Vec3<f64>) -> bool {
        self.0.contains(self.1.local_point(point))
    }
}

impl Obstacle<f64> for Parallelepiped {
    fn entry(&self, motion: &Motion<f64>) -> f64 {
        self.triangles().map(|triangle| triangle.entry(motion)).fold(f64::INFINITY, f64::min)
    }
}

/// Evaluates `$body` with `$name` bound to a shape's body, under an optional map.
#[macro_export]
macro_rules! with_placed {
    ($shape:expr, $map:expr, |$name:ident| $body:expr) => {{
        let $name = $crate::nearest::Widen::widen($shape);
        match $map {
            None => $body,
            Some(map) => {
                let $name = $crate::affine::Place::place(&$name, map);
                $body
            }
        }
    }};
}
