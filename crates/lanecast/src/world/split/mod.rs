//! A world with an object for each part of another's objects.

mod runs;

use super::geometry::Geometry;
use super::kind::Kind;
use super::objects::{Object, Parts};
use super::rows::Rows;
use super::state::World;
use crate::{Error, INVALID_ID, Quality};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use lanecast_dispatch::interrupt;
use std::collections::{HashMap, HashSet};
use std::fmt;
use std::sync::Arc;

/// The group of a part that no filter may take for a member of any.
const NO_GROUP: u32 = INVALID_ID - 1;

/// Some primitives of a geometry, by their indices, and a geometry of just those.
type Piece = (Vec<u32>, Geometry);
type Pieces = Arc<[Arc<Piece>]>;
/// The addresses of a geometry and of its names.
type Key = [usize; 2];

/// The parts of a [`World`], each as an object of its own.
///
/// A part is an object, or one run of its faces that has a name or lies between two that have. Runs of one
/// name are one part if they are connected: if they share a vertex, or their open borders meet at one.
/// Parts are numbered from 0, in the order of their objects and then of their first primitives.
pub struct Split {
    world: World,
    /// For each part, its object and, unless it is all of that, its piece.
    sources: Vec<(u32, Option<Arc<Piece>>)>,
    /// What each geometry became. It holds what its key points to.
    made: HashMap<Key, (Geometry, Option<Parts>, Pieces)>,
}

impl Split {
    /// The world of the parts. Each has its object's transform and mask, and is in its group.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The object and the primitive that a part's primitive came from, if there is one.
    pub fn source(&self, part: u32, primitive: u32) -> Option<[u32; 2]> {
        match self.sources.get(part as usize)? {
            (object, Some(piece)) => Some([*object, *piece.0.get(primitive as usize)?]),
            (object, None) => Some([*object, primitive]),
        }
    }

    /// The parts of some objects.
    ///
    /// # Errors
    /// Too little memory.
    pub fn parts_of(&self, objects: &[u32]) -> Result<Vec<u32>, Error> {
        let end = |object: u32| self.sources.partition_point(|source| source.0 <= object) as u32;
        let start = |object: u32| self.sources.partition_point(|source| source.0 < object) as u32;
        memory::gather(objects.iter().flat_map(|&object| start(object)..end(object)))
    }

    /// It takes what it can from an earlier one, whose geometries have their trees.
    pub(super) fn new(
        whole: &World,
        has_rows: bool,
        earlier: Option<&Self>,
    ) -> Result<Self, Error> {
        let mut world = whole.given_origin.into_iter().fold(World::new(), World::with_origin);
        // No ray is cast at it.
        world.empty = whole.empty.clone().quality(Quality::Fast);
        let mut split = Self { world, sources: Vec::new(), made: HashMap::new() };
        let groups =
            HashSet::<u32>::from_iter(whole.objects.from(0).filter_map(|(_, object)| object.group));
        for (id, object) in whole.objects.from(0) {
            let pieces = match has_names(object) || has_rows && has_many_rows(&object.geometry) {
                true => Some(split.pieces_of(object, earlier)?).filter(|pieces| pieces.len() > 1),
                false => None,
            };
            let own_group = if groups.contains(&id) { NO_GROUP } else { id };
            let group =
                Some(object.group.filter(|&group| group != INVALID_ID).unwrap_or(own_group));
            let part = |geometry: &Geometry| Object {
                geometry: geometry.clone(),
                group,
                parts: None,
                ..*object
            };
            match pieces {
                Some(pieces) => {
                    split.world.objects.add(pieces.iter().map(|piece| part(&piece.1)))?;
                    memory::extend(
                        &mut split.sources,
                        pieces.iter().map(|piece| (id, Some(piece.clone()))),
                    )?;
                }
                None => {
                    split.world.objects.add([part(&object.geometry)].into_iter())?;
                    memory::push(&mut split.sources, (id, None))?;
                }
            }
        }
        Ok(split)
    }

