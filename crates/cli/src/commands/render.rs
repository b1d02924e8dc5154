use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lanecast_io::OutputFile;

use crate::camera::{CameraOptions, image_size};
use crate::demo::Demo;
use crate::input::scene::{Loaded, SceneFiles};
use crate::render::{Job, Material, Shade};
use crate::session::{Session, grouped, timed};

#[derive(clap::Args)]
#[command(mut_group(SceneFiles::GROUP, |group| group.required(false)))]
pub struct Render {
    /// The picture to write
    #[arg(long, value_name = "FILE.png", value_parser = png_name)]
    out: PathBuf,
    /// Its width and height in pixels
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = image_size)]
    size: [u32; 2],
    /// What a pixel shows
    #[arg(long, value_enum, default_value_t = Shade::Lit)]
    shade: Shade,
    /// Camera rays for each pixel, with --shade lit or occlusion
    #[arg(long, value_name = "N", default_value_t = 8,
          value_parser = clap::value_parser!(u32).range(1..=1024))]
    samples: u32,
    #[command(flatten)]
    scene: SceneFiles,
    #[command(flatten)]
    camera: CameraOptions,
}

impl Render {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths(), Some(&self.out))?;
        // Check the view first, so that bad usage is reported before a long build.
        self.camera.placed(self.camera.own_origin())?;
        let mut out = OutputFile::create(&self.out)?;
        let demo = self.scene.is_empty().then(|| timed(&mut session.stats.load, Demo::generate));
        let loaded = match &demo {
            Some(demo) => with_demo(demo, session)?,
            None => self.scene.load(session)?,
        };
        let scene = loaded.build(session, |world| match self.camera.eye() {
            Some(eye) => world.scene_near(eye),
            None => world.scene_for(false),
        })?;
        let view = match (self.camera.placed(scene.origin())?, &demo) {
            (Some(view), _) => view,
            (None, Some(demo)) => self.camera.adjust(demo.view),
            (None, None) => self.camera.frame(scene.bounds(), self.size),
        };
        let material = |object, primitive| match &demo {
            Some(demo) => demo.material(object, primitive),
            None => Material::clay(object),
        };
        let Self { size, shade, samples, .. } = self;
        let job = Job { scene: &scene, material: &material, view, size, shade, samples };
        session.stage("Rendering", Some(u64::from(size[0]) * u64::from(size[1])));
        let picture = timed(&mut session.stats.query, || job.render(&session.progress))?;
        session.stats.rays = picture.rays;
        session.progress.finish_and_clear();

        let name = self.out.display();
        out.write_all(&picture.to_png(size)?).with_context(|| name.to_string())?;
        out.commit()?;
        let [width, height] = size;
        let report = format!("{name}: {width}x{height}, {}", summary(&loaded, session));
        writeln!(io::stdout(), "{report}").context("standard output")
    }
}

fn with_demo(demo: &Demo, session: &mut Session) -> Result<Loaded> {
    let mut loaded = Loaded::new(session);
    for geometry in timed(&mut session.stats.load, || demo.geometries())? {
        loaded.world.add(&(&geometry).into())?;
    }
    Ok(loaded)
}

fn summary(loaded: &Loaded, session: &Session) -> String {
    let count = |kind| format!("{} {kind}", grouped(loaded.count(kind) as u64));
    let counts = Vec::from_iter(loaded.listed_kinds().map(count)).join(", ");
    let (stats, threads) = (&session.stats, rayon::current_num_threads());
    let seconds = stats.query.as_secs_f64();
    format!(
        "{counts}\n{} rays in {seconds:.2} s, shading included: {:.1} million rays per second \
         ({}, {threads} thread{})",
        grouped(stats.rays),
        stats.rays as f64 / seconds / 1e6,
        stats.backend,
        if threads == 1 { "" } else { "s" },
    )
}

fn png_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_png = text.to_ascii_lowercase().ends_with(".png");
    is_png.then(|| text.into()).ok_or("the picture is a PNG, so its name must end in .png")
}
