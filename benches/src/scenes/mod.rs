//! Generated scenes.

mod cad;
mod game;
mod instanced;
mod interior;
mod layouts;
mod surfaces;
mod terrain;
mod walkers;

pub use cad::cad;
pub use game::{Frame, Game, Placement};
pub use instanced::{InstancedScene, Matrix, rock};
pub use interior::interior;
pub use layouts::{Instance, Layout, Model, Shape, Variety};
pub use terrain::{Heights, terrain};
pub use walkers::Walkers;

#[cfg(test)]
mod tests {
    use glam::Vec3;
    use lanecast::Quality;

    use super::*;
    use crate::scene_of;

    #[test]
    fn each_scene_fills_most_of_its_picture() {
        for (mesh, view) in [cad(), interior(), terrain()] {
            let scene = scene_of(&mesh.geometry().unwrap(), Quality::Fast, 1).unwrap();
            let camera = view.camera(32).unwrap();
            let hits = camera.rays().filter_map(|ray| scene.cast(ray)).count();
            assert!(hits > 32 * 32 / 2, "{hits}");
        }
    }

    #[test]
    fn a_third_of_cad_triangles_are_long_and_thin() {
        let (mesh, _) = cad();
        let is_thin = |&face: &usize| {
            let [a, b, c] = mesh.corners(face);
            let longest = [b - a, c - b, a - c].map(Vec3::length).into_iter().fold(0.0, f32::max);
            let height = (b - a).cross(c - a).length() / longest;
            longest > 10.0 * height
        };
        let thin = (0..mesh.faces.len()).filter(is_thin).count();
        assert!(3 * thin > mesh.faces.len(), "{thin} of {}", mesh.faces.len());
    }
}
