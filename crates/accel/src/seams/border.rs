//! The border of a mesh, found quickly enough for every build and refit.
//!
//! Edges are hashed by the positions of their ends, so nothing is welded. Those that two faces share
//! cancel in a small table, and only the rest are sorted.

use super::edges::Edge;
use crate::pieces::Mesh;
use crate::support::boxes::{EMPTY, around_points, union};
use crate::support::sets::SignedSets;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::{Primitive, exact::power_of_two};

/// A loop is left out if it is smaller than this share of the mesh. It is a leaf or a hole, and
/// whatever fills such a hole has a border of its own.
const SMALLEST_LOOP: f64 = 1.0 / 16.0;
/// The table has a slot for so many faces.
const FACES_PER_SLOT: usize = 4;

/// The edges of the large loops, in the order of their faces.
pub(super) fn border(mesh: Mesh<'_>, bounds: Aabb) -> Result<Vec<Edge>, Error> {
    let hashes = memory::collect(mesh.vertices.iter().map(hash_of_position))?;
    let mut edges = unshared(mesh, &hashes, |_| true)?;
    if edges.is_empty() && has_no_volume(mesh, bounds) {
        // It is stored once for each side, so one side has the border.
        let is_upward = |face: u32| {
            let own = mesh.triangle(face).widen();
            (own.b - own.a).cross(own.c - own.a).dot(Vec3::new(0.29, 0.37, 0.88)) > 0.0
        };
        edges = unshared(mesh, &hashes, is_upward)?;
    }
    large_loops(mesh, edges, bounds)
}

/// An edge of a face.
#[derive(Clone, Copy)]
struct Side {
    /// Those of its ends.
    hashes: [u64; 2],
    face: u32,
    corner: usize,
}

fn hash_of_position(vertex: &[f32; 3]) -> u64 {
    vertex.iter().fold(0, |hash, x| mix(hash ^ u64::from((x + 0.0).to_bits())))
}

/// The finaliser of SplitMix64.
#[inline(always)]
fn mix(x: u64) -> u64 {
    let x = x.wrapping_add(0x9e37_79b9_7f4a_7c15);
    let x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

/// The same either way round, and zero for an edge of no length.
#[inline(always)]
fn hash_of_edge([a, b]: [u64; 2]) -> u64 {
    let product = u128::from(a.abs_diff(b)) * u128::from(a.wrapping_add(b) | 1);
    product as u64 ^ (product >> 64) as u64
}

/// One side of each edge that an odd number of the included faces have.
fn unshared(
    mesh: Mesh<'_>,
    hashes: &[u64],
    is_included: impl Fn(u32) -> bool,
) -> Result<Vec<Side>, Error> {
    let sides = || {
        let faces = (0..).zip(mesh.faces).filter(|own| is_included(own.0));
        faces.flat_map(|(face, corners)| {
            let [a, b, c] = corners.map(|vertex| hashes[vertex as usize]);
            let sides = [[a, b], [b, c], [c, a]].into_iter().enumerate();
            sides.map(move |(corner, hashes)| Side { hashes, face, corner })
        })
    };
    let key = |side: &Side| hash_of_edge(side.hashes);
    if sides().fold(0, |all, side| all ^ key(&side)) == 0 {
        return Ok(Vec::new());
    }
    let mut table = memory::zeroed::<u32>((mesh.faces.len() / FACES_PER_SLOT).next_power_of_two())?;
    let mask = table.len() - 1;
    let slot = |key: u64| key as usize & mask;
    sides().for_each(|side| table[slot(key(&side))] ^= (key(&side) >> 32) as u32);
    let mut left = memory::gather(sides().filter(|side| table[slot(key(side))] != 0))?;
    left.sort_unstable_by_key(|side| (key(side), side.face, side.corner));
    let odd = left.chunk_by(|a, b| key(a) == key(b)).filter(|same| same.len() % 2 == 1);
    memory::gather(odd.map(|same| same[0]).filter(|side| key(side) != 0))
}

fn has_no_volume(mesh: Mesh<'_>, Aabb { min, max }: Aabb) -> bool {
    let sides = Vec3::from(max) - min.into();
    let volume = |face: u32| {
        let own = mesh.triangle(face).widen();
        (own.b - own.a).cross(own.c - own.a).dot(own.a - min.into())
    };
    let sum: f64 = (0..mesh.faces.len() as u32).map(volume).sum();
    sum.abs() <= sides.x * sides.y * sides.z * power_of_two(-20)
}

fn large_loops(mesh: Mesh<'_>, mut sides: Vec<Side>, bounds: Aabb) -> Result<Vec<Edge>, Error> {
    sides.sort_unstable_by_key(|side| (side.face, side.corner));
    let edge = |side: &Side| {
        let corners = mesh.faces[side.face as usize].map(|vertex| mesh.vertices[vertex as usize]);
        Edge { ends: [corners[side.corner], corners[(side.corner + 1) % 3]], primitive: side.face }
    };
    let mut ends =
        memory::gather((0..).zip(&sides).flat_map(|(i, own)| own.hashes.map(|end| (end, i))))?;
    ends.sort_unstable();
    let mut loops = SignedSets::new(sides.len())?;
    for pair in ends.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        loops.join(pair[0].1, pair[1].1, false);
    }
    let loops = loops.into_roots();
    let mut boxes = memory::filled(EMPTY, sides.len())?;
    for (side, link) in sides.iter().zip(&loops) {
        let all = &mut boxes[link.to as usize];
        *all = union(all, &around_points(edge(side).ends));
    }
    let size = |Aabb { min, max }: Aabb| (Vec3::from(max) - min.into()).norm_max();
    let is_large = |first: u32| size(boxes[first as usize]) >= SMALLEST_LOOP * size(bounds);
    memory::gather(sides.iter().zip(&loops).filter(|own| is_large(own.1.to)).map(|own| edge(own.0)))
}
