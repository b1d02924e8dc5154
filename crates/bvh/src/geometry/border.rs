//! The border of a mesh, found quickly enough for every build and refit.
//!
//! Most edges cancel by their indices. The rest are hashed by the positions of their ends, so nothing
//! is welded. Those that two faces share cancel in a small table, and only what is left is sorted.

use super::mesh::Mesh;
use crate::boxes::{EMPTY, around_points, union};
use crate::collections::disjoint_sets::SignedSets;
use crate::collections::sort::double_key;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::Primitive;
use lanecast_scalar::exact::power_of_two;

/// An edge of a triangle or a box.
#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [[f32; 3]; 2],
    pub primitive: u32,
}

/// A loop is left out if it is smaller than this share of the mesh. It is a leaf or a hole, and
/// whatever fills such a hole has a border of its own.
const SMALLEST_LOOP: f64 = 1.0 / 16.0;
/// Edges whose ends are within this share of the mesh are the two lips of a crack, as at the seam of a
/// sphere that was made with sines. No other object fits between them.
const CRACK: f64 = power_of_two(-20);
/// The table has a slot for so many edges.
const SIDES_PER_SLOT: usize = 4;
/// Far from every axis and diagonal.
const OBLIQUE: Vec3<f64> = Vec3 { x: 0.29, y: 0.37, z: 0.88 };

/// The edges of the large loops, in the order of their faces.
pub(super) fn border(mesh: Mesh<'_>, bounds: Aabb) -> Result<Vec<Edge>, Error> {
    let sides = match mesh.field {
        Some(field) => {
            memory::gather(field.border().map(|(face, corner)| Side::new(mesh, face, corner)))?
        }
        None => unshared(mesh, |_| true)?,
    };
    let mut sides = open_loops(mesh, sides, bounds)?;
    if sides.is_empty() && has_no_volume(mesh, bounds) {
        // It is stored once for each side, so one side has the border.
        let is_upward = |face: u32| {
            let triangle = mesh.triangle(face).widen();
            (triangle.b - triangle.a).cross(triangle.c - triangle.a).dot(OBLIQUE) > 0.0
        };
        sides = open_loops(mesh, unshared(mesh, is_upward)?, bounds)?;
    }
    sides.sort_unstable_by_key(|side| (side.face, side.corner));
    memory::collect(sides.iter().map(|side| Edge { ends: side.ends(mesh), primitive: side.face }))
}

/// An edge of a face.
#[derive(Clone, Copy)]
struct Side {
    /// The hashes of its two ends.
    hashes: [u64; 2],
    face: u32,
    corner: u32,
}

impl Side {
    fn new(mesh: Mesh<'_>, face: u32, corner: u32) -> Self {
        let side = Self { hashes: [0; 2], face, corner };
        Self { hashes: side.ends(mesh).map(|end| hash_of_position(&end) | 1), ..side }
    }

