use std::path::PathBuf;

use anyhow::Result;
use lanecast::packet::Kernels;
use lanecast::world::Search;
use lanecast::{Frustum, Pose};
use lanecast_io::Value;

use crate::camera::CameraOptions;
use crate::exit::Usage;
use crate::files;
use crate::input::volumes::VolumeFile;
use crate::session::{Session, timed};

#[derive(clap::Args)]
#[command(mut_arg("eye", |eye| eye.required(true)), mut_arg("target", |target| target.required(true)))]
pub struct Cull {
    #[command(flatten)]
    set: VolumeFile,
    /// The view's width over its height
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    aspect: f32,
    /// The distance of the near plane
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    near: f32,
    /// The distance of the far plane, or inf
    #[arg(long, value_name = "F", allow_negative_numbers = true)]
    far: f32,
    /// Also cull what passes all six planes but lies beyond an edge or corner
    #[arg(long)]
    exact: bool,
    /// Where to write: NPY if the name ends in .npy, otherwise CSV; - is standard output
    #[arg(long, value_name = "FILE", default_value = "-")]
    out: PathBuf,
    #[command(flatten)]
    camera: CameraOptions,
}

impl Cull {
    pub fn run(self, session: &mut Session) -> Result<()> {
        // Check the view first, so that bad usage is reported before a long read.
        let frustum = self.frustum()?;
        session.use_files([self.set.path()].into_iter(), Some(&self.out))?;
        let mut out = files::create_indices(&self.out, &["index"])?;
        session.stats.backend = Kernels::new(session.settings.backend)?.backend();
        let table = self.set.load(self.set.path(), session)?;
        session.stage("Culling", None);
        let search = Search::new().backend(session.stats.backend);
        let visible = timed(&mut session.stats.query, || search.cull(&[frustum], table.rows()))?;
        session.progress.finish_and_clear();
        visible[0].iter().try_for_each(|&index| out.write_row(&[Value::U32(index)]))?;
        Ok(out.finish()?)
    }

    fn frustum(&self) -> Result<Frustum, Usage> {
        let origin = self.camera.own_origin();
        let view =
            self.camera.placed(origin)?.ok_or(Usage("cull needs --eye and --target".into()))?;
        let frustum = Pose::look_at(view.eye, view.target, view.up)
            .and_then(|pose| Frustum::perspective(pose, view.fov, self.aspect, self.near, self.far))
            .and_then(|frustum| frustum.moved(origin.position()))
            .map_err(|error| Usage(error.to_string()))?;
        Ok(if self.exact { frustum.exact() } else { frustum })
    }
}
