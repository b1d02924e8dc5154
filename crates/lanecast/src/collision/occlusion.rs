//! Occlusion culling.

use super::volumes::Volumes;
use crate::setters::{options_setter, run_setters};
use crate::{Camera, Error, ErrorKind, Filter, Scene};
use lanecast_broad::VolumeSlice;
use lanecast_bvh::options::QueryOptions;
use lanecast_bvh::scene::Filters;
use lanecast_core::{error, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_rays::Subjects;
use lanecast_scalar::occlusion::View;
use lanecast_simd::Isa;

impl Scene {
    /// Starts a search for the objects that a camera may see. Each that owns a pixel of its image is kept.
    ///
    /// An object in the frustum is hidden if, at every pixel of its [box](Self::object_bounds)'s rectangle
    /// grown by one, an occluder is nearer along the line of sight than all of that box. Planes are always kept.
    ///
    /// ```
    /// use lanecast::{Camera, Geometry, Pose, Scene, VisibleObjects};
    ///
    /// let mut builder = Scene::builder();
    /// let wall = builder.add(&Geometry::boxes(&[[-4.0, -4.0, -6.0, 4.0, 4.0, -5.0]])?);
    /// builder.add(&Geometry::spheres(&[[0.0, 0.0, -20.0, 1.0]])?);
    /// let camera = Camera::pinhole(Pose::IDENTITY, 90.0, [640, 480])?;
    /// let mut visible = VisibleObjects::new();
    /// builder.build()?.visible_objects(&camera).collect(&mut visible)?;
    /// assert_eq!((visible.ids(), visible.pixels()[0].round()), (&[wall][..], 384.0));
    /// # Ok::<(), lanecast::Error>(())
    /// ```
    pub fn visible_objects(&self, camera: &Camera) -> OcclusionQuery<'_> {
        let view = camera.projection();
        let options = self.options();
        OcclusionQuery {
            scene: self,
            view,
            volumes: None,
            occluders: None,
            min_pixels: 0.0,
            options,
        }
    }

    /// The same for boxes or spheres, which the scene's objects hide, and which hide nothing themselves.
    pub fn visible_volumes<'a>(
        &'a self,
        camera: &Camera,
        volumes: impl Into<Volumes<'a>>,
    ) -> OcclusionQuery<'a> {
        OcclusionQuery { volumes: Some(volumes.into().0), ..self.visible_objects(camera) }
    }
}

/// Occlusion culling. Chain the options, then call [`collect`](Self::collect).
#[derive(Clone, Debug)]
#[must_use = "culling does nothing until it is collected"]
pub struct OcclusionQuery<'a> {
    pub(crate) scene: &'a Scene,
    pub(crate) view: View,
    pub(crate) volumes: Option<VolumeSlice<'a>>,
    pub(crate) occluders: Option<u32>,
    pub(crate) min_pixels: f32,
    options: QueryOptions<'a>,
}

impl<'a> OcclusionQuery<'a> {
    run_setters!(options);
    options_setter!('a, options);

    /// Only the objects whose masks share a bit with this one hide others. By default all do. An occluder
    /// has two sides, and must pass the scene's [filter](Scene::filtered).
    pub fn occluders(self, mask: u32) -> Self {
        Self { occluders: Some(mask), ..self }
    }

    /// Leaves out whatever has a smaller [size](VisibleObjects::pixels). It still hides others.
    pub fn min_pixels(self, min_pixels: f32) -> Self {
        Self { min_pixels, ..self }
    }

    /// Replaces the contents of `visible`.
    ///
    /// # Errors
    /// A least size that is negative or NaN, an invalid volume, over 2³⁰ volumes, over 1,024 threads, a back
    /// end that this CPU lacks, or too little memory. `visible` is then empty.
    pub fn collect(self, visible: &mut VisibleObjects) -> Result<(), Error> {
        let Self { scene, view, min_pixels, options, .. } = self;
        visible.fill(|seen| {
            self.check()?;
            let subjects = match self.volumes {
                None => Subjects::Objects(scene.filter()),
                Some(VolumeSlice::Boxes(all)) => {
                    Subjects::Volumes(lanecast_rays::Volumes::Boxes(all))
                }
                Some(VolumeSlice::Spheres(all)) => {
                    Subjects::Volumes(lanecast_rays::Volumes::Spheres(all))
                }
            };
            let occluders = self.occluding_scene();
            let mut options: QueryOptions<'_> = options;
            options.filters = Filters::new(&occluders.filters);
            lanecast_rays::Occlusion { scene: &scene.tree, view, options, subjects, min_pixels }
                .run(seen)
        })
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        if self.min_pixels.is_nan() || self.min_pixels < 0.0 {
            let message =
                format!("the least size is {} pixels; it must be 0 or more", self.min_pixels);
            return Err(error(ErrorKind::InvalidArgument, message));
        }
        self.options.check()?;
        let isa = self.options.isa().unwrap_or(Isa::PORTABLE);
        self.volumes.map_or(Ok(()), |volumes| volumes.check(isa, self.options.threads))
    }

    /// The scene, as the depth image sees it.
    pub(crate) fn occluding_scene(&self) -> Scene {
        let mut scene = self.scene.filtered(Filter::new().mask(self.occluders.unwrap_or(u32::MAX)));
        scene.filters = scene.filters.two_sided();
        scene
    }
}

/// What a camera may see. Keep it from one frame to the next.
#[derive(Clone, Debug, Default)]
pub struct VisibleObjects {
    ids: Vec<u32>,
    pixels: Vec<f32>,
    both: Vec<(u32, f32)>,
}

impl VisibleObjects {
    /// An empty buffer.
    pub fn new() -> Self {
        Self::default()
    }

    /// The sorted ids of the objects, or the indices of the volumes.
    pub fn ids(&self) -> &[u32] {
        &self.ids
    }

    /// For each, the longer side of its box's or sphere's rectangle on the screen, to choose a level of detail
    /// by. The part that is off the screen counts, up to the image's longer side. Planes have that size, and
    /// so does whatever reaches a pinhole's own plane.
    pub fn pixels(&self) -> &[f32] {
        &self.pixels
    }

    /// Replaces its contents with the ids and sizes that `find` lists.
    pub(crate) fn fill(
        &mut self,
        find: impl FnOnce(&mut Vec<(u32, f32)>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let Self { ids, pixels, both } = self;
        ids.clear();
        pixels.clear();
        both.clear();
        in_default(|| find(both))?;
        memory::reserve(pixels, both.len())?;
        memory::extend(ids, both.iter().map(|found| found.0))?;
        memory::extend(pixels, both.iter().map(|found| found.1))
    }
}
