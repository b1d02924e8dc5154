//! The SCENE arguments, and loading them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};
use lanecast::{Geometry, Scene};
use lanecast_io::{Layout, Model};

use crate::files::open_table;
use crate::session::{Session, timed};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Triangles,
    Spheres,
    Boxes,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Triangles, Self::Spheres, Self::Boxes];

    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Spheres => "spheres",
            Self::Boxes => "boxes",
        }
    }
}

pub struct Object {
    pub source: String,
    pub kind: Kind,
    pub geometry: Geometry,
}

/// The primitives of one kind in all the objects.
pub fn count(objects: &[Object], kind: Kind) -> usize {
    objects.iter().filter(|object| object.kind == kind).map(|object| object.geometry.len()).sum()
}

/// The files of a scene in command-line order, which numbers the objects. The derived parser would
/// lose the order between one option and another.
pub struct SceneFiles(Vec<(Kind, PathBuf)>);

impl SceneFiles {
    /// The argument group, for a subcommand to make optional.
    pub const GROUP: &str = "scene";

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|(_, path)| path.as_path())
    }

    pub fn load(&self, session: &mut Session) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for &(kind, ref path) in &self.0 {
            let source = path.display().to_string();
            session.stage(format!("Reading {source}"), None);
            for geometry in timed(&mut session.stats.load, || read(kind, path))? {
                let geometry = geometry.with_context(|| source.clone())?;
                objects.push(Object { source: source.clone(), kind, geometry });
            }
        }
        Ok(objects)
    }
}

fn read(kind: Kind, path: &Path) -> Result<Vec<Result<Geometry, lanecast::Error>>> {
    Ok(match kind {
        Kind::Triangles => {
            let model = Model::load(path)?;
            let meshes = model.meshes().iter();
            meshes.map(|mesh| Geometry::triangles(mesh.vertices(), mesh.triangles())).collect()
        }
        Kind::Spheres => vec![Geometry::spheres(&open_table(path, Layout::SPHERES)?.read_all()?)],
        Kind::Boxes => vec![Geometry::boxes(&open_table(path, Layout::BOXES)?.read_all()?)],
    })
}

pub fn build(objects: &[Object], session: &mut Session) -> Result<Scene> {
    session.stage("Building the tree", None);
    let settings = &session.settings;
    let mut builder = Scene::builder().quality(settings.quality).backend(settings.backend);
    for object in objects {
        builder.add(&object.geometry);
    }
    let scene = timed(&mut session.stats.build, || builder.build())?;
    session.stats.backend = scene.backend();
    Ok(scene)
}

impl clap::Args for SceneFiles {
    fn augment_args(command: Command) -> Command {
        let files = |kind: Kind| {
            let arg = Arg::new(kind.name()).action(ArgAction::Append).help_heading("Scene");
            arg.value_parser(value_parser!(PathBuf))
        };
        let table = |kind: Kind| files(kind).long(kind.name()).value_name("FILE");
        let group = ArgGroup::new(Self::GROUP).args(Kind::ALL.map(Kind::name));
        command
            .arg(files(Kind::Triangles).value_name("MESH").help("OBJ, PLY or STL files"))
            .arg(table(Kind::Spheres).help("A CSV or NPY table of x,y,z,r"))
            .arg(table(Kind::Boxes).help("A table of min_x,min_y,min_z,max_x,max_y,max_z"))
            .group(group.multiple(true).required(true))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for SceneFiles {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut files = Vec::new();
        for kind in Kind::ALL {
            let places = matches.indices_of(kind.name()).into_iter().flatten();
            let paths = matches.get_many::<PathBuf>(kind.name()).into_iter().flatten();
            files.extend(places.zip(paths.map(|path| (kind, path.clone()))));
        }
        files.sort_by_key(|(place, _)| *place);
        Ok(Self(files.into_iter().map(|(_, file)| file).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}
