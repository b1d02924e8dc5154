//! How much the borders of a scene's pieces can change an answer between points with no surface between them.
//!
//! A piece and caps over its border are closed together, so there its winding number changes as the caps' does.
//! A cap whose area is A over 4π adds at most A / d² at the distance d.
//!
//! - While the caps of cracked pieces add under a half, each of those holds all the points or none.
//! - Along a step of length L, the open pieces' sum strays from a straight line by at most L² / 8 times its
//!   second derivative. A cap's is at most 6 A / d⁴. By the law of Biot and Savart, it is also at most
//!   3 / 8π times the integral of 1 / r³ along its edges, which is better close to a large one.

use super::joins::Joins;
use crate::pieces::{PieceKind, pieces_of};
use crate::winding::{Cap, Item, children_of, each_cap};
use lanecast_bvh::boxes::{EMPTY, union};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::Frame;
use lanecast_simd::winding::{BLOCK, Edges};
use lanecast_simd::{Floats, Lanes, Mask, OCTET, Simd8, Vec3Floats, Vec3Lanes, lanes_in};
use std::f32::consts::PI;

/// With more edges on its borders, a scene is open almost everywhere.
const MOST_EDGES: usize = 1 << 18;
/// This covers the rounding of the bounds, and what the inside test leaves undecided.
const SPARE: f32 = 0.01;
/// As a share of the sizes of the coordinates, this covers the rounding of a distance to an edge.
const ROUNDING: f32 = 1.0 / (1 << 19) as f32;
/// A group of caps is looked into if it takes more than this share of what all may add.
const THRESHOLD: f32 = 0.08;

/// Where an answer is to hold.
#[derive(Clone, Copy)]
pub(super) enum Region {
    /// A step along an axis. A sum strays from the straight line between its values at the ends.
    Step([f32; 3], [f32; 3]),
    /// Two opposite corners. A sum strays from its value at any one point.
    Box([f32; 3], [f32; 3]),
}

/// Some caps, in the scene's frame.
#[derive(Clone, Copy)]
struct Group {
    bounds: Aabb,
    /// The areas over 4π of those of open pieces, and of cracked ones.
    areas: [f32; 2],
}

/// The edges of an open piece's cap, in the scene's frame.
struct Rim {
    edges: Edges,
    /// It is over 1 under a map that is not a similarity.
    weight: f32,
}

#[derive(Clone, Copy, Default)]
struct Node {
    low: [[f32; BLOCK]; 3],
    high: [[f32; BLOCK]; 3],
    areas: [[f32; BLOCK]; 2],
    /// For each child, the index of a node or, for a leaf with an open area, of a rim.
    links: [u32; BLOCK],
    count: usize,
    /// The bits of the children that are leaves.
    leaves: u32,
}

/// A tree over the caps of all the pieces that may wind. The root is the first node.
#[derive(Default)]
pub(super) struct Openings {
    nodes: Vec<Node>,
    rims: Vec<Rim>,
}

impl Openings {
    /// None if there are too many.
    pub fn new(scene: &SceneTree, joins: &Joins) -> Result<Option<Self>, Error> {
        let (mut all, mut caps, mut edges) = (Self::default(), Vec::new(), 0);
        for (id, object) in scene.objects() {
            let pieces = pieces_of(&object.geometry)?;
            for piece in &pieces.all {
                let border = pieces.border_of(piece);
                let winds = matches!(piece.kind, PieceKind::Closed | PieceKind::Enclosing);
                if border.is_empty() || !winds && !joins.has(id) {
                    continue;
                }
                edges += border.len();
                if edges > MOST_EDGES {
                    return Ok(None);
                }
                each_cap(border.iter().map(|edge| edge.ends(object.geometry.mesh())), |cap| {
                    let (bounds, area, rim) = placed(cap, object.map.as_ref());
                    let areas = if piece.is_cracked() { [0.0, area] } else { [area, 0.0] };
                    memory::push(&mut caps, (Group { bounds, areas }, all.rims.len() as u32))?;
                    memory::extend(&mut all.rims, (!piece.is_cracked()).then_some(rim).into_iter())
                })?;
            }
        }
        if !caps.is_empty() {
            let items = caps.iter().enumerate().map(|(i, cap)| Item::new(i, cap.0.bounds, BLOCK));
            all.grow(&mut memory::collect(items)?, &caps)?;
        }
        Ok(Some(all))
    }

