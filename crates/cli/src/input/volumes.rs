//! The `--boxes` or `--spheres` argument of a command that takes one set, and loading it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanecast::{Origin, Visible, Volumes};
use lanecast_io::Layout;

use super::origin;
use super::rows::Rows;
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

pub enum Table {
    Boxes(Vec<[f32; 6]>),
    Spheres(Vec<[f32; 4]>),
}

/// Tables in the frame of their origin.
pub struct LoadedTables {
    pub tables: Vec<Table>,
    pub origin: Origin,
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

    /// Reads and checks tables of this argument's kind, about one origin for them and the `eye`.
    pub fn load(
        &self,
        paths: &[&Path],
        eye: Option<[f64; 3]>,
        session: &mut Session,
    ) -> Result<LoadedTables> {
        match self.boxes {
            Some(_) => load(paths, Layout::BOXES, Table::Boxes, eye, session),
            None => load(paths, Layout::SPHERES, Table::Spheres, eye, session),
        }
    }
}

fn load<const N: usize>(
    paths: &[&Path],
    layout: Layout<N>,
    wrap: impl Fn(Vec<[f32; N]>) -> Table,
    eye: Option<[f64; 3]>,
    session: &mut Session,
) -> Result<LoadedTables> {
    let mut all = Vec::new();
    for path in paths {
        session.stage(format!("Reading {}", files::name(path)), None);
        all.push(timed(&mut session.stats.load, || Rows::read(path, layout))?);
    }
    timed(&mut session.stats.load, || {
        let origin = origin::choose(all.iter().flat_map(Rows::corners).chain(eye));
        let convert = |(rows, path): (Rows<N>, &&Path)| {
            origin::with_user_errors(origin, |origin| {
                let table = wrap(rows.to_scene(origin).with_context(|| files::name(path))?);
                // Culling with no frustum only checks the rows. Doing it here lets an error name the file.
                let check = lanecast::cull(&[], table.volumes()).visible(&mut Visible::new());
                check.with_context(|| files::name(path)).map(|()| table)
            })
        };
        let tables = all.into_iter().zip(paths).map(convert).collect::<Result<_>>()?;
        Ok(LoadedTables { tables, origin })
    })
}
