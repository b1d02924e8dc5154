//! Queries at the points of a grid, which are never stored.

use crate::options::*;
use crate::status::{lanecast_status, required};
use crate::world::lanecast_world;
use crate::world_queries::{with_point_options, write_column};
use lanecast::world::{Grid, PointQuery, Query};

/// Points from low to high, both included, with so many along each axis. A result has a value for each, and z varies
/// fastest.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct lanecast_grid {
    pub low: [f64; 3],
    pub high: [f64; 3],
    pub shape: [usize; 3],
}

/// The distance from each point of a grid to the nearest surface.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_grid_distances(
    world: Option<&lanecast_world>,
    grid: Option<&lanecast_grid>,
    options: *const lanecast_options,
    distances: *mut f32,
) -> lanecast_status {
    on_grid(
        world,
        grid,
        (options, LANECAST_USE_MAX_DISTANCE),
        (distances, "distances"),
        |query, found| query.distances(found),
    )
}

/// The same, but negative inside.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_grid_signed_distances(
    world: Option<&lanecast_world>,
    grid: Option<&lanecast_grid>,
    options: *const lanecast_options,
    distances: *mut f32,
) -> lanecast_status {
    let options = (options, LANECAST_USE_MAX_DISTANCE | LANECAST_PARITY);
    on_grid(world, grid, options, (distances, "distances"), |query, found| {
        query.signed_distances(found)
    })
}

/// Whether each point of a grid is inside an object.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn lanecast_world_grid_inside(
    world: Option<&lanecast_world>,
    grid: Option<&lanecast_grid>,
    options: *const lanecast_options,
    flags: *mut bool,
) -> lanecast_status {
    on_grid(world, grid, (options, LANECAST_PARITY), (flags, "flags"), |query, found| {
        query.inside(found)
    })
}

unsafe fn on_grid<T: Copy>(
    world: Option<&lanecast_world>,
    grid: Option<&lanecast_grid>,
    (options, taken): (*const lanecast_options, u32),
    (column, name): (*mut T, &str),
    finish: impl for<'a> FnOnce(Query<'a, PointQuery<'a>>, &mut Vec<T>) -> Result<(), lanecast::Error>,
) -> lanecast_status {
    with_options(options, FILTER | taken, |options| {
        let lanecast_grid { low, high, shape } = *required(grid, "grid")?;
        let grid = Grid::new(low, high, shape)?;
        let query =
            with_point_options(required(world, "world")?.0.grid(&grid), options, &[None, None]);
        write_column(column, grid.count(), name, |found| finish(query, found))
    })
}
