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

/// None if the library does not offer the job.
pub fn enter<'a>(
    job: &str,
    (stage, scene): (&'a Stage, &'a lanecast_scene),
    count: usize,
    files: &Files,
) -> Result<Option<Entry<'a>>> {
    if job == "load" {
        let path = CString::new(files.mesh(stage)?.into_os_string().into_encoded_bytes())?;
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
    let families = [rays, points, bodies, scenes, volumes];
    families.iter().find_map(|enter| enter(job, stage, Some(scene), count).transpose()).transpose()
}

type Scene<'a> = Option<&'a lanecast_scene>;

fn rays<'a>(
    job: &str,
    stage: &'a Stage,
    scene: Scene<'a>,
    count: usize,
) -> Result<Option<Entry<'a>>> {
    unsafe extern "C" fn accept(hit: *const lanecast_hit, _: *mut std::ffi::c_void) -> bool {
        unsafe { !(*hit).primitive.is_multiple_of(4) }
    }
    // A `Ray` has the layout of the header's.
    let [rays, short, bounces, grid] =
        [&stage.rays, &stage.short_rays, &stage.bounces, &stage.grid_rays]
            .map(|rays| rays.as_ptr().cast::<lanecast_ray>());
    let closest = |rays, options: lanecast_options| {
        table(count, move |table| {
            call!(lanecast_scene_closest(scene, rays, count, &options, &table.hits()))
        })
    };
    Ok(Some(match job {
        "closest" => closest(rays, sized!(lanecast_options {})),
        "grid" => closest(grid, sized!(lanecast_options {})),
        "mask" => {
            closest(rays, sized!(lanecast_options { flags: LANECAST_USE_MASK, mask: TWO_THIRDS }))
        }
        "ignore" => closest(rays, sized!(lanecast_options { ignore_each: stage.ignored.as_ptr() })),
        "accept" => closest(rays, sized!(lanecast_options { accept: Some(accept) })),
        "any" => {
            flags(count, move |flags| call!(lanecast_scene_any(scene, short, count, null(), flags)))
        }
        "leaving" => {
            let options = sized!(lanecast_options { flags: LANECAST_LEAVING });
            flags(count, move |flags| {
                call!(lanecast_scene_any(scene, bounces, count, &options, flags))
            })
        }
        "closest-one" => counting(move || {
            let mut hit: lanecast_hit = unsafe { std::mem::zeroed() };
            (0..count).try_fold(0, |hits, ray| {
                call!(lanecast_scene_closest_one(
                    scene,
                    rays.add(ray).as_ref(),
                    null(),
                    &raw mut hit
                ))?;
                Ok(hits + usize::from(hit.t.is_finite()))
            })
        }),
        "any-one" => flags(count, move |flags| {
            (0..count).try_for_each(|ray| {
                call!(lanecast_scene_any_one(
                    scene,
                    short.add(ray).as_ref(),
                    null(),
                    flags.add(ray)
                ))
            })
        }),
        "all-hits" => lists(count, true, move |table, offsets, capacity, total| unsafe {
            lanecast_scene_all_hits(
                scene,
                short,
                count,
                null(),
                offsets,
                &table.hits(),
                capacity,
                total,
            )
        }),
        "hit-points" => table(count, move |table| {
            call!(lanecast_scene_hit_points(
                scene,
                rays,
                count,
                null(),
                &table.hits(),
                table.column(5)
            ))
        }),
        _ => return Ok(None),
    }))
}

fn points<'a>(
    job: &str,
    stage: &'a Stage,
    scene: Scene<'a>,
    count: usize,
) -> Result<Option<Entry<'a>>> {
    let points = stage.points.as_ptr().cast::<f32>();
    let nearest = |table: &mut Table| {
        sized!(lanecast_closest_points {
            distance: table.column(0),
            object: table.column(1),
            primitive: table.column(2),
            point: table.column(3)
        })
    };
    Ok(Some(match job {
        "closest-points" => table(count, move |table| {
            call!(lanecast_scene_closest_points(scene, points, count, null(), &nearest(table)))
        }),
        "signed-distances" => {
            let measure = move |all: &mut Vec<f32>| {
                call!(lanecast_scene_signed_distances(
                    scene,
                    points,
                    count,
                    null(),
                    all.as_mut_ptr()
                ))
            };
            filling(vec![0.0; count], measure, |all| count_negative(all))
        }
        "inside" => flags(count, move |flags| {
            call!(lanecast_scene_inside(scene, points, count, null(), flags))
        }),
        "sweeps" => {
            let sweep = |(row, &motion): (&PoseRow, _)| {
                let start = Vec3::from_slice(row);
                let end = (start + Vec3::from(motion)).into();
                lanecast_sweep { start: start.into(), end, radius: SWEPT_RADIUS, restitution: 1.0 }
            };
            let sweeps =
                Vec::from_iter(stage.free_poses[..count].iter().zip(&stage.motions).map(sweep));
            table(count, move |table| {
                let impacts = sized!(lanecast_impacts {
                    t: table.column(0),
                    object: table.column(1),
                    point: table.column(2),
                    normal: table.column(3)
                });
                call!(lanecast_scene_sweeps(scene, sweeps.as_ptr(), count, null(), &impacts))
            })
        }
        _ => return Ok(None),
    }))
}

