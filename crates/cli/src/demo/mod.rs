//! The built-in scene: a knot of eight strands over a field of columns, with spheres.
//!
//! It has the same bits on every CPU, as it uses only IEEE arithmetic, `libm` and an integer
//! random generator with a fixed seed.

mod field;
mod knot;
mod palette;
mod random;

use lanecast::Geometry;

pub use crate::camera::CameraSpec;
use crate::render::Material;
use palette::color;
pub(crate) use random::Random;

/// The scene's raw data.
///
/// ```
/// let demo = lanecast_cli::demo::Demo::generate();
/// let knot = lanecast::Geometry::triangles(&demo.vertices, &demo.faces)?;
/// let camera = demo.view.camera([1280, 720])?;
/// # Ok::<(), lanecast::Error>(())
/// ```
pub struct Demo {
    /// The positions of the knot.
    pub vertices: Vec<[f32; 3]>,
    /// Its triangles, which form closed tubes and face outwards.
    pub faces: Vec<[u32; 3]>,
    /// `x, y, z, radius`.
    pub spheres: Vec<[f32; 4]>,
    /// The minimum, then the maximum.
    pub boxes: Vec<[f32; 6]>,
    /// The camera.
    pub view: CameraSpec,
    sphere_materials: Vec<Material>,
    box_materials: Vec<Material>,
}

impl Demo {
    /// Makes the scene.
    pub fn generate() -> Self {
        let (vertices, faces) = knot::mesh();
        let mut random = Random::new(8);
        let (boxes, box_materials) = field::columns(&mut random);
        let (spheres, sphere_materials) = field::spheres(&boxes, &mut random);
        let view = CameraSpec {
            eye: [4.6, 6.3, 14.6],
            target: [0.0, 2.6, 0.0],
            up: [0.0, 1.0, 0.0],
            fov: 30.0,
        };
        Self { vertices, faces, spheres, boxes, view, sphere_materials, box_materials }
    }

    /// The knot, the spheres and the boxes.
    pub fn geometries(&self) -> Result<[Geometry; 3], lanecast::Error> {
        let knot = Geometry::triangles(&self.vertices, &self.faces)?;
        Ok([knot, Geometry::spheres(&self.spheres)?, Geometry::boxes(&self.boxes)?])
    }

    /// The objects are the knot, the spheres and the boxes, in that order.
    pub(crate) fn material(&self, object: u32, primitive: u32) -> Material {
        let primitive = primitive as usize;
        match object {
            0 => Material::glazed(color(primitive / knot::FACES_PER_STRAND)),
            1 => self.sphere_materials[primitive],
            _ => self.box_materials[primitive],
        }
    }
}
