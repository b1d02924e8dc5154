//! Each job through the C library's functions.
//!
//! Every call passes live handles, and arrays of the lengths that it states, as the header asks.
#![allow(unsafe_code)]
#![expect(clippy::undocumented_unsafe_blocks, reason = "the contract above is that of them all")]

use std::ffi::{CStr, CString};
use std::ptr::{null, null_mut};

use anyhow::{Result, ensure};
use glam::{Mat4, Quat, Vec3};
use lanecast_benches::peers::rapier::PoseRow;
use lanecast_benches::scenes::{Layout, Shape};
use lanecast_c::*;

use crate::contestant::*;
use crate::files::Files;
use crate::stage::{self, SLIDE_MARGIN, SWEPT_RADIUS, Stage, TWO_THIRDS};

/// A struct of the header's, with its size, these fields, and zero in the others.
macro_rules! sized {
    ($name:ident { $($field:ident: $value:expr),* $(,)? }) => {
        $name { size: size_of::<$name>(), $($field: $value,)* ..unsafe { std::mem::zeroed() } }
    };
}

/// Calls a function, and turns its status into a result.
macro_rules! call {
    ($call:expr) => {
        check(unsafe { $call })
    };
}

fn check(status: lanecast_status) -> Result<()> {
    let message = || unsafe { CStr::from_ptr(lanecast_last_error()) }.to_string_lossy();
    ensure!(status == LANECAST_OK, "{}", message());
    Ok(())
}

/// A new handle. Dropping it does what its `free` function does.
fn make<T>(new: impl FnOnce(*mut *mut T) -> lanecast_status) -> Result<Box<T>> {
    let mut handle = null_mut();
    check(new(&raw mut handle))?;
    Ok(unsafe { Box::from_raw(handle) })
}

/// Columns of a table, each of which takes up to four numbers a row.
struct Table([Vec<f32>; 7]);

impl Table {
    fn new(rows: usize) -> Self {
        Self(std::array::from_fn(|_| vec![f32::NAN; 4 * rows]))
    }

    fn column<T>(&mut self, index: usize) -> *mut T {
        self.0[index].as_mut_ptr().cast()
    }

    fn hits(&mut self) -> lanecast_hits {
        let (t, object, primitive) = (self.column(0), self.column(1), self.column(2));
        lanecast_hits {
            size: size_of::<lanecast_hits>(),
            t,
            object,
            primitive,
            uv: self.column(3),
            normal: self.column(4),
        }
    }
}

/// A call that fills a row for each input, of which the first column is a length.
fn table<'a>(count: usize, fill: impl FnMut(&mut Table) -> Result<()> + 'a) -> Entry<'a> {
    filling(Table::new(count), fill, move |table| count_finite(&table.0[0][..count]))
}

fn flags<'a>(count: usize, mut test: impl FnMut(*mut bool) -> Result<()> + 'a) -> Entry<'a> {
    filling(vec![false; count], move |flags| test(flags.as_mut_ptr()), |flags| count_set(flags))
}

/// A call with results of unknown length. It gets the table, the offsets, the capacity and the total.
/// With `by_list` it counts the inputs that have any, and otherwise the results.
fn lists<'a>(
    count: usize,
    by_list: bool,
    mut fill: impl FnMut(&mut Table, *mut usize, usize, Option<&mut usize>) -> lanecast_status + 'a,
) -> Entry<'a> {
    let (mut table, mut capacity) = (Table::new(0), 0);
    let work = move |(offsets, total): &mut (Vec<usize>, usize)| {
        let mut status = fill(&mut table, offsets.as_mut_ptr(), capacity, Some(total));
        if status == LANECAST_TOO_SMALL {
            (table, capacity) = (Table::new(*total), *total);
            status = fill(&mut table, offsets.as_mut_ptr(), capacity, Some(total));
        }
        check(status)
    };
    let found = move |all: &(Vec<usize>, usize)| if by_list { count_lists(&all.0) } else { all.1 };
    filling((vec![0; count + 1], 0), work, found)
}

