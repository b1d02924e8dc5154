//! Each job in Rust, as the manual writes it.

use std::hint::black_box;

use anyhow::{Result, bail};
use glam::Vec3;
use lanecast::planar::{self, Perimeter, Rectangle};
use lanecast::*;
use lanecast_benches::peers::rapier::PoseRow;

use crate::contestant::*;
use crate::files::Files;
use crate::stage::{self, SLIDE_MARGIN, SWEPT_RADIUS, Stage, TWO_THIRDS};

pub fn enter<'a>(job: &str, stage: &'a Stage, count: usize, files: &Files) -> Result<Entry<'a>> {
    let families = [rays, points, bodies, scenes, volumes, shapes];
    if let Some(entry) = families.iter().find_map(|enter| enter(job, stage, count).transpose()) {
        return entry;
    } else if job.starts_with("robot") {
        let robot = lanecast_io::RobotFile::new(crate::robot::write(files)?).load()?;
        let ([starts, ends], mut world) = (crate::robot::values(stage, count), World::new());
        lanecast_io::load_into(&mut world, files.stored(stage)?)?;
        let is_still = job == "robot";
        let test = move |flags: &mut Vec<bool>| {
            let placed = world.place_robot(&robot, &starts);
            if is_still { placed.collisions(flags) } else { placed.motions(&ends, flags) }
        };
        return Ok(filling(Vec::new(), test, |flags| count_set(flags)));
    } else if job == "field" {
        let mut world = World::new();
        lanecast_io::load_into(&mut world, files.stored(stage)?)?;
        let [low, high] = world.bounds()?.unwrap_or_default();
        let grid = world::Grid::new(low, high, [stage::grid_side(count); 3])?;
        let measure = move |field: &mut Vec<f32>| world.grid(&grid).signed_distances(field);
        return Ok(filling(Vec::new(), measure, |field| count_negative(field)));
    } else if !["load", "open"].contains(&job) {
        bail!("the job `{job}` has no Rust form");
    }
    let path = files.scene(job, stage)?;
    Ok(uncounted(move || {
        let mut world = World::new();
        lanecast_io::load_into(&mut world, &path)?;
        Ok(world.scene().map(drop)?)
    }))
}

fn poses(rows: &[PoseRow]) -> Result<Vec<Pose>> {
    Ok(rows.iter().map(pose).collect::<Result<_, _>>()?)
}

fn pose(&[x, y, z, rotation @ ..]: &PoseRow) -> Result<Pose, Error> {
    Pose::new([x, y, z], rotation)
}

fn count_some<T>(results: &[Option<T>]) -> usize {
    results.iter().flatten().count()
}

