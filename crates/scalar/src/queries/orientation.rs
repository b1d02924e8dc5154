//! Which way each face of a mesh counts in a winding number.
//!
//! A *patch* is a set of faces that are joined across edges which only two faces have. A *shell* is a
//! patch that is closed. A shell that is wound both ways, or that its copies cancel, is given one
//! winding. All other faces count as they are stored.

use crate::numeric::sets::{Link, SignedSets};
use crate::{Primitive, Primitives, first_at_each_position};
use lanecast_core::{Aabb, Vec3};
use std::collections::BTreeMap;

/// A shell can be a cavity only if this share of its area faces inwards.
const CAVITY_SHARE: f64 = 0.75;
/// And only within one of this many of the largest shells, which keeps the search linear.
const CONTAINERS: usize = 64;

/// A mesh's faces as they count, and its border then.
#[derive(Debug, Default)]
pub struct Orientation {
    /// Empty if all are 1.
    signs: Vec<i8>,
    /// The edges that are run along more often one way than the other, by their vertices.
    pub border: Vec<[u32; 2]>,
}

impl Orientation {
    /// Vertices at one position are one.
    pub fn new(vertices: &[[f32; 3]], faces: &[[u32; 3]]) -> Self {
        let first = first_at_each_position(vertices);
        let faces: Vec<_> = faces.iter().map(|face| face.map(|i| first[i as usize])).collect();
        let mesh = Mesh { vertices, faces: &faces, sides: sides(&faces) };
        let is_plain =
            |edge: &[Side]| edge.len() == 1 || (edge.len() == 2 && net(edge, |_| 1) == 0);
        let mut signs = if mesh.edges().all(is_plain) { Vec::new() } else { mesh.signs() };
        if signs.iter().all(|&sign| sign == 1) {
            signs = Vec::new();
        }
        let mut all = Self { signs, border: Vec::new() };
        for edge in mesh.edges() {
            let ([low, high], net) = (edge[0].ends(), net(edge, |face| all.sign(face as usize)));
            let ends = if net > 0 { [low, high] } else { [high, low] };
            all.border.extend(std::iter::repeat_n(ends, net.unsigned_abs()));
        }
        all
    }

    /// 1 for a face that counts as it is stored, -1 if reversed, and 0 if not at all.
    #[inline]
    pub fn sign(&self, face: usize) -> i8 {
        self.signs.get(face).copied().unwrap_or(1)
    }
}

/// One face's use of an edge.
#[derive(Clone, Copy)]
struct Side {
    /// The lower vertex, and then the higher.
    edge: u64,
    face: u32,
    /// 1 if it runs from the lower to the higher, and otherwise -1.
    way: i8,
}

impl Side {
    fn ends(&self) -> [u32; 2] {
        [(self.edge >> 32) as u32, self.edge as u32]
    }
}

/// Sorted by edge. A face with a repeated vertex has none, as they would cancel.
fn sides(faces: &[[u32; 3]]) -> Vec<Side> {
    let mut sides = Vec::with_capacity(3 * faces.len());
    for (face, &[a, b, c]) in (0..).zip(faces).filter(|(_, [a, b, c])| a != b && b != c && c != a) {
        sides.extend([[a, b], [b, c], [c, a]].map(|[from, to]| Side {
            edge: u64::from(from.min(to)) << 32 | u64::from(from.max(to)),
            face,
            way: if from < to { 1 } else { -1 },
        }));
    }
    sides.sort_unstable_by_key(|side| (side.edge, side.face));
    sides
}

/// How much more often an edge is run along one way than the other.
fn net(sides: &[Side], sign: impl Fn(u32) -> i8) -> isize {
    sides.iter().map(|side| isize::from(side.way * sign(side.face))).sum()
}

struct Mesh<'a> {
    vertices: &'a [[f32; 3]],
    faces: &'a [[u32; 3]],
    sides: Vec<Side>,
}

/// The patches that have the same vertices as a face's own. A polygon and its reverse are such
/// copies even if they were cut along different diagonals.
#[derive(Clone, Copy)]
struct Copies {
    count: usize,
    /// The first face of the first of them.
    first: u32,
    /// Whether the face is in the first of them.
    is_first: bool,
    /// Whether as many are wound each way.
    cancel: bool,
}

/// A shell's measures, with its faces wound as its first is.
#[derive(Clone, Copy)]
struct Shell {
    volume: f64,
    area: f64,
    /// The area that is stored the other way.
    flipped_area: f64,
    bounds: Aabb,
    is_two_sided: bool,
}