    fn pieces_of(&mut self, object: &Object, earlier: Option<&Self>) -> Result<Pieces, Error> {
        let Object { geometry, parts, .. } = object;
        let key = [
            Arc::as_ptr(&geometry.0).addr(),
            parts.as_ref().map_or(0, |parts| Arc::as_ptr(parts).addr()),
        ];
        let pieces = match self.made.get(&key).or_else(|| earlier?.made.get(&key)) {
            Some((.., pieces)) => pieces.clone(),
            None => pieces(object)?.into_iter().map(Arc::new).collect(),
        };
        self.made.insert(key, (geometry.clone(), parts.clone(), pieces.clone()));
        Ok(pieces)
    }
}

impl fmt::Debug for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Split").field("parts", &self.sources.len()).finish_non_exhaustive()
    }
}

impl World {
    /// Its parts, which are what [`clashes`](Self::clashes) checks against each other.
    ///
    /// # Errors
    /// Too little memory.
    pub fn split_parts(&self) -> Result<Split, Error> {
        in_default(|| Split::new(self, false, None))
    }

    /// The same, but each sphere, box, capsule or cylinder is a part too.
    ///
    /// # Errors
    /// Too little memory.
    pub fn split_parts_and_rows(&self) -> Result<Split, Error> {
        in_default(|| Split::new(self, true, None))
    }
}

/// Whether it is a mesh whose names may divide it.
pub(super) fn has_names(object: &Object) -> bool {
    let is_whole =
        |parts: &Parts| matches!(&parts[..], [(_, run)] if run.len() == object.geometry.len());
    object.geometry.kind() == Kind::Triangles
        && object.parts.as_ref().is_some_and(|parts| !is_whole(parts))
}

fn has_many_rows(geometry: &Geometry) -> bool {
    !matches!(geometry.kind(), Kind::Triangles | Kind::Hull | Kind::Planes | Kind::HeightField)
        && geometry.len() > 1
}

fn pieces(Object { geometry, parts, .. }: &Object) -> Result<Vec<Piece>, Error> {
    let (kind, numbers, faces) = Kind::of(&geometry.0.rounded);
    let mut pieces = Vec::new();
    if kind != Kind::Triangles {
        for row in 0..geometry.len() as u32 {
            interrupt::check()?;
            memory::push(&mut pieces, (vec![row], of_rows(geometry, &[row], &[])?))?;
        }
        return Ok(pieces);
    }
    let named =
        parts.iter().flat_map(|parts| parts.iter()).map(|(name, run)| (name.as_str(), run.clone()));
    let mut numbered = memory::filled(INVALID_ID, numbers.len() / 3)?;
    for part in runs::parts(named, numbers.as_chunks().0, faces)? {
        interrupt::check()?;
        let mut used = memory::with_capacity(3 * part.len())?;
        let mut renumber = |vertex: u32| {
            if numbered[vertex as usize] == INVALID_ID {
                numbered[vertex as usize] = used.len() as u32;
                used.push(vertex);
            }
            numbered[vertex as usize]
        };
        let own =
            memory::collect(part.iter().map(|&face| faces[face as usize].map(&mut renumber)))?;
        used.iter().for_each(|&vertex| numbered[vertex as usize] = INVALID_ID);
        memory::push(&mut pieces, (part, of_rows(geometry, &used, &own)?))?;
    }
    Ok(pieces)
}

/// A geometry of some of another's rows, which are rounded as they were there unless that kept its `f64` ones.
fn of_rows(whole: &Geometry, rows: &[u32], faces: &[[u32; 3]]) -> Result<Geometry, Error> {
    fn chosen<T: Copy>(numbers: &[T], width: usize, rows: &[u32]) -> Result<Vec<T>, Error> {
        let mut chosen = memory::with_capacity(width * rows.len())?;
        rows.iter().for_each(|&row| chosen.extend(&numbers[width * row as usize..][..width]));
        Ok(chosen)
    }
    let (kind, numbers, _) = Kind::of(&whole.0.rounded);
    match &whole.0.precise {
        Some(precise) => {
            let numbers = chosen(precise, kind.width(), rows)?;
            Geometry::with_origin(
                kind,
                Rows::flat(&numbers, kind.width()),
                faces,
                super::geometry::own_origin,
            )
        }
        None => Ok(Geometry::from_rounded(
            &kind.make(&chosen(numbers, kind.width(), rows)?, faces)?,
            whole.0.origin,
        )),
    }
}
