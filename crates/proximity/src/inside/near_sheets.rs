//! The faces of sheets at a point's nearest place. Points that have one nearest triangle share a search for them.

use super::interior::FilteredInterior;
use super::sheets::{is_behind, meeting_radius, sheet_face};
use crate::distance::Nearest;
use lanecast_bvh::near_point::NearPoint;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::body::Place;
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Kind, Primitive};
use lanecast_simd::Isa;

type V = Vec3<f64>;

/// So many triangles are remembered, as a power of two.
const SLOT_BITS: u32 = 10;
/// A search for a whole triangle is repaid after about so many points.
const FEWEST_USES: u32 = 3;
/// The tree is quicker than a longer list.
const LONGEST_LIST: usize = 48;
/// A search gives up after so many primitives.
const MOST_TRIED: usize = 512;

#[derive(Default)]
pub(super) struct NearSheets {
    /// There are none until [`share`](Self::share).
    slots: Vec<Slot>,
    faces: Vec<(u32, u32)>,
}

/// What is known about one triangle.
#[derive(Clone, Default)]
struct Slot {
    triangle: (u32, u32),
    uses: u32,
    /// The list serves the points whose squared distance is under this.
    reach: f64,
    /// The faces of sheets that may meet it, in order.
    list: Vec<Listed>,
}

#[derive(Clone, Copy)]
struct Listed {
    face: (u32, u32),
    /// The centre and the half size of its box.
    bounds: [V; 2],
}

impl NearSheets {
    /// From now on, points under one filter share their searches.
    pub fn share(&mut self) -> Result<(), Error> {
        memory::resize(&mut self.slots, 1 << SLOT_BITS, Slot::default())
    }

    /// The filter has changed.
    pub fn forget(&mut self) {
        self.slots.clear();
    }

    /// Whether a sheet is at a point's nearest place, and the point is behind it.
    pub fn is_behind(
        &mut self,
        scene: &SceneTree,
        isa: Option<Isa>,
        view: &FilteredInterior<'_>,
        point: V,
        nearest: Nearest,
    ) -> bool {
        let hash = (nearest.primitive ^ nearest.object.rotate_left(16)).wrapping_mul(0x9e37_79b9);
        let slot = self.slots.get_mut((hash >> (32 - SLOT_BITS)) as usize);
        match slot.and_then(|slot| slot.list_for(scene, isa, view, nearest)) {
            Some([]) => false,
            Some(list) => is_behind(scene, view, point, nearest, |place, radius| {
                let is_near = move |&&Listed { bounds: [center, half], .. }: &&Listed| {
                    let gaps = (place - center).abs() - half;
                    gaps.x.max(gaps.y).max(gaps.z) <= 2.0 * radius
                };
                list.iter().filter(is_near).map(|listed| listed.face)
            }),
            None => is_behind(scene, view, point, nearest, |place, radius| {
                let faces = &mut self.faces;
                faces.clear();
                let near =
                    NearPoint { point: place.rounded(), radius: 2.0 * radius, filter: view.filter };
                scene.for_each_near(isa, near, &mut |id, face| faces.push((id, face)));
                faces.sort_unstable();
                faces.dedup();
                faces.iter().copied()
            }),
        }
    }
}

impl Slot {
    #[inline]
    fn list_for(
        &mut self,
        scene: &SceneTree,
        isa: Option<Isa>,
        view: &FilteredInterior<'_>,
        nearest: Nearest,
    ) -> Option<&[Listed]> {
        if self.triangle != (nearest.object, nearest.primitive) {
            self.triangle = (nearest.object, nearest.primitive);
            self.uses = 0;
            self.reach = 0.0;
        }
        self.uses = self.uses.saturating_add(1);
        if self.uses == FEWEST_USES {
            self.reach = self.search(scene, isa, view, nearest.value.sqrt()).unwrap_or(0.0);
        }
        (nearest.value < self.reach).then_some(&self.list)
    }

    /// Fills the list for points at about this distance, and returns its reach.
    fn search(
        &mut self,
        scene: &SceneTree,
        isa: Option<Isa>,
        view: &FilteredInterior<'_>,
        distance: f64,
    ) -> Option<f64> {
        let (id, index) = self.triangle;
        let object =
            scene.get(id).filter(|object| object.primitives().kind() == Some(Kind::Triangles))?;
        let triangle = object.geometry.mesh().triangle(index).widen();
        let [center, half] =
            box_of(&object.map.as_ref().map_or(triangle, |map| triangle.place(map)));
        let size = (center.abs() + half).norm_max();
        if size > 1e37 {
            return None;
        }
        let farthest = 256.0 * (distance + size);
        let radius = 4.0 * meeting_radius(size, farthest);
        let near = NearPoint { point: center.rounded(), radius, filter: view.filter };
        let (list, mut tried) = (&mut self.list, 0);
        list.clear();
        let is_whole = scene.all_near(isa, near, half.rounded(), &mut |id, face| {
            let sheet = sheet_face(scene, view, id, face);
            list.extend(
                sheet.map(|sheet| Listed { face: (id, face), bounds: box_of(&sheet.corners) }),
            );
            tried += 1;
            tried <= MOST_TRIED && list.len() <= LONGEST_LIST
        });
        list.sort_unstable_by_key(|listed| listed.face);
        list.dedup_by_key(|listed| listed.face);
        is_whole.then_some(farthest * farthest)
    }
}

/// The centre and the half size of a triangle's box, which has room for their rounding.
fn box_of(&TriangleBody { a, b, c }: &TriangleBody<f64>) -> [V; 2] {
    let [a, b, c] = [a, b, c].map(V::to_array);
    let [x, y, z] = [0, 1, 2].map(|i| [a[i].min(b[i]).min(c[i]), a[i].max(b[i]).max(c[i])]);
    let (low, high) = (V::new(x[0], y[0], z[0]), V::new(x[1], y[1], z[1]));
    [(low + high) * 0.5, (high - low) * (0.5 + 1e-9)]
}
