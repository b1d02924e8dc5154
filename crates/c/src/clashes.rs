//! Objects that touch each other, and meshes that pass through themselves.

use crate::arrays::{announce, copy, fill, grown, list};
use crate::geometry::lanecast_geometry;
use crate::options::*;
use crate::scene::lanecast_scene;
use crate::status::{lanecast_status, required};
use lanecast::{Clash, ClashQuery, SelfIntersectionQuery};

/// A kind of clash: the two have the same surface, within the tolerance.
pub const LANECAST_CLASH_DUPLICATE: u32 = 0;
/// One lies wholly in the other.
pub const LANECAST_CLASH_INSIDE: u32 = 1;
/// One reaches into the other by more than the tolerance.
pub const LANECAST_CLASH_OVERLAP: u32 = 2;
/// They meet, and no more.
pub const LANECAST_CLASH_TOUCH: u32 = 3;
/// They are apart, and within the margin.
pub const LANECAST_CLASH_NEAR: u32 = 4;

/// Columns, each of which may be NULL. objects has two ids a row, the lower first, and points has the x, y, z of the
/// nearest point of each. nested says that they do not touch, and a piece of one is inside the other. depth is
/// negative for a gap, and primitives has one of each object. With objects alone, a search is several times as quick.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_clashes {
    pub size: usize,
    pub objects: *mut u32,
    pub distance: *mut f32,
    pub points: *mut f32,
    pub nested: *mut bool,
    pub kind: *mut u32,
    pub depth: *mut f32,
    pub primitives: *mut u32,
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
    with_options(options, FILTER | MARGIN | LIMIT | CLASHES, |options| {
        let scene = options.view(&required(scene, "scene")?.0);
        let out = grown(clashes, std::mem::offset_of!(lanecast_clashes, kind), "clashes")?;
        let (total, all) = (required(total, "total")?, &mut Vec::new());
        let query =
            scene.clashes().margin(options.given.margin).with(options.limit(), ClashQuery::limit);
        let between = options.between()?;
        let query =
            query.with(between.as_ref(), |query, [first, second]| query.between(first, second));
        let query = query
            .tolerance(options.given.tolerance)
            .threads(options.threads)
            .backend(options.backend_for(&scene));
        if [
            out.distance,
            out.points,
            out.nested.cast(),
            out.kind.cast(),
            out.depth,
            out.primitives.cast(),
        ]
        .iter()
        .all(|column| column.is_null())
        {
            let mut pairs = Vec::new();
            query.pairs(&mut pairs)?;
            return announce(pairs.len(), capacity, total).map(|()| copy(out.objects, &pairs));
        }
        query.collect(all)?;
        announce(all.len(), capacity, total)?;
        fill(out.objects, all, Clash::objects);
        fill(out.distance, all, Clash::distance);
        fill(out.points, all, Clash::points);
        fill(out.nested, all, Clash::is_nested);
        fill(out.kind, all, |clash| clash.kind() as u32);
        fill(out.depth, all, Clash::depth);
        fill(out.primitives, all, Clash::primitives);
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
