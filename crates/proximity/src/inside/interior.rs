//! What the inside test keeps for a scene.

use super::joins::Joins;
use super::open_pieces::{known_border, open_border, open_edges};
use super::openings::Openings;
use crate::pieces::{BoxTree, PieceKind, pieces_of};
use crate::winding::{BorderTree, Item, MultipoleTree};
use lanecast_bvh::boxes::{EMPTY, union};
use lanecast_bvh::collections::lazy::Lazy;
use lanecast_bvh::filter::{Condition, Filter};
use lanecast_bvh::scene::{Object, SceneTree};
use lanecast_core::{Aabb, Error, INVALID_ID, memory};
use lanecast_simd::winding::BLOCK;

/// What the first inside test learns about a scene. Objects are *unplaced* if they have no transform.
pub(crate) struct Interior {
    /// The box around the unplaced meshes that a ray must be counted through.
    pub(super) bounds: Aabb,
    /// Whether any unplaced mesh has a tree of its own, as an instance does.
    pub(super) has_unplaced_instances: bool,
    /// The tree over the unplaced meshes that have cracked pieces.
    pub cracked: BoxTree,
    /// The border of the unplaced meshes' open pieces. Where they meet, their borders cancel.
    pub(super) border: BorderTree,
    /// The ids of the placed meshes whose open pieces wind. Only those reach past their boxes.
    pub(super) open: Vec<u32>,
    /// The tree over the meshes in `open`, with one in each leaf.
    pub(super) open_tree: MultipoleTree,
    /// Whether it has sheets that are not joined.
    has_sheets: bool,
    pub has_open_pieces: bool,
    joins: Joins,
    openings: Lazy<Option<Openings>>,
    /// The ids of the objects whose sheets are joined, if no filter leaves one out.
    joined: Vec<u32>,
    /// The ids of the objects that those borders may depend on, and their distinct masks and groups.
    sources: Vec<u32>,
    masks: Vec<u32>,
    groups: Vec<u32>,
}

/// A scene's open pieces, as one filter sees them.
pub(crate) struct FilteredInterior<'a> {
    pub interior: &'a Interior,
    pub filter: Filter<'a>,
    /// None if the filter hides no open mesh, so that the interior's borders apply.
    pub(super) cut: Option<FilteredBorders>,
}

/// Replaces the interior's borders when a filter hides an open mesh.
pub(super) struct FilteredBorders {
    joined: Vec<u32>,
    /// The ids of the meshes that pass, and whose open pieces wind. Each brings its own border.
    pub open: Vec<u32>,
}

impl Interior {
    pub fn new(scene: &SceneTree) -> Result<Self, Error> {
        let joins = Joins::new(scene)?;
        let joined = joins.joined(scene, Filter::NONE)?;
        let mut sources = memory::gather(joins.ids())?;
        let (mut bounds, mut has_unplaced_instances) = (EMPTY, false);
        let (mut has_sheets, mut has_open_pieces) = (false, false);
        let (mut cracked, mut edges, mut open, mut wholes) = Default::default();
        for (id, object) in scene.objects().filter(|(_, object)| Filter::NONE.sees(object)) {
            let geometry = &object.geometry;
            let pieces = pieces_of(geometry)?;
            let is_joined = joined.binary_search(&id).is_ok();
            let winds = is_joined || pieces.has(PieceKind::Enclosing);
            has_sheets |= !is_joined && pieces.has(PieceKind::Sheet);
            has_open_pieces |= winds || has_sheets || pieces.has(PieceKind::Sideless);
            if winds {
                memory::push(&mut sources, id)?;
            }
            let may_count = winds || pieces.has(PieceKind::Closed) || joins.has(id);
            let Some(own_bounds) = geometry.bounds().filter(|_| may_count) else { continue };
            if let Some(map) = &object.map {
                if winds
                    && let border = open_border(geometry, is_joined)?
                    && !border.is_empty()
                {
                    memory::push(&mut open, id)?;
                    memory::push(&mut wholes, border.whole.placed(map))?;
                }
                continue;
            }
            bounds = union(&bounds, &own_bounds);
            has_unplaced_instances |= !scene.shared.holds(id);
            if pieces.has_cracks {
                memory::push(&mut cracked, (id, own_bounds))?;
            }
            open_edges(geometry, is_joined)?.try_for_each(|edge| memory::push(&mut edges, edge))?;
        }

        let items = wholes.iter().enumerate().map(|(i, whole)| Item::new(i, whole.bounds, BLOCK));
        let (open_tree, _) = MultipoleTree::new(memory::collect(items)?, |items| {
            Ok((open[items[0].index as usize], wholes[items[0].index as usize]))
        })?;
        let sources = distinct(sources);
        let values = |value: fn(&Object) -> u32| {
            memory::gather(sources.iter().filter_map(|&id| scene.get(id)).map(value)).map(distinct)
        };
        Ok(Self {
            bounds,
            has_unplaced_instances,
            cracked: BoxTree::new(cracked)?,
            border: BorderTree::new(edges.into_iter(), bounds)?,
            open,
            open_tree,
            has_sheets,
            has_open_pieces,
            joins,
            openings: Lazy::default(),
            joined,
            masks: values(|object| object.mask)?,
            groups: values(|object| object.label().group)?,
            sources,
        })
    }

