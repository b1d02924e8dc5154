use super::frustum::{Frustum, Prepared};
use super::volumes::Volumes;
use crate::Scene;
use crate::setters::{options_setter, run_setters};
use bytemuck::TransparentWrapper;
use lanecast_broad::{CullLists, CullQuery};
use lanecast_core::{Containment, Error};

/// Starts to cull volumes against one [`Frustum`], or against several in one pass.
///
/// ```
/// use lanecast::{Frustum, Pose, Sphere, Visible, cull};
///
/// let pose = Pose::look_at([0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])?;
/// let cascades = [
///     Frustum::perspective(pose, 60.0, 1.5, 0.1, 10.0)?,
///     Frustum::perspective(pose, 60.0, 1.5, 10.0, 100.0)?,
/// ];
/// let spheres = [-5.0, 5.0, 10.0].map(|z| Sphere::new([0.0, 0.0, z], 1.0));
/// let mut visible = Visible::new();
/// cull(&cascades, &spheres).visible(&mut visible)?;
/// assert_eq!((visible.get(0), visible.get(1)), (&[1, 2][..], &[2][..]));
/// # Ok::<(), lanecast::Error>(())
/// ```
pub fn cull<'a>(
    frusta: &'a (impl AsRef<[Frustum]> + ?Sized),
    volumes: impl Into<Volumes<'a>>,
) -> Cull<'a> {
    Cull(CullQuery::new(Prepared::wrap_slice(frusta.as_ref()), volumes.into().0))
}

impl Scene {
    /// Starts to cull the scene's own objects, by their [boxes](Self::object_bounds). The visible ones
    /// are listed by id, and the classes are in the order of [`ids`](Self::ids).
    ///
    /// Planes cross every frustum. An object that has no primitives, or that does not pass the
    /// scene's [filter](Self::filtered), is outside.
    pub fn cull<'a>(&'a self, frusta: &'a (impl AsRef<[Frustum]> + ?Sized)) -> Cull<'a> {
        let frusta = Prepared::wrap_slice(frusta.as_ref());
        Cull(CullQuery::in_scene(frusta, &self.tree, self.options()))
    }
}

/// Frustum culling. Chain the options, then call [`visible`](Self::visible) or
/// [`classify`](Self::classify).
#[derive(Clone, Debug)]
#[must_use = "culling does nothing until a result is asked for"]
pub struct Cull<'a>(pub(super) CullQuery<'a, Prepared>);

impl<'a> Cull<'a> {
    run_setters!(0.options);
    options_setter!('a, 0.options);

    /// Lists the volumes that are not outside, and replaces the contents of `visible`.
    ///
    /// # Errors
    /// An invalid volume, over 2³⁰ volumes, over 1,024 threads, or a back end that this CPU lacks.
    /// The result is then left as it was. Too little memory may leave it empty.
    pub fn visible(self, visible: &mut Visible) -> Result<(), Error> {
        self.0.visible(&mut visible.0)
    }

    /// Finds where each volume lies, and replaces the contents of `classes`.
    ///
    /// # Errors
    /// As for [`visible`](Self::visible).
    pub fn classify(self, classes: &mut Classes) -> Result<(), Error> {
        self.0.classify(&mut classes.0)
    }
}

/// The visible volumes of each frustum. Keep it from one frame to the next.
#[derive(Clone, Debug, Default)]
pub struct Visible(CullLists<u32>);

impl Visible {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sorted indices that one frustum sees; empty if there is no such frustum. From a
    /// [`BroadPhase`](crate::BroadPhase), they are ids, in the order of its `ids`.
    pub fn get(&self, frustum: usize) -> &[u32] {
        self.0.get(frustum)
    }
}

/// Where each volume lies for each frustum. Keep it from one frame to the next.
#[derive(Clone, Debug, Default)]
pub struct Classes(CullLists<Containment>);

impl Classes {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The classes for one frustum, in the order of the volumes or of
    /// [`BroadPhase::ids`](crate::BroadPhase::ids); empty if there is no such frustum.
    pub fn get(&self, frustum: usize) -> &[Containment] {
        self.0.get(frustum)
    }
}
