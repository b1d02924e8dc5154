//! Making and changing worlds.

use crate::arrays::{input, output};
use crate::geometry::lanecast_geometry;
use crate::options::{Options, lanecast_options};
use crate::scene::lanecast_scene;
use crate::status::{Outcome, give, guard, lanecast_status, refuse, required};
use lanecast::World;
use lanecast::world::{Kind, Rows};
use std::borrow::Cow;
use std::ffi::{CStr, c_char};

/// A scene that can change, in double coordinates. It picks origins so that float blurs nothing, and a query
/// builds whatever has changed. It gives the results of Rust's World, Python's Scene and the program.
pub struct lanecast_world(pub(crate) World);

/// A row is x, y, z and the radius.
pub const LANECAST_SPHERES: u32 = 1;
/// A row is the lowest corner and then the highest.
pub const LANECAST_BOXES: u32 = 2;
/// A row is two ends and the radius.
pub const LANECAST_CAPSULES: u32 = 3;
/// A row is the centres of the two caps, and the radius.
pub const LANECAST_CYLINDERS: u32 = 4;
/// A row is x, y, z, and the object is their convex hull.
pub const LANECAST_HULL: u32 = 5;
/// A row is a normal n and an offset d, for n.x + d = 0.
pub const LANECAST_PLANES: u32 = 6;

/// An empty world, with the threads and quality of its builds and the back end of its queries.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_new(
    options: *const lanecast_options,
    out: *mut *mut lanecast_world,
) -> lanecast_status {
    give(out, || {
        let options = Options::read(options, 0)?;
        Ok(lanecast_world(
            World::new().threads(options.threads).quality(options.quality).backend(options.backend),
        ))
    })
}

/// Reads an OBJ, PLY, STL, OFF, glTF, GLB, DAE or 3MF file, and adds an object for each of its placements. Their ids count up
/// from the first. It also reads what lanecast_world_save wrote: a world that has had no object then gets the stored
/// ids, which skip those of removed objects, and the stored trees. The path is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_load(
    world: Option<&mut lanecast_world>,
    path: *const c_char,
    first_id_or_null: Option<&mut u32>,
    count_or_null: Option<&mut usize>,
) -> lanecast_status {
    guard(|| {
        let path = read_text(path, "path")?;
        let ids = lanecast_io::load_into(&mut required(world, "world")?.0, path)?;
        give_value(count_or_null, ids.len());
        give_value(first_id_or_null, ids.first().copied().unwrap_or(lanecast::INVALID_ID));
        Ok(())
    })
}

/// Builds what has changed, and writes the world and its trees to a .lanecast file, whole or not at all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_save(
    world: Option<&lanecast_world>,
    path: *const c_char,
) -> lanecast_status {
    guard(|| Ok(lanecast_io::save(&required(world, "world")?.0, read_text(path, "path")?)?))
}

pub(crate) unsafe fn read_text<'a>(text: *const c_char, name: &str) -> Outcome<&'a str> {
    let text = CStr::from_ptr(required(text.as_ref(), name).map(|_| text)?);
    text.to_str().or_else(|_| refuse(format!("`{name}` is not UTF-8")))
}

/// Adds a mesh as static scenery. Ids count up from 0, and none is used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_add_triangles(
    world: Option<&mut lanecast_world>,
    vertices: *const f64,
    vertex_count: usize,
    stride_bytes: usize,
    faces: *const u32,
    face_count: usize,
    id_or_null: Option<&mut u32>,
) -> lanecast_status {
    guard(|| {
        let vertices = input::<[f64; 3]>(vertices, vertex_count, stride_bytes, "vertices")?;
        let faces = input(faces, face_count, 0, "faces")?;
        give_value(id_or_null, required(world, "world")?.0.add_triangles(&*vertices, &faces)?);
        Ok(())
    })
}

/// Adds packed rows as one static object. `kind` is LANECAST_SPHERES, or one of those that follow it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_add_shapes(
    world: Option<&mut lanecast_world>,
    kind: u32,
    rows: *const f64,
    count: usize,
    id_or_null: Option<&mut u32>,
) -> lanecast_status {
    guard(|| {
        let kind = match kind {
            LANECAST_SPHERES => Kind::Spheres,
            LANECAST_BOXES => Kind::Boxes,
            LANECAST_CAPSULES => Kind::Capsules,
            LANECAST_CYLINDERS => Kind::Cylinders,
            LANECAST_HULL => Kind::Hull,
            LANECAST_PLANES => Kind::Planes,
            _ => return refuse(format!("the kind is {kind}, which is no kind of shape")),
        };
        let numbers = packed(rows, count, kind.width(), "rows")?;
        let id =
            required(world, "world")?.0.add_shapes(kind, Rows::flat(&numbers, kind.width()))?;
        give_value(id_or_null, id);
        Ok(())
    })
}

