//! The bodies that can be placed in a world.

use super::geometry::Geometry;
use crate::{Error, Origin};
use lanecast_core::memory;

/// Geometries that move apart from each other, such as a robot's links, and the pairs of them to check.
///
/// It is [`crate::Assembly`] for `f64` geometry and poses.
#[derive(Clone, Debug)]
pub struct Assembly {
    parts: Vec<Geometry>,
    pub(super) rounded: crate::Assembly,
    pub(super) origins: Vec<Origin>,
}

impl Assembly {
    /// From parts, and pairs of indices into them.
    ///
    /// # Errors
    /// Those of [`crate::Assembly::new`].
    pub fn new(parts: &[Geometry], pairs: &[[u32; 2]]) -> Result<Self, Error> {
        let mut rounded = memory::with_capacity(parts.len())?;
        let mut origins = memory::with_capacity(parts.len())?;
        for part in parts {
            let (geometry, origin) = part.rounded()?;
            rounded.push(geometry.clone());
            origins.push(origin);
        }
        Ok(Self {
            parts: memory::copy(parts)?,
            rounded: crate::Assembly::new(&rounded, pairs)?,
            origins,
        })
    }

    /// Its parts.
    pub fn parts(&self) -> &[Geometry] {
        &self.parts
    }

    /// Its pairs, sorted, each with the lower index first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        self.rounded.pairs()
    }
}

/// What [`World::place`](super::World::place) takes.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Body<'a> {
    /// It takes one pose at a time.
    Geometry(&'a Geometry),
    /// It takes a pose for each part.
    Assembly(&'a Assembly),
}

impl<'a> From<&'a Geometry> for Body<'a> {
    fn from(geometry: &'a Geometry) -> Self {
        Self::Geometry(geometry)
    }
}

impl<'a> From<&'a Assembly> for Body<'a> {
    fn from(assembly: &'a Assembly) -> Self {
        Self::Assembly(assembly)
    }
}
