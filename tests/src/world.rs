//! Shapes and scenes that are hard to get right.

use crate::Dice;
use crate::dice::{finite, mix};
use lanecast::{
    Aabb, Capsule, Cylinder, Geometry, Hit, Plane, Ray, Scene, SceneBuilder, Sphere, Triangle,
    scalar,
};
use std::array::from_fn;

/// A shape of any kind.
#[derive(Clone, Copy, Debug)]
#[expect(missing_docs, reason = "the variants are the shapes")]
pub enum Shape {
    Triangle(Triangle),
    Sphere(Sphere),
    Box(Aabb),
    Capsule(Capsule),
    Cylinder(Cylinder),
    Plane(Plane),
}

impl Shape {
    /// What the scalar function for its kind returns.
    pub fn cast(&self, ray: &Ray) -> Option<Hit> {
        match self {
            Self::Triangle(triangle) => scalar::ray_triangle(ray, triangle),
            Self::Sphere(sphere) => scalar::ray_sphere(ray, sphere),
            Self::Box(aabb) => scalar::ray_box(ray, aabb),
            Self::Capsule(capsule) => scalar::ray_capsule(ray, capsule),
            Self::Cylinder(cylinder) => scalar::ray_cylinder(ray, cylinder),
            Self::Plane(plane) => scalar::ray_plane(ray, plane),
        }
    }

    /// A geometry of it alone.
    pub fn geometry(&self) -> Geometry {
        match *self {
            Self::Triangle(Triangle { a, b, c }) => Geometry::triangles(&[a, b, c], &[[0, 1, 2]]),
            Self::Sphere(sphere) => Geometry::spheres(&[sphere]),
            Self::Box(aabb) => Geometry::boxes(&[aabb]),
            Self::Capsule(capsule) => Geometry::capsules(&[capsule]),
            Self::Cylinder(cylinder) => Geometry::cylinders(&[cylinder]),
            Self::Plane(plane) => Geometry::planes(&[plane]),
        }
        .unwrap()
    }
}

macro_rules! from_shapes {
    ($($variant:ident($shape:ty)),*) => {$(
        impl From<$shape> for Shape {
            fn from(shape: $shape) -> Self {
                Self::$variant(shape)
            }
        }
    )*};
}
from_shapes!(
    Triangle(Triangle),
    Sphere(Sphere),
    Box(Aabb),
    Capsule(Capsule),
    Cylinder(Cylinder),
    Plane(Plane)
);

impl Dice {
    /// A triangle, which may be thin, across an axis, or without area.
    pub fn triangle(&mut self) -> Triangle {
        let (a, reach) = (self.point(), self.pick(&[1.0, 0.25, 0.25, 0.125, 1e-3]));
        let (mut b, mut c) = (self.near(a, reach), self.near(a, reach));
        match self.below(16) {
            0 => c = self.pick(&[a, b, mix(a, b, 0.5)]),
            1 | 2 => return self.sliver(),
            3..=6 => {
                let axis = self.below(3);
                (b[axis], c[axis]) = (a[axis], a[axis]);
            }
            _ => {}
        }
        Triangle::new(a, b, c)
    }

    /// A long, thin triangle.
    pub fn sliver(&mut self) -> Triangle {
        let (a, b, width) = (self.point(), self.point(), self.pick(&[0.125, 0.03, 1e-3, 1e-6]));
        Triangle::new(a, b, self.near(b, width))
    }

    /// Long, thin triangles side by side along a diagonal, which only spatial splits can part.
    pub fn sheaf(&mut self, count: usize) -> Vec<Triangle> {
        let corner: [f64; 3] = from_fn(|_| self.pick(&[0.875, -0.875]));
        let (from, to) = (self.place(corner), self.place(corner.map(|x| -x)));
        let spread = self.pick(&[0.125, 0.02]);
        self.several(count, |dice| [from, to, to].map(|end| dice.near(end, spread)).into())
    }

