//! Batches of collisions, which lanes mostly prove, against each pose alone.

use crate::common::{Mesh, map, narrow, transform, vector};
use glam::{DMat4, DVec3};
use lanecast::*;
use lanecast_core::paths::Path;
use lanecast_tests::compare::on_every_backend;
use lanecast_tests::{Dice, for_all};
use std::cell::Cell;

/// Enough for a small mesh to be given its proxy.
const POSES: usize = 1500;

/// A mesh of about a unit: convex, dented, hollow, in two pieces, inside out, open or flat.
pub fn any_mesh(dice: &mut Dice) -> Mesh {
    let sides = vector(dice).abs() * 0.7 + 0.1;
    let mut mesh = if dice.one_in(2) { Mesh::cube() } else { Mesh::icosphere(1) };
    match dice.below(9) {
        0 => mesh.vertices.iter_mut().for_each(|vertex| {
            *vertex = narrow(DVec3::from(vertex.map(f64::from)) * (0.7 + 0.3 * dice.signed()))
        }),
        1 => mesh = mesh.joined(&mesh.mapped(DMat4::from_scale(DVec3::splat(-0.6)))),
        2 => mesh = mesh.joined(&mesh.mapped(DMat4::from_translation(DVec3::X * 2.5))),
        3 => mesh = mesh.mapped(DMat4::from_scale(DVec3::NEG_ONE)),
        4 => drop(mesh.faces.pop()),
        5 => mesh = Mesh::sheets([0.0].into_iter()).two_sided(),
        _ => {}
    }
    mesh.mapped(DMat4::from_translation(vector(dice) * 0.3) * DMat4::from_scale(sides))
}

/// Any kind of bounded geometry, of about some size.
pub fn any_shape(dice: &mut Dice, size: f64) -> Geometry {
    let [a, b, c] = [(); 3].map(|()| narrow(vector(dice) * size));
    let radius = (size * dice.pick(&[0.0, 0.1, 0.4])) as f32;
    let rod = [a[0], a[1], a[2], b[0], b[1], b[2] + 2.5 * size as f32, radius];
    match dice.below(10) {
        0 => Geometry::spheres(&[[a[0], a[1], a[2], radius]]),
        1 => Geometry::spheres(&[a, b, c].map(|[x, y, z]| [x, y, z, radius])),
        2 => Geometry::capsules(&[rod]),
        3 => Geometry::cylinders(&[rod]),
        4 => Geometry::boxes(&[Aabb::new(a.map(|x| -x.abs()), b.map(f32::abs))]),
        5 => Geometry::hull(&dice.several(12, |dice| narrow(vector(dice) * size))),
        _ => Ok(any_mesh(dice).mapped(DMat4::from_scale(DVec3::splat(size))).geometry()),
    }
    .unwrap_or_else(|_| Geometry::spheres(&[[0.0; 4]]).unwrap())
}

/// Objects of every kind within a few units of a place, some of which could hold a body.
pub fn clutter(dice: &mut Dice, unit: f64, middle: DVec3) -> Scene {
    let mut builder = Scene::builder();
    let around = DMat4::from_translation(middle) * DMat4::from_scale(DVec3::splat(unit));
    for _ in 0..dice.pick(&[1, 4, 12, 60]) {
        let (round, size) = (!dice.one_in(3), dice.pick(&[0.05, 0.3, 0.3, 1.5]));
        let place = around * map(dice, round, 3.0);
        let id = match dice.below(12) {
            0 => builder.add_instance(
                &Geometry::planes(&[[0.0, 0.6, 0.8, 1.0]]).unwrap(),
                transform(place),
            ),
            1 => {
                let heights = Vec::from_iter((0..100).map(|_| 0.1 * dice.signed() as f32));
                builder.add_instance(
                    &Geometry::height_field(&heights, 10, [0.1, 0.2]).unwrap(),
                    transform(place),
                )
            }
            2 => {
                let ball = |dice: &mut Dice| {
                    Sphere::new(narrow(middle + vector(dice) * 3.0 * unit), 0.05 * unit as f32)
                };
                builder.add(&Geometry::spheres(&dice.several(40, ball)).unwrap())
            }
            3..6 => builder.add(
                &any_mesh(dice).mapped(place * DMat4::from_scale(DVec3::splat(size))).geometry(),
            ),
            _ => builder.add_instance(&any_shape(dice, size), transform(place)),
        };
        builder.set_mask(id, dice.pick(&[1, 2, 3, 3, 3, 0])).unwrap();
    }
    builder.build().unwrap()
}

