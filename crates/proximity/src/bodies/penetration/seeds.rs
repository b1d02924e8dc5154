//! The places where two pieces cross, from which a search for their depth starts.

use super::depth::Penetration;
use super::field::Field;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::narrow::separation;
use lanecast_scalar::triangle::TriangleBody;

type V = Vec3<f64>;

/// So many seeds are tried, as far apart as can be. The rest are tried only to tell a touch from an overlap.
const MOST_STARTS: usize = 12;
/// A piece that lies inside another has a seed on so many of its faces.
const NESTED_SEEDS: usize = 8;

#[derive(Clone, Copy, Default)]
pub(in crate::bodies) struct Seed {
    pub point: V,
    /// How far the two primitives reach into each other.
    pub reach: f64,
    /// The least of how far each passes the other on either side. It is zero if one ends at the other.
    pub through: f64,
    /// Those of two faces. With a solid, the first is the way out for the body, and the second is zero.
    pub normals: [V; 2],
}

impl Seed {
    /// None if two primitives that touch do no more than that.
    pub fn of_pair(fields: &[Field<'_>; 2], primitives: [u32; 2], rounding: f64) -> Option<Self> {
        if fields.iter().all(Field::is_mesh) {
            return Self::of_faces(fields, primitives, 0.5 * rounding);
        }
        let [body, other] = [0, 1].map(|side| fields[side].side.shape(primitives[side]));
        let found = separation(&body, &other);
        (-found.gap > rounding).then(|| Self {
            point: found.point + found.normal * (0.5 * found.gap),
            reach: -found.gap,
            through: -found.gap,
            normals: [found.normal, V::default()],
        })
    }

    /// Each face must go behind the other, and they must meet in more than a point.
    fn of_faces(fields: &[Field<'_>; 2], faces: [u32; 2], slack: f64) -> Option<Self> {
        let triangles = [0, 1].map(|side| fields[side].side.triangle(faces[side]));
        let normals = [0, 1].map(|side| fields[side].normal(faces[side], &triangles[side]));
        let line = normals[0].0.cross(normals[1].0);
        let line = line.length().is_normal().then(|| line.normalized())?;
        let mut seed = Self {
            reach: f64::INFINITY,
            through: f64::INFINITY,
            normals: normals.map(|(normal, _)| normal),
            ..Self::default()
        };
        let mut span = [f64::NEG_INFINITY, f64::INFINITY];
        for (side, &TriangleBody { a, b, c }) in triangles.iter().enumerate() {
            let (normal, is_outward) = normals[1 - side];
            let heights = [a, b, c].map(|corner| normal.dot(corner - triangles[1 - side].a));
            let heights = heights.map(|height| if height.abs() <= slack { 0.0 } else { height });
            let behind = heights.iter().fold(0.0, |most: f64, height| most.max(-height));
            let ahead = heights.iter().fold(0.0, |most: f64, &height| most.max(height));
            seed.reach = seed.reach.min(if is_outward { behind } else { behind.max(ahead) });
            seed.through = seed.through.min(behind.min(ahead));
            let mut ends = [f64::INFINITY, f64::NEG_INFINITY];
            for point in on_plane([a, b, c], heights) {
                ends = [ends[0].min(line.dot(point)), ends[1].max(line.dot(point))];
                seed.point = point;
            }
            span = [span[0].max(ends[0]), span[1].min(ends[1])];
        }
        seed.point = seed.point + line * (0.5 * (span[0] + span[1]) - line.dot(seed.point));
        (seed.reach > 0.0 && span[1] - span[0] > slack).then_some(seed)
    }

    /// Adds some points of each piece of one side that starts inside the other.
    pub fn add_nested(
        inner: &Field<'_>,
        outer: &Field<'_>,
        seeds: &mut Vec<Self>,
    ) -> Result<(), Error> {
        let middle = |face: u32| {
            let TriangleBody { a, b, c } = inner.side.triangle(face);
            (a + b + c) * (1.0 / 3.0)
        };
        let mut add = |point: V| {
            memory::push(seeds, Self { point, reach: 0.125 * inner.diameter(), ..Self::default() })
        };
        let center = inner.side.shape(inner.part.first).enclosure().center;
        if !inner.is_mesh() && outer.holds(center)? {
            add(center)?;
        }
        for faces in inner.part.faces() {
            if outer.holds(middle(faces[0]))? {
                let mut some = faces.iter().step_by(faces.len().div_ceil(NESTED_SEEDS));
                some.try_for_each(|&face| add(middle(face)))?;
            }
        }
        Ok(())
    }
}

/// The points of a triangle's border that have no height.
fn on_plane(corners: [V; 3], heights: [f64; 3]) -> impl Iterator<Item = V> {
    (0..3).filter_map(move |i| {
        let (from, to) = (heights[i], heights[(i + 1) % 3]);
        let crossing = || corners[i] + (corners[(i + 1) % 3] - corners[i]) * (from / (from - to));
        if from == 0.0 { Some(corners[i]) } else { (from * to < 0.0).then(crossing) }
    })
}

/// The greatest depth that `measure` finds from some seeds. That is told the greatest so far.
/// A depth under `rival` is of no use, so seeds are then tried only as far apart as that.
pub(super) fn deepest(
    seeds: &[Seed],
    allowed: f64,
    rival: f64,
    measure: &mut dyn FnMut(&Seed, f64) -> Result<Penetration, Error>,
) -> Result<Penetration, Error> {
    let mut best = Penetration::default();
    // How far each seed is from the places that have been searched.
    let mut gaps = memory::filled(f64::INFINITY, seeds.len())?;
    for _ in 0..MOST_STARTS {
        let key = |&index: &usize| (gaps[index], seeds[index].reach);
        let open = (0..seeds.len()).filter(|&index| gaps[index] > 0.0);
        let Some(start) = open.reduce(|a, b| if key(&b) > key(&a) { b } else { a }) else { break };
        let found = measure(&seeds[start], best.depth)?;
        for (gap, seed) in gaps.iter_mut().zip(seeds) {
            let from = |point: V| (seed.point - point).length() - found.depth.max(rival);
            *gap = gap.min(from(seeds[start].point)).min(from(found.point));
        }
        best = best.deeper(found);
    }
    for (seed, _) in seeds.iter().zip(gaps).filter(|&(_, gap)| gap > 0.0) {
        if best.depth.max(rival) > allowed {
            break;
        }
        lanecast_dispatch::interrupt::check()?;
        best = best.deeper(measure(seed, best.depth)?);
    }
    Ok(best)
}
