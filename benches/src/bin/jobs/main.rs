//! Times every documented query through every interface, and prints the worst rows first.
//!
//! `table` lists the jobs, and `stage` makes their scenes and inputs. `rust`, `c`, `python` and
//! `program` each do the jobs through one interface, and `rivals` with the peers.
#![deny(unsafe_code)]

mod c;
mod contestant;
mod files;
mod measure;
mod program;
mod python;
mod report;
mod resident;
mod rivals;
mod robot;
mod rust;
mod stage;
mod table;
mod terrain;
mod trial;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lanecast_benches::peers::embree::{Input, Library, Mode, Quality};
use lanecast_benches::scenes::Variety;

use report::Report;
use stage::{Size, Stage};
use table::{JOBS, Job};
use trial::Trial;

/// Times every documented query through every interface, and prints the worst rows first.
#[derive(Parser)]
struct Options {
    /// The jobs to run, by their ids or the starts of those [default: all].
    jobs: Vec<String>,
    /// Embree 4's shared library. Without it, rays are set against rapier.
    #[arg(long, value_name = "PATH")]
    embree: Option<PathBuf>,
    /// An interpreter that has lanecast, and perhaps Open3D. Without it, Python is left out.
    #[arg(long, value_name = "PATH")]
    python: Option<PathBuf>,
    /// The lanecast program. Without it, that is left out.
    #[arg(long, value_name = "PATH")]
    program: Option<PathBuf>,
    /// Leaves out the peers whose names do not hold this text.
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    peer: String,
    /// The seed of the scenes and inputs.
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// The scenes to run on [default: all].
    #[arg(long, value_delimiter = ',', value_parser = ["level", "rough", "props", "rocks", "pipes", "mixed", "solids", "terrain", "city"])]
    scenes: Vec<String>,
    /// The sizes to run at.
    #[arg(long, value_delimiter = ',', default_value = "small,large,tenfold")]
    sizes: Vec<Size>,
    /// Timed runs of each row.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How many cores lanecast's default calls have; 0 for all. The peers have one.
    #[arg(long, default_value_t = 1)]
    cores: usize,
    /// Runs only the Rust calls, for a profiler.
    #[arg(long)]
    alone: bool,
    /// The most rows to print in each table.
    #[arg(long, default_value_t = 60)]
    worst: usize,
    /// Lists the jobs, and stops.
    #[arg(long)]
    list: bool,
}

fn main() -> Result<()> {
    let options = Options::parse();
    // The calls set no threads, as a user's would not. Python and the program inherit this.
    #[allow(unsafe_code)]
    // SAFETY: no other thread has started.
    unsafe {
        std::env::set_var("RAYON_NUM_THREADS", options.cores.to_string());
    }
    let jobs = choose(&options.jobs)?;
    if options.list {
        jobs.iter().for_each(|job| println!("{:22}{}", job.id, job.title));
        return Ok(());
    }
    let mut embree = options.embree.as_ref().map(|path| Library::load(path, None)).transpose()?;
    let mut report = Report::default();
    for variety in Variety::ALL {
        let name = format!("{variety:?}").to_lowercase();
        let here = Vec::from_iter(jobs.iter().copied().filter(|job| job.scenes.contains(&variety)));
        if here.is_empty() || !(options.scenes.is_empty() || options.scenes.contains(&name)) {
            continue;
        }
        for &size in &options.sizes {
            let stage = Stage::new(variety, size, options.seed)?;
            run(&options, (&name, &stage), &here, embree.as_mut(), &mut report)
                .with_context(|| format!("{name}, {size:?}"))?;
        }
    }
    println!("\n{}", report.text(options.worst));
    Ok(())
}

/// The jobs that some names stand for. A name that is no job's id stands for those that start with it.
fn choose(names: &[String]) -> Result<Vec<&'static Job>> {
    let is_id = |name: &str| JOBS.iter().any(|job| job.id == name);
    let fits = |name: &String, job: &Job| {
        if is_id(name) { job.id == name } else { job.id.starts_with(name) }
    };
    for name in names {
        ensure!(
            JOBS.iter().any(|job| fits(name, job)),
            "no job is named `{name}`; --list shows them"
        );
    }
    Ok(JOBS
        .iter()
        .filter(|job| names.is_empty() || names.iter().any(|name| fits(name, job)))
        .collect())
}

/// Runs some jobs on one stage.
fn run(
    options: &Options,
    (name, stage): (&str, &Stage),
    jobs: &[&'static Job],
    embree: Option<&mut Library>,
    report: &mut Report,
) -> Result<()> {
    let has_baselines = stage.size != Size::Tenfold && !options.alone;
    let as_mesh = has_baselines.then(|| stage.as_mesh()).transpose()?.flatten();
    let shapes = has_baselines.then(|| rivals::embree_shapes(stage)).flatten();
    let input = shapes.as_ref().map(Input::new);
    let device = embree.map(|library| library.device(1)).transpose()?;
    let embree = device.as_ref().zip(input.as_ref());
    let mut meshes = Vec::new();
    if let Some((device, input)) = embree {
        for quality in [Quality::Medium, Quality::High] {
            meshes.push(device.build(input, quality, Mode::Plain)?);
        }
    }
    let files = &files::Files::new()?;
    let start = |path: &PathBuf| python::Python::start(path, stage, files);
    let trial = Trial {
        name,
        stage,
        files,
        rounds: if stage.size == Size::Tenfold {
            options.rounds.div_ceil(4)
        } else {
            options.rounds
        },
        c_scene: (!options.alone).then(|| c::build(&stage.layout)).transpose()?,
        python: options.python.as_ref().map(start).transpose()?,
        program: options.program.as_deref(),
        peer: &options.peer,
        as_mesh: as_mesh.as_ref(),
        rivals: has_baselines.then(|| rivals::Rivals::new(stage, embree, &meshes)).transpose()?,
    };
    jobs.iter().try_for_each(|job| trial.run(job, report).context(job.id))
}
