//! Meshes, transforms and random placed objects.

use glam::{DMat4, DQuat, DVec3, DVec4, Vec3};
use lanecast::{Filter, Geometry, Ray, Scene, SceneBuilder, Transform};
use lanecast_tests::{Dice, Shape};
use std::array::from_fn;

pub fn wide(point: [f32; 3]) -> DVec3 {
    Vec3::from(point).as_dvec3()
}

pub fn narrow(point: DVec3) -> [f32; 3] {
    point.to_array().map(|x| (x as f32).clamp(f32::MIN, f32::MAX))
}

pub fn vector(dice: &mut Dice) -> DVec3 {
    DVec3::from_array(from_fn(|_| dice.signed()))
}

pub fn scene_of(geometries: &[Geometry]) -> Scene {
    let mut builder = Scene::builder();
    for geometry in geometries {
        builder.add(geometry);
    }
    builder.build().unwrap()
}

pub fn masked(scene: &Scene, mask: u32) -> Scene {
    scene.filtered(Filter::new().mask(mask))
}

/// Adds an object to the shared tree if it has no transform, and otherwise as an instance.
fn add(builder: &mut SceneBuilder, geometry: &Geometry, transform: Transform) -> u32 {
    match transform == Transform::IDENTITY {
        true => builder.add(geometry),
        false => builder.add_instance(geometry, transform),
    }
}

pub fn placed(geometry: &Geometry, map: DMat4) -> Scene {
    let mut builder = Scene::builder();
    builder.add_instance(geometry, transform(map));
    builder.build().unwrap()
}

#[derive(Clone)]
pub struct Mesh {
    pub vertices: Vec<[f32; 3]>,
    pub faces: Vec<[u32; 3]>,
}

impl Mesh {
    /// A unit sphere of `20 · 4^levels` outward faces.
    pub fn icosphere(levels: usize) -> Self {
        let golden = 1.25f64.sqrt() + 0.5;
        let corner = |i: usize| {
            let mut point = [0.0, [1.0, -1.0][i & 1], [golden, -golden][i >> 1 & 1]];
            point.rotate_left(i / 4);
            DVec3::from(point).normalize()
        };
        let triples =
            (0..12).flat_map(|i| (0..i).flat_map(move |j| (0..j).map(move |k| [i, j, k])));
        let mut all: Vec<_> = triples
            .map(|triple| triple.map(corner))
            .filter(|[a, b, c]| a.dot(*b).min(b.dot(*c)).min(c.dot(*a)) > 0.4)
            .map(|[a, b, c]| if a.dot(b.cross(c)) > 0.0 { [a, b, c] } else { [a, c, b] })
            .collect();
        for _ in 0..levels {
            let quarter = |[a, b, c]: [DVec3; 3]| {
                let [p, q, r] = [a + b, b + c, c + a].map(DVec3::normalize);
                [[a, p, r], [p, b, q], [r, q, c], [p, q, r]]
            };
            all = all.into_iter().flat_map(quarter).collect();
        }
        let mut vertices = Vec::new();
        let mut index = |point| {
            vertices.iter().position(|&known| known == point).unwrap_or_else(|| {
                vertices.push(point);
                vertices.len() - 1
            }) as u32
        };
        let faces = all.iter().map(|face| face.map(narrow).map(&mut index)).collect();
        Self { vertices, faces }
    }

    /// The cube from -1 to 1, with outward faces.
    pub fn cube() -> Self {
        let vertices = (0..8).map(|i| from_fn(|axis| [-1.0, 1.0][i >> axis & 1])).collect();
        let sides = [(1, 2, 4), (2, 4, 1), (4, 1, 2)].map(|(i, j, k)| [(0, k, j), (i, j, k)]);
        let halves = |&(o, j, k): &(u32, u32, u32)| [[o, o + j, o + j + k], [o, o + j + k, o + k]];
        Self { vertices, faces: sides.as_flattened().iter().flat_map(halves).collect() }
    }

