//! Robots, and their queries.

use crate::arrays::{copy, handles, output, sized};
use crate::geometry::lanecast_geometry;
use crate::options::*;
use crate::status::{Outcome, give, guard, lanecast_status, refuse, required};
use crate::world::{lanecast_world, packed, read_text};
use crate::world_queries::write_column;
use lanecast::Robot;
use lanecast::world::{LinkClearances, Query, RobotQuery, Rows};
use lanecast_io::RobotFile;
use std::ffi::c_char;

/// A tree of links and joints, with the pairs of links to test. It never changes. A configuration is a double for each
/// joint, and `values` holds `count` of them, packed.
pub struct lanecast_robot(Robot);

/// Columns, each of which may be NULL, with a row for each link of each configuration. distance is negative in a
/// collision. gradient has a number for each joint. Where nothing is found, distance is INFINITY and gradient is zero.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_link_clearances {
    pub size: usize,
    pub distance: *mut f32,
    pub object: *mut u32,
    pub point: *mut f64,
    pub body_point: *mut f64,
    pub gradient: *mut f32,
}

/// Reads a URDF file, and perhaps an SRDF. `packages` has 2 * package_count strings: each package's name, and then its
/// folder. All text is UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_load(
    urdf: *const c_char,
    srdf_or_null: *const c_char,
    packages: *const *const c_char,
    package_count: usize,
    out: *mut *mut lanecast_robot,
) -> lanecast_status {
    give(out, || {
        let mut file = RobotFile::new(read_text(urdf, "urdf")?);
        if !srdf_or_null.is_null() {
            file = file.srdf(read_text(srdf_or_null, "srdf_or_null")?);
        }
        for &[name, folder] in
            texts(packages, package_count.saturating_mul(2), "packages")?.as_chunks().0
        {
            file = file.package(name, folder);
        }
        Ok(lanecast_robot(file.load()?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn lanecast_robot_free(robot_or_null: Option<Box<lanecast_robot>>) {
    drop(robot_or_null);
}

/// The joints that move and mimic no other, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_robot_joint_count(robot: Option<&lanecast_robot>) -> usize {
    robot.map_or(0, |robot| robot.0.joint_names().len())
}

/// The links, or 0 for NULL.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_robot_link_count(robot: Option<&lanecast_robot>) -> usize {
    robot.map_or(0, |robot| robot.0.link_names().len())
}

/// A joint's name, which has no final zero and lasts as long as the robot does.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_robot_joint_name(
    robot: Option<&lanecast_robot>,
    index: usize,
    name: Option<&mut *const c_char>,
    length: Option<&mut usize>,
) -> lanecast_status {
    guard(|| give_name(required(robot, "robot")?.0.joint_names(), index, name, length))
}

/// The same for a link.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_robot_link_name(
    robot: Option<&lanecast_robot>,
    index: usize,
    name: Option<&mut *const c_char>,
    length: Option<&mut usize>,
) -> lanecast_status {
    guard(|| give_name(required(robot, "robot")?.0.link_names(), index, name, length))
}

/// Writes each joint's least and greatest value.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_joint_limits(
    robot: Option<&lanecast_robot>,
    limits: *mut f64,
) -> lanecast_status {
    guard(|| {
        let all = required(robot, "robot")?.0.joint_limits();
        output(limits, all.len(), "limits").map(|limits| limits.copy_from_slice(all))
    })
}

/// Writes 16 numbers, by column, for each link of each configuration.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_link_poses(
    robot: Option<&lanecast_robot>,
    values: *const f64,
    count: usize,
    matrices: *mut f64,
) -> lanecast_status {
    guard(|| {
        let robot = movable(robot, count)?;
        let values = packed(values, count, robot.joint_names().len(), "values")?;
        let rows = count.saturating_mul(robot.link_names().len());
        write_column(matrices.cast(), rows, "matrices", |poses| robot.link_poses(&values, poses))
    })
}

/// A new robot, whose root link is at a pose. That has `width` numbers, as for lanecast_world_add_instances.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_at(
    robot: Option<&lanecast_robot>,
    pose: *const f64,
    width: usize,
    out: *mut *mut lanecast_robot,
) -> lanecast_status {
    give(out, || {
        let pose = packed(pose, 1, width, "pose")?;
        Ok(lanecast_robot(required(robot, "robot")?.0.at(Rows::flat(&pose, width))?))
    })
}

/// A new robot, which holds an object at a pose in a link's frame. The object is not tested against the links that it
/// is `touching`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_attach(
    robot: Option<&lanecast_robot>,
    geometry: Option<&lanecast_geometry>,
    link: *const c_char,
    pose: *const f64,
    width: usize,
    touching: *const *const c_char,
    touching_count: usize,
    out: *mut *mut lanecast_robot,
) -> lanecast_status {
    give(out, || {
        let geometry = required(geometry, "geometry")?.for_world().clone();
        let (link, pose) = (read_text(link, "link")?, packed(pose, 1, width, "pose")?);
        let touching = texts(touching, touching_count, "touching")?;
        Ok(lanecast_robot(required(robot, "robot")?.0.attach(
            geometry,
            link,
            Rows::flat(&pose, width),
            &touching,
        )?))
    })
}

