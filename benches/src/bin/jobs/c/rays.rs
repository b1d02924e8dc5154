//! Rays and points.

use super::*;

pub(super) fn rays<'a>(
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
        "ground" => {
            let rays = stage.ground_rays(count);
            table(count, move |table| {
                call!(lanecast_scene_closest(
                    scene,
                    rays.as_ptr().cast(),
                    count,
                    null(),
                    &table.hits()
                ))
            })
        }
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

pub(super) fn points<'a>(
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
