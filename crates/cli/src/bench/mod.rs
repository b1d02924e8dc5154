//! `lanecast bench`: a fixed workload that measures a CPU, and checks its answers.

mod broad;
mod checksum;
mod kernels;
mod rays;
mod report;
mod suite;

use anyhow::Result;
use lanecast::Backend;

use crate::input::scene::SceneFiles;
use crate::session::Session;
pub use report::Report;
use suite::{Measurements, Suite};

pub fn run(files: &SceneFiles, rounds: usize, session: &mut Session) -> Result<Report> {
    let backends = match session.settings.backend {
        Backend::Auto => Backend::available(),
        backend => vec![backend],
    };
    let workload = rays::Workload::new(files, session)?;
    session.stage("Preparing", None);
    let boxes = broad::boxes();
    let mut suite = Suite::new(backends.clone());
    kernels::add(&mut suite)?;
    workload.add(&mut suite);
    broad::add(&mut suite, &boxes)?;
    let Measurements { rows, checksum } = suite.measure(rounds, session)?;
    Ok(Report::new(&backends, workload.name.clone(), rows, checksum))
}
