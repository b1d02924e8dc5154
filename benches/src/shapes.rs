//! The primitives that rays are cast at.

use anyhow::{Result, bail};
use lanecast::{Capsule, Geometry};

use crate::Mesh;

pub enum Shapes {
    Mesh(Mesh),
    /// Centre, then radius.
    Spheres(Vec<[f32; 4]>),
    Capsules(Vec<Capsule>),
}

impl Shapes {
    pub fn count(&self) -> usize {
        match self {
            Self::Mesh(mesh) => mesh.faces.len(),
            Self::Spheres(spheres) => spheres.len(),
            Self::Capsules(capsules) => capsules.len(),
        }
    }

    pub fn mesh(&self) -> Result<&Mesh> {
        match self {
            Self::Mesh(mesh) => Ok(mesh),
            _ => bail!("this row needs a mesh"),
        }
    }

    pub fn geometry(&self) -> Result<Geometry> {
        Ok(match self {
            Self::Mesh(mesh) => mesh.geometry()?,
            Self::Spheres(spheres) => Geometry::spheres(spheres)?,
            Self::Capsules(capsules) => Geometry::capsules(capsules)?,
        })
    }
}
