//! The jobs. Each interface's file has an arm for each job that it offers, under the same id.

use lanecast_benches::scenes::Variety::{self, *};

/// One documented query.
pub struct Job {
    pub id: &'static str,
    pub title: &'static str,
    pub scenes: &'static [Variety],
    /// How many rays, points or poses a large call has. A job on a whole scene has none.
    pub inputs: usize,
    /// The job whose Rust form stands in for a peer, where none runs. Without one, that is its own.
    pub neighbour: Option<&'static str>,
}

const EVERY: &[Variety] = &[Level, Rough, Props, Rocks, Pipes, Mixed, Solids];
const AND_TERRAIN: &[Variety] = &[Level, Rough, Props, Rocks, Pipes, Mixed, Solids, Terrain];
const USUAL: &[Variety] = &[Level, Rocks];
const ONE_MESH: &[Variety] = &[Level, Rough];
const OBJECTS: &[Variety] = &[Props, Rocks, Mixed];
const MOVING: &[Variety] = &[Rocks, Pipes, Solids];
const CLOSED: &[Variety] = &[Level, Props, Rocks, Mixed, Solids];
const VOLUMES: &[Variety] = &[Rocks, Mixed];
/// For the jobs that take no scene.
const ONCE: &[Variety] = &[Solids];

/// The most inputs of any large call.
pub const MOST_INPUTS: usize = 16_384;

#[rustfmt::skip]
pub const JOBS: &[Job] = &[
    job("closest", "closest hits of unrelated rays", AND_TERRAIN, 16_384, None),
    job("any", "any hit of short rays", AND_TERRAIN, 16_384, None),
    job("closest-one", "closest hit, one ray a call", &[Level, Rocks, Terrain], 4096, None),
    job("any-one", "any hit, one ray a call", USUAL, 4096, None),
    job("all-hits", "all the hits of short rays", EVERY, 8192, Some("any")),
    job("count-hits", "how many hits short rays have", USUAL, 8192, Some("any")),
    job("hit-points", "closest hits with their points", EVERY, 16_384, Some("closest")),
    job("leaving", "short rays that leave surfaces", EVERY, 8192, None),
    job("mask", "closest hits, with a third of the objects masked", OBJECTS, 16_384, Some("closest")),
    job("ignore", "closest hits, with an object to ignore for each ray", OBJECTS, 16_384, Some("closest")),
    job("accept", "closest hits, with a test of each", USUAL, 16_384, Some("closest")),
    job("camera", "a camera's depths", AND_TERRAIN, 16_384, None),
    job("camera-points", "a camera's hits with their points", USUAL, 16_384, Some("camera")),
    job("lidar", "a lidar's ranges", USUAL, 16_384, None),
    job("grid", "rays straight down through a grid's vertices", &[Level], 16_384, None),
    job("ground", "rays straight down on a height field", &[Terrain], 16_384, None),
    job("visibility", "how many of 16 directions each point sees", USUAL, 1024, None),

    job("closest-points", "closest points", AND_TERRAIN, 2048, None),
    job("closest-point-one", "closest point, one a call", USUAL, 1024, None),
    job("distances", "distances", USUAL, 2048, None),
    job("signed-distances", "signed distances", CLOSED, 2048, Some("closest-points")),
    job("inside", "inside tests", CLOSED, 2048, Some("closest-points")),
    job("field", "signed distances on a grid", &[Level, Props, Rocks], 16_384, None),
    job("sweeps", "moving spheres", AND_TERRAIN, 1024, None),
    job("sweeps-plane", "moving spheres against a plane", ONCE, 16_384, None),

    job("collisions", "whether a capsule collides", EVERY, 2048, None),
    job("collisions-solid", "the same, with `solid`", CLOSED, 2048, Some("collisions")),
    job("collisions-mesh", "whether a mesh collides", USUAL, 256, None),
    job("collisions-assembly", "whether an arm of three capsules collides", USUAL, 2048, Some("collisions")),
    job("robot", "whether a robot of six cylinders collides", USUAL, 2048, None),
    job("robot-motions", "whether it does on a short motion", USUAL, 512, None),
    job("overlaps", "the objects that a capsule touches", EVERY, 2048, None),
    job("overlaps-ball", "the objects that a large ball touches", EVERY, 512, None),
    job("overlaps-box", "the objects that a large box touches", EVERY, 512, None),
    job("overlaps-one", "a capsule's overlaps, one pose a call", MOVING, 1024, None),
    job("clearances", "a capsule's clearance", EVERY, 1024, Some("closest-points")),
    job("contacts", "a capsule's contacts", AND_TERRAIN, 1024, None),
    job("casts", "a capsule's casts", AND_TERRAIN, 512, None),
    job("slides", "a capsule's slides", EVERY, 256, None),
    job("clashes", "all clashes", &[Props], 0, Some("build")),
    job("self-intersections", "a mesh's self-intersections", ONE_MESH, 0, Some("build")),

    job("build", "from arrays to a scene", AND_TERRAIN, 0, None),
    job("load", "from a binary PLY to a scene", &[Level], 0, Some("build")),
    job("open", "from a stored file to a scene", &[Level], 0, Some("load")),
    job("move-few", "moving 1% of the instances", MOVING, 0, None),
    job("move-all", "moving every instance", MOVING, 0, None),
    job("refit", "new vertices for a mesh", ONE_MESH, 0, None),

    job("pairs", "overlapping pairs of boxes", VOLUMES, 0, None),
    job("pairs-between", "pairs between two sets", VOLUMES, 16_384, None),
    job("step", "a step in which 1% of the boxes move", VOLUMES, 0, None),
    job("query", "box queries on a broad phase", VOLUMES, 16_384, None),
    job("query-one", "the same, one box a call", VOLUMES, 4096, None),
    job("cull", "culling boxes", VOLUMES, 0, None),
    job("cull-broad-phase", "culling a broad phase", VOLUMES, 0, None),
    job("cull-scene", "culling a scene", OBJECTS, 0, None),
    job("scan", "the depths of a whole screen", &[City, Props, Rocks], 0, None),
    job("occlusion", "the objects that may be seen on that screen", &[City, Props, Rocks], 0, Some("scan")),
    job("occlusion-boxes", "the same for their boxes, as plain volumes", &[City, Props, Rocks], 0, Some("scan")),
    job("convex-overlaps", "whether turned boxes touch", ONCE, 16_384, None),
    job("convex-separations", "their depths", ONCE, 16_384, Some("convex-overlaps")),

    job("rectangle", "2-D rays at a rectangle", ONCE, 16_384, None),
    job("perimeter", "points on a perimeter", ONCE, 16_384, None),
];

const fn job(
    id: &'static str,
    title: &'static str,
    scenes: &'static [Variety],
    inputs: usize,
    neighbour: Option<&'static str>,
) -> Job {
    Job { id, title, scenes, inputs, neighbour }
}
