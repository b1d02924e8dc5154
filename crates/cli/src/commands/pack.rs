use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lanecast::World;

use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped, timed};

#[derive(clap::Args)]
pub struct Pack {
    /// The file to write, which every command then takes as a scene
    #[arg(long, value_name = "FILE.lanecast", value_parser = stored_name)]
    out: PathBuf,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Pack {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths(), Some(&self.out))?;
        // A folder that cannot be written to is reported before a long read.
        drop(lanecast_io::OutputFile::create(&self.out)?);
        let loaded = self.scene.load(session)?;
        loaded.build(session, World::scene)?;
        session.stage(format!("Writing {}", self.out.display()), None);
        timed(&mut session.stats.query, || lanecast_io::save(&loaded.world, &self.out))?;
        session.progress.finish_and_clear();
        let objects = grouped(loaded.world.len() as u64);
        let primitives = grouped(loaded.objects().map(|object| object.1 as u64).sum());
        writeln!(
            io::stdout(),
            "{}: {primitives} primitives in {objects} objects",
            self.out.display()
        )
        .context("standard output")
    }
}

fn stored_name(text: &str) -> Result<PathBuf, &'static str> {
    let is_stored = text.to_ascii_lowercase().ends_with(".lanecast");
    is_stored.then(|| text.into()).ok_or("the name of a stored scene must end in .lanecast")
}
