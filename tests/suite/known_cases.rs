//! The cases in `cases/rays.json`. They are model-written, and their answers were computed in
//! exact rational arithmetic. Where `primitive` is a list, any of them is right.

use crate::kernels::check;
use lanecast::packet::{self, Kernels, PacketHits, RayPacket, Shapes};
use lanecast::{Aabb, Backend, Ray, Sphere, Triangle, scalar};
use lanecast_tests::compare::{Answers, scenes};
use lanecast_tests::{Dice, Shape, World};
use serde_json::{Value, from_value};

struct Case {
    json: Value,
    ray: Ray,
    world: World,
}

fn cases() -> Vec<Case> {
    let all: Vec<Value> = serde_json::from_str(include_str!("../cases/rays.json")).unwrap();
    assert_eq!(all.len(), 60);
    let case = |json: Value| {
        let mut world = World::default();
        if let Ok(rows) = from_value::<Vec<[[f32; 3]; 3]>>(json["triangles"].clone()) {
            world.add_triangles(&Vec::from_iter(rows.into_iter().map(Triangle::from)));
        } else if let Ok(rows) = from_value::<Vec<[f32; 4]>>(json["spheres"].clone()) {
            world.add_spheres(&Vec::from_iter(rows.into_iter().map(Sphere::from)));
        } else {
            let rows: Vec<[f32; 6]> = from_value(json["boxes"].clone()).unwrap();
            world.add_boxes(&Vec::from_iter(rows.into_iter().map(Aabb::from)));
        }
        let vector = |key: &str| from_value::<[f32; 3]>(json["ray"][key].clone()).unwrap();
        let end = |key: &str| json["ray"][key].as_f64().map_or(f32::INFINITY, |t| t as f32);
        let ray = Ray::new(vector("origin"), vector("direction"));
        Case { ray: ray.with_range(end("t_min"), end("t_max")), world, json }
    };
    all.into_iter().map(case).collect()
}

#[test]
fn brute_force_gives_the_known_answers() {
    for Case { json, ray, world } in cases() {
        let (found, expect) = (scalar::cast(&world.scene(), ray), &json["expect"]);
        let is_right = found.map_or(expect.is_null(), |hit| {
            let (id, wanted) = (Value::from(hit.primitive()), &expect["primitive"]);
            let tolerance = json["tolerance"].as_f64().unwrap();
            expect["t"].as_f64().is_some_and(|t| (hit.t() - t as f32).abs() <= tolerance as f32)
                && wanted.as_array().map_or(*wanted == id, |any| any.contains(&id))
        });
        assert!(is_right, "{}: expected {expect}, found {found:?}", json["name"]);
    }
}

#[test]
fn known_answers_hold_singly_in_packets_and_in_wavefronts() {
    let (cases, mut dice) = (cases(), Dice::plain(1));
    for Case { json, ray, world } in &cases {
        let copies = vec![*ray; 130];
        let mut close = copies.clone();
        for neighbour in close.iter_mut().skip(1).step_by(2) {
            let turned = Ray::new(ray.origin(), dice.nudge(ray.direction()));
            *neighbour = turned.with_range(ray.t_min(), ray.t_max());
        }
        // Every run of 64 ends with a ray that points the other way, so none is a packet.
        let back = Ray::new(ray.origin(), ray.direction().map(|x| -x));
        let apart = cases.iter().flat_map(|other| [*ray, other.ray, *ray, back]).collect();
        let batches = [copies, close, apart].map(|rays| Answers::new(world, &rays));
        for (label, scene) in scenes(world) {
            let label = format!("{}, {label}", json["name"]);
            batches[1].check_singly(&scene, &label);
            batches.iter().for_each(|batch| batch.check_batch(scene.batch(&batch.rays), &label));
        }
    }
}

#[test]
fn known_answers_hold_in_every_lane_of_the_kernels() {
    fn both_forms<S: packet::Shape + Into<Shape> + Copy>(ray: Ray, shape: S) {
        let (mut hits, pairs) = (PacketHits::new(), [(ray, shape.into()); 11]);
        for backend in Backend::available() {
            let kernels = Kernels::new(backend).unwrap();
            kernels.rays_against(&RayPacket::new(&[ray; 11]), &shape, &mut hits).unwrap();
            check(&hits, &pairs, backend);
            kernels.ray_against(ray, &Shapes::new(&[shape; 11]).unwrap(), &mut hits);
            check(&hits, &pairs, backend);
        }
    }
    for Case { ray, world, .. } in cases() {
        for shape in world.shapes() {
            match shape {
                Shape::Triangle(shape) => both_forms(ray, shape),
                Shape::Sphere(shape) => both_forms(ray, shape),
                Shape::Box(shape) => both_forms(ray, shape),
                Shape::Capsule(shape) => both_forms(ray, shape),
                Shape::Cylinder(shape) => both_forms(ray, shape),
                Shape::Plane(shape) => both_forms(ray, shape),
            }
        }
    }
}
