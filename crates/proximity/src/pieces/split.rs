//! Cutting a mesh into pieces, and telling which are closed.

use super::box_tree::BoxTree;
use super::copies::Count;
use super::cracks::{BorderEdge, add_neighbour, partner};
use super::edges::{Edges, Side, net};
use super::enclosure::encloses;
use super::{Border, Face, Piece, PieceKind, Pieces};
use lanecast_bvh::boxes::around_points;
use lanecast_bvh::collections::disjoint_sets::{Link, SignedSets};
use lanecast_core::{Error, INVALID_ID, Vec3, memory};
use lanecast_dispatch::interrupt;
use lanecast_dispatch::interrupt::Every;
use std::ops::Range;

type V = Vec3<f64>;

/// The holes of a closed piece come to less than this share of its area.
const HOLE_SHARE: f64 = 1.0 / 64.0;
/// None is larger than this many squares of its thickness, which is its volume over its area. The end
/// of a pipe is at least 12, however long that is.
const LARGEST_HOLE: f64 = 4.0;
/// A crack is at most this share of the thickness wide.
const WIDEST_CRACK: f64 = 0.25;
/// One face continues another if the cosine between their normals is over this.
const FLAT: f64 = 0.9;
/// On an edge with more faces, none is looked for.
const MOST_CROWDED: usize = 8;

/// The pieces, with no nesting yet.
pub(super) fn split(vertices: &[[f32; 3]], faces: &[[u32; 3]]) -> Result<Pieces, Error> {
    let edges = Edges::new(vertices, faces)?;
    interrupt::check()?;
    let counts = edges.counts()?;
    let patches = edges.patches(&|face| counts[face] != Count::No)?;
    let signs = signs(&edges, &counts, &patches)?;
    let parts = join_patches(&edges, &patches, &signs)?;
    interrupt::check()?;

    let mut border = border(&edges, &parts, &signs)?;
    let partners = find_partners(&edges, &mut border)?;
    let mut sets = SignedSets::new(faces.len())?;
    (0..).zip(&parts).for_each(|(face, part)| sets.join(face, part.to, false));
    for (edge, &other) in border.iter().zip(&partners).filter(|edge| *edge.1 != INVALID_ID) {
        sets.join(edge.face, border[other as usize].face, false);
    }
    attach_spare_faces(&edges, &signs, &mut sets)?;
    let holes = Holes::new(&edges, &border, &partners)?;

    let mut pieces = numbered(&sets.into_roots(), &signs, border)?;
    for piece in 0..pieces.all.len() {
        let measures = Measures::of(&edges, &pieces, piece);
        let current = &pieces.all[piece];
        let is_two_sided = |&face: &u32| counts[face as usize] != Count::Yes;
        let kind = if measures.area > 0.0
            && holes.are_small(pieces.border_of(current), &measures)?
        {
            PieceKind::Closed
        } else if pieces.faces_of(current).iter().all(is_two_sided) {
            PieceKind::Sideless
        } else if encloses(
            measures.area_vector,
            pieces.faces_of(current).iter().map(|&face| area_vector(&edges, &pieces, face)),
            pieces.border_of(current).iter().filter(|edge| !measures.is_crack(edge)).map(|edge| {
                let edge = edge.edge(edges.mesh());
                (edge.inward, edge.length())
            }),
        ) {
            PieceKind::Enclosing
        } else {
            PieceKind::Sheet
        };
        let corners = pieces.faces_of(current).iter().flat_map(|&face| faces[face as usize]);
        let bounds = around_points(corners.map(|vertex| vertices[vertex as usize]));
        let current = &mut pieces.all[piece];
        (current.kind, current.bounds, current.volume) = (kind, bounds, measures.volume);
    }
    Ok(pieces)
}

/// Winds each patch as most of its area is stored.
fn signs(edges: &Edges<'_>, counts: &[Count], patches: &[Link]) -> Result<Vec<i8>, Error> {
    let way = |link: &Link| if link.is_flipped { -1 } else { 1 };
    let mut votes = Vec::new();
    if patches.iter().any(|link| link.is_flipped) {
        votes = memory::filled(0.0, patches.len())?;
        for (face, link) in patches.iter().enumerate() {
            votes[link.to as usize] += f64::from(way(link)) * edges.area_vector(face).length();
        }
    }
    let sign = |(link, &count): (&Link, &Count)| match votes.get(link.to as usize) {
        _ if count == Count::No => 0,
        Some(..0.0) => -way(link),
        _ => way(link),
    };
    memory::collect(patches.iter().zip(counts).map(sign))
}