/// Places a geometry once for each transform. The ids count up from the first. A transform has `width` numbers:
/// 3 for a position, 7 for a position and then a unit quaternion x, y, z, w, or 16 for a column-major matrix.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_add_instances(
    world: Option<&mut lanecast_world>,
    geometry: Option<&lanecast_geometry>,
    transforms: *const f64,
    width: usize,
    count: usize,
    first_id_or_null: Option<&mut u32>,
) -> lanecast_status {
    guard(|| {
        let geometry = required(geometry, "geometry")?.for_world();
        let numbers = packed(transforms, count, width, "transforms")?;
        let ids =
            required(world, "world")?.0.add_instances(geometry, Rows::flat(&numbers, width))?;
        give_value(first_id_or_null, ids.start);
        Ok(())
    })
}

/// The same for the geometry of an object, as it was given.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_add_instances_of(
    world: Option<&mut lanecast_world>,
    id: u32,
    transforms: *const f64,
    width: usize,
    count: usize,
    first_id_or_null: Option<&mut u32>,
) -> lanecast_status {
    guard(|| {
        let numbers = packed(transforms, count, width, "transforms")?;
        let ids = required(world, "world")?.0.add_instances_of(id, Rows::flat(&numbers, width))?;
        give_value(first_id_or_null, ids.start);
        Ok(())
    })
}

/// Moves objects, with a transform for each id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_set_transforms(
    world: Option<&mut lanecast_world>,
    ids: *const u32,
    transforms: *const f64,
    width: usize,
    count: usize,
) -> lanecast_status {
    guard(|| {
        let numbers = packed(transforms, count, width, "transforms")?;
        let ids = input(ids, count, 0, "ids")?;
        Ok(required(world, "world")?.0.set_transforms(&ids, Rows::flat(&numbers, width))?)
    })
}

/// Gives a mesh new positions for all of its vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_set_vertices(
    world: Option<&mut lanecast_world>,
    id: u32,
    vertices: *const f64,
    vertex_count: usize,
    stride_bytes: usize,
) -> lanecast_status {
    guard(|| {
        let vertices = input::<[f64; 3]>(vertices, vertex_count, stride_bytes, "vertices")?;
        Ok(required(world, "world")?.0.set_vertices(id, &*vertices)?)
    })
}

/// An object's mask starts with every bit set.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_world_set_mask(
    world: Option<&mut lanecast_world>,
    id: u32,
    mask: u32,
) -> lanecast_status {
    guard(|| Ok(required(world, "world")?.0.set_mask(id, mask)?))
}

/// Puts an object in a group, which a query can ignore.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_world_set_group(
    world: Option<&mut lanecast_world>,
    id: u32,
    group: u32,
) -> lanecast_status {
    guard(|| Ok(required(world, "world")?.0.set_groups(&[id], &[group])?))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_world_remove(
    world: Option<&mut lanecast_world>,
    id: u32,
) -> lanecast_status {
    guard(|| Ok(required(world, "world")?.0.remove(id)?))
}

/// Gives the loaded file's name for the part that a primitive is in, as UTF-8 with no terminator. Its length is 0 if it
/// has none. The text is the world's, and lasts until that is changed or freed.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_world_part_name(
    world: Option<&lanecast_world>,
    id: u32,
    primitive: u32,
    name: Option<&mut *const c_char>,
    length: Option<&mut usize>,
) -> lanecast_status {
    guard(|| {
        let text = required(world, "world")?.0.part_name(id, primitive).unwrap_or_default();
        *required(name, "name")? = text.as_ptr().cast();
        *required(length, "length")? = text.len();
        Ok(())
    })
}

/// Writes six numbers, as lanecast_scene_bounds does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_bounds(
    world: Option<&lanecast_world>,
    bounds: *mut f64,
) -> lanecast_status {
    guard(|| {
        let nothing = [[f64::INFINITY; 3], [f64::NEG_INFINITY; 3]];
        output(bounds, 1, "bounds")?[0] = required(world, "world")?.0.bounds()?.unwrap_or(nothing);
        Ok(())
    })
}

/// A snapshot for queries near a point, such as single rays. Subtract the three numbers that it writes to `origin`
/// from their positions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_scene_near(
    world: Option<&lanecast_world>,
    point: *const f64,
    origin: *mut f64,
    out: *mut *mut lanecast_scene,
) -> lanecast_status {
    give(out, || {
        let scene =
            required(world, "world")?.0.scene_near(input::<[f64; 3]>(point, 1, 0, "point")?[0])?;
        output(origin, 1, "origin")?[0] = scene.origin().position();
        Ok(lanecast_scene(scene))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_world_free(world_or_null: Option<Box<lanecast_world>>) {
    drop(world_or_null);
}

fn give_value<T>(out: Option<&mut T>, value: T) {
    if let Some(out) = out {
        *out = value;
    }
}

/// The numbers of packed rows whose width is not fixed.
pub(crate) unsafe fn packed<'a>(
    first: *const f64,
    count: usize,
    width: usize,
    name: &str,
) -> Outcome<Cow<'a, [f64]>> {
    input(first, count.saturating_mul(width), 0, name)
}