fn rays<'a>(job: &str, stage: &'a Stage, count: usize) -> Result<Option<Entry<'a>>> {
    fn closest<'a>(cast: impl FnMut(&mut Hits) -> Result<(), Error> + 'a) -> Entry<'a> {
        filling(Hits::new(), cast, |hits| count_finite(hits.t()))
    }
    fn any<'a>(cast: impl FnMut(&mut AnyHits) -> Result<(), Error> + 'a) -> Entry<'a> {
        filling(AnyHits::new(), cast, |hits| count_set(hits.hit()))
    }
    let (scene, rays, short) = (&stage.scene, &stage.rays[..count], &stage.short_rays[..count]);
    Ok(Some(match job {
        "closest" => closest(move |hits| scene.batch(rays).closest(hits)),
        "any" => any(move |hits| scene.batch(short).any(hits)),
        "closest-one" => counting(move || {
            Ok(rays.iter().filter_map(|&ray| scene.cast(ray)).map(black_box).count())
        }),
        "any-one" => counting(move || Ok(short.iter().filter(|&&ray| scene.cast_any(ray)).count())),
        "all-hits" => filling(
            AllHits::new(),
            move |all| scene.batch(short).all(all),
            |all| count_lists(all.offsets()),
        ),
        "count-hits" => {
            let found = |all: &HitCounts| all.counts().iter().filter(|&&hits| hits > 0).count();
            filling(HitCounts::new(), move |counts| scene.batch(short).count(counts), found)
        }
        "hit-points" => {
            let mut points = Vec::new();
            closest(move |hits| {
                scene.batch(rays).closest(hits)?;
                scene.hit_points(rays, hits).collect(&mut points)
            })
        }
        "leaving" => any(move |hits| scene.batch(&stage.bounces[..count]).leaving().any(hits)),
        "mask" => closest(move |hits| {
            scene.filtered(Filter::new().mask(TWO_THIRDS)).batch(rays).closest(hits)
        }),
        "ignore" => closest(move |hits| {
            scene.batch(rays).ignore_each(&stage.ignored[..count]).closest(hits)
        }),
        "accept" => closest(move |hits| {
            scene.batch(rays).accept(&|hit| hit.primitive() % 4 != 0).closest(hits)
        }),
        "camera" => {
            let camera = stage.camera(count)?;
            closest(move |hits| scene.batch(&camera).columns(Columns::IDS).closest(hits))
        }
        "camera-points" => {
            let (camera, mut points) = (stage.camera(count)?, Vec::new());
            closest(move |hits| {
                scene.batch(&camera).closest(hits)?;
                scene.hit_points(&camera, hits).collect(&mut points)
            })
        }
        "lidar" => {
            let (lidar, pose) = stage.lidar(count)?;
            closest(move |hits| {
                scene.batch(&lidar.frames(&[pose])?).columns(Columns::IDS).closest(hits)
            })
        }
        "grid" => closest(move |hits| scene.batch(&stage.grid_rays[..count]).closest(hits)),
        "ground" => {
            let rays = stage.ground_rays(count);
            closest(move |hits| scene.batch(&rays).closest(hits))
        }
        "scan" => {
            let camera = stage.view.camera_of_size(stage.screen())?;
            closest(move |hits| scene.batch(&camera).columns(Columns::T).closest(hits))
        }
        "occlusion" | "occlusion-boxes" => {
            let (camera, has_boxes) =
                (stage.view.camera_of_size(stage.screen())?, job != "occlusion");
            let cull = move |visible: &mut _| match has_boxes {
                true => scene.visible_volumes(&camera, &stage.boxes).collect(visible),
                false => scene.visible_objects(&camera).collect(visible),
            };
            filling(VisibleObjects::new(), cull, |visible| visible.ids().len())
        }
        "visibility" => {
            let look = move |sums: &mut _| {
                scene.visibility(&stage.points[..count], stage.sky()).collect(sums)
            };
            filling(Vec::new(), look, |sums| sums.iter().sum::<f32>() as usize)
        }
        _ => return Ok(None),
    }))
}

fn points<'a>(job: &str, stage: &'a Stage, count: usize) -> Result<Option<Entry<'a>>> {
    let (scene, points) = (&stage.scene, &stage.points[..count]);
    let sweeps = |starts: &[PoseRow]| {
        let sweep = |(row, &motion): (&PoseRow, _)| {
            Sweep::new(
                Vec3::from_slice(row),
                Vec3::from_slice(row) + Vec3::from(motion),
                SWEPT_RADIUS,
            )
        };
        Vec::from_iter(starts[..count].iter().zip(&stage.motions).map(sweep))
    };
    Ok(Some(match job {
        "closest-points" => filling(
            Vec::new(),
            move |all| scene.closest_points(points).collect(all),
            |all| count_some(all),
        ),
        "closest-point-one" => counting(move || {
            points
                .iter()
                .map(|&point| Ok(usize::from(black_box(scene.closest_point(point)?).is_some())))
                .sum()
        }),
        "distances" => filling(
            Vec::new(),
            move |all| scene.distances(points).collect(all),
            |all| count_finite(all),
        ),
        "signed-distances" => filling(
            Vec::new(),
            move |all| scene.signed_distances(points).collect(all),
            |all| count_negative(all),
        ),
        "inside" => {
            filling(Vec::new(), move |all| scene.inside(points).collect(all), |all| count_set(all))
        }
        "sweeps" => {
            let sweeps = sweeps(&stage.free_poses);
            filling(
                Vec::new(),
                move |all| scene.sweeps(&sweeps).collect(all),
                |all| count_some(all),
            )
        }
        "sweeps-plane" => {
            let (sweeps, plane) = (sweeps(&stage.poses), Plane::new([0.0, 1.0, 0.0], -2.0));
            filling(
                Vec::new(),
                move |all| Sweep::each_against(&sweeps, &plane).collect(all),
                |all| count_some(all),
            )
        }
        _ => return Ok(None),
    }))
}

