//! How much a winding number can change along a step that crosses no surface.
//!
//! A piece and caps over its border are closed together, so along such a step the piece's winding number
//! changes as the caps' does. A cap whose area is A over 4π adds at most A / d² at the distance d, and that
//! changes by at most 2 A / d³ for each unit of length.

use super::joins::Joins;
use crate::pieces::{PieceKind, pieces_of};
use crate::winding::caps;
use lanecast_bvh::boxes::{EMPTY, holds, union};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::narrow::Frame;
use lanecast_simd::{Floats, Lanes, OCTET, Simd8, Vec3Floats};

/// Caps are merged into so many groups.
const GROUPS: usize = 64;
/// With more edges on its borders, a scene is open almost everywhere.
const MOST_EDGES: usize = 1 << 18;
/// This covers the rounding of the bounds, and what the inside test leaves undecided.
const SPARE: f32 = 0.02;

/// Some caps, in the scene's frame.
#[derive(Clone, Copy)]
struct Group {
    bounds: Aabb,
    /// Their area over 4π, and that of those of closed pieces. A transform enlarges each, for a bound that holds.
    areas: [f32; 2],
}

/// The caps of all the pieces that may wind.
#[derive(Default)]
pub(super) struct Openings {
    /// The lowest corners, the highest, and the two areas.
    rows: Vec<[[f32; OCTET]; 8]>,
    /// The box of the only cracked piece, if it has no transform.
    only_cracked: Option<Aabb>,
}

impl Openings {
    /// None if there are too many.
    pub fn new(scene: &SceneTree, joins: &Joins) -> Result<Option<Self>, Error> {
        let (mut groups, mut cracked, mut edges) = (Vec::new(), Vec::new(), 0);
        for (id, object) in scene.objects() {
            let (pieces, mesh) = (pieces_of(&object.geometry)?, object.geometry.mesh());
            let frame = Frame::of_object(object.map.as_ref(), Vec3::default());
            let growth = object.map.map_or(1.0, |map| {
                let squares =
                    map.columns[..3].iter().map(|&axis| Vec3::<f64>::from(axis).length().powi(2));
                let longest = map.uniform_scale().unwrap_or_else(|| squares.sum::<f64>().sqrt());
                longest.powi(3) * map.local_stretch()
            });
            let may_wind =
                |kind| matches!(kind, PieceKind::Closed | PieceKind::Enclosing) || joins.has(id);
            for piece in pieces
                .all
                .iter()
                .filter(|piece| may_wind(piece.kind) && !pieces.border_of(piece).is_empty())
            {
                edges += pieces.border_of(piece).len();
                if edges > MOST_EDGES {
                    return Ok(None);
                } else if piece.is_cracked() {
                    memory::push(&mut cracked, object.map.is_none().then_some(piece.bounds))?;
                }
                for (Aabb { min, max }, area) in
                    caps(pieces.border_of(piece).iter().map(|edge| edge.ends(mesh)))?
                {
                    let around = frame.cuboid(min.into(), max.into());
                    let (low, high) = (
                        around.center - around.half_extents(),
                        around.center + around.half_extents(),
                    );
                    let bounds = Aabb::new(
                        low.rounded().map(f32::next_down),
                        high.rounded().map(f32::next_up),
                    );
                    let area = ((area * growth) as f32).max(f32::MIN_POSITIVE);
                    memory::push(
                        &mut groups,
                        Group {
                            bounds,
                            areas: [area, if piece.is_cracked() { area } else { 0.0 }],
                        },
                    )?;
                }
            }
        }
        let mut merged = memory::with_capacity(GROUPS)?;
        merge(&mut groups, GROUPS, &mut merged);
        let mut rows = memory::filled([[0.0; OCTET]; 8], merged.len().div_ceil(OCTET))?;
        // Spare lanes repeat a box, with no area.
        for index in 0..rows.len() * OCTET {
            let Group { bounds: Aabb { min, max }, areas } =
                merged.get(index).copied().unwrap_or(Group { areas: [0.0; 2], ..merged[0] });
            for (row, value) in
                rows[index / OCTET].iter_mut().zip(min.into_iter().chain(max).chain(areas))
            {
                row[index % OCTET] = value;
            }
        }
        Ok(Some(Self { rows, only_cracked: if let [only] = cracked[..] { only } else { None } }))
    }

    /// Whether the answer at one end of a step along an axis holds all along it, if no surface is in the
    /// way. Each winding number that it came from is `slack` or more from a half.
    #[inline(always)]
    pub fn keep_answer<S: Simd8>(&self, s: S, [from, to]: [[f32; 3]; 2], slack: f32) -> bool {
        let (zero, start, end) = (s.splat(0.0), s.splat3(from), s.splat3(to));
        let length = s.splat((Vec3::<f64>::from(to) - from.into()).norm1() as f32);
        let (mut change, mut cracks) = (zero, zero);
        for row in &self.rows {
            let mut gaps = [zero; 3];
            for (axis, (start, end)) in start.to_array().into_iter().zip(end.to_array()).enumerate()
            {
                gaps[axis] = (s.load(&row[axis]) - start.max(end))
                    .max(start.min(end) - s.load(&row[3 + axis]))
                    .max(zero);
            }
            let gaps = Vec3::new(gaps[0], gaps[1], gaps[2]);
            // At no distance, or one whose square is out of range, nothing is known.
            let square = gaps.fast_dot(gaps).min(s.splat(1e30));
            let closeness = (s.splat(1.0) / square).nan_where(square.lt(s.splat(1e-30)));
            let share = (length * closeness.sqrt()).min(s.splat(1.0));
            change = (s.load(&row[6]) * closeness).mul_add(share, change);
            cracks = s.load(&row[7]).mul_add(closeness, cracks);
        }
        let sum = |lanes: S::F| lanes.to_array().into_iter().sum::<f32>();
        // A cracked piece is not asked outside its box, where only its caps bound its winding number.
        let is_asked = self
            .only_cracked
            .is_some_and(|bounds| holds(&bounds, from.into()) && holds(&bounds, to.into()));
        2.0 * sum(change) + SPARE < slack && (is_asked || sum(cracks) + SPARE < 0.5)
    }
}

/// Halves the groups along their longest side, until each half is to become one.
fn merge(groups: &mut [Group], most: usize, merged: &mut Vec<Group>) {
    let add = |a: Group, b: &Group| Group {
        bounds: union(&a.bounds, &b.bounds),
        areas: [0, 1].map(|i| (a.areas[i] + b.areas[i]).next_up()),
    };
    let all = groups.iter().fold(Group { bounds: EMPTY, areas: [0.0; 2] }, add);
    if groups.len() <= most {
        return merged.extend_from_slice(groups);
    } else if most == 1 {
        return merged.push(all);
    }
    let side = |axis: usize| all.bounds.max[axis] - all.bounds.min[axis];
    let axis = (1..3).fold(0, |best, axis| if side(axis) > side(best) { axis } else { best });
    let middle = groups.len() / 2;
    groups.select_nth_unstable_by(middle, |a, b| a.bounds.min[axis].total_cmp(&b.bounds.min[axis]));
    let (first, second) = groups.split_at_mut(middle);
    merge(first, most / 2, merged);
    merge(second, most / 2, merged);
}