fn geometry(shape: &Shape) -> Result<Box<lanecast_geometry>> {
    let row = || shape.numbers();
    make(|out| unsafe {
        match shape {
            Shape::Mesh(mesh) => {
                let (vertices, faces) = (mesh.vertices.as_ptr().cast(), mesh.faces.as_ptr().cast());
                lanecast_geometry_triangles(
                    vertices,
                    mesh.vertices.len(),
                    0,
                    faces,
                    mesh.faces.len(),
                    out,
                )
            }
            Shape::Heights(all) => lanecast_geometry_height_field(
                all.samples.as_ptr(),
                all.side,
                all.side,
                1.0,
                1.0,
                out,
            ),
            Shape::Ball(_) => lanecast_geometry_spheres(row().as_ptr(), 1, 0, out),
            Shape::Cuboid(_) => lanecast_geometry_boxes(row().as_ptr(), 1, 0, out),
            Shape::Capsule { .. } => lanecast_geometry_capsules(row().as_ptr(), 1, 0, out),
        }
    })
}

pub fn build(layout: &Layout) -> Result<Box<lanecast_scene>> {
    let mut builder = make(|out| unsafe { lanecast_builder_new(out) })?;
    for model in &layout.models {
        let geometry = geometry(&model.shape)?;
        let mut add = |matrix: *const f32| {
            let mut id = 0;
            call!(lanecast_builder_add(
                Some(&mut builder),
                Some(&geometry),
                matrix,
                Some(&mut id)
            ))?;
            check(lanecast_builder_set_mask(Some(&mut builder), id, stage::mask(id)))
        };
        if model.instances.is_empty() {
            add(null())?;
        }
        model.instances.iter().try_for_each(|instance| add(instance.matrix().as_ptr().cast()))?;
    }
    make(|out| unsafe { lanecast_builder_build(Some(&builder), out) })
}

fn c_path(path: std::path::PathBuf) -> Result<CString> {
    Ok(CString::new(path.into_os_string().into_encoded_bytes())?)
}

fn field(stage: &Stage, count: usize, files: &Files) -> Result<Entry<'static>> {
    let mut world = make(|out| unsafe { lanecast_world_new(null(), out) })?;
    call!(lanecast_world_load(
        Some(&mut world),
        c_path(files.stored(stage)?)?.as_ptr(),
        None,
        None
    ))?;
    let (mut bounds, side) = ([[0.0; 3]; 2], stage::grid_side(count));
    call!(lanecast_world_bounds(Some(&world), bounds.as_mut_ptr().cast()))?;
    let grid = lanecast_grid { low: bounds[0], high: bounds[1], shape: [side; 3] };
    let measure = move |field: &mut Vec<f32>| {
        call!(lanecast_world_grid_signed_distances(
            Some(&world),
            Some(&grid),
            null(),
            field.as_mut_ptr()
        ))
    };
    Ok(filling(vec![0.0; side.pow(3)], measure, |field| count_negative(field)))
}

/// None if the library does not offer the job.
pub fn enter<'a>(
    job: &str,
    (stage, scene): (&'a Stage, &'a lanecast_scene),
    count: usize,
    files: &Files,
) -> Result<Option<Entry<'a>>> {
    if job.starts_with("robot") {
        return bodies::robot(job == "robot", stage, count, files).map(Some);
    } else if job == "field" {
        return field(stage, count, files).map(Some);
    } else if ["load", "open"].contains(&job) {
        let path = c_path(files.scene(job, stage)?)?;
        return Ok(Some(uncounted(move || {
            let mut world = make(|out| unsafe { lanecast_world_new(null(), out) })?;
            call!(lanecast_world_load(Some(&mut world), path.as_ptr(), None, None))?;
            let (zero, mut origin) = ([0.0; 3], [0.0; 3]);
            make(|out| unsafe {
                lanecast_world_scene_near(Some(&world), zero.as_ptr(), origin.as_mut_ptr(), out)
            })
            .map(drop)
        })));
    }
    let families = [rays, points, bodies, scenes, volumes, occlusion];
    families.iter().find_map(|enter| enter(job, stage, Some(scene), count).transpose()).transpose()
}

mod bodies;
mod rays;
mod scenes;

use bodies::bodies;
use rays::{points, rays};
use scenes::{occlusion, scenes, volumes};

type Scene<'a> = Option<&'a lanecast_scene>;
