//! Whether two triangles share a point, decided exactly. Either may have no area.

use crate::numeric::predicates::{orient2, orient3};
use lanecast_core::Vec3;

type V = Vec3<f64>;
type Corners = [V; 3];

const EDGES: [(usize, usize); 3] = [(0, 1), (1, 2), (2, 0)];

/// Whether they share any point. If they do, an edge of one meets the other.
pub fn touch(first: &Corners, second: &Corners) -> bool {
    let own = sides(first, second);
    if is_one_side(own) {
        return false;
    }
    let other = sides(second, first);
    if is_one_side(other) {
        return false;
    } else if own.iter().chain(&other).all(|&side| side != 0) {
        return spans_overlap((first, own), (second, other));
    } else if own == [0; 3] && other == [0; 3] && has_area(first) {
        return overlap_in_plane(first, second);
    }
    let any_edge_meets = |edges: &Corners, sides: [i8; 3], face| {
        EDGES.iter().any(|&(i, j)| edge_meets([edges[i], edges[j]], [sides[i], sides[j]], face))
    };
    any_edge_meets(first, own, second) || any_edge_meets(second, other, first)
}

/// Each face cuts a span from the line where their planes meet, between the two edges of the corner that
/// is alone on its side. The method is that of Guigue and Devillers, "Fast and Robust Triangle-Triangle
/// Overlap Test Using Orientation Predicates" (2003).
#[inline(always)]
fn spans_overlap(first: (&Corners, [i8; 3]), second: (&Corners, [i8; 3])) -> bool {
    let alone = |[a, b, c]: [i8; 3]| 2 * usize::from(a == b) + usize::from(a == c);
    let (i, j) = (alone(first.1), alone(second.1));
    // Each is wound so that the other's lone corner is above it.
    let wound = |face: &Corners, at: usize, side: i8| {
        let step = 1 + usize::from(side < 0);
        (face[at % 3], face[(at + step) % 3], face[(at + 2 * step) % 3])
    };
    let ((a, b, c), (p, q, r)) =
        (wound(first.0, i, second.1[j % 3]), wound(second.0, j, first.1[i % 3]));
    orient3(a, b, p, q) <= 0 && orient3(a, c, r, p) <= 0
}

/// Whether two faces of one mesh share a point that is not in a vertex or an edge of both.
pub fn cross(first: &Corners, second: &Corners) -> bool {
    let mut common =
        (0..3).filter(|&i| second.contains(&first[i]) && !first[..i].contains(&first[i]));
    match [(); 3].map(|()| common.next().map(|i| first[i])) {
        [None, ..] => touch(first, second),
        [Some(apex), None, _] => {
            far_side_meets(first, apex, second) || far_side_meets(second, apex, first)
        }
        [Some(a), Some(b), None] => {
            let third = |all: &Corners| all.iter().copied().find(|&own| own != a && own != b);
            third(first).zip(third(second)).is_some_and(|(p, q)| are_folded([a, b], p, q))
        }
        _ => has_area(first),
    }
}

/// A ray from a common corner through another common point leaves one face while it is in the other.
fn far_side_meets(face: &Corners, apex: V, other: &Corners) -> bool {
    let at = face.iter().position(|&own| own == apex).unwrap_or(0);
    let (p, q) = (face[(at + 1) % 3], face[(at + 2) % 3]);
    let meets = |p: V, q: V| edge_meets([p, q], sides(&[p, q], other), other);
    if boxes_overlap(&[p, q], &[apex]) && !has_area(face) {
        [p, q].into_iter().any(|end| end != apex && meets(end, end))
    } else {
        meets(p, q)
    }
}

/// Whether the faces from one edge to two other points overlap beyond that edge.
fn are_folded([a, b]: [V; 2], p: V, q: V) -> bool {
    if orient3(a, b, p, q) != 0 {
        return false;
    }
    let turns = [0, 1, 2].map(|axis| [p, q].map(|own| turn(axis, a, b, own)));
    if turns != [[0; 2]; 3] {
        return turns.iter().any(|[p, q]| p * q > 0);
    }
    // On a line, the order of points is that of their coordinates.
    let [a, b, p, q] = [a, b, p, q].map(V::to_array);
    [p, q].iter().all(|&own| own < a && own < b) || [p, q].iter().all(|&own| own > a && own > b)
}

/// The side of a face's plane that each point is on. They are all zero if it has no area.
#[inline(always)]
fn sides<const N: usize>(points: &[V; N], &[a, b, c]: &Corners) -> [i8; N] {
    let mut sides = [0; N];
    for (side, &point) in sides.iter_mut().zip(points) {
        *side = orient3(a, b, c, point);
    }
    sides
}

#[inline(always)]
fn is_one_side(sides: [i8; 3]) -> bool {
    sides == [1; 3] || sides == [-1; 3]
}

fn edge_meets([p, q]: [V; 2], [from, to]: [i8; 2], face: &Corners) -> bool {
    if from * to > 0 {
        return false;
    } else if from == to && has_area(face) {
        // It is in the face's plane, where the turns below are zero and slow to prove so.
        return overlap_in_plane(&[p, q, q], face);
    }
    let turn = |i: usize, j: usize| orient3(p, q, face[i], face[j]);
    let turns = [turn(0, 1), turn(1, 2), turn(2, 0)];
    if from == to {
        turns == [0; 3] && overlap_in_plane(&[p, q, q], face)
    } else {
        !(turns.contains(&1) && turns.contains(&-1))
    }
}

/// Coplanar shapes overlap if they do in a view that does not see their plane edge on.
fn overlap_in_plane(first: &Corners, second: &Corners) -> bool {
    let overlap_along = |axis| !is_outside(axis, first, second) && !is_outside(axis, second, first);
    boxes_overlap(first, second)
        && match facing_axis(second) {
            Some(axis) => overlap_along(axis),
            None => (0..3).all(overlap_along),
        }
}

/// Whether some points are all outside one edge of a face, seen along an axis.
fn is_outside(axis: usize, points: &Corners, face: &Corners) -> bool {
    let inward = turn(axis, face[0], face[1], face[2]);
    EDGES.iter().any(|&(i, j)| {
        let side = |point: V| turn(axis, face[i], face[j], point);
        let own = side(points[0]);
        own != 0 && own != inward && side(points[1]) == own && side(points[2]) == own
    })
}

fn has_area(face: &Corners) -> bool {
    facing_axis(face).is_some()
}

/// An axis along which a face has an area.
fn facing_axis(&[a, b, c]: &Corners) -> Option<usize> {
    (0..3).find(|&axis| turn(axis, a, b, c) != 0)
}

#[inline]
fn turn(axis: usize, a: V, b: V, c: V) -> i8 {
    let flat = |own: V| [own.to_array()[(axis + 1) % 3], own.to_array()[(axis + 2) % 3]];
    orient2(flat(a), flat(b), flat(c))
}

#[inline]
fn boxes_overlap(first: &[V], second: &[V]) -> bool {
    let reaches = |axis: usize, from: &[V], to: &[V]| {
        from.iter().any(|a| to.iter().any(|b| a.to_array()[axis] >= b.to_array()[axis]))
    };
    (0..3).all(|axis| reaches(axis, first, second) && reaches(axis, second, first))
}
