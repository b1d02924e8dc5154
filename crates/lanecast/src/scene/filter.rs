use super::built::Scene;
use lanecast_bvh::filter::{Condition, Side};

/// Which objects and faces a scene's queries see. See [`Scene::filtered`].
///
/// It holds one mask, one group and one side, and setting one again replaces it. To apply two,
/// filter the scene twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    condition: Condition,
    side: Side,
}

impl Filter {
    /// One that changes nothing.
    pub const fn new() -> Self {
        Self { condition: Condition::NONE, side: Side::Both }
    }

    /// Sees only the objects whose masks share a bit with this one.
    pub const fn mask(self, mask: u32) -> Self {
        Self { condition: Condition { mask, ..self.condition }, ..self }
    }

    /// Leaves out the objects that were put in a [group](crate::SceneBuilder::set_group). If the
    /// scene has none, it leaves out the object with this id, unless that is in another group.
    /// [`INVALID_ID`](crate::INVALID_ID) leaves out none.
    pub const fn ignore(self, group: u32) -> Self {
        Self { condition: Condition { ignored: group, ..self.condition }, ..self }
    }

    /// Lets rays hit only the [front](crate::Hit::front) of a face. Other queries have no side.
    pub const fn front_faces(self) -> Self {
        Self { side: Side::Front, ..self }
    }

    /// Lets rays hit only the back of a face, or a solid where they leave it.
    pub const fn back_faces(self) -> Self {
        Self { side: Side::Back, ..self }
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::new()
    }
}

impl Scene {
    /// This scene, with queries that answer as if it held only what passes a filter. That costs as
    /// little as a clone.
    ///
    /// The filter narrows any earlier one, and a query's own masks and groups narrow it further.
    /// What describes the scene, such as [`ids`](Self::ids) and [`bounds`](Self::bounds), is not
    /// filtered, and nor is a scene that is built from an [`edit`](Self::edit).
    ///
    /// ```
    /// use lanecast::{Filter, Geometry, Ray, Scene};
    ///
    /// let mut builder = Scene::builder();
    /// let robot = builder.add(&Geometry::spheres(&[[0.0, 0.0, 0.0, 1.0]])?);
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
    /// let others = builder.build()?.filtered(Filter::new().ignore(robot));
    /// assert_eq!(others.cast(Ray::new([0.0; 3], [0.0, 0.0, 1.0])).unwrap().t(), 4.0);
    /// assert_eq!(others.closest_point([0.0; 3])?.unwrap().distance(), 4.0);
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    #[must_use]
    pub fn filtered(&self, filter: Filter) -> Self {
        Self { filters: self.filters.narrowed(filter.condition, filter.side), ..self.clone() }
    }
}
