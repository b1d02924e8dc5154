//! A convex hull, in the form that finds its farthest corner in any direction.

use super::{list::Primitives, quickhull};
use lanecast_core::{Error, ErrorKind, Vec3, error};
use std::hint::select_unpredictable;

/// The most points that a hull is made from.
const MOST_POINTS: usize = 100_000_000;
/// So many are all tried for each direction.
const FEW_POINTS: usize = 80;
/// The most cells along the side of a face of the cube map.
const MOST_CELLS: usize = 32;

/// A hull in its own frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Hull {
    corners: Vec<Corner>,
    neighbours: Vec<u32>,
    /// A cube map of directions. It is empty if the corners are just a list of points.
    map: Vec<Cell>,
    cells: usize,
    /// The lowest and highest corners of its box.
    pub bounds: [Vec3<f64>; 2],
}

/// The corners that may be farthest in a cell's directions, repeated to fill it. If there are more, it has
/// one to climb from, and then [`CROWDED`].
type Cell = [u32; 4];
const CROWDED: u32 = u32::MAX;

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

        let mut hull = Self {
            corners: (0..).zip(&vertices).map(corner).collect(),
            neighbours: edges.iter().map(|edge| edge[1]).collect(),
            map: Vec::new(),
            cells: (3 * vertices.len()).isqrt().min(MOST_CELLS),
            bounds: bounds_of(&vertices),
        };
        hull.map = hull.cube_map();
        Ok((hull, Primitives::Triangles { vertices, faces: faces.into() }))
    }

    /// The same without its surface. Of a few points it only keeps a list, which is far quicker to make.
    pub fn around(points: &[[f32; 3]]) -> Result<Self, Error> {
        if !(1..=FEW_POINTS).contains(&points.len()) {
            return Ok(Self::new(points)?.0);
        }
        let corners = points
            .iter()
            .map(|&point| Corner { point: point.into(), neighbours: [0; 2] })
            .collect();
        Ok(Self {
            corners,
            neighbours: Vec::new(),
            map: Vec::new(),
            cells: 0,
            bounds: bounds_of(points),
        })
    }

    fn cube_map(&self) -> Vec<Cell> {
        let (cells, mut last) = (self.cells, 0);
        // A cell is a little wider than its share, to cover the rounding of the lookup.
        let ends = |cell: usize| {
            [-0.001, 1.001].map(|end| 2.0 * ((cell % cells) as f64 + end) / cells as f64 - 1.0)
        };
        let fill = |cell: usize| {
            let (side, rows, columns) = (cell / (cells * cells), ends(cell / cells), ends(cell));
            let directions = [0, 1, 2, 3].map(|i| {
                let mut direction = [[1.0, -1.0][side % 2], rows[i / 2], columns[i % 2]];
                direction.rotate_right(side / 2);
                Vec3::new(direction[0], direction[1], direction[2])
            });
            let farthest = directions.map(|direction| {
                last = self.climb(last, direction);
                last
            });
            self.candidates(directions, farthest).unwrap_or([last, CROWDED, 0, 0])
        };
        (0..6 * cells * cells).map(fill).collect()
    }

    /// For the directions at a cell's corners, and the farthest corner in each. A corner that is behind one
    /// of those in all four directions is behind it throughout the cell, and the rest are connected.
    fn candidates(&self, directions: [Vec3<f64>; 4], farthest: [u32; 4]) -> Option<Cell> {
        let point = |corner: u32| self.corners[corner as usize].point;
        let is_behind = |own: u32, other: u32| {
            directions.iter().all(|way| way.dot(point(other) - point(own)) > 0.0)
        };
        let (mut cell, mut count, mut next) = ([farthest[0]; 4], 1, 0);
        while next < count {
            let [start, end] = self.corners[cell[next] as usize].neighbours;
            for &own in &self.neighbours[start as usize..end as usize] {
                if !cell.contains(&own) && !farthest.iter().any(|&other| is_behind(own, other)) {
                    *cell.get_mut(count)? = own;
                    count += 1;
                }
            }
            next += 1;
        }
        Some(cell)
    }

    /// The corner that is farthest in a direction.
    #[inline]
    pub fn support(&self, direction: Vec3<f64>) -> Vec3<f64> {
        if self.map.is_empty() {
            return self.farthest_listed(direction);
        }
        let (d, size) = (direction.to_array(), direction.abs());
        let is_z = (size.z > size.x) & (size.z > size.y);
        let axis = (usize::from(size.y > size.x) + 2 * usize::from(is_z)).min(2);
        let half = 0.5 * self.cells as f64;
        let scale = half / d[axis].abs();
        let cell = |i: usize| ((d[i % 3] * scale + half) as u32 as usize).min(self.cells - 1);
        let side = 2 * axis + usize::from(d[axis] < 0.0);
        let [a, b, c, d] =
            self.map[(side * self.cells + cell(axis + 1)) * self.cells + cell(axis + 2)];
        let point = |corner: u32| self.corners[corner as usize].point;
        if b == CROWDED {
            return point(self.climb(a, direction));
        }
        let with_height = |corner: u32| (corner, point(corner).dot(direction));
        let higher = |(a, own): (u32, f64), (b, other): (u32, f64)| {
            (select_unpredictable(other > own, b, a), if other > own { other } else { own })
        };
        point(
            higher(higher(with_height(a), with_height(b)), higher(with_height(c), with_height(d)))
                .0,
        )
    }

    #[inline(never)]
    fn farthest_listed(&self, direction: Vec3<f64>) -> Vec3<f64> {
        let (mut best, mut height) = (0, f64::NEG_INFINITY);
        for (index, corner) in self.corners.iter().enumerate() {
            let own = corner.point.dot(direction);
            best = select_unpredictable(own > height, index, best);
            height = if own > height { own } else { height };
        }
        self.corners[best].point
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
                at = select_unpredictable(own > height, other, at);
                height = if own > height { own } else { height };
            }
            if at == from {
                return at;
            }
        }
    }
}

/// There must be a point.
fn bounds_of(points: &[[f32; 3]]) -> [Vec3<f64>; 2] {
    let extreme = |pick: fn(f32, f32) -> f32| {
        points.iter().fold(points[0], |all, own| [0, 1, 2].map(|i| pick(all[i], own[i])))
    };
    [extreme(f32::min).into(), extreme(f32::max).into()]
}
