//! A convex hull, in the form that finds its farthest corner in any direction.

use super::{list::Primitives, quickhull};
use lanecast_core::{Error, ErrorKind, Vec3, error};

/// The most points that a hull is made from.
const MOST_POINTS: usize = 100_000_000;
/// The most cells along the side of a face of the cube map.
const MOST_CELLS: usize = 32;

/// A hull in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Hull {
    corners: Vec<Corner>,
    neighbours: Vec<u32>,
    /// A cube map of directions: for each cell, the corner that is farthest towards its middle.
    starts: Vec<u32>,
    cells: usize,
    /// The lowest and highest corners of its box.
    pub bounds: [Vec3<f64>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Corner {
    point: Vec3<f64>,
    /// Where its neighbours start and end.
    neighbours: [u32; 2],
}

impl Hull {
    /// The hull of finite points, and its surface.
    pub fn new(points: &[[f32; 3]]) -> Result<(Self, Primitives), Error> {
        if points.is_empty() {
            return Err(error(
                ErrorKind::InvalidGeometry,
                "a hull needs points, and there are none",
            ));
        } else if points.len() > MOST_POINTS {
            let message =
                format!("the hull has {} points; the limit is {MOST_POINTS}", points.len());
            return Err(error(ErrorKind::LimitExceeded, message));
        }
        let (vertices, faces) = quickhull::hull(points);
        let both_ways = |&[a, b, c]: &[u32; 3]| [[a, b], [b, c], [c, a], [b, a], [c, b], [a, c]];
        let mut edges: Vec<[u32; 2]> = faces.iter().flat_map(both_ways).collect();
        edges.sort_unstable();
        edges.dedup();
        let start = |corner: u32| edges.partition_point(|edge| edge[0] < corner) as u32;
        let corner = |(i, &point): (u32, &[f32; 3])| Corner {
            point: point.into(),
            neighbours: [start(i), start(i + 1)],
        };
        let extreme = |pick: fn(f32, f32) -> f32| {
            vertices.iter().fold(vertices[0], |all, own| [0, 1, 2].map(|i| pick(all[i], own[i])))
        };
        let mut hull = Self {
            corners: (0..).zip(&vertices).map(corner).collect(),
            neighbours: edges.iter().map(|edge| edge[1]).collect(),
            starts: Vec::new(),
            cells: vertices.len().isqrt().min(MOST_CELLS),
            bounds: [extreme(f32::min).into(), extreme(f32::max).into()],
        };
        hull.starts = hull.cube_map();
        Ok((hull, Primitives::Triangles { vertices, faces }))
    }

    fn cube_map(&self) -> Vec<u32> {
        let (cells, mut last) = (self.cells, 0);
        let middle = |cell: usize| (2 * (cell % cells) + 1) as f64 / cells as f64 - 1.0;
        let farthest = |cell: usize| {
            let side = cell / (cells * cells);
            let mut direction = [[1.0, -1.0][side % 2], middle(cell / cells), middle(cell)];
            direction.rotate_right(side / 2);
            last = self.climb(last, Vec3::new(direction[0], direction[1], direction[2]));
            last
        };
        (0..6 * cells * cells).map(farthest).collect()
    }

    /// The corner that is farthest in a direction.
    #[inline]
    pub fn support(&self, direction: Vec3<f64>) -> Vec3<f64> {
        let (d, size) = (direction.to_array(), direction.abs());
        let is_z = (size.z > size.x) & (size.z > size.y);
        let axis = (usize::from(size.y > size.x) + 2 * usize::from(is_z)).min(2);
        let half = 0.5 * self.cells as f64;
        let scale = half / d[axis].abs();
        let cell = |i: usize| ((d[i % 3] * scale + half) as u32 as usize).min(self.cells - 1);
        let side = 2 * axis + usize::from(d[axis] < 0.0);
        let start = self.starts[(side * self.cells + cell(axis + 1)) * self.cells + cell(axis + 2)];
        self.corners[self.climb(start, direction) as usize].point
    }

    /// Moves to the highest neighbour until none is higher. The hull is exactly convex, so that
    /// corner is the highest of all.
    #[inline]
    fn climb(&self, mut at: u32, direction: Vec3<f64>) -> u32 {
        let mut height = self.corners[at as usize].point.dot(direction);
        loop {
            let (from, [start, end]) = (at, self.corners[at as usize].neighbours);
            for &other in &self.neighbours[start as usize..end as usize] {
                let own = self.corners[other as usize].point.dot(direction);
                at = std::hint::select_unpredictable(own > height, other, at);
                height = if own > height { own } else { height };
            }
            if at == from {
                return at;
            }
        }
    }
}
