//! Building and editing scenes, and the broad phase.

use super::*;

/// Replaces a scene by an edit of it.
fn edit(
    scene: &mut Box<lanecast_scene>,
    change: impl FnOnce(&mut lanecast_builder) -> Result<()>,
) -> Result<()> {
    let mut builder = make(|out| unsafe { lanecast_scene_edit(Some(scene), out) })?;
    change(&mut builder)?;
    check(lanecast_scene_apply(Some(scene), Some(builder)))
}

pub(super) fn scenes<'a>(
    job: &str,
    stage: &'a Stage,
    _: Scene<'a>,
    _: usize,
) -> Result<Option<Entry<'a>>> {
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

pub(super) fn volumes<'a>(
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

pub(super) fn occlusion<'a>(
    job: &str,
    stage: &'a Stage,
    scene: Scene<'a>,
    _: usize,
) -> Result<Option<Entry<'a>>> {
    let ([width, height], view) = (stage.screen(), stage.view);
    let camera = make(|out| unsafe {
        lanecast_camera_pinhole(60.0, width, height, 0.0, f32::INFINITY, out)
    })?;
    let matrix = Mat4::from_cols_array_2d(
        &lanecast::Pose::look_at_matrix(
            view.eye.as_dvec3(),
            view.target.as_dvec3(),
            [0.0, 1.0, 0.0],
        )?
        .map(|column| column.map(|x| x as f32)),
    );
    let pose =
        lanecast_pose { position: view.eye.into(), rotation: Quat::from_mat4(&matrix).to_array() };
    let (boxes, count) = (stage.boxes.as_ptr().cast(), stage.boxes.len());
    Ok(Some(match job {
        "occlusion" => lists(0, false, move |table, _, capacity, total| unsafe {
            let (ids, pixels) = (table.column(0), table.column(1));
            lanecast_scene_visible_objects(
                scene,
                Some(&camera),
                Some(&pose),
                u32::MAX,
                0.0,
                null(),
                ids,
                pixels,
                capacity,
                total,
            )
        }),
        "occlusion-boxes" => lists(0, false, move |table, _, capacity, total| unsafe {
            let (ids, pixels) = (table.column(0), table.column(1));
            lanecast_scene_visible_volumes(
                scene,
                Some(&camera),
                Some(&pose),
                LANECAST_KIND_BOXES,
                boxes,
                count,
                u32::MAX,
                0.0,
                null(),
                ids,
                pixels,
                capacity,
                total,
            )
        }),
        _ => return Ok(None),
    }))
}
