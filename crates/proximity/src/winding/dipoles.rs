//! Winding numbers through a tree, with a far group of triangles taken as one dipole: Barill and
//! others, "Fast Winding Numbers for Soups and Clouds" (2018).
//!
//! Each sum comes with a bound on its error, from the remainder of the dipole's Taylor series.
//! The approximation depends on the tree, so this has one of its own, which is the same for every
//! back end and quality.

use lanecast_core::{Error, Triangle, Vec3, memory};
use lanecast_scalar::winding::{Estimate, of_triangle};

const LEAF: usize = 4;

/// A mesh's triangles in the order of a balanced binary tree, and its nodes, depth first.
pub struct WindingTree {
    triangles: Vec<Triangle>,
    nodes: Vec<Dipole>,
}

#[derive(Clone, Copy, Default)]
struct Dipole {
    center: Vec3<f64>,
    /// The sum of the triangles' normals times their areas, over 4π.
    moment: Vec3<f64>,
    radius: f64,
    area: f64,
    /// The size of the series' next term, at a distance of 1.
    bend: f64,
    /// The size of all later terms, at a distance of 1 from the group's sphere.
    spread: f64,
    /// A leaf's triangles; empty for a fork.
    range: [u32; 2],
    /// The size of its subtree.
    nodes: u32,
}

impl WindingTree {
    /// Builds it on the calling thread.
    pub fn new(triangles: impl Iterator<Item = Triangle>) -> Result<Self, Error> {
        let mut triangles = memory::gather(triangles)?;
        // Every leaf but the last is full.
        let mut nodes = memory::with_capacity(2 * triangles.len().div_ceil(LEAF))?;
        if !triangles.is_empty() {
            grow(&mut triangles, 0, &mut nodes);
        }
        Ok(Self { triangles, nodes })
    }

    /// The winding number at a point, and a bound on its error. Groups more than `far` times their
    /// radius away, which must be over 1, are dipoles.
    pub fn winding(&self, point: Vec3<f64>, far: f64) -> Estimate {
        let (mut sum, mut error, mut i) = (0.0, 0.0, 0);
        while let Some(node) = self.nodes.get(i) {
            let step = node.center - point;
            let square = step.dot(step);
            if square > (far * node.radius) * (far * node.radius) {
                let distance = square.sqrt();
                let (cube, gap) = (square * distance, distance - node.radius);
                sum += node.moment.dot(step) / cube;
                error += node.bend / cube + node.spread / ((gap * gap) * (gap * gap));
                i += node.nodes as usize;
            } else {
                let members = &self.triangles[node.range[0] as usize..node.range[1] as usize];
                sum += members.iter().map(|triangle| of_triangle(triangle, point)).sum::<f64>();
                i += 1;
            }
        }
        Estimate { value: sum, error }
    }
}

fn grow(triangles: &mut [Triangle], start: usize, nodes: &mut Vec<Dipole>) -> Dipole {
    let place = nodes.len();
    nodes.push(Dipole::default());
    let mut node = if triangles.len() <= LEAF {
        let range = [start as u32, (start + triangles.len()) as u32];
        Dipole { range, ..triangles.iter().map(dipole).reduce(merge).unwrap_or_default() }
    } else {
        let middle = |t: &Triangle, axis: usize| {
            f64::from(t.a[axis]) + f64::from(t.b[axis]) + f64::from(t.c[axis])
        };
        let spread = |axis: usize| {
            let sample =
                triangles.iter().step_by(triangles.len().div_ceil(64)).map(|t| middle(t, axis));
            sample.clone().fold(f64::MIN, f64::max) - sample.fold(f64::MAX, f64::min)
        };
        let axis = (0..3).max_by(|&a, &b| spread(a).total_cmp(&spread(b))).unwrap_or(0);
        let at = triangles.len().div_ceil(2 * LEAF) * LEAF;
        triangles.select_nth_unstable_by(at, |a, b| middle(a, axis).total_cmp(&middle(b, axis)));
        let (first, second) = triangles.split_at_mut(at);
        merge(grow(first, start, nodes), grow(second, start + at, nodes))
    };
    let corners = triangles
        .iter()
        .flat_map(|t| [t.a, t.b, t.c])
        .map(|corner| Vec3::from(corner) - node.center);
    node.radius = corners.map(|step| step.dot(step)).fold(0.0, f64::max).sqrt();
    [node.bend, node.spread] = remainder(triangles, node.center);
    node.nodes = (nodes.len() - place) as u32;
    nodes[place] = node;
    node
}

/// A group's `bend` and `spread`. The second derivative of `1 / r` has a Frobenius norm of `√6 / r³`,
/// and the third is at most `6 / r⁴` along any unit vectors.
fn remainder(triangles: &[Triangle], center: Vec3<f64>) -> [f64; 2] {
    let (mut rows, mut inertia) = ([Vec3::<f64>::default(); 3], 0.0);
    for triangle in triangles {
        let term = dipole(triangle);
        let step = term.center - center;
        for (row, along) in rows.iter_mut().zip(step.to_array()) {
            *row = *row + term.moment * along;
        }
        let arms = [triangle.a, triangle.b, triangle.c].map(|v| Vec3::from(v) - term.center);
        inertia += term.area * (step.dot(step) + squares(arms) / 12.0);
    }
    [(6.0 * squares(rows)).sqrt(), 3.0 * inertia]
}

fn squares(vectors: [Vec3<f64>; 3]) -> f64 {
    vectors.iter().map(|v| v.dot(*v)).sum()
}

fn dipole(triangle: &Triangle) -> Dipole {
    let [a, b, c] = [triangle.a, triangle.b, triangle.c].map(Vec3::from);
    let moment = (b - a).cross(c - a) * (0.125 / std::f64::consts::PI);
    Dipole {
        center: (a + b + c) * (1.0 / 3.0),
        moment,
        area: moment.dot(moment).sqrt(),
        ..Dipole::default()
    }
}

fn merge(a: Dipole, b: Dipole) -> Dipole {
    let area = a.area + b.area;
    let center = a.center + (b.center - a.center) * if area > 0.0 { b.area / area } else { 0.5 };
    Dipole { center, moment: a.moment + b.moment, area, ..Dipole::default() }
}
