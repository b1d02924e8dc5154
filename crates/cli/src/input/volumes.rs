//! The `--boxes` or `--spheres` argument of a command that takes one set, and loading it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanecast::world::check_volumes;
use lanecast_io::Layout;

use super::rows::Table;
use crate::files;
use crate::session::{Session, timed};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
pub struct VolumeFile {
    /// A CSV or NPY table of min_x,min_y,min_z,max_x,max_y,max_z; - is standard input
    #[arg(long, value_name = "FILE")]
    boxes: Option<PathBuf>,
    /// A table of x,y,z,r
    #[arg(long, value_name = "FILE")]
    spheres: Option<PathBuf>,
}

impl VolumeFile {
    pub fn path(&self) -> &Path {
        self.boxes.as_deref().or(self.spheres.as_deref()).expect("the parser requires one")
    }

    /// Reads and checks a table of this argument's kind.
    pub fn load(&self, path: &Path, session: &mut Session) -> Result<Table> {
        session.stage(format!("Reading {}", files::name(path)), None);
        timed(&mut session.stats.load, || {
            let table = match self.boxes {
                Some(_) => Table::read(path, Layout::BOXES)?,
                None => Table::read(path, Layout::SPHERES)?,
            };
            // Checking the rows here lets an error name the file.
            check_volumes(table.rows()).with_context(|| files::name(path))?;
            Ok(table)
        })
    }
}