    /// A sphere, which may be a point.
    pub fn sphere(&mut self) -> Sphere {
        let size = self.pick(&[0.0, 1e-6, 0.0625, 0.125, 0.125, 0.25, 0.5]);
        let radius = finite(self.signed().abs() * size * self.frame.scale);
        let is_wild = self.frame.wild && self.one_in(12);
        Sphere::new(self.point(), if is_wild { self.awkward().abs() } else { radius })
    }

    /// A capsule, which may be a sphere, a segment, or along an axis.
    pub fn capsule(&mut self) -> Capsule {
        let (Sphere { center: a, radius }, reach) =
            (self.sphere(), self.pick(&[1.0, 0.25, 0.25, 1e-3]));
        let b = self.near(a, reach);
        Capsule::new(a, from_fn(|i| if self.one_in(3) { a[i] } else { b[i] }), radius)
    }

    /// A cylinder, which may be a disc, a segment, or along an axis.
    pub fn cylinder(&mut self) -> Cylinder {
        let Capsule { a, mut b, radius } = self.capsule();
        if a == b {
            b[0] = if b[0] > 0.0 { b[0].next_down() } else { b[0].next_up() };
        }
        Cylinder::new(a, b, radius)
    }

    /// A box, which may be flat, a line or a point.
    pub fn aabb(&mut self) -> Aabb {
        let (a, reach) = (self.point(), self.pick(&[0.5, 0.25, 0.125, 1e-3]));
        let b = self.near(a, reach);
        let b: [f32; 3] = from_fn(|i| if self.one_in(6) { a[i] } else { b[i] });
        let ends: [_; 3] = from_fn(|i| if a[i] < b[i] { (a[i], b[i]) } else { (b[i], a[i]) });
        Aabb::new(ends.map(|ends| ends.0), ends.map(|ends| ends.1))
    }

    /// A plane through the frame.
    pub fn plane(&mut self) -> Plane {
        let length = self.pick(&[1.0, 1.0, 1e-20, 1e10]);
        let mut normal = from_fn(|_| finite(self.signed() * length));
        if normal == [0.0; 3] || self.one_in(2) {
            normal = [0.0; 3];
            normal[self.below(3)] = self.pick(&[1.0, -1.0, 3.0]);
        }
        let point = self.point();
        let height: f64 = (0..3).map(|i| f64::from(normal[i]) * f64::from(point[i])).sum();
        Plane::new(normal, finite(-height))
    }

    /// A flat or bumpy sheet of triangles that share their edges.
    fn sheet(&mut self, side: usize) -> Vec<Triangle> {
        let (axis, level, bumps) = (self.below(3), self.signed(), self.pick(&[0.0, 0.125]));
        let vertex = |i: usize| {
            let along = |steps: usize| 2.0 * steps as f64 / side as f64 - 1.0;
            let mut local = [level + bumps * self.signed(), 0.0, 0.0];
            (local[1], local[2]) = (along(i % (side + 1)), along(i / (side + 1)));
            local.rotate_right(axis);
            self.place(local)
        };
        let vertices: Vec<_> = (0..(side + 1) * (side + 1)).map(vertex).collect();
        let cells = (0..side * side).map(|cell| cell + cell / side);
        let faces = cells.flat_map(|i| [[i, i + 1, i + side + 2], [i, i + side + 2, i + side + 1]]);
        faces.map(|face| face.map(|i| vertices[i]).into()).collect()
    }

    /// Overlapping triangles in one plane, so that a ray meets many at the same `t`.
    fn coplanar(&mut self, count: usize) -> Vec<Triangle> {
        let (axis, level) = (self.below(3), self.point());
        let flatten = |mut vertex: [f32; 3]| {
            vertex[axis] = level[axis];
            vertex
        };
        let all = self.several(count, Self::triangle);
        all.iter().map(|t| [t.a, t.b, t.c].map(flatten).into()).collect()
    }