impl Mesh<'_> {
    fn edges(&self) -> impl Iterator<Item = &[Side]> {
        self.sides.chunk_by(|a, b| a.edge == b.edge)
    }

    fn signs(&self) -> Vec<i8> {
        let (count, copies) = (self.faces.len(), self.copies());
        // A piece is a set of faces that are joined across any edges.
        let mut pieces = SignedSets::new(count);
        for edge in self.edges() {
            edge.iter().for_each(|side| pieces.join(edge[0].face, side.face, false));
        }
        let pieces: Vec<_> = pieces.into_roots().iter().map(|link| link.to as usize).collect();
        let (mut is_consistent, mut cancels) = (vec![true; count], vec![true; count]);
        let mut fewest = vec![usize::MAX; count];
        for edge in self.edges() {
            is_consistent[pieces[edge[0].face as usize]] &= net(edge, |_| 1) == 0;
        }
        for (&piece, own) in pieces.iter().zip(&copies) {
            (cancels[piece], fewest[piece]) =
                (cancels[piece] & own.cancel, fewest[piece].min(own.count));
        }

        // First with one of each copy. What is left may be solids that meet face to face, which
        // close up once the walls between them, which have twice the copies, are taken out.
        let mut links = self.shells(|face| copies[face].is_first);
        let is_candidate = |face: usize| {
            let piece = pieces[face];
            links[face].is_none()
                && copies[face].is_first
                && (cancels[piece] || !is_consistent[piece])
        };
        let is_outer = |face: usize| copies[face].count / fewest[pieces[face]] % 2 == 1;
        let outer = self.shells(|face| is_candidate(face) && is_outer(face));
        let mut closes: Vec<_> = (0..count).map(|i| cancels[i] || !is_consistent[i]).collect();
        for face in (0..count).filter(|&face| is_candidate(face) && is_outer(face)) {
            closes[pieces[face]] &= outer[face].is_some();
        }
        for face in (0..count).filter(|&face| closes[pieces[face]]) {
            links[face] = links[face].or(outer[face]);
        }

        let shells = self.measure(&links, &copies);
        let turns = shell_signs(&shells);
        let mut signs: Vec<i8> = pieces.iter().map(|&piece| i8::from(!closes[piece])).collect();
        let mut is_replaced = vec![false; count];
        for (face, link) in links.iter().enumerate() {
            if let Some(Link { to, is_flipped }) = *link
                && (shells[&to].is_two_sided || !is_consistent[pieces[face]])
            {
                signs[face] = if is_flipped { -turns[&to] } else { turns[&to] };
                is_replaced[face] = true;
            }
        }
        for (face, own) in copies.iter().enumerate().filter(|(_, own)| !own.is_first) {
            signs[face] *= i8::from(!is_replaced[copies[own.first as usize].first as usize]);
        }
        signs
    }

    /// Each face's link to the first of its patch, among some of the faces.
    fn patches(&self, is_included: &impl Fn(usize) -> bool) -> Vec<Link> {
        let mut patches = SignedSets::new(self.faces.len());
        for edge in self.edges() {
            let mut sides = edge.iter().filter(|side| is_included(side.face as usize));
            // On a border, a face meets only its own copy. The two enclose nothing.
            if let (Some(a), Some(b), None) = (sides.next(), sides.next(), sides.next())
                && let [own, other] = [a, b].map(|side| self.faces[side.face as usize])
                && !own.iter().all(|vertex| other.contains(vertex))
            {
                patches.join(a.face, b.face, a.way == b.way);
            }
        }
        patches.into_roots()
    }

    /// The same, for the faces whose patch is closed once it has one winding.
    fn shells(&self, is_included: impl Fn(usize) -> bool) -> Vec<Option<Link>> {
        let links = self.patches(&is_included);
        let patch = |side: &Side| links[side.face as usize].to as usize;
        let sign = |face: u32| if links[face as usize].is_flipped { -1 } else { 1 };
        let (mut is_closed, mut sides) = (vec![true; links.len()], Vec::new());
        for edge in self.edges() {
            sides.clear();
            sides.extend(edge.iter().filter(|side| is_included(side.face as usize)));
            sides.sort_unstable_by_key(patch);
            for own in sides.chunk_by(|a, b| patch(a) == patch(b)) {
                is_closed[patch(&own[0])] &= net(own, sign) == 0;
            }
        }
        let is_in_shell = |face: usize| is_included(face) && is_closed[links[face].to as usize];
        (0..links.len()).map(|face| is_in_shell(face).then_some(links[face])).collect()
    }

    fn copies(&self) -> Vec<Copies> {
        let alone = |first| Copies { count: 1, first, is_first: true, cancel: false };
        let mut copies: Vec<_> = (0..self.faces.len() as u32).map(alone).collect();
        // Triangles that are repeated form polygons only once their own copies are set aside.
        self.merge_copies(&mut copies);
        self.merge_copies(&mut copies);
        copies
    }

    fn merge_copies(&self, copies: &mut [Copies]) {
        let is_included = |side: &&Side| copies[side.face as usize].is_first;
        let links = self.patches(&|face| copies[face].is_first);
        // A patch's winding is the way that it runs along its first crowded edge.
        let mut ways = vec![0; links.len()];
        let crowded = self.edges().filter(|edge| edge.iter().filter(is_included).count() > 2);
        for side in crowded.flatten().filter(is_included) {
            let way = &mut ways[links[side.face as usize].to as usize];
            *way = if *way == 0 { isize::from(side.way) } else { *way };
        }
        let corners = links.iter().zip(self.faces).filter(|(link, _)| ways[link.to as usize] != 0);
        let mut corners: Vec<_> =
            corners.flat_map(|(link, face)| face.map(|i| (link.to, i))).collect();
        corners.sort_unstable();
        corners.dedup();
        let mut patches: Vec<_> = corners.chunk_by(|a, b| a.0 == b.0).collect();
        let order =
            |a: &[(u32, u32)], b: &[(u32, u32)]| a.iter().map(|x| x.1).cmp(b.iter().map(|x| x.1));
        patches.sort_by(|a, b| order(a, b));

        let mut merged = vec![None; links.len()];
        for same in patches.chunk_by(|a, b| order(a, b).is_eq()).filter(|same| same.len() > 1) {
            let (first, all) = (same[0][0].0, same.iter().map(|patch| patch[0].0 as usize));
            let count = all.clone().map(|patch| copies[patch].count).sum();
            let ways = all.clone().filter(|&patch| !copies[patch].cancel).map(|patch| ways[patch]);
            let cancel = ways.sum::<isize>() == 0;
            for patch in all {
                merged[patch] =
                    Some(Copies { count, first, is_first: patch as u32 == first, cancel });
            }
        }
        for (own, link) in copies.iter_mut().zip(&links) {
            *own = merged[link.to as usize].unwrap_or(*own);
        }
    }

    fn measure(&self, links: &[Option<Link>], copies: &[Copies]) -> BTreeMap<u32, Shell> {
        let mut shells = BTreeMap::new();
        for (face, link) in links.iter().enumerate() {
            let Some(Link { to, is_flipped }) = *link else { continue };
            let triangle = Primitives::triangle(self.vertices, self.faces[face]);
            let bounds = triangle.bounds();
            let empty =
                Shell { volume: 0.0, area: 0.0, flipped_area: 0.0, bounds, is_two_sided: true };
            let shell = shells.entry(to).or_insert(empty);
            let apex = Vec3::from(self.vertices[self.faces[to as usize][0] as usize]);
            let normal = triangle.normal_at(apex);
            let volume = normal.dot(Vec3::from(triangle.a) - apex);
            shell.volume += if is_flipped { -volume } else { volume };
            shell.area += normal.length();
            shell.flipped_area += if is_flipped { normal.length() } else { 0.0 };
            shell.bounds.min = [0, 1, 2].map(|i| shell.bounds.min[i].min(bounds.min[i]));
            shell.bounds.max = [0, 1, 2].map(|i| shell.bounds.max[i].max(bounds.max[i]));
            shell.is_two_sided &= copies[face].cancel;
        }
        shells
    }
}

