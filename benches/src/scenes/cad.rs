//! A generated machine, tessellated as a CAD program would export it: curved faces become slivers
//! that run a part's whole length, flat faces become a few large triangles or a fan, and nearly
//! every part lies along an axis.

use std::f32::consts::TAU;

use fastrand::Rng;
use glam::{Vec2, Vec3, vec2, vec3};

use super::surfaces::surface;
use crate::{Mesh, Viewpoint, random};

/// The frame's far corner, in millimetres; the near one is the origin.
const SIZE: Vec3 = vec3(4000.0, 1500.0, 2000.0);
/// The frame's bays along x.
const BAYS: u32 = 5;
const BAY_WIDTH: f32 = SIZE.x / BAYS as f32;
const DECK_HEIGHT: f32 = 600.0;

/// A conveyor with its frame, drives and pipes, of about 200,000 triangles, and a view from inside
/// the frame.
pub fn cad() -> (Mesh, Viewpoint) {
    let (mut mesh, mut rng) = (Mesh::default(), Rng::with_seed(14));
    plate(&mut mesh, vec3(-500.0, -30.0, -500.0), SIZE.with_y(0.0) + vec3(500.0, 0.0, 500.0));
    plate(&mut mesh, vec3(0.0, 0.0, -45.0), SIZE.with_z(-40.0));
    frame(&mut mesh);
    conveyor(&mut mesh);
    for bay in 0..BAYS {
        let x = BAY_WIDTH * (bay as f32 + 0.5);
        drive(&mut mesh, vec3(x, 250.0, 1450.0));
        perforated_panel(&mut mesh, vec3(x - 300.0, 800.0, 60.0));
    }
    for _ in 0..40 {
        let start = random::point(&mut rng, vec3(0.0, 1150.0, 100.0), SIZE * vec3(0.3, 0.95, 0.95));
        pipe(&mut mesh, start, 1500.0 + 1200.0 * rng.f32(), 6.0 + 16.0 * rng.f32());
    }
    (mesh, Viewpoint { eye: vec3(300.0, 950.0, 1800.0), target: vec3(2200.0, 450.0, 700.0) })
}

/// Places points of a cross-section in the plane through `origin` that is normal to `axis`.
fn section(origin: Vec3, axis: Vec3) -> impl Fn(Vec2) -> Vec3 {
    let (a, b) = axis.normalize().any_orthonormal_pair();
    move |point| origin + a * point.x + b * point.y
}

/// Sweeps an outline along `length` and caps each end with a fan. The whole outline must be
/// visible from its own origin, where the fan meets.
fn extrude(mesh: &mut Mesh, outline: &[Vec2], start: Vec3, length: Vec3) {
    let (first, count) = (mesh.vertices.len() as u32, outline.len() as u32);
    for end in [start, start + length] {
        let place = section(end, length);
        mesh.vertices.extend(outline.iter().chain([&Vec2::ZERO]).map(|&p| place(p).to_array()));
    }
    let (centre, far) = (first + count, count + 1);
    for side in 0..count {
        let (a, b) = (first + side, first + (side + 1) % count);
        mesh.faces.extend([[a, b, b + far], [a, b + far, a + far]]);
        mesh.faces.extend([[centre, b, a], [centre + far, a + far, b + far]]);
    }
}

/// An outline of `count` points at equal angles, each at the radius given for its index.
fn polar(count: u32, radius: impl Fn(u32) -> f32) -> Vec<Vec2> {
    (0..count).map(|i| radius(i) * Vec2::from_angle(TAU * i as f32 / count as f32)).collect()
}

fn cylinder(mesh: &mut Mesh, start: Vec3, length: Vec3, radius: f32) {
    // A fixed chord error gives a number of sides that grows as the root of the radius.
    let sides = 4 * (3.0 * radius.sqrt()).ceil() as u32;
    extrude(mesh, &polar(sides, |_| radius), start, length);
}

/// A box with two triangles a side.
fn plate(mesh: &mut Mesh, min: Vec3, max: Vec3) {
    let size = max - min;
    for side in [0.0, 1.0] {
        surface(mesh, [1, 1], |u, v| min + size * vec3(side, u, v));
        surface(mesh, [1, 1], |u, v| min + size * vec3(v, side, u));
        surface(mesh, [1, 1], |u, v| min + size * vec3(u, v, side));
    }
}

/// A washer and a hexagonal head, standing on `seat`.
fn bolt(mesh: &mut Mesh, seat: Vec3, axis: Vec3) {
    cylinder(mesh, seat, 1.5 * axis, 8.0);
    extrude(mesh, &polar(6, |_| 6.5), seat + 1.5 * axis, 5.0 * axis);
}

/// A square profile with a groove down each side.
fn beam(mesh: &mut Mesh, start: Vec3, length: Vec3) {
    let side = [[30, -28], [30, -8], [18, -4], [18, 4], [30, 8], [30, 28]];
    let turned = |turn: Vec2| side.map(|[x, y]| turn.rotate(vec2(x as f32, y as f32)));
    let outline = [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].map(turned);
    extrude(mesh, outline.as_flattened(), start, length);
}

