//! Images that the raster takes, against scenes that are made from their own rays. Vertices and edges then lie
//! within rounding of those rays, where the raster's bounds are tested hardest.

use crate::common::{Mesh, map, narrow, transform, vector, wide};
use glam::{DMat4, DQuat, DVec3};
use lanecast::{AnyHits, Backend, Filter, Geometry, Hits, Ray, Rays, Scene, scalar};
use lanecast_core::paths::Path;
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, QUALITIES, for_all};
use std::cell::Cell;

struct Image {
    rays: Vec<Ray>,
    size: [usize; 2],
}

impl Image {
    /// That of a lidar or of either kind of camera. Directions may differ in length, and origins in depth.
    fn new(dice: &mut Dice) -> Self {
        let size = dice.pick(&[[32, 32], [40, 33], [67, 19], [64, 16], [45, 41]]);
        let turn = DQuat::from_scaled_axis(vector(dice) * dice.pick(&[0.0, 3.0, 3.0]));
        let pitch = dice.pick(&[1.0 / 64.0, 1.0 / 128.0, 1e-3, 1e-4]);
        let (origin, is_lidar) = (dice.point(), dice.one_in(3));
        let (speed, stretch) = (dice.pick(&[1.0, 1.0, 1e-3, 77.0]), dice.pick(&[0.0, 0.0, 1.0]));
        let aspect = if pitch < 0.01 { dice.pick(&[1.0, 1.0, 2.0]) } else { 1.0 };
        let (is_parallel, scale) = (dice.one_in(3), dice.frame.scale);
        let ray = |index: usize| {
            let x = ((index % size[0]) as f64 - (size[0] / 2) as f64) * pitch;
            let y = ((index / size[0]) as f64 - (size[1] / 2) as f64) * pitch * aspect;
            if is_parallel {
                let aside = turn * DVec3::new(x, y, stretch * y.abs()) * scale;
                return Ray::new(narrow(wide(origin) + aside), narrow(turn * DVec3::Z * speed));
            }
            let direction = match is_lidar {
                true => DVec3::new(
                    x.sin() * (y + 0.3).cos(),
                    (y + 0.3).sin(),
                    x.cos() * (y + 0.3).cos(),
                ),
                false => DVec3::new(x, y, 1.0),
            };
            Ray::new(origin, narrow(turn * direction * speed * (1.0 + stretch * y.abs())))
        };
        Self { rays: (0..size[0] * size[1]).map(ray).collect(), size }
    }

    /// A point on a ray that is within `reach` pixels of another.
    fn point_by(&self, dice: &mut Dice, ray: usize, reach: usize, depth: f64) -> DVec3 {
        let [x, y] = [(ray % self.size[0], self.size[0]), (ray / self.size[0], self.size[1])].map(
            |(at, count)| (at + dice.below(2 * reach + 1)).saturating_sub(reach).min(count - 1),
        );
        let ray = self.rays[y * self.size[0] + x];
        wide(ray.origin()) + wide(ray.direction()).normalize() * depth
    }

