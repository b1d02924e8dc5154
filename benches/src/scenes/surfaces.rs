//! Tessellated surfaces that the generated scenes are made of.

use std::f32::consts::TAU;

use glam::Vec3;

use crate::Mesh;

/// Adds the surface `at(u, v)` over the unit square as a grid of quads.
pub fn surface(mesh: &mut Mesh, [columns, rows]: [u32; 2], at: impl Fn(f32, f32) -> Vec3) {
    let first = mesh.vertices.len() as u32;
    for row in 0..=rows {
        for column in 0..=columns {
            mesh.vertices.push(at(column as f32 / columns as f32, row as f32 / rows as f32).into());
            if row < rows && column < columns {
                let low = first + row * (columns + 1) + column;
                let high = low + columns + 1;
                mesh.faces.extend([[low, low + 1, high + 1], [low, high + 1, high]]);
            }
        }
    }
}

/// A tube whose triangles run its whole length.
pub fn rod(mesh: &mut Mesh, from: Vec3, to: Vec3, radius: f32, sides: u32) {
    let (a, b) = (to - from).normalize().any_orthonormal_pair();
    surface(mesh, [sides, 1], |u, v| {
        from.lerp(to, v) + radius * (a * (TAU * u).cos() + b * (TAU * u).sin())
    });
}
