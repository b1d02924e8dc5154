//! Building a tree: boxes around the primitives, a binary tree over them, then the wide tree.

mod binary;
mod binned;
mod bounds;
mod clipper;
mod cut;
mod effort;
mod emit;
mod grid;
mod morton;
mod plan;
mod sah;
mod sample;
mod spatial;

pub use plan::TreePlan;

use super::layout::Tree;
use super::objects::Objects;
use crate::collections::huge_pages::HugePages;
use crate::parallel::for_each_chunk;
use binary::Forks;
use bounds::Item;
use effort::Effort;
use lanecast_core::{Error, Quality};
use lanecast_scalar::{Kind, Primitive, with_primitives};
use lanecast_simd::{Isa, Simd8, vectorize};

impl Tree {
    /// Builds a tree over everything but planes, on the current rayon pool.
    ///
    /// The tree is the same for any number of threads. A height field must be alone in it.
    pub fn build(isa: Isa, objects: &Objects, quality: Quality) -> Result<Self, Error> {
        if let Some(field) = objects.iter().find_map(|(_, all)| all.height_field()) {
            let mut tree = grid::tree(isa, field)?;
            tree.note_flats(true);
            return tree.checked(objects);
        }
        let items = items(objects, Some)?;
        let effort = match quality {
            Quality::Fast => None,
            Quality::Best => Some(Effort::best(&items)),
            _ => Some(Effort::balanced(&items)),
        };
        Self::over_primitives(isa, objects, items, effort)
    }

    /// Builds a tree in which each primitive is whole, and so in one leaf.
    pub(crate) fn build_unsplit(isa: Isa, objects: &Objects) -> Result<Self, Error> {
        Self::over_primitives(isa, objects, items(objects, Some)?, Some(Effort::PLAIN))
    }

    fn over_primitives(
        isa: Isa,
        objects: &Objects,
        items: HugePages<Item>,
        effort: Option<Effort>,
    ) -> Result<Self, Error> {
        let may_split = effort.as_ref().is_some_and(|effort| effort.spare > 0);
        let mut tree = vectorize!(isa => |s| build(s, objects, items, effort))?;
        tree.may_have_splits = may_split;
        tree.note_flats(!objects.has_flat_solid());
        Ok(tree)
    }

    /// Builds a tree with no leaves: each primitive's box is a child of a node, as a
    /// [`Link::item`](super::link::Link::item).
    pub(crate) fn build_over_items(isa: Isa, objects: &Objects) -> Result<Self, Error> {
        vectorize!(isa => |s| build(s, objects, items(objects, |_| None)?, Some(Effort::PLAIN)))
    }
}

/// With no effort, it is the quick builder's tree.
fn build<S: Simd8>(
    s: S,
    objects: &Objects,
    mut items: HugePages<Item>,
    effort: Option<Effort>,
) -> Result<Tree, Error> {
    let mut forks = Forks::default();
    let root = match &effort {
        _ if items.is_empty() => None,
        None => Some(morton::build(s, objects, &mut forks, &items)?),
        Some(effort) => Some(sah::Builder { s, objects, effort }.build(&mut forks, &mut items, 0)),
    };
    drop(items);
    forks.failure.take().map_or(Ok(()), Err)?;
    emit::tree(s, objects, &forks, root.map(|root| root.subtree))?.checked(objects)
}

/// An item for each primitive that has bounds. `leaf_kind` says which kind of leaf it goes in.
fn items(objects: &Objects, leaf_kind: fn(Kind) -> Option<Kind>) -> Result<HugePages<Item>, Error> {
    let bounded = || objects.iter().filter(|(_, all)| all.kind().is_some());
    let mut items = HugePages::zeroed(bounded().map(|(_, all)| all.count()).sum())?;
    let mut rest = &mut *items;
    for (first_id, primitives) in bounded() {
        let object_items = lanecast_dispatch::take(&mut rest, primitives.count());
        let kind = primitives.kind().and_then(leaf_kind);
        with_primitives!(primitives, |get| for_each_chunk(object_items, |start, items| {
            for (index, item) in (start..).zip(items) {
                *item = Item::new(&get(index).bounds(), first_id + index as u32, kind);
            }
        }))?;
    }
    Ok(items)
}