fn frame(mesh: &mut Mesh) {
    for x in (0..=BAYS).map(|bay| BAY_WIDTH * bay as f32) {
        for z in [0.0, SIZE.z] {
            beam(mesh, vec3(x, 10.0, z), (SIZE.y - 40.0) * Vec3::Y);
            plate(mesh, vec3(x - 70.0, 0.0, z - 70.0), vec3(x + 70.0, 10.0, z + 70.0));
            for corner in [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]] {
                bolt(mesh, vec3(x + 52.0 * corner[0], 10.0, z + 52.0 * corner[1]), Vec3::Y);
            }
        }
        for y in [DECK_HEIGHT - 90.0, SIZE.y] {
            beam(mesh, vec3(x, y, 30.0), (SIZE.z - 60.0) * Vec3::Z);
        }
    }
    for z in [0.0, SIZE.z] {
        beam(mesh, vec3(0.0, SIZE.y, z), SIZE.x * Vec3::X);
    }
}

/// Rollers between two rails, with a bolt at each end.
fn conveyor(mesh: &mut Mesh) {
    let (near, far) = (300.0, 1200.0);
    for z in [near - 10.0, far] {
        plate(mesh, vec3(0.0, DECK_HEIGHT - 60.0, z), vec3(SIZE.x, DECK_HEIGHT + 20.0, z + 10.0));
    }
    for roller in 0..50 {
        let at = |z| vec3(SIZE.x * (roller as f32 + 0.5) / 50.0, DECK_HEIGHT, z);
        cylinder(mesh, at(near + 15.0), (far - near - 30.0) * Vec3::Z, 30.0);
        cylinder(mesh, at(near), (far - near) * Vec3::Z, 6.0);
        bolt(mesh, at(near - 10.0), Vec3::NEG_Z);
        bolt(mesh, at(far + 10.0), Vec3::Z);
    }
}

/// A finned motor on a block, with gears on its shaft.
fn drive(mesh: &mut Mesh, start: Vec3) {
    let toothed = |teeth: u32, root: f32, tip: f32| {
        polar(6 * teeth, |point| if point % 6 < 2 { tip } else { root })
    };
    plate(mesh, start.with_y(0.0) - 80.0 * Vec3::X, start + vec3(80.0, -90.0, 300.0));
    extrude(mesh, &toothed(36, 100.0, 125.0), start, 300.0 * Vec3::Z);
    flange(mesh, start + 300.0 * Vec3::Z, Vec3::Z, 135.0);
    cylinder(mesh, start, -900.0 * Vec3::Z, 18.0);
    for gear in 1..=4 {
        let radius = 40.0 * (gear + 1) as f32;
        let outline = toothed(20 * (gear + 1), radius - 5.0, radius);
        extrude(mesh, &outline, start - 180.0 * gear as f32 * Vec3::Z, 30.0 * Vec3::Z);
    }
}

/// A disc with a ring of bolts.
fn flange(mesh: &mut Mesh, start: Vec3, axis: Vec3, radius: f32) {
    cylinder(mesh, start, 10.0 * axis, radius);
    let place = section(start + 10.0 * axis, axis);
    for point in polar(6, |_| radius - 10.0) {
        bolt(mesh, place(point), axis);
    }
}

/// A run along x under the roof, and a drop from its end.
fn pipe(mesh: &mut Mesh, start: Vec3, length: f32, radius: f32) {
    cylinder(mesh, start, length * Vec3::X, radius);
    flange(mesh, start + 0.5 * length * Vec3::X, Vec3::NEG_X, radius + 22.0);
    cylinder(mesh, start + length * Vec3::X, (DECK_HEIGHT + 150.0 - start.y) * Vec3::Y, radius);
}

/// A sheet normal to z with a grid of round holes. Triangles fan from each cell's corners to its hole.
fn perforated_panel(mesh: &mut Mesh, min: Vec3) {
    const PITCH: f32 = 30.0;
    const SIDES: u32 = 24;
    let rim = polar(SIDES, |_| 9.0);
    let corners = [vec2(0.5, 0.5), vec2(-0.5, 0.5), vec2(-0.5, -0.5), vec2(0.5, -0.5)];
    for cell in 0..20 * 10 {
        let centre = min + PITCH * vec3((cell % 20) as f32, (cell / 20) as f32, 0.0);
        let first = mesh.vertices.len() as u32;
        let points = rim.iter().copied().chain(corners.map(|corner| PITCH * corner));
        mesh.vertices.extend(points.map(|point| (centre + point.extend(0.0)).to_array()));
        let on_rim = |side: u32| first + side % SIDES;
        let corner = |side: u32| first + SIDES + side % SIDES / (SIDES / 4);
        for side in 0..SIDES {
            mesh.faces.push([on_rim(side), corner(side), on_rim(side + 1)]);
            if corner(side) != corner(side + 1) {
                mesh.faces.push([corner(side), corner(side + 1), on_rim(side + 1)]);
            }
        }
    }
}
