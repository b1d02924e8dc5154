//! The tree over a height field. Its shape follows from the grid, so nothing is sorted.

use crate::collections::huge_pages::HugePages;
use crate::parallel::for_each_chunk;
use crate::tree::layout::{SPARE_LINES, Tree};
use crate::tree::link::{ARITY, Line, Link};
use crate::tree::node::Node;
use crate::tree::patches::{PATCH, Patches, grid_order};
use lanecast_core::Error;
use lanecast_scalar::height_field::HeightField;
use lanecast_simd::Isa;
use std::sync::Arc;

/// The nodes at one depth, row by row.
#[derive(Clone, Copy)]
struct Level {
    /// How many rows and columns of them there are.
    count: [usize; 2],
    /// The same for the children of each, as powers of two.
    child_bits: [u32; 2],
}

pub(super) fn tree(isa: Isa, field: &Arc<HeightField>) -> Result<Tree, Error> {
    let levels = levels(field);
    let nodes: usize = levels.iter().map(|level| level.count[0] * level.count[1]).sum();
    let patches = Patches::new(isa, field, nodes * Node::LINES + SPARE_LINES)?;
    let mut below = Patches::count(field);
    let mut lines = HugePages::<Line>::zeroed(patches.first_line + below[0] * below[1])?;
    for_each_chunk(&mut lines[patches.first_line..], |start, lines| {
        (patches.first_line + start..).zip(lines).for_each(|(at, line)| *line = patches.line(at));
    })?;
    let mut end = nodes * Node::LINES;
    let mut children = (patches.first_line, 1);
    for Level { count, child_bits: [row_bits, column_bits] } in levels {
        let start = end - count[0] * count[1] * Node::LINES;
        let (above, later) = lines.split_at_mut(end);
        let child = |row: usize, column: usize| {
            let link = Link::node(children.0 + (row * below[1] + column) * children.1);
            let lines = &later[link.line() - end..];
            let room = &mut None;
            let node = match children.1 {
                Node::LINES => &bytemuck::cast_slice(&lines[..Node::LINES])[0],
                _ => patches.node(link, &lines[0], room),
            };
            (link, Node::whole(node))
        };
        let order = grid_order(column_bits);
        for_each_chunk(
            bytemuck::cast_slice_mut(&mut above[start..]),
            |first, nodes: &mut [Node]| {
                for (index, node) in (first..).zip(nodes) {
                    *node = Node { order, ..Node::EMPTY };
                    for lane in 0..ARITY {
                        let row = ((index / count[1]) << row_bits) + (lane >> column_bits);
                        let column =
                            ((index % count[1]) << column_bits) + lane % (1 << column_bits);
                        if row < below[0]
                            && column < below[1]
                            && let (link, bounds) = child(row, column)
                            && bounds.min[0] <= bounds.max[0]
                        {
                            node.set(lane, link, &bounds);
                        }
                    }
                }
            },
        )?;
        (end, children, below) = (start, (start, Node::LINES), count);
    }
    let bounds = field.bounds();
    let patches = Some(Box::new(patches));
    Ok(Tree { lines, bounds, may_have_splits: false, spares: None, patches })
}

/// From the parents of the patches up to the root. Each is as nearly square as it can be.
fn levels(field: &HeightField) -> Vec<Level> {
    let step =
        |all: &[f32]| (f64::from(all[all.len() - 1]) - f64::from(all[0])) / (all.len() - 1) as f64;
    let mut sides = [step(field.ys()) * PATCH[0] as f64, step(field.xs()) * PATCH[1] as f64];
    let mut count = Patches::count(field);
    let mut levels = Vec::new();
    while levels.is_empty() || count != [1, 1] {
        let mut child_bits = [0; 2];
        for _ in 0..ARITY.ilog2() {
            let axis = usize::from(count[0] == 1 || (count[1] > 1 && sides[1] < sides[0]));
            count[axis] = count[axis].div_ceil(2);
            sides[axis] *= 2.0;
            child_bits[axis] += 1;
        }
        levels.push(Level { count, child_bits });
    }
    levels
}
