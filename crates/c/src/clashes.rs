//! Objects that touch each other, and meshes that pass through themselves.

use crate::arrays::{announce, fill, list, sized};
use crate::geometry::lanecast_geometry;
use crate::options::*;
use crate::scene::lanecast_scene;
use crate::status::{lanecast_status, required};
use lanecast::{Clash, ClashQuery, SelfIntersectionQuery};

/// Columns, each of which may be NULL. objects has two ids a row, the lower first, and points has the x, y, z of the
/// nearest point of each. nested says that they do not touch, and a piece of one is inside the other.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_clashes {
    pub size: usize,
    pub objects: *mut u32,
    pub distance: *mut f32,
    pub points: *mut f32,
    pub nested: *mut bool,
}

/// A sorted list of the pairs of objects that touch, lie within the margin or are nested.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_clashes(
    scene: Option<&lanecast_scene>,
    options: *const lanecast_options,
    clashes: *const lanecast_clashes,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, FILTER | MARGIN | LIMIT, |options| {
        let (scene, out) = (options.view(&required(scene, "scene")?.0), sized(clashes, "clashes")?);
        let (total, all) = (required(total, "total")?, &mut Vec::new());
        let query =
            scene.clashes().margin(options.given.margin).with(options.limit(), ClashQuery::limit);
        query.threads(options.threads).backend(options.backend_for(&scene)).collect(all)?;
        announce(all.len(), capacity, total)?;
        fill(out.objects, all, Clash::objects);
        fill(out.distance, all, Clash::distance);
        fill(out.points, all, Clash::points);
        fill(out.nested, all, Clash::is_nested);
        Ok(())
    })
}

/// A sorted list of the pairs of a mesh's faces that meet, other than in a vertex or an edge of both. `pairs` has
/// two indices a row.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_geometry_self_intersections(
    geometry: Option<&lanecast_geometry>,
    options: *const lanecast_options,
    pairs: *mut u32,
    capacity: usize,
    total: Option<&mut usize>,
) -> lanecast_status {
    with_options(options, LIMIT, |options| {
        let (geometry, total, mut all) =
            (&required(geometry, "geometry")?.0, required(total, "total")?, Vec::new());
        let query =
            geometry.self_intersections().with(options.limit(), SelfIntersectionQuery::limit);
        query.threads(options.threads).backend(options.backend).collect(&mut all)?;
        list(&all, (pairs, "pairs"), capacity, total)
    })
}