    /// `count` values, of which some are copies.
    pub fn several<T: Copy>(&mut self, count: usize, make: impl Fn(&mut Self) -> T) -> Vec<T> {
        let mut all = Vec::new();
        while all.len() < count {
            all.push(if !all.is_empty() && self.one_in(10) { self.pick(&all) } else { make(self) });
        }
        all
    }

    /// Up to five objects of mixed kinds, with up to about `most` primitives each.
    pub fn world(&mut self, most: usize) -> World {
        let mut world = World::default();
        for _ in 0..1 + self.below(3) {
            let count = if self.one_in(5) { 1 + self.below(9) } else { 1 + self.below(most) };
            match self.below(9) {
                0 => world.add_triangles(&self.several(count, Self::triangle)),
                1 => world.add_triangles(&self.several(count, Self::sliver)),
                2 => world.add_triangles(&self.sheaf(count)),
                3 => world.add_triangles(&self.sheet(count.div_ceil(2).isqrt())),
                4 => world.add_triangles(&self.coplanar(count)),
                5 => world.add_spheres(&self.several(count, Self::sphere)),
                6 => world.add_capsules(&self.several(count, Self::capsule)),
                7 => world.add_cylinders(&self.several(count, Self::cylinder)),
                _ => world.add_boxes(&self.several(count, Self::aabb)),
            }
            if world.objects.len() < 3 && self.one_in(6) {
                let count = self.below(3);
                world.add_planes(&self.several(count, Self::plane));
            }
        }
        if self.one_in(5) {
            world.objects.push(world.objects[self.below(world.objects.len())].clone());
        }
        self.shuffle(&mut world.objects);
        world
    }
}

/// The objects of a scene, in a form that rays can be aimed at.
#[derive(Clone, Debug, Default)]
pub struct World {
    objects: Vec<(Geometry, Vec<Shape>)>,
}

impl World {
    /// Adds an object of triangles.
    pub fn add_triangles(&mut self, all: &[Triangle]) {
        let vertices: Vec<_> = all.iter().flat_map(|t| [t.a, t.b, t.c]).collect();
        let faces: Vec<_> = (0..all.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
        self.add(Geometry::triangles(&vertices, &faces).unwrap(), all);
    }

    /// Adds an object of spheres.
    pub fn add_spheres(&mut self, all: &[Sphere]) {
        self.add(Geometry::spheres(all).unwrap(), all);
    }

    /// Adds an object of boxes.
    pub fn add_boxes(&mut self, all: &[Aabb]) {
        self.add(Geometry::boxes(all).unwrap(), all);
    }

    /// Adds an object of capsules.
    pub fn add_capsules(&mut self, all: &[Capsule]) {
        self.add(Geometry::capsules(all).unwrap(), all);
    }

    /// Adds an object of cylinders.
    pub fn add_cylinders(&mut self, all: &[Cylinder]) {
        self.add(Geometry::cylinders(all).unwrap(), all);
    }

    /// Adds an object of planes.
    pub fn add_planes(&mut self, all: &[Plane]) {
        self.add(Geometry::planes(all).unwrap(), all);
    }

    fn add(&mut self, geometry: Geometry, all: &[impl Into<Shape> + Copy]) {
        self.objects.push((geometry, all.iter().map(|&shape| shape.into()).collect()));
    }

    /// Every primitive.
    pub fn shapes(&self) -> Vec<Shape> {
        self.objects.iter().flat_map(|(_, shapes)| shapes).copied().collect()
    }

    /// The primitive that a hit names, if there is one.
    pub fn shape(&self, hit: &Hit) -> Option<&Shape> {
        self.objects.get(hit.object() as usize)?.1.get(hit.primitive() as usize)
    }

    /// A builder that holds the objects.
    pub fn builder(&self) -> SceneBuilder {
        let mut builder = Scene::builder();
        for (geometry, _) in &self.objects {
            builder.add(geometry);
        }
        builder
    }

    /// The scene, with the default options.
    pub fn scene(&self) -> Scene {
        self.builder().build().unwrap()
    }
}