fn any_pose(dice: &mut Dice, position: DVec3) -> Pose {
    let [x, y, z] = narrow(vector(dice));
    let turned = Pose::new(narrow(position), [x, y, z, dice.signed() as f32]);
    turned
        .ok()
        .filter(|_| !dice.one_in(8))
        .unwrap_or(Pose::from_position(narrow(position)).unwrap())
}

#[test]
fn a_batch_gives_what_each_configuration_does_alone() {
    let (proved, doubts, total) = (Cell::new(0), Cell::new(0), Cell::new(0));
    for_all(40, |dice| {
        let unit = dice.pick(&[1.0, 1.0, 1e-3, 1e4]);
        let middle = vector(dice) * unit * dice.pick(&[0.0, 0.0, 3000.0]);
        let scene = clutter(dice, unit, middle);
        let count = dice.pick(&[1, 2, 3]);
        let shape = |dice: &mut Dice| {
            let size = dice.pick(&[0.1, 0.5]);
            any_shape(dice, unit * size)
        };
        let parts = Vec::from_iter((0..count).map(|_| shape(dice)));
        let body = Assembly::new(&parts, &[[0, 1], [0, 2]][..count - 1]).unwrap();
        let mut poses = Vec::new();
        for _ in 0..POSES {
            let center = middle + vector(dice) * 3.0 * unit;
            for _ in 0..count {
                let step = vector(dice) * unit * dice.pick(&[1.0, 1.0, 0.1]);
                poses.push(any_pose(dice, center + step));
            }
        }
        let (margin, is_solid) =
            ((unit * dice.pick(&[0.0, 0.0, 0.02, 0.3])) as f32, dice.one_in(6));
        let varies = dice.one_in(3);
        let masks =
            Vec::from_iter((0..POSES).map(|_| if varies { dice.pick(&[1, 2, 3]) } else { 3 }));
        let alone = |(poses, &mask): (&[Pose], &u32)| {
            let scene = scene.filtered(Filter::new().mask(mask));
            let placed = scene.place_one(&body, poses).margin(margin);
            if is_solid { placed.solid() } else { placed }.collides().unwrap()
        };
        let (expected, mut flags) =
            (Vec::from_iter(poses.chunks(count).zip(&masks).map(alone)), Vec::new());
        for scene in
            on_every_backend(&scene).into_iter().filter(|scene| scene.backend() != Backend::Scalar)
        {
            let mut placed = scene.place(&body, &poses).margin(margin).threads(1);
            placed = if varies { placed.masks(&masks) } else { placed };
            placed = if is_solid { placed.solid() } else { placed };
            let mut exact = 0;
            let hits = Path::PoseHit
                .uses(|| exact = Path::PoseDoubt.uses(|| placed.collisions(&mut flags).unwrap()));
            proved.update(|count| count + hits);
            doubts.update(|count| count + exact);
            total.update(|count| count + POSES);
            assert_eq!(
                flags.iter().zip(&expected).position(|(a, b)| a != b),
                None,
                "{}",
                scene.backend()
            );
        }
    });
    assert!(
        proved.get() > total.get() / 20 && doubts.get() < total.get() / 2,
        "{proved:?} {doubts:?} {total:?}"
    );
}

#[test]
fn pairs_at_the_edge_of_touching_keep_their_answers() {
    for_all(40, |dice| {
        let body = Assembly::new(&[any_shape(dice, 0.5), any_shape(dice, 0.5)], &[[0, 1]]).unwrap();
        let (margin, mut poses) = (dice.pick(&[0.0, 0.01]), Vec::new());
        while poses.len() < 2 * POSES {
            let (way, turn) = (vector(dice), dice.clone());
            let first = any_pose(dice, DVec3::ZERO);
            // Halving closes in on a touch, and each step is tested.
            let [mut near, mut far] = [0.0, 6.0];
            for _ in 0..26 {
                let middle = 0.5 * (near + far);
                let both = [first, any_pose(&mut turn.clone(), way * middle)];
                *(if body.place_one(&both).margin(margin).collides().unwrap() {
                    &mut near
                } else {
                    &mut far
                }) = middle;
                poses.extend(both);
            }
        }
        let alone = |both: &[Pose]| body.place_one(both).margin(margin).collides().unwrap();
        let (expected, mut flags) = (Vec::from_iter(poses.chunks(2).map(alone)), Vec::new());
        for backend in
            Backend::available().into_iter().filter(|&backend| backend != Backend::Scalar)
        {
            body.place(&poses).margin(margin).backend(backend).collisions(&mut flags).unwrap();
            assert_eq!(flags.iter().zip(&expected).position(|(a, b)| a != b), None, "{backend}");
        }
    });
}
