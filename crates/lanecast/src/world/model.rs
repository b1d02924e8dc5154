//! Adding a model's meshes to a world.

use super::geometry::Geometry;
use super::kind::Kind;
use super::objects::{Object, Parts};
use super::poses::Matrix;
use super::rows::Rows;
use super::state::{World, origin_for, share_origin};
use crate::Error;
use crate::scene::{Flattening, flatten};
use lanecast_core::memory;
use lanecast_dispatch::float_mode::in_default;
use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

/// One placement of a mesh, for [`World::add_model`].
#[derive(Clone, Debug)]
pub struct Placement {
    mesh: usize,
    matrix: Matrix,
    parts: Option<Parts>,
}

impl Placement {
    /// From a mesh's index, and the four columns of an affine matrix, which may be singular.
    pub fn new(mesh: usize, matrix: [[f64; 4]; 4]) -> Self {
        Self { mesh, matrix, parts: None }
    }

    /// Names runs of its triangles, which must be in order. Placements can share the list.
    #[must_use]
    pub fn with_parts(self, parts: Arc<Vec<(String, Range<u32>)>>) -> Self {
        Self { parts: (!parts.is_empty()).then_some(parts), ..self }
    }
}

/// The objects that a model became.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Added {
    /// One for each placement, in order.
    pub ids: Range<u32>,
    /// Those whose matrices are singular. Rays hit only what keeps an area.
    pub flattened: Vec<u32>,
}

impl World {
    /// Adds an object for each placement, by the rules of [`place_meshes`](crate::place_meshes). A mesh is
    /// its vertices and its triangles. One that is placed with no transform is static scenery.
    ///
    /// # Errors
    /// Those of that call.
    pub fn add_model(
        &mut self,
        meshes: &[(Rows<'_>, &[[u32; 3]])],
        placements: &[Placement],
    ) -> Result<Added, Error> {
        meshes.iter().try_for_each(|(vertices, _)| vertices.check_width("vertices", &[3]))?;
        let flattenings = flatten(
            meshes
                .iter()
                .map(|(rows, faces)| ((0..rows.len()).map(move |index| rows.get(index)), *faces)),
            placements.iter().map(|placement| (placement.mesh, placement.matrix)),
        )?;
        let mut shared = self.shared_origins.clone();
        // A mesh that is static may have another origin than its instances.
        let mut made: Vec<[Option<Geometry>; 2]> = memory::filled([None, None], meshes.len())?;
        let mut objects = memory::with_capacity(placements.len())?;
        let mut flattened = Vec::new();
        let mut copies = HashMap::new();
        for (index, (placement, flattening)) in placements.iter().zip(flattenings).enumerate() {
            let mut object = match flattening.map(|boxed| *boxed) {
                Some(Flattening { geometry, origin, matrix }) => {
                    memory::push(&mut flattened, self.objects.next_id.wrapping_add(index as u32))?;
                    // Placements that shrink to a point share their triangles.
                    let copy = copies.entry(Arc::as_ptr(geometry.shared()));
                    let copy = copy.or_insert_with(|| Geometry::from_rounded(&geometry, origin));
                    Object { matrix, ..Object::new(copy.clone()) }
                }
                None => {
                    let matrix = in_default(|| Rows::from(&[placement.matrix]).transform(0))?;
                    let is_instance = matrix != super::poses::IDENTITY;
                    let (rows, faces) = meshes[placement.mesh];
                    let geometry = match &mut made[placement.mesh] {
                        [Some(geometry), _]
                            if is_instance && geometry.0.origin == crate::Origin::ZERO =>
                        {
                            geometry.clone()
                        }
                        [Some(geometry), _] if !is_instance => geometry.clone(),
                        [_, Some(geometry)] if is_instance => geometry.clone(),
                        slots => {
                            let (given, others) = if is_instance {
                                (None, &[][..])
                            } else {
                                (self.given_origin, &shared[..])
                            };
                            let origin = |extent, is_f32| origin_for(extent, is_f32, given, others);
                            let geometry =
                                Geometry::with_origin(Kind::Triangles, rows, faces, origin)
                                    .map_err(|cause| {
                                        super::rows::in_element("placement", index, cause)
                                    })?;
                            slots[usize::from(is_instance)].insert(geometry).clone()
                        }
                    };
                    if !is_instance {
                        share_origin(&mut shared, &geometry);
                    }
                    Object { matrix, is_instance, ..Object::new(geometry) }
                }
            };
            object.parts = placement.parts.clone();
            objects.push(object);
        }
        let ids = self.objects.add(objects.into_iter())?;
        self.shared_origins = shared;
        Ok(Added { ids, flattened })
    }
}
