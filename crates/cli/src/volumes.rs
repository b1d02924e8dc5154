//! The `--boxes` or `--spheres` argument of a command that takes one set, and loading it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanecast::{Visible, Volumes};
use lanecast_io::Layout;

use crate::files::{self, open_table};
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

pub enum Table {
    Boxes(Vec<[f32; 6]>),
    Spheres(Vec<[f32; 4]>),
}

impl Table {
    pub fn volumes(&self) -> Volumes<'_> {
        match self {
            Self::Boxes(rows) => rows.into(),
            Self::Spheres(rows) => rows.into(),
        }
    }
}

impl VolumeFile {
    pub fn path(&self) -> &Path {
        self.boxes.as_deref().or(self.spheres.as_deref()).expect("the parser requires one")
    }

    /// Reads and checks a table of this argument's kind.
    pub fn load(&self, path: &Path, session: &mut Session) -> Result<Table> {
        let name = match files::is_standard(path) {
            true => "standard input".into(),
            false => path.display().to_string(),
        };
        session.stage(format!("Reading {name}"), None);
        timed(&mut session.stats.load, || {
            let table = match self.boxes {
                Some(_) => Table::Boxes(open_table(path, Layout::BOXES)?.read_all()?),
                None => Table::Spheres(open_table(path, Layout::SPHERES)?.read_all()?),
            };
            // With no frustum this only checks the rows, while their file is known.
            lanecast::cull(&[], table.volumes()).visible(&mut Visible::new()).context(name)?;
            Ok(table)
        })
    }
}