    fn grow(&mut self, items: &mut [Item], caps: &[(Group, u32)]) -> Result<(Group, u32), Error> {
        let (place, mut node) = (self.nodes.len(), Node::default());
        let mut all = Group { bounds: EMPTY, areas: [0.0; 2] };
        memory::push(&mut self.nodes, node)?;
        for (lane, child) in children_of(items).into_iter().enumerate() {
            node.leaves |= u32::from(child.is_leaf()) << lane;
            let (Group { bounds, areas }, link) = match &mut items[child.range] {
                [only] => caps[only.index as usize],
                members => self.grow(members, caps)?,
            };
            for axis in 0..3 {
                node.low[axis][lane] = bounds.min[axis];
                node.high[axis][lane] = bounds.max[axis];
            }
            for (kind, area) in areas.into_iter().enumerate() {
                node.areas[kind][lane] = area;
                all.areas[kind] += area;
            }
            node.links[lane] = link;
            node.count += 1;
            all.bounds = union(&all.bounds, &bounds);
        }
        self.nodes[place] = node;
        Ok((all, place as u32))
    }

    /// Whether any piece that is not closed may wind.
    pub fn has_open_pieces(&self) -> bool {
        !self.rims.is_empty()
    }

    /// Whether the cracked pieces give one answer throughout a region, and the open pieces' sum strays by under `room`.
    /// An infinite `room` leaves the open pieces out.
    #[inline(always)]
    pub fn keep_answer<S: Simd8>(
        &self,
        s: S,
        region: Region,
        room: f32,
        waiting: &mut Vec<u32>,
    ) -> bool {
        let (from, to, length) = match region {
            Region::Step(from, to) => {
                (from, to, (Vec3::<f64>::from(to) - from.into()).length() as f32)
            }
            // That leaves only the bound on the caps' own size.
            Region::Box(low, high) => (low, high, f32::INFINITY),
        };
        let (zero, start, end) = (s.splat(0.0), s.splat3(from), s.splat3(to));
        let limits = [room - SPARE, 0.5 - SPARE];
        let (mut sums, mut rims) = ([zero; 2], 0.0);
        waiting.clear();
        waiting.extend((!self.nodes.is_empty()).then_some(0));
        while let Some(node) = waiting.pop().map(|index| &self.nodes[index as usize]) {
            for first in (0..node.count).step_by(OCTET) {
                let mut gaps = [zero; 3];
                for (axis, (start, end)) in
                    start.to_array().into_iter().zip(end.to_array()).enumerate()
                {
                    gaps[axis] = (s.load_from(&node.low[axis][first..]) - start.max(end))
                        .max(start.min(end) - s.load_from(&node.high[axis][first..]))
                        .max(zero);
                }
                let gaps = Vec3::new(gaps[0], gaps[1], gaps[2]);
                // At no distance, or one whose square is out of range, nothing is known.
                let square = gaps.fast_dot(gaps).min(s.splat(1e30));
                let closeness = (s.splat(1.0) / square).nan_where(square.lt(s.splat(1e-30)));
                let bend = (s.splat(0.75 * length) * closeness * s.splat(length)).min(s.splat(2.0));
                let open = s.load_from(&node.areas[0][first..]);
                let cracked = s.load_from(&node.areas[1][first..]);
                let is_open = zero.lt(open) & s.splat(room).lt(s.splat(f32::INFINITY));
                let stray = (open * closeness * bend).zero_unless(is_open);
                let cracks = (cracked * closeness).zero_unless(zero.lt(cracked));

                let is_small = stray.le(s.splat(THRESHOLD * limits[0]))
                    & cracks.le(s.splat(THRESHOLD * limits[1]));
                let leaves = node.leaves >> first & 0xff;
                let looked_into = !is_small.bits() & (!leaves | is_open.bits()) & 0xff;
                let stays = s.mask(!looked_into & 0xff);
                sums = [sums[0] + stray.zero_unless(stays), sums[1] + cracks.zero_unless(stays)];
                for lane in lanes_in(looked_into) {
                    let link = node.links[first + lane];
                    match leaves >> lane & 1 {
                        0 => waiting.push(link),
                        _ => {
                            rims += self.rims[link as usize]
                                .stray(s, from, to, length)
                                .min(stray.to_array()[lane])
                        }
                    }
                }
            }
            if !(rims + sum::<S>(sums[0]) < limits[0] && sum::<S>(sums[1]) < limits[1]) {
                return false;
            }
        }
        true
    }
}