/// A new robot, in which two links are not tested against each other.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_allow(
    robot: Option<&lanecast_robot>,
    a: *const c_char,
    b: *const c_char,
    out: *mut *mut lanecast_robot,
) -> lanecast_status {
    give(out, || {
        Ok(lanecast_robot(
            required(robot, "robot")?.0.allow(read_text(a, "a")?, read_text(b, "b")?)?,
        ))
    })
}

/// Whether it touches the world or itself, in each configuration. The options' margin is from the world.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_collisions(
    robot: Option<&lanecast_robot>,
    world_or_null: Option<&lanecast_world>,
    values: *const f64,
    count: usize,
    self_margin: f32,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_robot(
        (robot, world_or_null),
        (values, count),
        (options, MARGIN | LANECAST_SOLID),
        |query, _| {
            write_column(flags, count, "flags", |found| {
                query.self_margin(self_margin).collisions(found)
            })
        },
    )
}

/// Whether it collides on each straight line in joint space. False is proved for the whole line. True means that it
/// comes within the margin and the tolerance, for which 0.001 is usual.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_motions(
    robot: Option<&lanecast_robot>,
    world_or_null: Option<&lanecast_world>,
    starts: *const f64,
    ends: *const f64,
    count: usize,
    self_margin: f32,
    tolerance: f32,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    with_robot((robot, world_or_null), (starts, count), (options, MARGIN), |query, robot| {
        let ends = packed(ends, count, robot.joint_names().len(), "ends")?;
        write_column(flags, count, "flags", |found| {
            query.self_margin(self_margin).tolerance(tolerance).motions(&ends, found)
        })
    })
}

/// Each link's signed distance from the world, and its gradient in joint space.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_robot_link_clearances(
    robot: Option<&lanecast_robot>,
    world: Option<&lanecast_world>,
    values: *const f64,
    count: usize,
    options: *const lanecast_options,
    results: *const lanecast_link_clearances,
) -> lanecast_status {
    with_robot((robot, world), (values, count), (options, LANECAST_USE_MAX_DISTANCE), |query, _| {
        let (out, mut found) = (sized(results, "results")?, LinkClearances::new());
        query.link_clearances(&mut found)?;
        copy(out.distance, &found.distance);
        copy(out.object, &found.object);
        copy(out.point, &found.point);
        copy(out.body_point, &found.body_point);
        copy(out.gradient, &found.gradient);
        Ok(())
    })
}

unsafe fn with_robot(
    (robot, world): (Option<&lanecast_robot>, Option<&lanecast_world>),
    (values, count): (*const f64, usize),
    (options, taken): (*const lanecast_options, u32),
    ask: impl for<'a> FnOnce(Query<'a, RobotQuery<'a>>, &Robot) -> Outcome,
) -> lanecast_status {
    with_options(
        options,
        if world.is_some() { taken | FILTER | EACH } else { taken & !MARGIN },
        |options| {
            let robot = movable(robot, count)?;
            let values = packed(values, count, robot.joint_names().len(), "values")?;
            let each = options.each(count)?;
            let query = world
                .map_or_else(|| robot.place(&values), |world| world.0.place_robot(robot, &values));
            let query = query
                .options(options.for_world(&each))
                .when(taken & MARGIN != 0, |query| query.margin(options.given.margin))
                .with(options.max_distance(), |query, distance| query.within(distance))
                .when(options.has(LANECAST_SOLID), |query| query.solid());
            ask(query, robot)
        },
    )
}

/// A robot that has so many configurations.
fn movable(robot: Option<&lanecast_robot>, count: usize) -> Outcome<&Robot> {
    match &required(robot, "robot")?.0 {
        robot if robot.joint_names().is_empty() && count != 1 => {
            refuse("a robot with no joints has one configuration".into())
        }
        robot => Ok(robot),
    }
}

unsafe fn texts<'a>(
    first: *const *const c_char,
    count: usize,
    name: &str,
) -> Outcome<Vec<&'a str>> {
    handles(first, count, name)?;
    (0..count).map(|index| read_text(*first.add(index), name)).collect()
}

fn give_name(
    names: &[String],
    index: usize,
    name: Option<&mut *const c_char>,
    length: Option<&mut usize>,
) -> Outcome {
    let Some(text) = names.get(index) else {
        return refuse(format!("the index is {index}, but there are {}", names.len()));
    };
    *required(name, "name")? = text.as_ptr().cast();
    *required(length, "length")? = text.len();
    Ok(())
}