fn bodies<'a>(job: &str, stage: &'a Stage, count: usize) -> Result<Option<Entry<'a>>> {
    fn flags<'a>(test: impl FnMut(&mut Vec<bool>) -> Result<(), Error> + 'a) -> Entry<'a> {
        filling(Vec::new(), test, |flags| count_set(flags))
    }
    let (scene, body, motions) =
        (&stage.scene, stage::body(job).geometry()?, &stage.motions[..count]);
    let all = poses(&stage.poses[..count])?;
    Ok(Some(match job {
        "collisions" | "collisions-mesh" => {
            flags(move |flags| scene.place(&body, &all).collisions(flags))
        }
        "collisions-solid" => {
            flags(move |flags| scene.place(&body, &all).solid().collisions(flags))
        }
        "collisions-assembly" => {
            let arm = Assembly::new(&[body.clone(), body.clone(), body], &[[0, 2]])?;
            let all = poses(&stage.arm_poses(count))?;
            flags(move |flags| scene.place(&arm, &all).collisions(flags))
        }
        "overlaps" | "overlaps-ball" | "overlaps-box" => filling(
            Overlaps::new(),
            move |ids| scene.place(&body, &all).overlaps(ids),
            |ids| ids.as_slice().len(),
        ),
        "overlaps-one" => {
            let mut ids = Vec::new();
            counting(move || {
                all.iter()
                    .map(|&pose| {
                        Ok(scene.place_one(&body, pose).overlaps(&mut ids).map(|()| ids.len())?)
                    })
                    .sum()
            })
        }
        "clearances" => filling(
            Vec::new(),
            move |gaps| scene.place(&body, &all).clearances(gaps),
            |gaps| count_some(gaps),
        ),
        "contacts" => {
            let find = move |contacts: &mut _| scene.place(&body, &all).contacts(contacts);
            filling(Contacts::new(), find, |contacts| count_lists(contacts.offsets()))
        }
        "casts" => {
            let free = poses(&stage.free_poses[..count])?;
            filling(
                Vec::new(),
                move |hits| scene.place(&body, &free).casts(motions, hits),
                |hits| count_some(hits),
            )
        }
        "slides" => {
            let free = poses(&stage.free_poses[..count])?;
            let slide = move |ends: &mut _| {
                scene.place(&body, &free).margin(SLIDE_MARGIN).slides(motions, ends)
            };
            filling(Vec::new(), slide, Vec::len)
        }
        "clashes" => filling(Vec::new(), move |clashes| scene.clashes().collect(clashes), Vec::len),
        "self-intersections" => {
            let mesh = stage.layout.models[0].shape.geometry()?;
            filling(Vec::new(), move |pairs| mesh.self_intersections().collect(pairs), Vec::len)
        }
        _ => return Ok(None),
    }))
}

fn scenes<'a>(job: &str, stage: &'a Stage, _: usize) -> Result<Option<Entry<'a>>> {
    let mut scene = stage.scene.clone();
    Ok(Some(match job {
        "build" => uncounted(move || stage::build(&stage.layout).map(drop)),
        "move-few" | "move-all" => {
            let moves = stage.moves(if job == "move-few" { 1 } else { 100 });
            uncounted(move || {
                for frame in &moves.frames {
                    let mut edit = scene.edit();
                    for (&id, row) in moves.ids.iter().zip(frame) {
                        edit.set_transform(id, pose(row)?)?;
                    }
                    scene.apply(edit)?;
                }
                Ok(())
            })
        }
        "refit" => {
            let frames = stage.waves();
            uncounted(move || {
                for vertices in &frames {
                    let mut edit = scene.edit();
                    edit.set_vertices(0, vertices)?;
                    scene = edit.build()?;
                }
                Ok(())
            })
        }
        _ => return Ok(None),
    }))
}