    fn ends(&self, mesh: Mesh<'_>) -> [[f32; 3]; 2] {
        let corners = mesh.face(self.face);
        [0, 1].map(|end| mesh.vertex(corners[(self.corner as usize + end) % 3]))
    }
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

/// A hash that ignores the edge's direction. It is zero for an edge of no length.
#[inline(always)]
fn hash_of_edge([a, b]: [u64; 2]) -> u64 {
    let product = u128::from(a.abs_diff(b)) * u128::from(a.wrapping_add(b) | 1);
    product as u64 ^ (product >> 64) as u64
}

/// One side of each edge that an odd number of the included faces have.
fn unshared(mesh: Mesh<'_>, is_included: impl Fn(u32) -> bool) -> Result<Vec<Side>, Error> {
    let faces = || (0..).zip(mesh.faces).filter(|face| is_included(face.0));
    // Around a vertex that is on no border, each neighbour comes twice.
    let mut hashes = memory::zeroed::<u64>(mesh.vertices.len())?;
    for (_, corners) in faces() {
        let mixed = corners.map(|vertex| mix(vertex.into()));
        let all = mixed[0] ^ mixed[1] ^ mixed[2];
        (0..3).for_each(|i| hashes[corners[i] as usize] ^= all ^ mixed[i]);
    }
    for (hash, vertex) in hashes.iter_mut().zip(mesh.vertices).filter(|entry| *entry.0 != 0) {
        *hash = hash_of_position(vertex) | 1;
    }
    let mut left = Vec::new();
    for (face, corners) in faces() {
        let [a, b, c] = corners.map(|vertex| hashes[vertex as usize]);
        for (corner, hashes) in (0..).zip([[a, b], [b, c], [c, a]]) {
            if hashes[0] != 0 && hashes[1] != 0 {
                memory::push(&mut left, Side { hashes, face, corner })?;
            }
        }
    }
    let key = |side: &Side| hash_of_edge(side.hashes);
    let mut table = memory::zeroed::<u32>((left.len() / SIDES_PER_SLOT).next_power_of_two())?;
    let mask = table.len() - 1;
    let slot = |key: u64| (key >> 2) as usize & mask;
    left.iter().for_each(|side| table[slot(key(side))] ^= (key(side) >> 32) as u32);
    left.retain(|side| table[slot(key(side))] != 0);
    left.sort_unstable_by_key(|side| (key(side), side.face, side.corner));
    let odd = left.chunk_by(|a, b| key(a) == key(b)).filter(|same| same.len() % 2 == 1);
    memory::gather(odd.map(|same| same[0]).filter(|side| key(side) != 0))
}

fn has_no_volume(mesh: Mesh<'_>, Aabb { min, max }: Aabb) -> bool {
    let sides = Vec3::from(max) - min.into();
    let volume = |face: u32| {
        let triangle = mesh.triangle(face).widen();
        (triangle.b - triangle.a).cross(triangle.c - triangle.a).dot(triangle.a - min.into())
    };
    let sum: f64 = (0..mesh.faces.len() as u32).map(volume).sum();
    sum.abs() <= sides.x * sides.y * sides.z * power_of_two(-20)
}

fn size(Aabb { min, max }: Aabb) -> f64 {
    (Vec3::from(max) - min.into()).norm_max()
}

/// The large loops that are left once the cracks are closed.
fn open_loops(mesh: Mesh<'_>, sides: Vec<Side>, bounds: Aabb) -> Result<Vec<Side>, Error> {
    const NEIGHBOURS: usize = 8;
    let (sides, width) = (large_loops(mesh, sides, bounds)?, CRACK * size(bounds));
    let ends = |index: u32| sides[index as usize].ends(mesh).map(Vec3::<f64>::from);
    // The lips of a crack are neighbours in the order of their midpoints.
    let place = |index| (double_key((ends(index)[0] + ends(index)[1]).dot(OBLIQUE)), index);
    let mut order = memory::collect((0..sides.len() as u32).map(place))?;
    order.sort_unstable();
    let mut is_open = memory::filled(true, sides.len())?;
    for (rank, &(_, index)) in order.iter().enumerate() {
        let [a, b] = ends(index);
        let is_at = |c, d| (a - c).norm_max().max((b - d).norm_max()) <= width;
        let later = order[rank + 1..].iter().take(NEIGHBOURS).map(|other| (other.1, ends(other.1)));
        let mut near = later.take_while(|&(_, [c, d])| (c + d - a - b).dot(OBLIQUE) <= 4.0 * width);
        let lip =
            near.find(|&(other, [c, d])| is_open[other as usize] && (is_at(c, d) || is_at(d, c)));
        if let Some((other, _)) = lip.filter(|_| is_open[index as usize]) {
            (is_open[index as usize], is_open[other as usize]) = (false, false);
        }
    }
    let open =
        memory::gather(sides.iter().zip(is_open).filter(|entry| entry.1).map(|entry| *entry.0))?;
    if open.len() == sides.len() { Ok(open) } else { large_loops(mesh, open, bounds) }
}

fn large_loops(mesh: Mesh<'_>, sides: Vec<Side>, bounds: Aabb) -> Result<Vec<Side>, Error> {
    let mut ends =
        memory::gather((0..).zip(&sides).flat_map(|(i, side)| side.hashes.map(|end| (end, i))))?;
    ends.sort_unstable();
    let mut loops = SignedSets::new(sides.len())?;
    for pair in ends.windows(2).filter(|pair| pair[0].0 == pair[1].0) {
        loops.join(pair[0].1, pair[1].1, false);
    }
    let loops = loops.into_roots();
    let mut boxes = memory::filled(EMPTY, sides.len())?;
    for (side, link) in sides.iter().zip(&loops) {
        let all = &mut boxes[link.to as usize];
        *all = union(all, &around_points(side.ends(mesh)));
    }
    let is_large = |first: u32| size(boxes[first as usize]) >= SMALLEST_LOOP * size(bounds);
    memory::gather(
        sides.iter().zip(&loops).filter(|entry| is_large(entry.1.to)).map(|entry| *entry.0),
    )
}