/// The sign of each shell's first face. One that has to be given a winding faces outwards, unless
/// it is mostly wound as a cavity and lies within another.
fn shell_signs(shells: &BTreeMap<u32, Shell>) -> BTreeMap<u32, i8> {
    let mut largest: Vec<_> = shells.values().collect();
    largest.sort_by(|a, b| b.volume.abs().total_cmp(&a.volume.abs()));
    largest.truncate(CONTAINERS);
    let sign = |own: &Shell| {
        if own.flipped_area == 0.0 && !own.is_two_sided {
            return 1;
        }
        let outward = if own.volume < 0.0 { -1 } else { 1 };
        let inward_area = if outward > 0 { own.flipped_area } else { own.area - own.flipped_area };
        // In a one-sided shell, a two-sided one is a core that fills its cavity.
        let contains = |other: &&Shell| {
            let (outer, inner) = (other.bounds, own.bounds);
            (other.is_two_sided || !own.is_two_sided)
                && (0..3).all(|i| outer.min[i] < inner.min[i] && inner.max[i] < outer.max[i])
        };
        let is_cavity = inward_area >= CAVITY_SHARE * own.area && largest.iter().any(contains);
        if is_cavity { -outward } else { outward }
    };
    shells.iter().map(|(&first, own)| (first, sign(own))).collect()
}
