use std::path::PathBuf;

use anyhow::Result;
use lanecast::packet::Kernels;
use lanecast::world::Search;
use lanecast::{Camera, Frustum, Pose, VisibleObjects};
use lanecast_io::{Value, ValueType};

use crate::camera::{CameraOptions, CameraSpec, image_size};
use crate::exit::Usage;
use crate::files;
use crate::input::scene::SceneFiles;
use crate::input::volumes::VolumeFile;
use crate::session::{Session, timed};

type Matrix = [[f64; 4]; 4];

#[derive(clap::Args)]
#[command(mut_group("VolumeFile", |group| group.required(false)))]
#[command(mut_arg("eye", |eye| eye.required(true)), mut_arg("target", |target| target.required(true)))]
pub struct Cull {
    /// Meshes or stored scenes, whose objects hide each other, and any boxes or spheres
    #[arg(value_name = "SCENE", required_unless_present_any = ["boxes", "spheres"])]
    scene: Vec<PathBuf>,
    #[command(flatten)]
    set: Option<VolumeFile>,
    /// With no scene, the view's width over its height
    #[arg(
        long,
        value_name = "A",
        allow_negative_numbers = true,
        required_unless_present = "scene",
        conflicts_with = "scene"
    )]
    aspect: Option<f32>,
    /// The distance of the near plane; with a scene, the least range [default there: 0]
    #[arg(
        long,
        value_name = "N",
        allow_negative_numbers = true,
        required_unless_present = "scene"
    )]
    near: Option<f32>,
    /// The distance of the far plane, or inf; with a scene, the greatest range [default there: inf]
    #[arg(
        long,
        value_name = "F",
        allow_negative_numbers = true,
        required_unless_present = "scene"
    )]
    far: Option<f32>,
    /// With no scene, also cull what passes all six planes but lies beyond an edge or corner
    #[arg(long, conflicts_with = "scene")]
    exact: bool,
    /// With a scene, the image's width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = image_size, requires = "scene")]
    size: [u32; 2],
    /// With a scene, leave out what is smaller on the screen
    #[arg(long, value_name = "N", default_value_t = 0.0, value_parser = pixels,
          allow_negative_numbers = true, requires = "scene")]
    min_pixels: f32,
    /// Only the objects of a stored scene whose masks share a bit with this one hide others
    #[arg(long, value_name = "MASK", requires = "scene")]
    occluders: Option<u32>,
    /// Where to write: NPY if the name ends in .npy, otherwise CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    camera: CameraOptions,
}

impl Cull {
    pub fn run(self, session: &mut Session) -> Result<()> {
        // Check the view first, so that bad usage is reported before a long read.
        let view = self.camera.placed(self.camera.own_origin())?;
        let view = view.ok_or(Usage("cull needs --eye and --target".into()))?;
        match (&self.set, self.aspect) {
            (Some(set), Some(aspect)) => self.by_frustum(set, self.frustum(view, aspect)?, session),
            _ => self.by_occlusion(view, session),
        }
    }

    fn by_frustum(&self, set: &VolumeFile, frustum: Frustum, session: &mut Session) -> Result<()> {
        session.use_files([set.path()].into_iter(), Some(&self.out))?;
        let mut out = files::create_indices(&self.out, &["index"])?;
        session.stats.backend = Kernels::new(session.settings.backend)?.backend();
        let table = set.load(set.path(), session)?;
        session.stage("Culling", None);
        let search = Search::new().backend(session.stats.backend);
        let visible = timed(&mut session.stats.query, || search.cull(&[frustum], table.rows()))?;
        session.progress.finish_and_clear();
        visible[0].iter().try_for_each(|&index| out.write_row(&[Value::U32(index)]))?;
        Ok(out.finish()?)
    }

    fn by_occlusion(&self, view: CameraSpec, session: &mut Session) -> Result<()> {
        let (camera, pose) = self.posed_camera(view).map_err(|error| Usage(error.to_string()))?;
        let files = SceneFiles::of_meshes(&self.scene);
        session.use_files(
            files.paths().chain(self.set.iter().map(VolumeFile::path)),
            Some(&self.out),
        )?;
        let first = if self.set.is_some() { "index" } else { "object" };
        let mut out =
            files::create_table(&self.out, &[(first, ValueType::U32), ("pixels", ValueType::F32)])?;
        let table = self.set.as_ref().map(|set| set.load(set.path(), session)).transpose()?;
        let (loaded, mut visible) = (files.load(session)?, VisibleObjects::new());
        loaded.build(session, |world| world.scene_near(self.camera.eye().unwrap_or_default()))?;
        session.stage("Culling", None);
        timed(&mut session.stats.query, || {
            let query = match &table {
                Some(table) => loaded.world.visible_volumes(&camera, &pose, table.rows()),
                None => loaded.world.visible_objects(&camera, &pose),
            };
            query
                .occluders(self.occluders.unwrap_or(u32::MAX))
                .min_pixels(self.min_pixels)
                .collect(&mut visible)
        })?;
        session.progress.finish_and_clear();
        for (&id, &pixels) in visible.ids().iter().zip(visible.pixels()) {
            out.write_row(&[Value::U32(id), Value::F32(pixels)])?;
        }
        Ok(out.finish()?)
    }

    fn range(&self) -> [f32; 2] {
        [self.near.unwrap_or(0.0), self.far.unwrap_or(f32::INFINITY)]
    }

    fn frustum(&self, view: CameraSpec, aspect: f32) -> Result<Frustum, Usage> {
        let [near, far] = self.range();
        let frustum = Pose::look_at(view.eye, view.target, view.up)
            .and_then(|pose| Frustum::perspective(pose, view.fov, aspect, near, far))
            .and_then(|frustum| frustum.moved(self.camera.own_origin().position()))
            .map_err(|error| Usage(error.to_string()))?;
        Ok(if self.exact { frustum.exact() } else { frustum })
    }

    /// The camera, and the columns of its pose in the user's frame.
    fn posed_camera(&self, view: CameraSpec) -> Result<(Camera, [Matrix; 1]), lanecast::Error> {
        let [near, far] = self.range();
        let (eye, target) = self.camera.eye().zip(self.camera.target()).unwrap_or_default();
        let pose = Pose::look_at_matrix(eye, target, view.up.map(f64::from))?;
        Ok((view.camera(self.size)?.with_range(near, far)?, [pose]))
    }
}

fn pixels(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|&size| size >= 0.0).ok_or("expected a size of zero or more")
}
