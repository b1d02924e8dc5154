//! `lanecast bench`: a fixed workload that measures a CPU, and checks its answers.

mod broad;
mod chart;
mod checksum;
mod field;
mod kernels;
mod occlusion;
mod poses;
mod raster;
mod rays;
mod report;
mod ring;
mod row;
mod scores;
mod suite;
mod table;

use anyhow::Result;
use lanecast::Backend;

use crate::input::scene::SceneFiles;
use crate::session::Session;
pub use chart::chart;
pub use report::Report;
use suite::Suite;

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
    raster::add(&mut suite)?;
    broad::add(&mut suite, &boxes)?;
    occlusion::add(&mut suite)?;
    poses::add(&mut suite)?;
    field::add(&mut suite)?;
    let rows = suite.measure(rounds, session)?;
    Ok(Report::new(&backends, workload.name.clone(), rows))
}
