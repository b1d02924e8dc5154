//! Making and changing scenes.

use crate::arrays::input;
use crate::geometry::lanecast_geometry;
use crate::options::{lanecast_options, with_options};
use crate::scene::lanecast_scene;
use crate::status::{Outcome, give, guard, lanecast_status, required};
use lanecast::{Scene, SceneBuilder, Transform};

/// The objects of a scene that is still to be built.
pub struct lanecast_builder(SceneBuilder);

/// An empty builder.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_new(out: *mut *mut lanecast_builder) -> lanecast_status {
    give(out, || Ok(lanecast_builder(Scene::builder())))
}

/// A builder with a scene's objects and options. Building it costs only what is changed, and leaves
/// that scene as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_scene_edit(
    scene: Option<&lanecast_scene>,
    out: *mut *mut lanecast_builder,
) -> lanecast_status {
    give(out, || Ok(lanecast_builder(required(scene, "scene")?.0.edit())))
}

/// Sets the threads and quality of its builds, and the back end of its scenes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_set_options(
    builder: Option<&mut lanecast_builder>,
    options: *const lanecast_options,
) -> lanecast_status {
    with_options(options, 0, |options| {
        let builder = &mut required(builder, "builder")?.0;
        let own = std::mem::replace(builder, Scene::builder());
        *builder = own.threads(options.threads).quality(options.quality).backend(options.backend);
        Ok(())
    })
}

/// Adds an object, and gives its id. With a matrix, even the identity, it is an instance, which shares
/// the geometry's tree and is cheap to move. Ids count up from 0, and none is used again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_add(
    builder: Option<&mut lanecast_builder>,
    geometry: Option<&lanecast_geometry>,
    column_major_4x4_or_null: *const f32,
    id_or_null: Option<&mut u32>,
) -> lanecast_status {
    guard(|| {
        let (builder, geometry) =
            (&mut required(builder, "builder")?.0, &required(geometry, "geometry")?.0);
        let id = match column_major_4x4_or_null.is_null() {
            true => builder.add(geometry),
            false => builder.add_instance(geometry, transform(column_major_4x4_or_null)?),
        };
        id_or_null.into_iter().for_each(|out| *out = id);
        Ok(())
    })
}

/// Moves an object. The matrix may turn, stretch, shear and mirror.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_set_transform(
    builder: Option<&mut lanecast_builder>,
    id: u32,
    column_major_4x4: *const f32,
) -> lanecast_status {
    guard(|| Ok(required(builder, "builder")?.0.set_transform(id, transform(column_major_4x4)?)?))
}

/// Gives a mesh new positions for all of its vertices.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_set_vertices(
    builder: Option<&mut lanecast_builder>,
    id: u32,
    vertices: *const f32,
    vertex_count: usize,
    stride_bytes: usize,
) -> lanecast_status {
    guard(|| {
        let vertices = input::<[f32; 3]>(vertices, vertex_count, stride_bytes, "vertices")?;
        Ok(required(builder, "builder")?.0.set_vertices(id, &vertices)?)
    })
}

/// An object's mask starts with every bit set.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_builder_set_mask(
    builder: Option<&mut lanecast_builder>,
    id: u32,
    mask: u32,
) -> lanecast_status {
    guard(|| Ok(required(builder, "builder")?.0.set_mask(id, mask)?))
}

/// An object starts in no group. To `ignore` a number that no group has leaves out the object with that
/// id, if that is in none.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_builder_set_group(
    builder: Option<&mut lanecast_builder>,
    id: u32,
    group: u32,
) -> lanecast_status {
    guard(|| Ok(required(builder, "builder")?.0.set_group(id, group)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_builder_remove(
    builder: Option<&mut lanecast_builder>,
    id: u32,
) -> lanecast_status {
    guard(|| Ok(required(builder, "builder")?.0.remove(id)?))
}

/// The builder stays as it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_builder_build(
    builder: Option<&lanecast_builder>,
    out: *mut *mut lanecast_scene,
) -> lanecast_status {
    give(out, || Ok(lanecast_scene(required(builder, "builder")?.0.build()?)))
}

/// Makes `scene` the one that the builder would build, and frees the builder, even if this fails. No other
/// call may be using the scene. If the builder came from it and only moves instances, it changes in place.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_scene_apply(
    scene: Option<&mut lanecast_scene>,
    builder: Option<Box<lanecast_builder>>,
) -> lanecast_status {
    guard(|| Ok(required(scene, "scene")?.0.apply(required(builder, "builder")?.0)?))
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_builder_free(builder_or_null: Option<Box<lanecast_builder>>) {
    drop(builder_or_null);
}

unsafe fn transform(matrix: *const f32) -> Outcome<Transform> {
    Ok(Transform::from_matrix(input::<[[f32; 4]; 4]>(matrix, 1, 0, "column_major_4x4")?[0])?)
}