    /// None if the scene has too many.
    pub(super) fn openings(&self, scene: &SceneTree) -> Result<Option<&Openings>, Error> {
        self.openings.get_or_make(|| Openings::new(scene, &self.joins)).map(Option::as_ref)
    }

    pub fn view<'a>(
        &'a self,
        scene: &SceneTree,
        filter: Filter<'a>,
    ) -> Result<FilteredInterior<'a>, Error> {
        let is_cut = filter.conditions().any(|Condition { mask, ignored }| {
            self.masks.iter().any(|source| source & mask == 0)
                || (ignored != INVALID_ID && self.groups.binary_search(&ignored).is_ok())
        });
        if !is_cut {
            return Ok(FilteredInterior { interior: self, filter, cut: None });
        }
        let mut cut =
            FilteredBorders { joined: self.joins.joined(scene, filter)?, open: Vec::new() };
        for &id in &self.sources {
            let is_joined = cut.joined.binary_search(&id).is_ok();
            if let Some(object) = scene.get(id).filter(|object| filter.sees(object))
                && !open_border(&object.geometry, is_joined)?.is_empty()
            {
                memory::push(&mut cut.open, id)?;
            }
        }
        Ok(FilteredInterior { interior: self, filter, cut: Some(cut) })
    }
}

impl FilteredInterior<'_> {
    /// Whether there may be sheets that are not joined.
    pub fn has_sheets(&self) -> bool {
        self.interior.has_sheets || (self.cut.is_some() && !self.interior.joined.is_empty())
    }

    /// Whether an object's sheets enclose a space together with other objects.
    #[inline]
    pub fn is_joined(&self, id: u32) -> bool {
        self.cut
            .as_ref()
            .map_or(&self.interior.joined, |cut| &cut.joined)
            .binary_search(&id)
            .is_ok()
    }

    /// The border of an object's open pieces, in its own frame, if it is among those that wind.
    pub(super) fn border_of<'s>(&self, scene: &'s SceneTree, id: u32) -> Option<&'s BorderTree> {
        known_border(&scene.get(id)?.geometry, self.is_joined(id))
    }
}

/// What the inside test sees under a filter. The first call finds the pieces of every mesh.
pub(crate) fn inside_view<'a>(
    scene: &'a SceneTree,
    filter: Filter<'a>,
) -> Result<FilteredInterior<'a>, Error> {
    scene.interior.get_or_make(|| Interior::new(scene))?.view(scene, filter)
}

fn distinct(mut values: Vec<u32>) -> Vec<u32> {
    values.sort_unstable();
    values.dedup();
    values
}
