//! Each link's signed distance from a scene, and how that changes with the joints.

use super::kinematics::vector;
use super::model::Model;
use super::query::RobotQuery;
use crate::limits::DEFAULT_CONTACT_LIMIT;
use crate::world::query::{Query, Table};
use crate::world::rows::refuse;
use crate::{Bulk, Error, INVALID_ID, Origin};
use lanecast_bvh::options::WalkOptions;
use lanecast_bvh::scene::SceneTree;
use lanecast_core::memory;
use lanecast_dispatch::interrupt;
use lanecast_proximity::bodies::{Part, Placed, Workspace};
use lanecast_proximity::poses::Frame;
use lanecast_scalar::seams::Contact;

/// Fewer links take less time than it does to wake a thread for them.
const SMALLEST_PART: usize = 16;

/// Columns with a row for each link of each configuration. A link that finds nothing has infinities,
/// [`INVALID_ID`] and a gradient of zero.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LinkClearances {
    /// In a collision, it is minus the depth.
    pub distance: Vec<f32>,
    /// On the scene.
    pub point: Vec<[f64; 3]>,
    /// On the link.
    pub body_point: Vec<[f64; 3]>,
    /// The object's id.
    pub object: Vec<u32>,
    /// For each row, the distance's derivative by each joint value.
    pub gradient: Vec<f32>,
}

impl LinkClearances {
    /// Empty columns.
    pub fn new() -> Self {
        Self::default()
    }

    fn clear(&mut self) {
        let Self { distance, point, body_point, object, gradient } = self;
        distance.clear();
        point.clear();
        body_point.clear();
        object.clear();
        gradient.clear();
    }

    fn reserve(&mut self, rows: usize, joints: usize) -> Result<(), Error> {
        Table::reserve(&mut self.distance, rows)?;
        Table::reserve(&mut self.point, rows)?;
        Table::reserve(&mut self.body_point, rows)?;
        Table::reserve(&mut self.object, rows)?;
        memory::resize(&mut self.gradient, rows.saturating_mul(joints), 0.0)
    }

    /// `frames` are those of the joints, in the scene.
    fn push(
        &mut self,
        model: &Model,
        (link, frames): (usize, &[Frame]),
        nearest: Option<Contact>,
        origin: Origin,
    ) {
        let row = self.distance.len();
        self.object.push(nearest.map_or(INVALID_ID, |contact| contact.ids.object));
        self.distance
            .push(nearest.map_or(f32::INFINITY, |contact| contact.separation.gap as f32 + 0.0));
        let Some(Contact { separation, .. }) = nearest else {
            self.point.push([f64::INFINITY; 3]);
            return self.body_point.push([f64::INFINITY; 3]);
        };
        let (on_link, origin) = (separation.flipped().point, vector(origin.position()));
        self.point.push((separation.point + origin).to_array());
        self.body_point.push((on_link + origin).to_array());
        let gradient = &mut self.gradient[row * model.chain.value_count..];
        for (index, joint) in model.chain.below(&model.link_mounts[link]) {
            let Frame([.., axis, pivot]) = frames[index as usize];
            let velocity = if joint.is_sliding { axis } else { axis.cross(on_link - pivot) };
            gradient[joint.source as usize] +=
                (joint.multiplier * separation.normal.dot(velocity)) as f32;
        }
    }
}

impl Query<'_, RobotQuery<'_>> {
    /// Finds each link's signed distance from the scene, and its gradient in joint space.
    ///
    /// A link that touches something has the depth of its deepest [solid](crate::PlacedBodies::solid) contact with that.
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions), or a query with no scene. `results` is then empty.
    pub fn link_clearances(self, results: &mut LinkClearances) -> Result<(), Error> {
        let RobotQuery { robot, values, is_alone, within, .. } = self.question;
        let model = &*robot.0;
        let (links, joints) = (model.link_names.len(), model.chain.value_count);
        let within = within.unwrap_or(f32::INFINITY);
        results.clear();
        let outcome = self.run(&["within"], |block, options, base| {
            crate::queries::check_distance(within)?;
            if is_alone {
                return refuse("a link's clearance is from a scene, and there is none".into());
            }
            let rows = self.count.saturating_mul(links);
            results.reserve(rows, joints)?;
            let work = |_, first: usize, found: &mut [Option<Contact>]| {
                let mut frames = Vec::new();
                for (row, nearest) in (first..).zip(found) {
                    if row == first || row % links == 0 {
                        interrupt::check()?;
                        model.chain.frames(&values[row / links * joints..], &mut frames);
                    }
                    let scene = (&*block.scene.tree, options.get(row / links));
                    *nearest = model.nearest(row % links, (base, &frames), scene, within)?;
                }
                Ok(())
            };
            let (mut found, mut frames) = (Vec::new(), Vec::new());
            Bulk::new(rows, SMALLEST_PART, work)
                .with_options(options.unfiltered())
                .collect(&mut found)?;
            for (configuration, found) in found.chunks(links).enumerate() {
                model.chain.frames(&values[configuration * joints..], &mut frames);
                frames.iter_mut().for_each(|frame| *frame = base.after(frame));
                for (link, &nearest) in found.iter().enumerate() {
                    results.push(model, (link, &frames), nearest, block.origin);
                }
            }
            Ok(())
        });
        outcome.inspect_err(|_| results.clear())
    }
}

impl Model {
    /// The nearest or deepest contact of a link's parts, with its point in the scene's frame.
    fn nearest(
        &self,
        link: usize,
        (base, frames): (&Frame, &[Frame]),
        (scene, options): (&SceneTree, WalkOptions<'_>),
        within: f32,
    ) -> Result<Option<Contact>, Error> {
        let mut best: Option<Contact> = None;
        for (index, part) in
            self.parts.iter().enumerate().filter(|(_, part)| part.link as usize == link)
        {
            let [x, y, z, position] = base.after(&self.chain.parts[index].frame(frames)).rounded();
            let placed = Placed::in_scene(
                Part::new(index as u32, part.rounded.shared(), [x, y, z], position),
                scene,
                options,
            );
            let most = best.map_or(within, |best| (best.separation.gap as f32).max(0.0));
            let Some(mut contact) = placed.clearance(most, None) else { continue };
            if contact.separation.gap <= 0.0 {
                contact = deepest(&placed)?.unwrap_or(contact);
            }
            contact.separation.point = contact.separation.point + placed.body.position;
            if best.is_none_or(|best| contact.separation.gap < best.separation.gap) {
                best = Some(contact);
            }
        }
        Ok(best)
    }
}

/// The deepest contact with any object that a part touches. One that only holds the part, as a room does, has none.
fn deepest(placed: &Placed<'_>) -> Result<Option<Contact>, Error> {
    Workspace::with(|space| {
        space.objects.get_mut().clear();
        placed.overlaps(0.0, false, &space.objects)?;
        let touched = memory::copy(space.objects.get_mut().sorted())?;
        placed.solid_contacts(0.0, DEFAULT_CONTACT_LIMIT, space)?;
        let contacts = space
            .contacts
            .iter()
            .filter(|contact| touched.binary_search(&contact.ids.object).is_ok());
        Ok(contacts.min_by(|a, b| a.separation.gap.total_cmp(&b.separation.gap)).copied())
    })
}
