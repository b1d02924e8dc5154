//! Open surfaces that are cut into several objects.
//!
//! Each wall of a room is a sheet by itself. Where the borders of objects meet, they are judged as one
//! surface. If that encloses a space, their sheets are *joined*, and add to the winding number.

use crate::pieces::{Border, BorderEdge, Neighbour, Outline, PieceKind, add_neighbour, encloses};
use crate::pieces::{known_pieces, partner, pieces_of};
use lanecast_bvh::collections::disjoint_sets::SignedSets;
use lanecast_bvh::filter::Filter;
use lanecast_bvh::near_point::NearPoint;
use lanecast_bvh::scene::{Object, SceneTree};
use lanecast_core::{Error, Vec3, memory};
use lanecast_dispatch::interrupt;
use lanecast_scalar::exact::power_of_two;
use std::ops::Range;

type V = Vec3<f64>;

const KINDS: [PieceKind; 2] = [PieceKind::Enclosing, PieceKind::Sheet];

/// Where the borders of a scene's objects meet. What they enclose depends on the filter.
#[derive(Default)]
pub(super) struct Joins {
    /// In the order of their ids and kinds.
    parts: Vec<Part>,
    samples: Vec<Sample>,
    /// Each is named by its part's index and its corners.
    neighbours: Vec<Neighbour<(u32, [u32; 3])>>,
}

/// An object's pieces of one kind.
struct Part {
    id: u32,
    kind: PieceKind,
    samples: Range<usize>,
}

/// An edge that stands for some length of a part's border, in the scene's frame.
struct Sample {
    edge: BorderEdge,
    length: f64,
    neighbours: Range<usize>,
}

impl Joins {
    pub fn new(scene: &SceneTree) -> Result<Self, Error> {
        let mut joins = Self::default();
        for (id, object) in scene.objects().filter(|(_, object)| Filter::NONE.sees(object)) {
            let pieces = pieces_of(&object.geometry)?;
            for kind in KINDS.into_iter().filter(|&kind| pieces.has(kind)) {
                memory::push(&mut joins.parts, Part { id, kind, samples: 0..0 })?;
            }
        }
        let parts = &joins.parts;
        let has_sheets = parts.iter().any(|part| part.kind == PieceKind::Sheet);
        if has_sheets && parts.iter().any(|part| part.id != parts[0].id) {
            (0..parts.len()).try_for_each(|part| joins.sample(scene, part))?;
        }
        Ok(if joins.neighbours.is_empty() { Self::default() } else { joins })
    }

    /// Finds the edges of other objects that are near each sample of a part's border.
    fn sample(&mut self, scene: &SceneTree, part: usize) -> Result<(), Error> {
        interrupt::check()?;
        let Part { id, kind, .. } = self.parts[part];
        let Some(object) = scene.get(id) else { return Ok(()) };
        let first = self.samples.len();
        let mut found = Vec::new();
        for (sampled, length) in &outline(object, kind)?.border {
            let edge = placed_edge(object, sampled);
            let length = length * edge.length() / sampled.edge(object.geometry.mesh()).length();
            let radius = edge.reach() + edge.middle().norm_max() * power_of_two(-23);
            let near = NearPoint { point: edge.middle().rounded(), radius, filter: Filter::NONE };
            scene.for_each_near(None, near, &mut |other_id, face| {
                let Some(other) = scene.get(other_id).filter(|_| other_id != id) else { return };
                let Some(pieces) = known_pieces(&other.geometry) else { return };
                if other.geometry.mesh().is_empty() {
                    return;
                }
                for border in pieces.border_at(face).filter(|edge| edge.is_free()) {
                    if let Some(part) = self.index_of(other_id, pieces.piece_at(face).kind) {
                        let name = (part, border.corners);
                        add_neighbour(&edge, &mut found, name, placed_edge(other, border));
                    }
                }
            });
            let neighbours = self.neighbours.len()..self.neighbours.len() + found.len();
            memory::extend(&mut self.neighbours, found.drain(..))?;
            memory::push(&mut self.samples, Sample { edge, length, neighbours })?;
        }
        self.parts[part].samples = first..self.samples.len();
        Ok(())
    }

