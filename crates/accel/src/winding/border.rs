//! What the border of some meshes adds to a ray's count of crossings, to make their winding number.
//! See [`of_edge`].
//!
//! For a closed loop that the ray stays clear of, that is the winding number of any surface that
//! spans the loop. So a far group of loops counts as the dipole of the fans that span them.

use lanecast_core::{Ray, Vec3};
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::winding::{Estimate, of_edge};
use lanecast_scalar::{Primitives, orientation::Orientation};
use lanecast_simd::winding::{Edges, of_edges};
use lanecast_simd::{Isa, OCTET, vectorize};
use std::ops::Range;

/// Summing fewer edges than this takes no longer than looking at two groups.
const LEAF_EDGES: usize = 64;

/// The border's edges in the order of a binary tree over its loops, and the nodes, depth first.
#[derive(Default)]
pub struct Border {
    edges: Vec<Edges>,
    groups: Vec<Group>,
}

#[derive(Clone, Default)]
struct Group {
    fan: Fan,
    /// The dipole's error at a distance of 1 from the group's sphere.
    unit_error: f64,
    edges: Range<usize>,
    /// The size of its subtree.
    nodes: usize,
}

/// A surface within a sphere. Its moment and area are over 4π.
#[derive(Clone, Copy, Default)]
struct Fan {
    center: Vec3<f64>,
    radius: f64,
    moment: Vec3<f64>,
    area: f64,
}

/// A closed path, with the fan that spans it.
struct Loop {
    fan: Fan,
    points: Vec<[f32; 3]>,
}

impl Border {
    /// Joins up the borders of some meshes, on the calling thread.
    pub fn new<'a>(meshes: impl Iterator<Item = (&'a Primitives, &'a Orientation)>) -> Self {
        let mut ends = Vec::new();
        for (mesh, orientation) in meshes {
            let Primitives::Triangles { vertices, .. } = mesh else { continue };
            ends.extend(orientation.border.as_flattened().iter().map(|&i| vertices[i as usize]));
        }
        let loops = super::loops::loops(&ends).into_iter();
        let mut loops: Vec<Loop> = loops.map(|points| Loop { fan: fan(&points), points }).collect();
        let mut border = Self::default();
        if !loops.is_empty() {
            border.grow(&mut loops);
        }
        border
    }

    /// The sum for a ray. Dipoles add at most `budget` to its error.
    pub fn sum(&self, isa: Option<Isa>, ray: &Ray, budget: f64) -> Estimate {
        let (point, direction) = (ray.origin(), ray.direction());
        let (apex, share) =
            (Vec3::from(direction).normalized() * -1.0, budget / self.edges.len() as f64);
        let (mut totals, mut i, mut waiting) = (Estimate::default(), 0, 0..0);
        let mut add = |part| totals = totals + part;
        while let Some(group) = self.groups.get(i) {
            if let Some(dipole) = group.as_dipole(point.into(), apex, share) {
                add(dipole);
                i += group.nodes;
                continue;
            }
            if group.nodes == 1 {
                // Leaves that follow one another are summed together.
                if waiting.end != group.edges.start {
                    add(self.sum_edges(isa, waiting, point, apex));
                    waiting = group.edges.clone();
                }
                waiting.end = group.edges.end;
            }
            i += 1;
        }
        add(self.sum_edges(isa, waiting, point, apex));
        totals
    }

    fn sum_edges(
        &self,
        isa: Option<Isa>,
        blocks: Range<usize>,
        point: [f32; 3],
        apex: Vec3<f64>,
    ) -> Estimate {
        let edges = &self.edges[blocks];
        if let Some(isa) = isa {
            return vectorize!(isa => |s| of_edges(s, edges, point, apex.rounded()));
        }
        let ends = |rows: &Edges, lane: usize| bytemuck::cast(rows.map(|row| row[lane]));
        let all = edges.iter().flat_map(|rows| (0..OCTET).map(move |lane| ends(rows, lane)));
        all.map(|ends| of_edge(ends, point.into(), apex)).fold(Estimate::default(), |a, b| a + b)
    }

    fn grow(&mut self, loops: &mut [Loop]) {
        let (place, start) = (self.groups.len(), self.edges.len());
        self.groups.push(Group::default());
        if loops.len() == 1 || loops.iter().map(|own| own.points.len()).sum::<usize>() <= LEAF_EDGES
        {
            self.push_edges(loops);
        } else {
            // Size is a fourth axis, so that large loops do not swell the groups of small ones.
            let place = |Loop { fan, .. }: &Loop, axis: usize| {
                [fan.center.x, fan.center.y, fan.center.z, 4.0 * fan.radius][axis]
            };
            let span = |axis: usize| {
                let all = loops.iter().map(|own| place(own, axis));
                [all.clone().fold(f64::MAX, f64::min), all.fold(f64::MIN, f64::max)]
            };
            let spans = [0, 1, 2, 3].map(span);
            let width = |axis: usize| spans[axis][1] - spans[axis][0];
            let axis = (0..4).max_by(|&a, &b| width(a).total_cmp(&width(b))).unwrap_or(0);
            loops.sort_unstable_by(|a, b| place(a, axis).total_cmp(&place(b, axis)));
            // At the middle of the span, but with a share on each side that bounds the depth.
            let middle = spans[axis][0] + 0.5 * width(axis);
            let least = loops.len().div_ceil(16);
            let at = loops.partition_point(|own| place(own, axis) < middle);
            let (first, second) = loops.split_at_mut(at.clamp(least, loops.len() - least));
            self.grow(first);
            self.grow(second);
        }
        let (edges, nodes) = (start..self.edges.len(), self.groups.len() - place);
        self.groups[place] = Group { edges, nodes, ..Group::around(loops) };
    }

    /// The spare lanes hold edges of no length, which add nothing.
    fn push_edges(&mut self, loops: &[Loop]) {
        let all: Vec<_> = loops.iter().flat_map(|own| edges_of(&own.points)).collect();
        self.edges.extend(all.chunks(OCTET).map(|own| {
            let edge = |lane: usize| *own.get(lane).unwrap_or(&[own[0][0]; 2]);
            std::array::from_fn(|row| std::array::from_fn(|lane| edge(lane)[row / 3][row % 3]))
        }));
    }
}

