//! Compares lanecast with Embree, obvhs, parry3d and PhysX.
//!
//! A [`row::Row`] is one kind of work, measured on each [`dataset::Dataset`] that suits it. Each file in
//! `families` defines some rows and runs them, `peers` has the engines, and `report`
//! knows about neither.
#![deny(unsafe_code)]

/// `println!`, except that the run ends quietly once nobody reads, as after `| head`.
macro_rules! say {
    ($($text:tt)*) => {{
        use std::io::Write;
        if writeln!(std::io::stdout(), $($text)*).is_err() {
            std::process::exit(1);
        }
    }};
}

mod dataset;
mod families;
mod measure;
mod options;
mod peers;
mod referee;
mod report;
mod row;

use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::Parser;
use lanecast::Backend;
use lanecast_benches::{answers, heap};

use dataset::Dataset;
use families::Session;
use options::Options;
use peers::Peers;
use report::Report;
use row::{Family, Flaw, Subject};

fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("compare: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    let mut rows = options.choose(families::rows())?;
    if options.list {
        rows.iter().for_each(|row| say!("{:15}{:24}{}", row.family.group(), row.id, row.label()));
        return Ok(());
    }
    let backend = peers::ours::resolve(options.backend)?;
    if backend == Backend::Avx2 || !Backend::Avx2.is_available() {
        rows.retain(|row| row.family != Family::Backends);
        ensure!(!rows.is_empty(), "the avx2 rows need a CPU with AVX2, and another --backend");
    }
    if let Some(folder) = &options.out {
        std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
    }
    let wanted = |subject| rows.iter().any(|row| row.subject == subject);
    let on_meshes = wanted(Subject::Meshes) || wanted(Subject::Varied);
    let flaws: Vec<_> =
        Flaw::ALL.into_iter().filter(|&flaw| wanted(Subject::Rough(flaw))).collect();
    let needs_meshes = on_meshes || !flaws.is_empty() || wanted(Subject::Copies);
    let meshes = if needs_meshes { dataset::meshes(&options.scenes)? } else { Vec::new() };

    let mut report = Report::new(rows.clone(), backend, options);
    let peers = Peers::load(options, &mut report);
    let mut session = Session { options, peers, report };
    if on_meshes {
        meshes.iter().try_for_each(|dataset| session.run(dataset))?;
    }
    let generated = match options.with_generated && (wanted(Subject::Varied) || !flaws.is_empty()) {
        true => dataset::other_generated(&options.scenes)?,
        false => Vec::new(),
    };
    if wanted(Subject::Varied) {
        generated.iter().try_for_each(|dataset| session.run(dataset))?;
    }
    for dataset in meshes.iter().chain(&generated) {
        flaws.iter().try_for_each(|&flaw| session.run(&dataset.rough(flaw)?))?;
    }
    if wanted(Subject::HeightMap) {
        session.run(&Dataset::height_map()?)?;
    }
    if wanted(Subject::Spheres) {
        session.run(&Dataset::spheres())?;
    }
    if wanted(Subject::Capsules) {
        session.run(&Dataset::capsules())?;
    }
    if wanted(Subject::Copies) {
        session.run(&Dataset::copies_of_largest(&meshes)?)?;
    }
    session.run_boxes()?;
    session.run_instances()?;

    let report = session.report;
    say!("\n{}", report.summary());
    if let Some(folder) = &options.out {
        report.write(folder)?;
    }
    let disagreements = report.disagreements();
    ensure!(
        disagreements.is_empty(),
        "the answers disagree beyond rounding: {}",
        disagreements.join(", ")
    );
    Ok(())
}
