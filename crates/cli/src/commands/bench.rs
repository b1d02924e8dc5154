use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use lanecast_io::OutputFile;

use crate::bench::{self, Report};
use crate::exit::Usage;
use crate::files;
use crate::input::scene::SceneFiles;
use crate::session::Session;

#[derive(clap::Args)]
#[command(mut_group(SceneFiles::GROUP, |group| group.required(false)))]
pub struct Bench {
    /// Write one line of JSON
    #[arg(long)]
    json: bool,
    /// Add each rate's ratio to that of the same work in an earlier --json output
    #[arg(long, value_name = "OLD.json")]
    compare: Option<PathBuf>,
    /// Also draw the report, beside any that it is compared with
    #[arg(long, value_name = "FILE.svg")]
    chart: Option<PathBuf>,
    /// Show earlier --json outputs, and measure nothing
    #[arg(long, value_name = "REPORT.json", num_args = 1.., conflicts_with_all = [SceneFiles::GROUP, "rounds"])]
    from: Vec<PathBuf>,
    /// How many times to measure each row
    #[arg(long, value_name = "N", default_value_t = 5,
          value_parser = clap::value_parser!(u16).range(1..=1000))]
    rounds: u16,
    #[command(flatten)]
    scene: SceneFiles,
}

impl Bench {
    pub fn run(self, session: &mut Session) -> Result<()> {
        if let Some(path) = self.chart.as_ref().filter(|path| !files::ends_in(path, "svg")) {
            return Err(Usage(format!("{}: a chart is written as .svg", path.display())).into());
        }
        let stored = self.from.iter().chain(&self.compare).map(PathBuf::as_path);
        session.use_files(self.scene.paths().chain(stored), self.chart.as_deref())?;
        let old = self.compare.as_deref().map(Report::read).transpose()?;
        let chart = self.chart.as_ref().map(OutputFile::create).transpose()?;
        let mut reports = match self.from.is_empty() {
            true => vec![bench::run(&self.scene, self.rounds.into(), session)?],
            false => self.from.iter().map(|path| Report::read(path)).collect::<Result<_>>()?,
        };
        session.progress.finish_and_clear();
        if let Some(old) = &old {
            reports.iter_mut().for_each(|report| report.compare(old));
        }
        if let Some((mut file, path)) = chart.zip(self.chart.as_ref()) {
            let drawing = bench::chart(&Vec::from_iter(reports.iter().chain(&old)));
            file.write_all(drawing.as_bytes()).with_context(|| path.display().to_string())?;
            file.commit()?;
        }
        let text = match self.json {
            true => {
                reports.iter().map(serde_json::to_string).collect::<Result<Vec<_>, _>>()?.join("\n")
            }
            false => Vec::from_iter(reports.iter().map(Report::to_string)).join("\n\n"),
        };
        writeln!(io::stdout(), "{text}").context("standard output")
    }
}
