use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::bench::{self, Report};
use crate::input::scene::SceneFiles;
use crate::session::Session;

#[derive(clap::Args)]
#[command(mut_group(SceneFiles::GROUP, |group| group.required(false)))]
pub struct Bench {
    /// Write one line of JSON
    #[arg(long)]
    json: bool,
    /// Add each rate's ratio to that in an earlier --json output
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// How many times to measure each row
    #[arg(long, value_name = "N", default_value_t = 5,
          value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Bench {
    pub fn run(self, session: &mut Session) -> Result<()> {
        session.use_files(self.scene.paths(), None)?;
        let old = self.compare.as_deref().map(Report::read).transpose()?;
        let mut report = bench::run(&self.scene, self.rounds.into(), session)?;
        session.progress.finish_and_clear();
        if let Some(old) = &old {
            report.compare(old);
        }
        let text = if self.json { serde_json::to_string(&report)? } else { report.to_string() };
        writeln!(io::stdout(), "{text}").context("standard output")
    }
}
