//! Bodies, clashes and pairs of shapes.

use super::*;

pub(super) fn bodies<'a>(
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

pub(super) fn robot<'a>(
    is_still: bool,
    stage: &Stage,
    count: usize,
    files: &Files,
) -> Result<Entry<'a>> {
    let (urdf, scene) = (c_path(crate::robot::write(files)?)?, c_path(files.stored(stage)?)?);
    let robot = make(|out| unsafe { lanecast_robot_load(urdf.as_ptr(), null(), null(), 0, out) })?;
    let mut world = make(|out| unsafe { lanecast_world_new(null(), out) })?;
    call!(lanecast_world_load(Some(&mut world), scene.as_ptr(), None, None))?;
    let [starts, ends] = crate::robot::values(stage, count);
    Ok(flags(count, move |flags| {
        let (robot, world, from, to) =
            (Some(&*robot), Some(&*world), starts.as_ptr(), ends.as_ptr());
        call!(match is_still {
            true => lanecast_robot_collisions(robot, world, from, count, 0.0, null(), flags),
            false =>
                lanecast_robot_motions(robot, world, from, to, count, 0.0, 1e-3, null(), flags),
        })
    }))
}
