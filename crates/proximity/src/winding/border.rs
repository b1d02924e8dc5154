//! What the border of some meshes adds to a ray's count of crossings, to make their winding number.
//! See [`of_edge`](lanecast_scalar::winding::of_edge).
//!
//! For a closed loop that the ray stays clear of, that is the winding number of any surface that
//! spans the loop. So a far group of loops counts as the multipole of the fans that span them.

use super::loops::{Loops, edges_of};
use super::multipole::Multipole;
use super::multipole_tree::{Item, MultipoleTree};
use lanecast_bvh::boxes::around_points;
use lanecast_core::{Aabb, Error, memory};
use lanecast_simd::winding::{BLOCK, Edges};

/// A tree over the border's loops, each of whose leaves is a block of edges.
pub(crate) struct BorderTree {
    pub tree: MultipoleTree,
    pub edges: Vec<Edges>,
    /// The multipole of the whole border, in a box that holds the meshes. It stands for them
    /// outside that box.
    pub whole: Multipole,
}

impl BorderTree {
    /// Joins up some edges, on the calling thread. `bounds` holds the meshes that they are of.
    pub fn new(border: impl Iterator<Item = [[f32; 3]; 2]>, bounds: Aabb) -> Result<Self, Error> {
        let loops = Loops::new(&memory::gather(border.flatten())?, BLOCK)?;
        let item =
            |i| Item::new(i, around_points(loops.get(i).iter().copied()), loops.get(i).len());
        let mut edges = Vec::new();
        let (tree, mut whole) =
            MultipoleTree::new(memory::collect((0..loops.count()).map(item))?, |items| {
                let group_loops = items.iter().map(|item| loops.get(item.index as usize));
                memory::push(&mut edges, block(group_loops.clone().flat_map(edges_of)))?;
                let fans =
                    group_loops.map(Multipole::fan).fold(Multipole::default(), Multipole::merged);
                Ok((edges.len() as u32 - 1, fans))
            })?;
        whole.bounds = bounds;
        Ok(Self { tree, edges, whole })
    }

    /// Whether there is none, as the meshes are closed.
    pub fn is_empty(&self) -> bool {
        self.edges.is_empty()
    }
}

/// One of some surfaces that span a border together.
pub(crate) struct Cap {
    pub bounds: Aabb,
    /// Over 4π.
    pub area: f64,
    pub edges: Edges,
}

pub(crate) fn each_cap(
    border: impl Iterator<Item = [[f32; 3]; 2]>,
    mut found: impl FnMut(Cap) -> Result<(), Error>,
) -> Result<(), Error> {
    let loops = Loops::new(&memory::gather(border.flatten())?, BLOCK)?;
    (0..loops.count()).map(|index| loops.get(index)).try_for_each(|points| {
        let fan = Multipole::fan(points);
        found(Cap { bounds: fan.bounds, area: fan.area, edges: block(edges_of(points)) })
    })
}

/// The spare lanes hold edges of no length, which add nothing.
fn block(mut edges: impl Iterator<Item = [[f32; 3]; 2]>) -> Edges {
    let (mut rows, mut edge) = (Edges::default(), [[0.0; 3]; 2]);
    for lane in 0..BLOCK {
        edge = edges.next().unwrap_or([edge[1]; 2]);
        rows.iter_mut().zip(edge.as_flattened()).for_each(|(row, &x)| row[lane] = x);
    }
    rows
}