/// Joins the patches that meet at crowded edges. One that is closed stays alone. One that has a loose
/// edge joins only its like, so a building that is welded to the ground does not become part of it.
fn join_patches(edges: &Edges<'_>, patches: &[Link], signs: &[i8]) -> Result<Vec<Link>, Error> {
    let patch = |face: u32| patches[face as usize].to as usize;
    // For each patch that is open, whether it has a loose edge.
    let mut is_loose = memory::filled(None, patches.len())?;
    edges.each_border(
        |face| patches[face].to,
        |face| signs[face],
        |sides, _| {
            is_loose[patch(sides[0].face)] = Some(false);
            Ok(())
        },
    )?;
    for edge in edges.iter() {
        let mut counted = edge.iter().filter(|side| signs[side.face as usize] != 0);
        if let (Some(only), None) = (counted.next(), counted.next()) {
            is_loose[patch(only.face)] = Some(true);
        }
    }
    // The ground goes on under the building.
    let normal = |side: &Side| {
        edges.area_vector(side.face as usize).normalized() * f64::from(signs[side.face as usize])
    };
    for edge in edges.iter().filter(|edge| (3..=MOST_CROWDED).contains(&edge.len())) {
        for (a, b) in edge.iter().flat_map(|a| edge.iter().map(move |b| (a, b))) {
            if [a, b].map(|side| is_loose[patch(side.face)]) == [Some(true), Some(false)]
                && net(&[*a, *b], |face| signs[face]) == 0
                && normal(a).dot(normal(b)) > FLAT
            {
                is_loose[patch(b.face)] = Some(true);
            }
        }
    }
    let mut sets = SignedSets::new(patches.len())?;
    (0..).zip(patches).for_each(|(face, link)| sets.join(face, link.to, false));
    for edge in edges.iter() {
        let mut firsts = [None; 2];
        for side in edge {
            if let Some(is_loose) = is_loose[patch(side.face)] {
                sets.join(
                    *firsts[usize::from(is_loose)].get_or_insert(side.face),
                    side.face,
                    false,
                );
            }
        }
    }
    Ok(sets.into_roots())
}

/// The edges that a part runs along more often one way than the other.
fn border(edges: &Edges<'_>, parts: &[Link], signs: &[i8]) -> Result<Vec<Border>, Error> {
    let mut border = Vec::new();
    edges.each_border(
        |face| parts[face].to,
        |face| signs[face],
        |sides, net| {
            let [low, high] = sides[0].ends();
            let [from, to] = if net > 0 { [low, high] } else { [high, low] };
            let way = net.signum() as i8;
            let faces = sides.iter().filter(|side| side.way * signs[side.face as usize] == way);
            faces.take(net.unsigned_abs()).try_for_each(|side| {
                let [a, b, c] = edges.faces[side.face as usize];
                let corners = [from, to, a ^ b ^ c ^ from ^ to];
                memory::push(&mut border, Border { corners, face: side.face, gap: f64::INFINITY })
            })
        },
    )?;
    Ok(border)
}

/// Gives the index of each edge's partner, if it has one, and notes the gap between them.
fn find_partners(edges: &Edges<'_>, border: &mut [Border]) -> Result<Vec<u32>, Error> {
    let bounds = |edge: &Border| around_points(edge.ends(edges.mesh()));
    let tree = BoxTree::new((0..).zip(border.iter().map(bounds)))?;
    let mut partners = memory::filled(INVALID_ID, border.len())?;
    let (mut neighbours, mut steps) = (Vec::new(), Every::<1024>::default());
    for index in 0..border.len() {
        steps.check()?;
        let (face, edge) = (border[index].face, border[index].edge(edges.mesh()));
        let mut reach = edge.reach();
        neighbours.clear();
        tree.each_near(edge.middle(), V::default(), reach, &mut |name, bounds| {
            let other = &border[name as usize];
            if other.face != face && distance_to(bounds, edge.middle()) <= reach {
                reach = add_neighbour(&edge, &mut neighbours, name, other.edge(edges.mesh()));
            }
            reach
        });
        if let Some(found) = partner(&edge, neighbours.iter()) {
            (partners[index], border[index].gap) = (found.name, found.distance);
        }
    }
    Ok(partners)
}

/// No more than the distance from a point to a box.
fn distance_to(bounds: &lanecast_core::Aabb, point: V) -> f64 {
    let outside = |v: V| v.x.max(v.y).max(v.z);
    outside(V::from(bounds.min) - point).max(outside(point - bounds.max.into()))
}

/// Puts each face that does not count in the piece of one that has a corner of it.
fn attach_spare_faces(edges: &Edges<'_>, signs: &[i8], sets: &mut SignedSets) -> Result<(), Error> {
    if !signs.contains(&0) {
        return Ok(());
    }
    let mut owners = memory::filled(None, edges.vertices.len())?;
    let faces = || (0..).zip(&edges.faces).zip(signs);
    for ((face, corners), _) in faces().filter(|entry| *entry.1 != 0) {
        corners.iter().for_each(|&vertex| _ = owners[vertex as usize].get_or_insert(face));
    }
    for ((face, corners), _) in faces().filter(|entry| *entry.1 == 0) {
        let owner = corners.iter().find_map(|&vertex| owners[vertex as usize]);
        sets.join(face, owner.unwrap_or(face), false);
    }
    Ok(())
}

