//! What every subcommand shares: the engine's settings, the timings and the progress line.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use lanecast::{Backend, MAX_THREADS, Quality};

use crate::exit::say;
use crate::files;

#[derive(clap::Args)]
#[command(next_help_heading = "Engine")]
pub struct Settings {
    /// Worker threads; 0 is one for each core
    #[arg(long, global = true, value_name = "N", default_value_t = 0,
          value_parser = clap::value_parser!(u16).range(..=MAX_THREADS as i64))]
    threads: u16,
    /// The instructions to use; the results are the same with each
    #[arg(long, global = true, default_value = "auto",
          value_parser = PossibleValuesParser::new(Backend::ALL.iter().map(Backend::to_string))
              .try_map(|name| name.parse::<Backend>()))]
    pub backend: Backend,
    /// How long to spend on building the tree, for faster queries
    #[arg(long, global = true, default_value = "balanced",
          value_parser = PossibleValuesParser::new(["fast", "balanced", "best"])
              .try_map(|name| name.parse::<Quality>()))]
    pub quality: Quality,
    /// End standard error with a line of JSON: back end, threads and timings
    #[arg(long, global = true)]
    stats: bool,
}

/// What `--stats` reports.
#[derive(Default)]
pub struct Stats {
    /// The back end that ran, which is never `Auto`.
    pub backend: Backend,
    pub load: Duration,
    pub build: Duration,
    pub query: Duration,
    pub rays: u64,
}

pub struct Session {
    pub settings: Settings,
    pub stats: Stats,
    /// Draws only if standard error is a terminal.
    pub progress: ProgressBar,
    /// The file that the command writes.
    out: Option<PathBuf>,
}

impl Session {
    pub fn run(settings: Settings, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        #[cfg(unix)]
        crate::signals::watch().context("cannot watch for signals")?;
        let pool = rayon::ThreadPoolBuilder::new().num_threads(settings.threads.into());
        pool.build_global().context("cannot start the worker threads")?;
        let progress = ProgressBar::no_length();
        let mut session = Self { settings, stats: Stats::default(), progress, out: None };
        let result = work(&mut session);
        session.progress.finish_and_clear();
        if result.is_ok() && session.settings.stats {
            let Stats { backend, load, build, query, rays } = session.stats;
            say(serde_json::json!({
                "backend": backend.to_string(),
                "threads": rayon::current_num_threads(),
                "load_seconds": load.as_secs_f64(),
                "build_seconds": build.as_secs_f64(),
                "query_seconds": query.as_secs_f64(),
                "rays": rays,
            }));
        }
        result
    }

    /// Checks the command's file arguments, and remembers its output for [`Self::spare`].
    pub fn use_files<'a>(
        &mut self,
        inputs: impl Iterator<Item = &'a Path>,
        out: Option<&Path>,
    ) -> Result<()> {
        let inputs = Vec::from_iter(inputs);
        files::check_standard_input(&inputs)?;
        self.out = out.map(Path::to_owned);
        inputs.into_iter().try_for_each(|input| self.spare(input))
    }

    /// Refuses to go on if the output would replace this input.
    pub fn spare(&self, input: &Path) -> Result<()> {
        Ok(self.out.iter().try_for_each(|out| files::check_spared(input, out))?)
    }

    /// Tells the user something that is no reason to stop.
    pub fn note(&self, text: impl std::fmt::Display) {
        self.progress.suspend(|| say(format_args!("note: {text}")));
    }

    /// Hides the progress line if rows are about to be written to the terminal.
    pub fn make_way_for(&self, out: &Path) {
        if files::is_standard(out) && io::stdout().is_terminal() {
            self.progress.finish_and_clear();
            self.progress.set_draw_target(ProgressDrawTarget::hidden());
        }
    }

    /// Shows a new stage of the work, with a bar if its length is known.
    pub fn stage(&self, name: impl Into<String>, length: Option<u64>) {
        let template = match length {
            Some(_) => "{msg} {wide_bar} {percent}%, {eta} left",
            None => "{spinner} {wide_msg}",
        };
        if let Ok(style) = ProgressStyle::with_template(template) {
            self.progress.set_style(style);
        }
        self.progress.set_length(length.unwrap_or(u64::MAX));
        self.progress.set_message(name.into());
        self.progress.reset();
        if !self.progress.is_hidden() {
            self.progress.enable_steady_tick(Duration::from_millis(100));
        }
    }
}

/// Adds the time that `work` takes to `total`.
pub fn timed<T>(total: &mut Duration, work: impl FnOnce() -> T) -> T {
    let start = Instant::now();
    let result = work();
    *total += start.elapsed();
    result
}

/// `1234567` as `1,234,567`.
pub fn grouped(count: u64) -> impl std::fmt::Display {
    indicatif::HumanCount(count)
}