    /// Triangles of every awkward kind, in the frame that `map` takes to the scene's.
    fn mesh(&self, dice: &mut Dice, map: DMat4, count: usize) -> Mesh {
        let mut all = Vec::<[DVec3; 3]>::new();
        while all.len() < count {
            let (ray, reach) = (dice.below(self.rays.len()), dice.pick(&[1, 2, 4, 4, 9, 40]));
            let (origin, along) =
                (wide(self.rays[ray].origin()), wide(self.rays[ray].direction()).normalize());
            let depth = dice.frame.scale
                * dice.pick(&[-0.5, 0.0, 0.01, 1.0, 1.0, 1.0, 1.0, 1.5, 2.0, 2.0, 2.0, 300.0]);
            let slant = dice.pick(&[0.0, 0.0, 1e-3, 0.5]);
            let [a, b, c] = [(); 3].map(|()| {
                let depth = depth * (1.0 + slant * dice.signed());
                self.point_by(dice, ray, reach, depth)
            });
            all.push([a, b, c]);
            match dice.below(12) {
                0..3 => all.push([c, b, b + c - a]),
                3 => all.push(dice.pick(&[[a, b, c], [c, b, a], [b, c, a]])),
                // One in the same plane, and one just behind.
                4 => all.push([a, a + (b - a) * 2.0, a + (c - a) * 0.5]),
                5 => all.push(
                    [a, b, c]
                        .map(|p| origin + (p - origin) * (1.0 + dice.pick(&[1e-7, 1e-5, 2e-3]))),
                ),
                // Edge on, with no area, and a sliver.
                6 => all.push([a, b, origin + (a - origin) * dice.pick(&[0.5, 3.0])]),
                7 => all.push([a, b, a.lerp(b, dice.pick(&[0.5, 2.0]))]),
                8 => all.push([a, b, a.lerp(b, 0.3).lerp(c, 1e-4)]),
                // One that reaches behind the origin, or far to the side.
                9 => all.push([a, b, origin + vector(dice) * depth * dice.pick(&[1.0, 1e3])]),
                10 => all.push([a, b, a + along * depth]),
                _ => {}
            }
        }
        let inverse = map.inverse();
        let local = |point: &DVec3| {
            narrow(inverse.transform_point3(*point).map(|x| if x.is_nan() { 0.0 } else { x }))
        };
        let vertices = all.as_flattened().iter().map(local).collect();
        Mesh {
            vertices,
            faces: (0..all.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]).collect(),
        }
    }

    fn spheres(&self, dice: &mut Dice) -> Geometry {
        let sphere = |_| {
            let (ray, depth) =
                (dice.below(self.rays.len()), dice.frame.scale * dice.pick(&[0.5, 1.0, 3.0]));
            let [centre, rim] = [0, 3].map(|reach| self.point_by(dice, ray, reach, depth));
            let [x, y, z] = narrow(centre);
            [x, y, z, (centre.distance(rim) as f32).min(f32::MAX)]
        };
        Geometry::spheres(&Vec::from_iter((0..3).map(sphere))).unwrap()
    }

    /// Ends or starts some ranges at their hits, or just beside them.
    fn tighten(&mut self, dice: &mut Dice, scene: &Scene) {
        let (starts, share) = (dice.one_in(2), dice.pick(&[1, 1, 30]));
        for ray in &mut self.rays {
            let t = scene.cast(*ray).map_or(dice.frame.scale as f32, |hit| hit.t());
            let t = dice.pick(&[t, t.next_up(), t.next_down().max(0.0), 0.5 * t, 1.2 * t]);
            if dice.one_in(share) {
                *ray =
                    if starts { ray.with_range(t, f32::INFINITY) } else { ray.with_range(0.0, t) };
            }
        }
    }
}

/// Checks a scene for each image, and that `path` and the second pass ran often on each back end that has them.
fn equals_brute_force(
    cases: u32,
    path: Path,
    scene: impl Fn(&mut Dice, &Image) -> lanecast::SceneBuilder,
) {
    let taken = vec![Cell::new([0; 2]); Backend::ALL.len()];
    for_all(cases, |dice| {
        let mut image = Image::new(dice);
        let scene = scene(dice, &image).quality(dice.pick(&QUALITIES)).build().unwrap();
        let all = Filter::new();
        let filter =
            dice.pick(&[all, all, all, all.front_faces(), all.back_faces(), all.ignore(0)]);
        if dice.one_in(2) {
            image.tighten(dice, &scene.filtered(filter));
        }
        let rays = &image.rays;
        let expected = Vec::from_iter(
            rays.iter().map(|&ray| bits(scalar::cast(&scene.filtered(filter), ray))),
        );
        for scene in on_every_backend(&scene) {
            let (backend, scene) = (scene.backend(), scene.filtered(filter));
            // A new thread has no pause left from another scene.
            let cast = || {
                let (mut hits, mut any, mut second) = (Hits::new(), AnyHits::new(), 0);
                let closest = || scene.batch(rays).threads(1).closest(&mut hits).unwrap();
                let first = path.uses(|| second = Path::SecondPass.uses(closest));
                scene.batch(rays).threads(1).any(&mut any).unwrap();
                (hits, any, [first, second])
            };
            let (hits, any, uses) = std::thread::scope(|scope| scope.spawn(cast).join().unwrap());
            for (i, expected) in expected.iter().enumerate() {
                assert_eq!(bits(hits.get(i)), *expected, "{backend}, ray {i}: {:?}", rays[i]);
                assert_eq!(
                    any.hit()[i],
                    hits.get(i).is_some(),
                    "{backend}, ray {i}: {:?}",
                    rays[i]
                );
            }
            let count = &taken[Backend::ALL.iter().position(|&known| known == backend).unwrap()];
            count.update(|cases| [0, 1].map(|i| cases[i] + u32::from(uses[i] > 0)));
        }
    });
    for (backend, taken) in Backend::ALL.iter().zip(taken) {
        if backend.is_available()
            && ![Backend::Scalar, Backend::Portable, Backend::Auto].contains(backend)
        {
            assert!(taken.get().iter().all(|&count| count > cases / 4), "{backend}: {taken:?}");
        }
    }
}