/// Numbers the pieces by their first faces, and puts the faces and the border in their order.
fn numbered(roots: &[Link], signs: &[i8], mut border: Vec<Border>) -> Result<Pieces, Error> {
    let mut faces: Vec<Face> = memory::with_capacity(roots.len())?;
    let mut count = 0;
    for (face, (root, &sign)) in roots.iter().zip(signs).enumerate() {
        let is_first = root.to as usize == face;
        let piece = if is_first { count } else { faces[root.to as usize].piece() };
        faces.push(Face::new(piece, sign));
        count += u32::from(is_first);
    }
    let piece_of = |face: u32| faces[face as usize].piece();
    let mut order = memory::collect(0..roots.len() as u32)?;
    order.sort_unstable_by_key(|&face| (piece_of(face), face));
    border.sort_unstable_by_key(|edge| (piece_of(edge.face), edge.face, edge.corners));

    let mut all = memory::with_capacity(count as usize)?;
    let (mut own_faces, mut own_border): (Range<usize>, Range<usize>) = (0..0, 0..0);
    for piece in 0..count {
        let later = order[own_faces.end..].iter().take_while(|&&face| piece_of(face) == piece);
        own_faces = own_faces.end..own_faces.end + later.count();
        let later = border[own_border.end..].iter().take_while(|edge| piece_of(edge.face) == piece);
        own_border = own_border.end..own_border.end + later.count();
        all.push(Piece::new(own_faces.clone(), own_border.clone()));
    }
    Ok(Pieces { all, faces, order, border, ..Pieces::default() })
}

fn area_vector(edges: &Edges<'_>, pieces: &Pieces, face: u32) -> V {
    edges.area_vector(face as usize) * f64::from(pieces.face(face).sign())
}

#[derive(Default)]
struct Measures {
    area: f64,
    area_vector: V,
    /// About its centre of area, so that a hole is as if it were capped.
    volume: f64,
}

impl Measures {
    fn of(edges: &Edges<'_>, pieces: &Pieces, piece: usize) -> Self {
        let faces = pieces.faces_of(&pieces.all[piece]);
        let apex = edges.point(edges.faces[faces[0] as usize][0]);
        let (mut all, mut moment) = (Self::default(), V::default());
        for &face in faces {
            let face_area = area_vector(edges, pieces, face);
            let [a, b, c] = edges.faces[face as usize].map(|vertex| edges.point(vertex) - apex);
            all.area += face_area.length();
            all.area_vector = all.area_vector + face_area;
            all.volume += face_area.dot(a) / 3.0;
            moment = moment + (a + b + c) * (face_area.length() / 3.0);
        }
        if all.area > 0.0 {
            all.volume -= all.area_vector.dot(moment) / (3.0 * all.area);
        }
        all
    }

    fn thickness(&self) -> f64 {
        self.volume.abs() / self.area
    }

    fn is_crack(&self, edge: &Border) -> bool {
        edge.gap <= WIDEST_CRACK * self.thickness()
    }
}

/// Finds the holes of one piece after another.
struct Holes<'a> {
    edges: &'a Edges<'a>,
    /// For each vertex, the lowest of those that stand for it across cracks.
    welded: Vec<Link>,
}

impl<'a> Holes<'a> {
    fn new(edges: &'a Edges<'a>, border: &[Border], partners: &[u32]) -> Result<Self, Error> {
        let mut welded = SignedSets::new(if border.is_empty() { 0 } else { edges.vertices.len() })?;
        for (edge, other) in border.iter().zip(partners) {
            let Some(other) = border.get(*other as usize) else { continue };
            let reach = [edge, other].map(|edge| BorderEdge::reach(&edge.edge(edges.mesh())));
            for (a, b) in [(edge.corners[0], other.corners[1]), (edge.corners[1], other.corners[0])]
            {
                if (edges.point(a) - edges.point(b)).length() <= 2.0 * reach[0].min(reach[1]) {
                    welded.join(a, b, false);
                }
            }
        }
        Ok(Self { edges, welded: welded.into_roots() })
    }

    /// Whether none matters at the scale of a piece with this border.
    fn are_small(&self, border: &[Border], measures: &Measures) -> Result<bool, Error> {
        let thickness = measures.thickness();
        let open = border.iter().filter(|edge| !measures.is_crack(edge));
        let ends = |edge: &Border| [0, 1].map(|i| self.welded[edge.corners[i] as usize].to);
        let mut corners = memory::gather(open.clone().flat_map(ends))?;
        corners.sort_unstable();
        corners.dedup();
        let ends =
            |edge: &Border| ends(edge).map(|end| corners.partition_point(|&x| x < end) as u32);

        let mut holes = SignedSets::new(corners.len())?;
        open.clone().map(ends).for_each(|[from, to]| holes.join(from, to, false));
        let holes = holes.into_roots();
        // Each is as large as the fan from its first corner.
        let mut areas = memory::filled(0.0, corners.len())?;
        for [from, to] in open.map(ends) {
            let first = holes[from as usize].to;
            let [a, b, c] = [first, from, to].map(|i| self.edges.point(corners[i as usize]));
            areas[first as usize] += 0.5 * (b - a).cross(c - a).length();
        }
        let is_flat = thickness == 0.0 && !border.is_empty();
        Ok(!is_flat
            && areas.iter().sum::<f64>() < HOLE_SHARE * measures.area
            && areas.iter().all(|&area| area <= LARGEST_HOLE * thickness * thickness))
    }
}