fn volumes<'a>(job: &str, stage: &'a Stage, count: usize) -> Result<Option<Entry<'a>>> {
    fn pairs<'a>(find: impl FnMut(&mut Pairs) -> Result<(), Error> + 'a) -> Entry<'a> {
        filling(Pairs::new(), find, Pairs::len)
    }
    fn visible<'a>(cull: impl FnMut(&mut Visible) -> Result<(), Error> + 'a) -> Entry<'a> {
        filling(Visible::new(), cull, |visible| visible.get(0).len())
    }
    let (boxes, queries) = (&stage.boxes[..], &stage.query_boxes[..count]);
    let frustum = Frustum::from_planes(stage.frustum)?;
    let broad_phase = || {
        let mut world = BroadPhase::new();
        world.insert_many(&Vec::from_iter(0..boxes.len() as u32), boxes)?;
        world.step()?;
        anyhow::Ok(world)
    };
    Ok(Some(match job {
        "pairs" => pairs(move |pairs| overlapping_pairs(boxes).collect(pairs)),
        "pairs-between" => {
            pairs(move |pairs| overlapping_pairs_between(queries, boxes).collect(pairs))
        }
        "step" => {
            let (mut world, moves) = (broad_phase()?, stage.moves(1));
            let frames = stage.moved_boxes(&moves);
            uncounted(move || {
                for boxes in &frames {
                    world.update_many(&moves.ids, boxes)?;
                    world.step()?;
                }
                Ok(())
            })
        }
        "query" => {
            let world = broad_phase()?;
            pairs(move |pairs| world.query(queries).collect(pairs))
        }
        "query-one" => {
            let (world, mut pairs) = (broad_phase()?, Pairs::new());
            counting(move || {
                queries
                    .chunks(1)
                    .map(|one| Ok(world.query(one).collect(&mut pairs).map(|()| pairs.len())?))
                    .sum()
            })
        }
        "cull" => visible(move |visible| cull(&frustum, boxes).visible(visible)),
        "cull-broad-phase" => {
            let world = broad_phase()?;
            // It is indexed once it has kept still for a few frames.
            (0..32).try_for_each(|_| world.cull(&frustum).visible(&mut Visible::new()))?;
            visible(move |visible| world.cull(&frustum).visible(visible))
        }
        "cull-scene" => visible(move |visible| stage.scene.cull(&frustum).visible(visible)),
        _ => return Ok(None),
    }))
}

fn shapes<'a>(job: &str, stage: &'a Stage, count: usize) -> Result<Option<Entry<'a>>> {
    let cubes = || {
        let cube = Convex::cuboid([1.0; 3])?;
        let poses = poses(&stage.crowded_poses(count))?;
        anyhow::Ok(Vec::from_iter(poses.into_iter().map(|pose| cube.clone().with_pose(pose))))
    };
    let pairs = stage::neighbouring_pairs(count);
    Ok(Some(match job {
        "convex-overlaps" => {
            let cubes = cubes()?;
            filling(
                Vec::new(),
                move |all| Convex::overlaps(&cubes, &pairs).collect(all),
                |all| count_set(all),
            )
        }
        "convex-separations" => {
            let cubes = cubes()?;
            let found = |all: &Vec<Separation>| all.iter().filter(|one| one.is_contact()).count();
            filling(Vec::new(), move |all| Convex::separations(&cubes, &pairs).collect(all), found)
        }
        "rectangle" => {
            let square = Rectangle::new([-1.0; 2], [1.0; 2])?;
            let ray = |&[x, y, z]: &[f32; 3]| planar::Ray::new([x, y], [z, x]);
            let rays = Vec::from_iter(stage.motions[..count].iter().map(ray));
            filling(
                Vec::new(),
                move |hits| square.casts(&rays).collect(hits),
                |hits| count_some(hits),
            )
        }
        "perimeter" => {
            let track = Perimeter::regular(100, [0.0; 2], 1.0)?;
            let times = Vec::from_iter(stage.motions[..count].iter().map(|row| f64::from(row[0])));
            filling(Vec::new(), move |all| track.positions(&times).collect(all), Vec::len)
        }
        _ => return Ok(None),
    }))
}