    /// Squares from -1 to 1 in x and y, which face up, at each z.
    pub fn sheets(heights: impl Iterator<Item = f32>) -> Self {
        let square = |z| [[-1.0, -1.0, z], [1.0, -1.0, z], [1.0, 1.0, z], [-1.0, 1.0, z]];
        let vertices: Vec<_> = heights.flat_map(square).collect();
        let starts = (0..vertices.len() as u32).step_by(4);
        let faces = starts.flat_map(|i| [[i, i + 1, i + 2], [i, i + 2, i + 3]]).collect();
        Self { vertices, faces }
    }

    /// The same mesh transformed by hand, with its faces still outward.
    pub fn mapped(&self, map: DMat4) -> Self {
        let vertices = self.vertices.iter().map(|&v| narrow(map.transform_point3(wide(v))));
        let turn =
            |&[a, b, c]: &[u32; 3]| if map.determinant() < 0.0 { [a, c, b] } else { [a, b, c] };
        Self { vertices: vertices.collect(), faces: self.faces.iter().map(turn).collect() }
    }

    /// The faces of both, in one mesh.
    pub fn joined(&self, other: &Self) -> Self {
        let moved = other.faces.iter().map(|face| face.map(|i| i + self.vertices.len() as u32));
        let faces = self.faces.iter().copied().chain(moved).collect();
        Self { vertices: [&self.vertices[..], &other.vertices].concat(), faces }
    }

    /// The same mesh with each face also stored reversed.
    pub fn two_sided(&self) -> Self {
        let backs = self.faces.iter().map(|&[a, b, c]| [c, b, a]);
        Self { faces: self.faces.iter().copied().chain(backs).collect(), ..self.clone() }
    }

    pub fn geometry(&self) -> Geometry {
        Geometry::triangles(&self.vertices, &self.faces).unwrap()
    }
}

pub fn transform(map: DMat4) -> Transform {
    Transform::from_matrix(map.as_mat4().to_cols_array_2d()).unwrap()
}

/// A map that may mirror, turn and scale, and unless it is `round`, stretch and shear.
pub fn map(dice: &mut Dice, round: bool, reach: f64) -> DMat4 {
    let turn = DQuat::from_scaled_axis(vector(dice) * dice.pick(&[0.0, 3.0, 3.0]));
    let size = dice.pick(&[1.0, 1.0, 0.5, 1.7]);
    let mut stretch = || if round { 1.0 } else { dice.pick(&[1.0, 0.3, 2.0]) };
    let scale = DVec3::new(stretch(), stretch(), stretch()) * size;
    let mirror = DVec3::new(dice.pick(&[1.0, -1.0]), 1.0, 1.0);
    let mut map = DMat4::from_scale_rotation_translation(scale * mirror, turn, DVec3::ZERO);
    if !round && dice.one_in(2) {
        map.y_axis += map.x_axis * 2.0 * dice.signed();
    }
    map.w_axis = DVec4::from((wide(narrow(vector(dice) * reach)), 1.0));
    map.as_mat4().as_dmat4()
}

/// An object, in a form that rays can be aimed at.
#[derive(Clone)]
pub struct Item {
    pub geometry: Geometry,
    pub shapes: Vec<Shape>,
    pub map: DMat4,
    pub mask: u32,
}

pub fn mask(dice: &mut Dice) -> u32 {
    dice.pick(&[u32::MAX, u32::MAX, u32::MAX, u32::MAX, 1, 2, 6, 1 << 31, 0])
}

