//! Geometries of every kind.

use crate::arrays::input;
use crate::options::{lanecast_options, with_options};
use crate::status::{give, lanecast_status, required};
use lanecast::{Aabb, Capsule, Cylinder, Geometry, Plane, Sphere, world};
use std::sync::OnceLock;

/// Primitives of one kind, copied from the caller's arrays. It never changes. Scenes hold it, and it can
/// be placed against a scene as a body.
pub struct lanecast_geometry(pub(crate) Geometry, OnceLock<world::Geometry>);

impl lanecast_geometry {
    fn new(geometry: Geometry) -> Self {
        Self(geometry, OnceLock::new())
    }

    pub(crate) fn for_world(&self) -> &world::Geometry {
        self.1.get_or_init(|| (&self.0).into())
    }
}

/// A mesh. A vertex is x, y, z. A face is three indices, anticlockwise from the front, and faces are packed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_triangles(
    vertices: *const f32,
    vertex_count: usize,
    stride_bytes: usize,
    faces: *const u32,
    face_count: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        let vertices = input::<[f32; 3]>(vertices, vertex_count, stride_bytes, "vertices")?;
        Ok(lanecast_geometry::new(Geometry::triangles(
            &vertices,
            &input(faces, face_count, 0, "faces")?,
        )?))
    })
}

/// A row is x, y, z and the radius.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_spheres(
    spheres: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::spheres(&input::<Sphere>(
            spheres,
            count,
            stride_bytes,
            "spheres",
        )?)?))
    })
}

/// A row is the lowest corner and then the highest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_boxes(
    boxes: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::boxes(&input::<Aabb>(
            boxes,
            count,
            stride_bytes,
            "boxes",
        )?)?))
    })
}

/// A row is two ends and the radius.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_capsules(
    capsules: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::capsules(&input::<Capsule>(
            capsules,
            count,
            stride_bytes,
            "capsules",
        )?)?))
    })
}

/// A row is the centres of two caps and the radius.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_cylinders(
    cylinders: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::cylinders(&input::<Cylinder>(
            cylinders,
            count,
            stride_bytes,
            "cylinders",
        )?)?))
    })
}

/// A row is a, b, c, d, for the plane ax + by + cz + d = 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_planes(
    planes: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::planes(&input::<Plane>(
            planes,
            count,
            stride_bytes,
            "planes",
        )?)?))
    })
}

/// The convex hull of any points, each x, y, z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_hull(
    points: *const f32,
    count: usize,
    stride_bytes: usize,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_geometry::new(Geometry::hull(&input::<[f32; 3]>(
            points,
            count,
            stride_bytes,
            "points",
        )?)?))
    })
}

/// Terrain, from packed rows of heights. Sample [i, j] is at x = j * dx, y = i * dy, with z up. Each cell is the
/// triangles 2 * (i * (columns - 1) + j) and the next, split from [i, j] to [i + 1, j + 1]. One with a NaN corner is a hole.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_height_field(
    heights: *const f32,
    rows: usize,
    columns: usize,
    dx: f32,
    dy: f32,
    out: *mut *mut lanecast_geometry,
) -> lanecast_status {
    give(out, || {
        let heights = input::<f32>(heights, rows.saturating_mul(columns), 0, "heights")?;
        Ok(lanecast_geometry::new(Geometry::height_field(&heights, columns, [dx, dy])?))
    })
}

/// Builds its tree now, and not in the first call that needs it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_build_tree(
    geometry: Option<&lanecast_geometry>,
    options: *const lanecast_options,
) -> lanecast_status {
    with_options(options, 0, |options| {
        let (geometry, quality) = (&required(geometry, "geometry")?.0, options.quality);
        Ok(lanecast_dispatch::install(options.threads, || geometry.build_tree(quality))??)
    })
}

/// Builders and scenes that hold it are not affected.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_geometry_free(geometry_or_null: Option<Box<lanecast_geometry>>) {
    drop(geometry_or_null);
}
