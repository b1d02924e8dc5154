//! Building a tree: boxes around the primitives, a binary tree over them, then the wide tree.

mod binary;
mod bounds;
mod emit;
mod morton;
mod refit;
mod sah;
mod spatial;
mod sweep;

use crate::Objects;
use crate::pages::Pages;
use crate::tree::{Kind, Tree};
use bounds::Item;
use lanecast_core::{Error, Quality};
use lanecast_scalar::Primitives;
use lanecast_simd::{Isa, Simd, vectorize};
use rayon::prelude::*;

/// Work on fewer primitives than this is not worth another thread's attention.
const PARALLEL_ITEMS: usize = 4096;

impl Tree {
    /// Builds a tree over everything but planes, on the current rayon pool.
    ///
    /// The tree is the same for any number of threads.
    pub fn build(isa: Isa, objects: &Objects, quality: Quality) -> Result<Self, Error> {
        vectorize!(isa => |s| build(s, objects, quality))
    }
}

fn build<S: Simd>(s: S, objects: &Objects, quality: Quality) -> Result<Tree, Error> {
    let mut items = items(objects);
    let root = (!items.is_empty()).then(|| match quality {
        Quality::Fast => morton::build(s, objects, &items),
        _ => {
            sah::Builder { s, objects, is_thorough: quality == Quality::Best }.build(&mut items, 0)
        }
    });
    drop(items);
    emit::tree(s, objects, root.map(|root| root.subtree))
}

/// An item for each primitive that has bounds.
fn items(objects: &Objects) -> Pages<Item> {
    let bounded = || objects.iter().filter(|(_, all)| !matches!(all, Primitives::Planes(_)));
    let mut items = Pages::zeroed(bounded().map(|(_, all)| all.count()).sum());
    let mut rest = &mut *items;
    for (first_id, primitives) in bounded() {
        let (own, later) = rest.split_at_mut(primitives.count());
        rest = later;
        match primitives {
            Primitives::Triangles { vertices, faces } => fill(own, faces, first_id, |&face, id| {
                Item::triangle(&Primitives::triangle(vertices, face), id)
            }),
            Primitives::Spheres(all) => fill(own, all, first_id, Item::sphere),
            Primitives::Boxes(all) => fill(own, all, first_id, |b, id| Item::new(b, id, Kind::Box)),
            Primitives::Planes(_) => {}
        }
    }
    items
}

fn fill<T: Sync>(
    items: &mut [Item],
    shapes: &[T],
    first_id: u32,
    item: impl Fn(&T, u32) -> Item + Sync,
) {
    for_each_chunk(items, |start, items| {
        for (index, (slot, shape)) in (start..).zip(items.iter_mut().zip(&shapes[start..])) {
            *slot = item(shape, first_id + index as u32);
        }
    });
}

/// Calls `work` with each part of a slice and its offset, on other threads too if it is long.
fn for_each_chunk<T: Send>(values: &mut [T], work: impl Fn(usize, &mut [T]) + Sync) {
    const CHUNK: usize = 4 * PARALLEL_ITEMS;
    if values.len() <= CHUNK {
        return work(0, values);
    }
    values.par_chunks_mut(CHUNK).enumerate().for_each(|(i, chunk)| work(i * CHUNK, chunk));
}

/// Runs both, on two threads if they share enough items.
#[inline]
pub(crate) fn join<A: Send, B: Send>(
    items: usize,
    a: impl FnOnce() -> A + Send,
    b: impl FnOnce() -> B + Send,
) -> (A, B) {
    if items < PARALLEL_ITEMS { (a(), b()) } else { rayon::join(a, b) }
}
