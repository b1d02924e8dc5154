//! The primitive of a scene that has the least of a measure: a distance, or a time of contact.

use super::object::Object;
use crate::{Error, ErrorKind, INVALID_ID, Scene};
use lanecast_accel::measure::Search;
use lanecast_core::error;
use lanecast_scalar::measure::Measure;
use lanecast_scalar::{with_placed, with_primitive};
use lanecast_simd::Isa;

/// The value, the object and the primitive, which is also their order.
type Best = (f64, u32, u32);

impl Scene {
    /// Refuses a scene in which distances cannot be measured.
    pub(crate) fn check_measurable(&self) -> Result<(), Error> {
        let Some(id) = self.ellipsoids else { return Ok(()) };
        let message = format!(
            "object {id}: its transform makes its spheres ellipsoids, which only rays can be cast at"
        );
        Err(error(ErrorKind::Unsupported, message))
    }

    /// The object and primitive, through the trees.
    pub(crate) fn least<M: Search>(&self, isa: Option<Isa>, measure: &M) -> Option<(u32, u32)> {
        let mut best = (M::MOST, INVALID_ID, INVALID_ID);
        self.plane_objects().for_each(|(id, object)| measure_each(measure, id, object, &mut best));
        if let Some((value, id)) = self.merged.tree.least(isa, None, measure, best.0) {
            let (object, primitive) = self.merged.objects.locate(id);
            lower(&mut best, (value, object, primitive));
        }
        if !self.instances.crowd.list.is_empty() {
            let visit = |index: u32, best: &mut Best| {
                let instance = &self.instances.crowd.list[index as usize];
                if let Some((value, primitive)) =
                    instance.mesh.tree.least(isa, instance.map.as_ref(), measure, best.0)
                {
                    lower(best, (value, instance.object, primitive));
                }
            };
            // The instance with the best box goes first, so that its result rules out most others.
            let first =
                self.instances.crowd.tree.least(isa, None, measure, best.0).map(|(_, index)| index);
            first.into_iter().for_each(|index| visit(index, &mut best));
            let mut others = Vec::new();
            self.instances.crowd.tree.within(isa, measure, best.0, &mut others);
            others
                .into_iter()
                .filter(|&index| Some(index) != first)
                .for_each(|index| visit(index, &mut best));
        }
        (best.1 != INVALID_ID).then_some((best.1, best.2))
    }

    /// The same, by testing every primitive.
    pub(crate) fn least_of_all<M: Measure>(&self, measure: &M) -> Option<(u32, u32)> {
        let mut best = (M::MOST, INVALID_ID, INVALID_ID);
        self.objects().for_each(|(id, object)| measure_each(measure, id, object, &mut best));
        (best.1 != INVALID_ID).then_some((best.1, best.2))
    }
}

fn measure_each<M: Measure>(measure: &M, id: u32, object: &Object, best: &mut Best) {
    for index in 0..object.primitives().count() {
        let value = with_primitive!(object.primitives(), index, |shape| with_placed!(
            shape,
            &object.map,
            |body| measure.of(&body, 0.0)
        ));
        lower(best, (M::reported(value), id, index as u32));
    }
}

fn lower(best: &mut Best, found: Best) {
    if found < *best {
        *best = found;
    }
}
