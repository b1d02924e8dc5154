use super::built::Scene;
use lanecast_accel::scene::{self, Side};

/// Which objects and faces a scene's queries see. See [`Scene::filtered`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter(scene::Filter);

impl Filter {
    /// One that changes nothing.
    pub const fn new() -> Self {
        Self(scene::Filter::NONE)
    }

    /// Sees only the objects whose masks share a bit with this one.
    pub const fn mask(self, mask: u32) -> Self {
        Self(scene::Filter { mask, ..self.0 })
    }

    /// Leaves out the objects of one [group](crate::SceneBuilder::set_group).
    /// [`INVALID_ID`](crate::INVALID_ID) leaves out none.
    pub const fn ignore(self, group: u32) -> Self {
        Self(scene::Filter { ignored: group, ..self.0 })
    }

    /// Lets rays hit only the [front](crate::Hit::front) of a face. Other queries have no side.
    pub const fn front_faces(self) -> Self {
        Self(scene::Filter { side: Side::Front, ..self.0 })
    }

    /// Lets rays hit only the back of a face, or a solid where they leave it.
    pub const fn back_faces(self) -> Self {
        Self(scene::Filter { side: Side::Back, ..self.0 })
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
    /// The filter replaces any earlier one, and a query's own mask or groups replace the filter's.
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
        Self { filter: filter.0, ..self.clone() }
    }
}