impl Rim {
    /// How far its winding number strays on a step. It may be NaN.
    #[inline(always)]
    fn stray<S: Simd8>(&self, s: S, from: [f32; 3], to: [f32; 3], length: f32) -> f32 {
        let middle = (s.splat3(from) + s.splat3(to)) * s.splat(0.5);
        let (zero, mut all) = (s.splat(0.0), s.splat(0.0));
        let [x, y, z, i, j, k] = &self.edges;
        for at in (0..BLOCK).step_by(OCTET) {
            let a = Vec3::new(s.load_from(&x[at..]), s.load_from(&y[at..]), s.load_from(&z[at..]));
            let b = Vec3::new(s.load_from(&i[at..]), s.load_from(&j[at..]), s.load_from(&k[at..]));
            let (edge, step) = (b - a, middle - a);
            let (square, along) = (edge.fast_dot(edge), edge.fast_dot(step));
            let gap = step - edge * (along.min(square) / square).zero_unless(zero.lt(along));
            let size = a.norm1() + b.norm1() + middle.norm1();
            let rounding = size * s.splat(ROUNDING);
            let distance = gap.fast_dot(gap).sqrt() - rounding - s.splat(0.5 * length);
            let is_unknown = distance.le(s.splat(1e-12)) | s.splat(1e18).lt(size);
            let closeness = (s.splat(1.0) / distance).nan_where(is_unknown);
            // The integral is at most the edge's length over d³, and at most 2 / d².
            let reach = ((square.sqrt() + rounding) * closeness).min(s.splat(2.0));
            let ratio = s.splat(length) * closeness;
            all = (ratio * ratio).mul_add(reach, all);
        }
        sum::<S>(all) * self.weight * (3.0 / (64.0 * PI))
    }
}

#[inline(always)]
fn sum<S: Simd8>(lanes: S::F) -> f32 {
    let [a, b, c, d, e, f, g, h] = lanes.to_array();
    ((a + e) + (c + g)) + ((b + f) + (d + h))
}

/// A cap's box, area and rim in the scene's frame, so large that their bounds hold for its own.
fn placed(Cap { bounds, area, mut edges }: Cap, map: Option<&Affine>) -> (Aabb, f32, Rim) {
    let around =
        Frame::of_object(map, Vec3::default()).cuboid(bounds.min.into(), bounds.max.into());
    let low = (around.center - around.half_extents()).rounded().map(f32::next_down);
    let high = (around.center + around.half_extents()).rounded().map(f32::next_up);
    let (mut longest, mut distortion) = (1.0, 1.0);
    if let Some(map) = map {
        let squares = map.columns[..3].iter().map(|&axis| Vec3::<f64>::from(axis).length().powi(2));
        longest = map.uniform_scale().unwrap_or_else(|| squares.sum::<f64>().sqrt());
        distortion = (longest * map.local_stretch()).max(1.0);
        for (rows, lane) in
            [0, 3].into_iter().flat_map(|rows| (0..BLOCK).map(move |lane| (rows, lane)))
        {
            let end = map.point(Vec3::<f64>::from([0, 1, 2].map(|axis| edges[rows + axis][lane])));
            edges[rows..].iter_mut().zip(end.rounded()).for_each(|(row, x)| row[lane] = x);
        }
    }
    let area = ((area * (longest * distortion).powi(2)) as f32).max(f32::MIN_POSITIVE);
    (Aabb::new(low, high), area, Rim { edges, weight: distortion.powi(3) as f32 })
}
