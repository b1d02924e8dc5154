//! No ray leaves a closed mesh.

use lanecast::{AnyHits, Hits, Rays, Triangle};
use lanecast_tests::compare::scenes;
use lanecast_tests::{Dice, Frame, World};
use std::array::from_fn;
use std::collections::HashSet;

/// A lumpy ball around the frame's centre, made from a subdivided octahedron.
fn closed_mesh(dice: &Dice) -> Vec<Triangle> {
    let sign = |octant: usize, axis: usize| if octant >> axis & 1 == 0 { 1.0 } else { -1.0 };
    let corner = |octant, axis| from_fn(|i| if i == axis { sign(octant, axis) } else { 0.0 });
    let mut faces: Vec<[[f64; 3]; 3]> = (0..8).map(|o| from_fn(|axis| corner(o, axis))).collect();
    for _ in 0..4 {
        let quarters = |[a, b, c]: [[f64; 3]; 3]| {
            let [x, y, z] = [(b, c), (c, a), (a, b)].map(|(p, q)| from_fn(|i| (p[i] + q[i]) / 2.0));
            [[a, z, y], [z, b, x], [y, x, c], [x, y, z]]
        };
        faces = faces.into_iter().flat_map(quarters).collect();
    }
    let vertex = |p @ [x, y, z]: [f64; 3]| {
        let radius = 0.7 + 0.25 * (9.0 * x + 1.0).sin() * (7.0 * y - 5.0 * z).cos();
        dice.place(p.map(|c| c * radius / (x * x + y * y + z * z).sqrt()))
    };
    faces.into_iter().map(|face| face.map(vertex).into()).collect()
}

#[test]
fn rays_at_every_vertex_and_edge_midpoint_hit_from_inside() {
    for (scale, distance) in [(1.0, 0.0), (1e-15, 0.0), (1e15, 0.0), (1.0, 3000.0)] {
        let dice = Dice::new(Frame { scale, distance, lattice: false, wild: false }, 1);
        let (mesh, mut world) = (closed_mesh(&dice), World::default());
        world.add_triangles(&mesh);
        let ends = |&Triangle { a, b, c }| [(a, a), (b, b), (c, c), (a, b), (b, c), (c, a)];
        let mut targets: Vec<[f32; 3]> =
            mesh.iter().flat_map(ends).map(|(p, q)| from_fn(|i| p[i].midpoint(q[i]))).collect();
        let mut seen = HashSet::new();
        targets.retain(|target| seen.insert(target.map(f32::to_bits)));
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        for (label, scene) in scenes(&world) {
            for origin in [[0.0; 3], [0.11, -0.3, 0.07]].map(|local| dice.place(local)) {
                let directions: Vec<[f32; 3]> =
                    targets.iter().map(|target| from_fn(|i| target[i] - origin[i])).collect();
                let batch = scene.batch(Rays::from_origin(origin, &directions));
                batch.clone().closest(&mut hits).unwrap();
                batch.any(&mut any).unwrap();
                let leaks = (0..targets.len()).filter(|&i| hits.get(i).is_none() || !any.hit()[i]);
                assert_eq!(leaks.count(), 0, "{label}, scale {scale}, from {origin:?}");
            }
        }
    }
}