fn bodies<'a>(
    job: &str,
    stage: &'a Stage,
    scene: Scene<'a>,
    count: usize,
) -> Result<Option<Entry<'a>>> {
    let body = geometry(&stage::body(job))?;
    let [poses, free] =
        [&stage.poses, &stage.free_poses].map(|all| all.as_ptr().cast::<lanecast_pose>());
    let motions = stage.motions.as_ptr().cast::<f32>();
    Ok(Some(match job {
        "collisions" | "collisions-mesh" | "collisions-solid" => {
            let options = sized!(lanecast_options {
                flags: if job == "collisions-solid" { LANECAST_SOLID } else { 0 }
            });
            flags(count, move |flags| {
                call!(lanecast_scene_collisions(scene, Some(&body), poses, count, &options, flags))
            })
        }
        "collisions-assembly" => {
            let parts = [&raw const *body; 3];
            let arm = make(|out| unsafe {
                lanecast_assembly_new(parts.as_ptr(), 3, [0, 2].as_ptr(), 1, out)
            })?;
            let poses = stage.arm_poses(count);
            flags(count, move |flags| {
                call!(lanecast_assembly_collisions(
                    Some(&arm),
                    scene,
                    poses.as_ptr().cast(),
                    count,
                    null(),
                    flags
                ))
            })
        }
        "overlaps" | "overlaps-ball" | "overlaps-box" => {
            lists(count, false, move |table, offsets, capacity, total| unsafe {
                lanecast_scene_overlaps(
                    scene,
                    Some(&body),
                    poses,
                    count,
                    null(),
                    offsets,
                    table.column(0),
                    capacity,
                    total,
                )
            })
        }
        "overlaps-one" => {
            let (mut offsets, mut ids, mut total) = ([0; 2], [0; 1024], 0);
            counting(move || {
                (0..count).try_fold(0, |found, pose| {
                    let (offsets, objects) = (offsets.as_mut_ptr(), ids.as_mut_ptr());
                    call!(lanecast_scene_overlaps(
                        scene,
                        Some(&body),
                        poses.add(pose),
                        1,
                        null(),
                        offsets,
                        objects,
                        ids.len(),
                        Some(&mut total)
                    ))?;
                    Ok(found + total)
                })
            })
        }
        "clearances" => table(count, move |table| {
            let results = sized!(lanecast_clearances {
                distance: table.column(0),
                object: table.column(1),
                point: table.column(2),
                body_point: table.column(3)
            });
            call!(lanecast_scene_clearances(scene, Some(&body), poses, count, null(), &results))
        }),
        "contacts" => lists(count, true, move |table, offsets, capacity, total| {
            let contacts = sized!(lanecast_contacts {
                depth: table.column(0),
                object: table.column(1),
                point: table.column(2),
                normal: table.column(3)
            });
            unsafe {
                lanecast_scene_contacts(
                    scene,
                    Some(&body),
                    poses,
                    count,
                    null(),
                    offsets,
                    &contacts,
                    capacity,
                    total,
                )
            }
        }),
        "casts" => table(count, move |table| {
            let hits = sized!(lanecast_body_hits {
                t: table.column(0),
                object: table.column(1),
                point: table.column(2),
                normal: table.column(3)
            });
            call!(lanecast_scene_cast_body(scene, Some(&body), free, motions, count, null(), &hits))
        }),
        "slides" => table(count, move |table| {
            let options = sized!(lanecast_options { margin: SLIDE_MARGIN });
            let slides = sized!(lanecast_slides { position: table.column(0) });
            call!(lanecast_scene_slide_body(
                scene,
                Some(&body),
                free,
                motions,
                count,
                &options,
                &slides
            ))
        }),
        "clashes" => lists(0, false, move |table, _, capacity, total| {
            let clashes =
                sized!(lanecast_clashes { objects: table.column(0), distance: table.column(1) });
            unsafe { lanecast_scene_clashes(scene, null(), &clashes, capacity, total) }
        }),
        "self-intersections" => {
            let mesh = geometry(&stage.layout.models[0].shape)?;
            lists(0, false, move |table, _, capacity, total| unsafe {
                lanecast_geometry_self_intersections(
                    Some(&mesh),
                    null(),
                    table.column(0),
                    capacity,
                    total,
                )
            })
        }
        _ => return Ok(None),
    }))
}

/// Replaces a scene by an edit of it.
fn edit(
    scene: &mut Box<lanecast_scene>,
    change: impl FnOnce(&mut lanecast_builder) -> Result<()>,
) -> Result<()> {
    let mut builder = make(|out| unsafe { lanecast_scene_edit(Some(scene), out) })?;
    change(&mut builder)?;
    make(|out| unsafe { lanecast_builder_build(Some(&builder), out) }).map(|next| *scene = next)
}

