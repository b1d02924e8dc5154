//! The points of hits and the rays that leave them, as lanes find them for a batch, against one at a time.

use crate::common::{Mesh, map, narrow, transform, vector, wide};
use glam::{DMat4, DVec3};
use lanecast::{AnyHits, Backend, Filter, Geometry, Hits, Ray, Scene, scalar};
use lanecast_core::paths::Path;
use lanecast_tests::compare::{bits, on_every_backend};
use lanecast_tests::{Dice, QUALITIES, for_all};
use std::cell::Cell;

/// A room with things that stand on and pass through its walls, and rays from its middle. Many end close to
/// where those meet.
fn room(dice: &mut Dice) -> (Scene, Vec<Ray>) {
    let scale = dice.frame.scale.clamp(1e-40, 1e36);
    let offset = vector(dice) * scale * dice.frame.distance.min(1024.0)
        + DVec3::Y * scale * dice.pick(&[0.0, 1.0]);
    let turn = if dice.one_in(2) { DMat4::IDENTITY } else { map(dice, false, 0.0) };
    let place = DMat4::from_translation(offset.clamp_length_max(1e37))
        * DMat4::from_scale(DVec3::splat(scale))
        * turn;
    let (mut builder, mut meshes) =
        (Scene::builder().quality(dice.pick(&QUALITIES)), vec![Mesh::cube()]);
    for _ in 0..4 {
        let gap = dice.pick(&[0.0, 0.0, 1e-7, 1e-6, 1e-5, 1e-4, -0.1]);
        let position = vector(dice).with_y(-0.75 + gap);
        let small = DMat4::from_translation(position) * DMat4::from_scale(DVec3::splat(0.25));
        let mesh = if dice.one_in(3) { Mesh::icosphere(0) } else { Mesh::cube() }.mapped(small);
        meshes.push(if dice.one_in(4) { mesh.two_sided() } else { mesh });
    }
    let meshes = Vec::from_iter(meshes.iter().map(|mesh| mesh.mapped(place)));
    for (i, mesh) in meshes.iter().enumerate() {
        match i == 4 && dice.one_in(2) {
            true => builder.add_instance(
                &mesh.geometry(),
                transform(DMat4::from_translation(DVec3::X * scale * 0.1)),
            ),
            false => builder.add(&mesh.geometry()),
        };
    }
    if dice.one_in(3) {
        let [x, y, z] = narrow(place.transform_point3(DVec3::X));
        builder.add(&Geometry::spheres(&[[x, y, z, 0.3 * scale as f32]]).unwrap());
    }
    let origin = place.transform_point3(vector(dice) * 0.4);
    let ray = |_| {
        let mesh = &meshes[dice.below(meshes.len())];
        let [a, b, c] = dice.pick(&mesh.faces).map(|i| wide(mesh.vertices[i as usize]));
        let on_edge = a.lerp(b, dice.signed().abs());
        let aside = (c - on_edge) * dice.signed() * dice.pick(&[1.0, 1.0, 1e-3, 1e-5, 1e-6]);
        Ray::new(narrow(origin), narrow((on_edge + aside - origin) / scale))
    };
    let rays = (0..300).map(ray).collect();
    (builder.build().unwrap(), rays)
}

#[test]
fn the_points_of_a_batch_are_those_of_its_hits() {
    let (in_lanes, all) = (Cell::new(0), Cell::new(0));
    for_all(96, |dice| {
        let ((scene, rays), mut hits, mut points) = (room(dice), Hits::new(), Vec::new());
        scene.batch(&rays).closest(&mut hits).unwrap();
        let point = |(i, ray)| hits.get(i).map_or([f32::NAN; 3], |hit| scene.hit_point(ray, &hit));
        let expected = Vec::from_iter(rays.iter().enumerate().map(point));
        for backend in Backend::available() {
            let query = scene.hit_points(&rays, &hits).backend(backend).threads(1);
            in_lanes.update(|count| {
                count + Path::LonePoint.uses(|| query.collect(&mut points).unwrap())
            });
            all.update(|count| count + rays.len());
            for (i, (point, expected)) in points.iter().zip(&expected).enumerate() {
                assert_eq!(
                    point.map(f32::to_bits),
                    expected.map(f32::to_bits),
                    "{backend}, ray {i}"
                );
            }
        }
    });
    assert!(in_lanes.get() > all.get() / 8, "{in_lanes:?} of {all:?}");
}

#[test]
fn a_batch_leaves_surfaces_as_each_of_its_rays_does() {
    let (in_lanes, all) = (Cell::new(0), Cell::new(0));
    for_all(96, |dice| {
        let (scene, first) = room(dice);
        let hits = Vec::from_iter(first.iter().filter_map(|ray| {
            let hit = scene.cast(*ray)?;
            let point = scene.hit_point(ray, &hit);
            Some((dice.pick(&[point, point, ray.at(hit.t())]), wide(hit.normal())))
        }));
        let mut rays = Vec::new();
        for &(point, normal) in &hits {
            let (point, any) =
                (if dice.one_in(4) { dice.nudge(point) } else { point }, vector(dice));
            let rise = dice.signed() * dice.pick(&[1.0, 1.0, 0.1, 1e-3, 1e-7, 0.0]);
            let ray = Ray::new(point, narrow(any - normal * (any.dot(normal) - rise)));
            let to_other = Ray::new(point, narrow(wide(dice.pick(&hits).0) - wide(point)));
            let short = ray.with_range(0.0, 0.3 * dice.frame.scale as f32);
            for _ in 0..dice.pick(&[1, 1, 3]) {
                rays.push(dice.pick(&[ray, ray, short, to_other.with_range(0.0, 1.0)]));
            }
        }
        let filter = dice.pick(&[
            Filter::new(),
            Filter::new(),
            Filter::new().back_faces(),
            Filter::new().ignore(0),
        ]);
        let view = scene.filtered(filter);
        let expected = Vec::from_iter(rays.iter().map(|ray| {
            let start = scalar::spawn(&view, ray.origin(), ray.direction()).t_min();
            let closest = scalar::cast(&view, ray.with_range(start, ray.t_max()));
            (bits(closest), scalar::cast(&view, view.line_of_sight(*ray)).is_some())
        }));
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        for scene in on_every_backend(&scene) {
            let scene = scene.filtered(filter);
            let batch = scene.batch(&rays).threads(1).leaving();
            in_lanes.update(|count| {
                count + Path::LoneOrigin.uses(|| batch.clone().closest(&mut hits).unwrap())
            });
            all.update(|count| count + rays.len());
            batch.any(&mut any).unwrap();
            for (i, expected) in expected.iter().enumerate() {
                let found = (bits(hits.get(i)), any.hit()[i]);
                assert_eq!(found, *expected, "{}, ray {i}: {:?}", scene.backend(), rays[i]);
            }
        }
    });
    assert!(in_lanes.get() > all.get() / 20, "{in_lanes:?} of {all:?}");
}
