//! The `--boxes` or `--spheres` argument of a command that takes one set, and loading it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use lanecast::{Origin, Visible, Volumes};
use lanecast_io::Layout;

use crate::files;
use crate::session::{Session, timed};
use crate::survey::{self, Rows};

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

    /// Reads and checks tables of this argument's kind, about one origin for them and the `eye`.
    pub fn load(
        &self,
        paths: &[&Path],
        eye: Option<[f64; 3]>,
        session: &mut Session,
    ) -> Result<(Vec<Table>, Origin)> {
        match self.boxes {
            Some(_) => load(paths, (Layout::BOXES, Table::Boxes), eye, session),
            None => load(paths, (Layout::SPHERES, Table::Spheres), eye, session),
        }
    }
}

fn load<const N: usize>(
    paths: &[&Path],
    (layout, wrap): (Layout<N>, impl Fn(Vec<[f32; N]>) -> Table),
    eye: Option<[f64; 3]>,
    session: &mut Session,
) -> Result<(Vec<Table>, Origin)> {
    let mut all = Vec::new();
    for path in paths {
        session.stage(format!("Reading {}", files::name(path)), None);
        all.push(timed(&mut session.stats.load, || Rows::read(path, layout))?);
    }
    timed(&mut session.stats.load, || {
        let origin = survey::origin(all.iter().flat_map(Rows::corners).chain(eye));
        let convert = |(rows, path): (Rows<N>, &&Path)| {
            survey::checked(origin, |origin| {
                let table = wrap(rows.to_scene(origin));
                // With no frustum this only checks the rows, while their file is known.
                let check = lanecast::cull(&[], table.volumes()).visible(&mut Visible::new());
                check.with_context(|| files::name(path)).map(|()| table)
            })
        };
        Ok((all.into_iter().zip(paths).map(convert).collect::<Result<_>>()?, origin))
    })
}