fn scenes<'a>(job: &str, stage: &'a Stage, _: Scene<'a>, _: usize) -> Result<Option<Entry<'a>>> {
    Ok(Some(match job {
        "build" => uncounted(move || build(&stage.layout).map(drop)),
        "move-few" | "move-all" => {
            let moves = stage.moves(if job == "move-few" { 1 } else { 100 });
            let mut scene = build(&stage.layout)?;
            let place = |builder: &mut lanecast_builder, id, row: &PoseRow| {
                let matrix = Mat4::from_rotation_translation(
                    Quat::from_slice(&row[3..]),
                    Vec3::from_slice(row),
                );
                call!(lanecast_builder_set_transform(Some(builder), id, matrix.as_ref().as_ptr()))
            };
            uncounted(move || {
                moves.frames.iter().try_for_each(|frame| {
                    edit(&mut scene, |builder| {
                        moves
                            .ids
                            .iter()
                            .zip(frame)
                            .try_for_each(|(&id, row)| place(builder, id, row))
                    })
                })
            })
        }
        "refit" => {
            let (mut scene, frames) = (build(&stage.layout)?, stage.waves());
            uncounted(move || {
                frames.iter().try_for_each(|all| {
                    edit(&mut scene, |builder| {
                        call!(lanecast_builder_set_vertices(
                            Some(builder),
                            0,
                            all.as_ptr().cast(),
                            all.len(),
                            0
                        ))
                    })
                })
            })
        }
        _ => return Ok(None),
    }))
}

fn volumes<'a>(
    job: &str,
    stage: &'a Stage,
    scene: Scene<'a>,
    count: usize,
) -> Result<Option<Entry<'a>>> {
    const KIND: u32 = LANECAST_KIND_BOXES;
    let [boxes, queries] = [&stage.boxes, &stage.query_boxes].map(|all| all.as_ptr().cast::<f32>());
    let objects = stage.boxes.len();
    let frustum =
        make(|out| unsafe { lanecast_frustum_from_planes(stage.frustum.as_ptr().cast(), out) })?;
    let broad_phase = || {
        let mut world = make(|out| unsafe { lanecast_broad_phase_new(null(), out) })?;
        let ids = Vec::from_iter(0..objects as u32);
        call!(lanecast_broad_phase_insert(
            Some(&mut world),
            ids.as_ptr(),
            KIND,
            boxes,
            objects,
            0
        ))?;
        check(lanecast_broad_phase_step(Some(&mut world))).map(|()| world)
    };
    Ok(Some(match job {
        "pairs" => lists(0, false, move |table, _, capacity, total| unsafe {
            lanecast_overlapping_pairs(
                KIND,
                boxes,
                objects,
                null(),
                table.column(0),
                capacity,
                total,
            )
        }),
        "pairs-between" => lists(0, false, move |table, _, capacity, total| unsafe {
            lanecast_overlapping_pairs_between(
                KIND,
                queries,
                count,
                KIND,
                boxes,
                objects,
                null(),
                table.column(0),
                capacity,
                total,
            )
        }),
        "step" => {
            let (mut world, moves) = (broad_phase()?, stage.moves(1));
            let frames = stage.moved_boxes(&moves);
            uncounted(move || {
                frames.iter().try_for_each(|all| {
                    call!(lanecast_broad_phase_update(
                        Some(&mut world),
                        moves.ids.as_ptr(),
                        KIND,
                        all.as_ptr().cast(),
                        all.len(),
                        0
                    ))?;
                    check(lanecast_broad_phase_step(Some(&mut world)))
                })
            })
        }
        "query" => {
            let world = broad_phase()?;
            lists(0, false, move |table, _, capacity, total| unsafe {
                lanecast_broad_phase_query(
                    Some(&world),
                    KIND,
                    queries,
                    count,
                    null(),
                    table.column(0),
                    capacity,
                    total,
                )
            })
        }
        "query-one" => {
            let (world, mut pairs, mut total) = (broad_phase()?, [[0u32; 2]; 1024], 0);
            counting(move || {
                (0..count).try_fold(0, |found, query| {
                    call!(lanecast_broad_phase_query(
                        Some(&world),
                        KIND,
                        queries.add(6 * query),
                        1,
                        null(),
                        pairs.as_mut_ptr().cast(),
                        pairs.len(),
                        Some(&mut total)
                    ))?;
                    Ok(found + total)
                })
            })
        }
        "cull" => lists(1, false, move |table, offsets, capacity, total| unsafe {
            lanecast_cull(
                [&raw const *frustum].as_ptr(),
                1,
                KIND,
                boxes,
                objects,
                null(),
                offsets,
                table.column(0),
                capacity,
                total,
            )
        }),
        "cull-scene" => lists(1, false, move |table, offsets, capacity, total| unsafe {
            lanecast_scene_cull(
                scene,
                [&raw const *frustum].as_ptr(),
                1,
                null(),
                offsets,
                table.column(0),
                capacity,
                total,
            )
        }),
        _ => return Ok(None),
    }))
}
