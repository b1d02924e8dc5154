//! Occlusion culling in a world.

use super::poses::POSE_WIDTHS;
use super::query::Query;
use super::routes::Positions;
use super::rows::{Rows, refuse};
use super::state::World;
use super::volumes::Rounded;
use crate::{Camera, Error, Origin, VisibleObjects};

/// The part of a [`Query`] that is about what a camera may see.
#[derive(Clone, Copy, Debug)]
pub struct OcclusionQuery<'a> {
    camera: &'a Camera,
    pose: Rows<'a>,
    volumes: Option<Rows<'a>>,
    occluders: u32,
    min_pixels: f32,
}

impl World {
    /// Starts a search for the objects that a camera may see from one [pose](Rows::pose), in place of its
    /// own. See [`Scene::visible_objects`](crate::Scene::visible_objects).
    pub fn visible_objects<'a>(
        &self,
        camera: &'a Camera,
        pose: impl Into<Rows<'a>>,
    ) -> Query<'a, OcclusionQuery<'a>> {
        let pose = pose.into();
        let routes = pose.check_width("poses", &POSE_WIDTHS).and_then(|()| match pose.len() {
            1 => self.route(Positions {
                count: 1,
                are_f32: pose.is_f32(),
                get: |_| pose.position(0),
            }),
            count => refuse(format!("there are {count} poses; culling takes one")),
        });
        Query::new(
            routes,
            1,
            OcclusionQuery { camera, pose, volumes: None, occluders: u32::MAX, min_pixels: 0.0 },
        )
    }

    /// The same for boxes of 6 numbers or spheres of 4, which its objects hide.
    pub fn visible_volumes<'a>(
        &self,
        camera: &'a Camera,
        pose: impl Into<Rows<'a>>,
        volumes: impl Into<Rows<'a>>,
    ) -> Query<'a, OcclusionQuery<'a>> {
        let mut query = self.visible_objects(camera, pose);
        query.question.volumes = Some(volumes.into());
        query
    }
}

impl Query<'_, OcclusionQuery<'_>> {
    /// See [`OcclusionQuery::occluders`](crate::OcclusionQuery::occluders).
    pub fn occluders(mut self, mask: u32) -> Self {
        self.question.occluders = mask;
        self
    }

    /// See [`OcclusionQuery::min_pixels`](crate::OcclusionQuery::min_pixels).
    pub fn min_pixels(mut self, min_pixels: f32) -> Self {
        self.question.min_pixels = min_pixels;
        self
    }

    /// Replaces the contents of `visible`.
    ///
    /// # Errors
    /// A pose that is bad or not alone, or those of [`World::scene`] and of
    /// [`OcclusionQuery::collect`](crate::OcclusionQuery::collect).
    pub fn collect(self, visible: &mut VisibleObjects) -> Result<(), Error> {
        let OcclusionQuery { camera, pose, volumes, occluders, min_pixels } = self.question;
        visible.fill(|_| self.options.check_one_filter())?;
        self.for_each_block(1, |block| {
            let camera =
                &camera.clone().with_pose(pose.rigid(0)?.about(Origin::ZERO, block.origin)?);
            let volumes = volumes.map(|rows| Rounded::new(rows, block.origin)).transpose()?;
            let query = match &volumes {
                Some(volumes) => block.scene.visible_volumes(camera, volumes.volumes()),
                None => block.scene.visible_objects(camera),
            };
            query
                .with_options(block.common)
                .occluders(occluders)
                .min_pixels(min_pixels)
                .collect(visible)
        })
    }
}
