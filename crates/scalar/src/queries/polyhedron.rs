//! The checks on a polyhedron that is said to be convex.

use crate::exact::power_of_two;
use lanecast_core::{Error, ErrorKind, Validate, Vec3, error};
use std::collections::BTreeMap;

/// Vertices were rounded to `f32`, so one may stand off a face by this share of their size.
const TOLERANCE: f64 = power_of_two(-21);
/// Or they were saved as text, to five decimals or six digits: this much, or this share of their size.
const TYPED: f64 = 2e-5;
/// That explains no more than this share of a shape's width.
const MOST_TYPED: f64 = 1e-3;

/// Checks that the faces close up around a convex shape, and gives the vertices that they use. Their
/// winding does not matter, and vertices at one position count as one.
pub fn checked_vertices(vertices: &[[f32; 3]], faces: &[&[u32]]) -> Result<Vec<[f32; 3]>, Error> {
    vertices.iter().enumerate().try_for_each(|(index, vertex)| vertex.validate(index))?;
    let faces = welded(vertices, faces)?;
    let mut used: Vec<u32> = faces.concat();
    used.sort_unstable();
    used.dedup();
    let point = |index: u32| Vec3::from(vertices[index as usize]);
    let size = used.iter().map(|&index| point(index).norm1()).fold(0.0, f64::max);
    let width = used.iter().map(|&i| (point(i) - point(used[0])).norm1()).fold(0.0, f64::max);
    let tolerance = (TYPED * size.max(1.0)).min(MOST_TYPED * width).max(TOLERANCE * size);

    let (mut normals, mut edges) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (number, face) in faces.iter().enumerate() {
        let sides = || (0..face.len()).map(|i| (face[i], face[(i + 1) % face.len()]));
        let origin = point(face[0]);
        let area = sides().fold(Vec3::default(), |sum, (a, b)| {
            sum + (point(a) - origin).cross(point(b) - origin)
        });
        if area.norm1() == 0.0 {
            return refuse(format!("face {number}: it has no area"));
        }
        // Rounding tilts a thin face most, and the tilt shows most far from it.
        let perimeter: f64 = sides().map(|(a, b)| (point(b) - point(a)).norm1()).sum();
        let (normal, tilt) = (area.normalized(), perimeter / area.dot(area).sqrt());
        let height = |index: u32| {
            let from = point(index) - origin;
            let height = normal.dot(from);
            if height.abs() > tolerance * (1.0 + tilt * from.norm1()) { height } else { 0.0 }
        };
        if let Some(vertex) = face.iter().find(|&&index| height(index) != 0.0) {
            return refuse(format!("face {number}: it is not flat at vertex {vertex}"));
        }
        let side = |sign: f64| used.iter().find(|&&index| sign * height(index) > 0.0);
        if let (Some(above), Some(below)) = (side(1.0), side(-1.0)) {
            return refuse(format!(
                "face {number}: vertices {above} and {below} are on opposite sides of it, so the shape is not convex"
            ));
        }
        normals.push(normal);
        sides().for_each(|(a, b)| edges.entry((a.min(b), a.max(b))).or_default().push(number));
    }
    if let Some(((a, b), faces)) = edges.iter().find(|(_, faces)| faces.len() % 2 == 1) {
        return refuse(format!(
            "face {}: its edge from vertex {a} to {b} has no neighbour, so the shape is open",
            faces[0]
        ));
    }

    let first = point(used[0]);
    let is_flat = used.iter().all(|&index| normals[0].dot(point(index) - first).abs() <= tolerance);
    if is_flat {
        check_outline(&faces, &normals, &used, point, tolerance)?;
    }
    Ok(used.into_iter().map(|index| vertices[index as usize]).collect())
}

/// No vertex of a flat shape may lie beyond its outline: the edges that have faces on one side only.
fn check_outline(
    faces: &[Vec<u32>],
    normals: &[Vec3<f64>],
    used: &[u32],
    point: impl Fn(u32) -> Vec3<f64>,
    tolerance: f64,
) -> Result<(), Error> {
    let mut inwards = BTreeMap::<_, Vec<_>>::new();
    for (face, normal) in faces.iter().zip(normals) {
        for (&a, &b) in face.iter().zip(face.iter().cycle().skip(1)) {
            inwards
                .entry((a.min(b), a.max(b)))
                .or_default()
                .push(normal.cross(point(b) - point(a)));
        }
    }
    for ((a, b), inward) in inwards {
        let is_beyond = |&&index: &&u32| {
            let from = point(index) - point(a);
            inward[0].dot(from) < -tolerance * (inward[0].norm1() + from.norm1())
        };
        if inward.iter().all(|other| other.dot(inward[0]) > 0.0)
            && let Some(vertex) = used.iter().find(is_beyond)
        {
            return refuse(format!(
                "vertex {vertex} lies beyond the edge from vertex {a} to {b}, so the flat shape is not convex"
            ));
        }
    }
    Ok(())
}

/// The faces, naming the first vertex at each position, with no corner repeated.
fn welded(vertices: &[[f32; 3]], faces: &[&[u32]]) -> Result<Vec<Vec<u32>>, Error> {
    if faces.is_empty() {
        return refuse("a convex shape needs faces, and there are none".into());
    }
    let first = crate::first_at_each_position(vertices)?;
    let weld = |(number, face): (usize, &&[u32])| {
        if let Some(index) = face.iter().find(|&&index| index as usize >= vertices.len()) {
            return refuse(format!(
                "face {number}: it names vertex {index}, but there are {} vertices",
                vertices.len()
            ));
        }
        let mut face: Vec<u32> = face.iter().map(|&index| first[index as usize]).collect();
        face.dedup();
        if face.len() > 1 && face.first() == face.last() {
            face.pop();
        }
        if face.len() < 3 {
            refuse(format!("face {number}: it has fewer than 3 distinct vertices"))
        } else {
            Ok(face)
        }
    };
    faces.iter().enumerate().map(weld).collect()
}

fn refuse<T>(message: String) -> Result<T, Error> {
    Err(error(ErrorKind::InvalidGeometry, message))
}