    fn index_of(&self, id: u32, kind: PieceKind) -> Option<u32> {
        let key = |part: &Part| (part.id, part.kind as u8);
        self.parts.binary_search_by_key(&(id, kind as u8), key).ok().map(|index| index as u32)
    }

    /// Whether an object has sheets that some filter may join.
    pub fn has(&self, id: u32) -> bool {
        self.index_of(id, PieceKind::Sheet).is_some()
    }

    /// The ids of the objects that may be joined, or that decide whether others are. Some come twice.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        self.parts.iter().map(|part| part.id)
    }

    /// The ids of the objects whose sheets are joined under a filter, in order.
    pub fn joined(&self, scene: &SceneTree, filter: Filter) -> Result<Vec<u32>, Error> {
        let object = |part: u32| {
            scene.get(self.parts[part as usize].id).filter(|object| filter.sees(object))
        };
        let samples = |part: u32| &self.samples[self.parts[part as usize].samples.clone()];
        let partner_of = |sample: &Sample| {
            let near = self.neighbours[sample.neighbours.clone()].iter();
            partner(&sample.edge, near.filter(|neighbour| object(neighbour.name.0).is_some()))
        };
        let mut surfaces = SignedSets::new(self.parts.len())?;
        for part in (0..self.parts.len() as u32).filter(|&part| object(part).is_some()) {
            for other in samples(part).iter().filter_map(partner_of) {
                surfaces.join(part, other.name.0, false);
            }
        }
        let roots = surfaces.into_roots();
        let mut parts = memory::collect(0..self.parts.len() as u32)?;
        parts.sort_unstable_by_key(|&part| (roots[part as usize].to, part));

        let (mut joined, mut faces) = (Vec::new(), Vec::new());
        let is_same = |a: &u32, b: &u32| roots[*a as usize].to == roots[*b as usize].to;
        for surface in parts.chunk_by(is_same).filter(|surface| surface.len() > 1) {
            let mut whole = V::default();
            faces.clear();
            for (&part, object) in surface.iter().filter_map(|part| Some((part, object(*part)?))) {
                let outline = outline(object, self.parts[part as usize].kind)?;
                whole = whole + placed_area(object, outline.area_vector);
                memory::extend(
                    &mut faces,
                    outline.faces.iter().map(|&area| placed_area(object, area)),
                )?;
            }
            let free = surface.iter().flat_map(|&part| samples(part));
            let free = free.filter(|sample| partner_of(sample).is_none());
            if encloses(
                whole,
                faces.iter().copied(),
                free.map(|sample| (sample.edge.inward, sample.length)),
            ) {
                let parts = surface.iter().map(|&part| &self.parts[part as usize]);
                for part in parts.filter(|part| part.kind == PieceKind::Sheet) {
                    memory::push(&mut joined, part.id)?;
                }
            }
        }
        joined.sort_unstable();
        Ok(joined)
    }
}

fn outline(object: &Object, kind: PieceKind) -> Result<&Outline, Error> {
    pieces_of(&object.geometry)?.outline(object.geometry.mesh(), kind)
}

fn placed_edge(object: &Object, border: &Border) -> BorderEdge {
    let mesh = object.geometry.mesh();
    let Some(map) = &object.map else { return border.edge(mesh) };
    let [from, to, third] = border.corners.map(|i| map.point(mesh.vertex(i).into()));
    // A mirror keeps the side that a face looks to, so its edges run the other way.
    BorderEdge::new(if map.determinant() < 0.0 { [to, from, third] } else { [from, to, third] })
}

fn placed_area(object: &Object, area: V) -> V {
    object.map.as_ref().map_or(area, |map| map.normal(area) * map.determinant().abs())
}