#[test]
fn rasterised_meshes_equal_brute_force() {
    equals_brute_force(240, Path::Raster, |dice, image| {
        let mut builder = Scene::builder();
        for _ in 0..2 {
            let count = dice.pick(&[2, 10, 40]);
            builder.add(&image.mesh(dice, DMat4::IDENTITY, count).geometry());
        }
        if dice.one_in(3) {
            builder.add(&image.spheres(dice));
        }
        builder
    });
}

#[test]
fn rasterised_instances_equal_brute_force() {
    equals_brute_force(144, Path::InstanceRaster, |dice, image| {
        let mut builder = Scene::builder();
        for _ in 0..3 {
            let reach = dice.frame.scale.min(1e30) * dice.pick(&[0.0, 1.0, 100.0]);
            let map = if dice.one_in(5) { DMat4::IDENTITY } else { map(dice, false, reach) };
            let geometry = image.mesh(dice, map, 8).geometry();
            for _ in 0..dice.pick(&[1, 1, 2]) {
                builder.add_instance(&geometry, transform(map));
            }
        }
        if dice.one_in(2) {
            builder.add(&image.mesh(dice, DMat4::IDENTITY, 8).geometry());
        }
        if dice.one_in(3) {
            builder.add_instance(&image.spheres(dice), lanecast::Transform::IDENTITY);
        }
        builder
    });
}

#[test]
fn every_layout_of_an_image_gives_the_same_hits() {
    for_all(24, |dice| {
        let image = Image::new(dice);
        let scene = crate::common::scene_of(&[image.mesh(dice, DMat4::IDENTITY, 40).geometry()]);
        let (origins, directions): (Vec<_>, Vec<_>) =
            image.rays.iter().map(|ray| (ray.origin(), ray.direction())).unzip();
        let rows = Vec::from_iter(
            origins.iter().zip(&directions).map(|(&[x, y, z], &[i, j, k])| [x, y, z, i, j, k]),
        );
        let is_fan = origins.iter().all(|&origin| origin == origins[0]);
        let layouts = [
            (&rows).into(),
            Rays::new(&origins, &directions),
            Rays::from_origin(origins[0], &directions),
        ];
        let mut hits = Hits::new();
        for scene in on_every_backend(&scene) {
            for rays in layouts.into_iter().take(2 + usize::from(is_fan)) {
                scene.batch(rays).closest(&mut hits).unwrap();
                for (i, &ray) in image.rays.iter().enumerate() {
                    assert_eq!(
                        bits(hits.get(i)),
                        bits(scene.cast(ray)),
                        "{}, ray {i}",
                        scene.backend()
                    );
                }
            }
        }
    });
}

#[test]
fn a_test_of_hits_gets_each_rays_index() {
    for_all(32, |dice| {
        let image = Image::new(dice);
        let geometries = [image.mesh(dice, DMat4::IDENTITY, 60).geometry(), image.spheres(dice)];
        let (scene, mut rays) = (crate::common::scene_of(&geometries), image.rays);
        if dice.one_in(2) {
            dice.shuffle(&mut rays);
        }
        lanecast_tests::coherent::spoil(dice, &mut rays);
        let test = |ray: usize, hit: &lanecast::Hit| {
            (ray + hit.primitive() as usize + usize::from(hit.normal()[0] > 0.0)).is_multiple_of(3)
        };
        let first = |(i, &ray)| scene.cast_accepting(ray, |hit| test(i, hit));
        let expected = Vec::from_iter(rays.iter().enumerate().map(first));
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        for scene in on_every_backend(&scene) {
            let batch = scene.batch(&rays).threads(dice.pick(&[1, 3])).accept_each(&test);
            batch.clone().closest(&mut hits).unwrap();
            batch.any(&mut any).unwrap();
            for (i, &hit) in expected.iter().enumerate() {
                assert_eq!(bits(hits.get(i)), bits(hit), "{}, ray {i}", scene.backend());
                assert_eq!(any.hit()[i], hit.is_some(), "{}, ray {i}", scene.backend());
            }
            let invalid = rays.iter().filter(|ray| !ray.is_valid()).count();
            assert_eq!([hits.invalid_rays(), any.invalid_rays()], [invalid; 2]);
        }
    });
}