impl Group {
    fn around(loops: &[Loop]) -> Self {
        let fans = || loops.iter().map(|own| own.fan);
        let center = mean(fans().map(|fan| fan.center));
        let mut all = Self { fan: Fan { center, ..Fan::default() }, ..Self::default() };
        for fan in fans() {
            let reach = (fan.center - center).length() + fan.radius;
            all.fan.radius = all.fan.radius.max(reach);
            all.fan.moment = all.fan.moment + fan.moment;
            // The second derivative of `1 / r` is at most `2 / r³` along any unit vectors.
            all.unit_error += 2.0 * fan.area * reach;
        }
        all
    }

    /// Its dipole and that one's error, if the ray is clear of it and the error within its share.
    #[inline]
    fn as_dipole(&self, point: Vec3<f64>, apex: Vec3<f64>, share: f64) -> Option<Estimate> {
        let step = self.fan.center - point;
        let (square, along) = (step.dot(step), step.dot(apex).min(0.0));
        let distance = square.sqrt();
        let radius = self.fan.radius + distance * power_of_two(-20);
        let gap = distance - radius;
        let is_far = (square - along * along > radius * radius)
            & (self.unit_error <= share * self.edges.len() as f64 * (gap * gap * gap));
        is_far.then(|| Estimate {
            value: self.fan.moment.dot(step) / (square * distance),
            error: self.unit_error / (gap * gap * gap),
        })
    }
}

/// The triangles from a loop's middle to its edges.
fn fan(points: &[[f32; 3]]) -> Fan {
    let center = mean(points.iter().map(|&point| point.into()));
    edges_of(points).fold(Fan { center, ..Fan::default() }, |fan, ends| {
        let [a, b] = ends.map(|end| Vec3::from(end) - center);
        let moment = a.cross(b) * (0.125 / std::f64::consts::PI);
        let (radius, area) = (fan.radius.max(a.length()), fan.area + moment.length());
        Fan { center, radius, moment: fan.moment + moment, area }
    })
}

fn edges_of(points: &[[f32; 3]]) -> impl Iterator<Item = [[f32; 3]; 2]> {
    points.iter().zip(points.iter().cycle().skip(1)).map(|(&from, &to)| [from, to])
}

fn mean(points: impl ExactSizeIterator<Item = Vec3<f64>>) -> Vec3<f64> {
    let count = points.len() as f64;
    points.fold(Vec3::default(), |sum, point| sum + point) * (1.0 / count)
}
