//! The subcommands, one to a file.

mod bench;
mod cast;
mod clash;
mod cull;
mod distance;
mod info;
mod pack;
mod pairs;
mod render;
mod scan;

use crate::session::Session;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Count a scene's primitives and give its bounds
    Info(info::Info),
    /// Cast a table of rays at a scene
    Cast(cast::Cast),
    /// Draw a scene, or the built-in one, as a PNG
    Render(render::Render),
    /// Scan a scene with a spinning lidar, into a point cloud
    Scan(scan::Scan),
    /// List a scene's parts that touch, are close or are nested
    Clash(clash::Clash),
    /// Measure from each point of a cloud to a scene
    Distance(distance::Distance),
    /// List the boxes or spheres that overlap
    Pairs(pairs::Pairs),
    /// List the objects, boxes or spheres that a camera sees
    Cull(cull::Cull),
    /// Store a scene with its trees, in a file that opens at once
    Pack(pack::Pack),
    /// Measure this CPU on a scene, or the built-in one
    Bench(bench::Bench),
}

impl Command {
    pub fn run(self, session: &mut Session) -> anyhow::Result<()> {
        match self {
            Self::Info(command) => command.run(session),
            Self::Cast(command) => command.run(session),
            Self::Render(command) => command.run(session),
            Self::Scan(command) => command.run(session),
            Self::Clash(command) => command.run(session),
            Self::Distance(command) => command.run(session),
            Self::Pairs(command) => command.run(session),
            Self::Cull(command) => command.run(session),
            Self::Pack(command) => command.run(session),
            Self::Bench(command) => command.run(session),
        }
    }
}