impl Item {
    /// A plain object of any kind.
    pub fn new(dice: &mut Dice) -> Self {
        fn shapes<T: Into<Shape>>(all: Vec<T>) -> Vec<Shape> {
            all.into_iter().map(Into::into).collect()
        }
        let count = 1 + dice.below(40);
        let (geometry, shapes) = match dice.below(10) {
            0 | 1 => Some(dice.several(count, Dice::sphere))
                .map(|all| (Geometry::spheres(&all), shapes(all))),
            2 | 3 => Some(dice.several(count, Dice::aabb))
                .map(|all| (Geometry::boxes(&all), shapes(all))),
            4 => Some(vec![dice.plane()]).map(|all| (Geometry::planes(&all), shapes(all))),
            8 => Some(dice.several(count, Dice::capsule))
                .map(|all| (Geometry::capsules(&all), shapes(all))),
            9 => Some(dice.several(count, Dice::cylinder))
                .map(|all| (Geometry::cylinders(&all), shapes(all))),
            kind => {
                let all =
                    if kind == 5 { dice.sheaf(count) } else { dice.several(count, Dice::triangle) };
                let vertices: Vec<_> = all.iter().flat_map(|t| [t.a, t.b, t.c]).collect();
                let faces: Vec<_> =
                    (0..count as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect();
                Some((Geometry::triangles(&vertices, &faces), shapes(all)))
            }
        }
        .unwrap();
        Self { geometry: geometry.unwrap(), shapes, map: DMat4::IDENTITY, mask: u32::MAX }
    }

    /// Moves it, near or far.
    pub fn scatter(&mut self, dice: &mut Dice) {
        let reach = dice.frame.scale * dice.pick(&[0.0, 0.5, 0.5, 2.0, 1e5]);
        let is_curved =
            matches!(self.shapes[0], Shape::Sphere(_) | Shape::Capsule(_) | Shape::Cylinder(_));
        let round = is_curved && dice.one_in(2);
        self.map = if dice.one_in(5) { DMat4::IDENTITY } else { map(dice, round, reach) };
    }

    pub fn add_to(&self, builder: &mut SceneBuilder) -> u32 {
        let id = add(builder, &self.geometry, transform(self.map));
        builder.set_mask(id, self.mask).unwrap();
        id
    }

    /// A ray of its own frame, in the scene's.
    pub fn carry(&self, ray: Ray) -> Ray {
        let origin = narrow(self.map.transform_point3(wide(ray.origin())));
        let direction = narrow(self.map.transform_vector3(wide(ray.direction())));
        Ray::new(origin, direction).with_range(ray.t_min(), ray.t_max())
    }

    /// A point on or near one of its features.
    pub fn point(&self, dice: &mut Dice) -> [f32; 3] {
        let shape = dice.pick(&self.shapes);
        let (feature, reach) = (dice.feature(&shape), dice.pick(&[0.0, 1e-3, 0.3, 2.0]));
        narrow(self.map.transform_point3(wide(dice.near(feature, reach))))
    }
}

/// Up to 24 overlapping objects, which share a few geometries.
pub fn items(dice: &mut Dice) -> Vec<Item> {
    let unique: Vec<_> = (0..1 + dice.below(4)).map(|_| Item::new(dice)).collect();
    let count = 1 + dice.below(24);
    let item = |_| {
        let mut item = unique[dice.below(unique.len())].clone();
        item.scatter(dice);
        Item { mask: mask(dice), ..item }
    };
    (0..count).map(item).collect()
}

pub fn builder(items: &[Item]) -> SceneBuilder {
    let mut builder = Scene::builder();
    for item in items {
        item.add_to(&mut builder);
    }
    builder
}

/// Unrelated rays at the objects' features, with a few invalid ones.
pub fn rays(dice: &mut Dice, items: &[Item], count: usize) -> Vec<Ray> {
    let ray = |_| {
        let item = &items[dice.below(items.len())];
        item.carry(dice.scattered(&item.shapes, 1)[0])
    };
    (0..count).map(ray).collect()
}

/// The same objects under the same ids, built from nothing.
pub fn rebuilt(scene: &Scene) -> Scene {
    let mut builder = Scene::builder();
    let nothing = Geometry::spheres(&[[0.0; 4]; 0]).unwrap();
    for id in 0..=scene.ids().last().unwrap() {
        let Some(geometry) = scene.geometry(id) else {
            builder.add(&nothing);
            builder.remove(id).unwrap();
            continue;
        };
        add(&mut builder, geometry, scene.transform(id).unwrap());
        builder.set_mask(id, scene.mask(id).unwrap()).unwrap();
        builder.set_group(id, scene.group(id).unwrap()).unwrap();
    }
    builder.build().unwrap()
}
