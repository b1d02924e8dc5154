//! The SCENE arguments, and loading them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};
use lanecast::{Geometry, Origin, Scene};
use lanecast_io::{Layout, Mesh, Model};

use super::origin;
use super::placements::{self, Instance};
use super::rows::Rows;
use crate::session::{Session, timed};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Triangles,
    Spheres,
    Boxes,
    Capsules,
    Cylinders,
}

impl Kind {
    pub const ALL: [Self; 5] =
        [Self::Triangles, Self::Spheres, Self::Boxes, Self::Capsules, Self::Cylinders];

    pub fn name(self) -> &'static str {
        match self {
            Self::Triangles => "triangles",
            Self::Spheres => "spheres",
            Self::Boxes => "boxes",
            Self::Capsules => "capsules",
            Self::Cylinders => "cylinders",
        }
    }
}

pub struct Object {
    pub source: String,
    pub kind: Kind,
    pub instance: Instance,
}

/// The primitives of one kind in all the objects.
pub fn count(objects: &[Object], kind: Kind) -> usize {
    objects
        .iter()
        .filter(|object| object.kind == kind)
        .map(|object| object.instance.geometry.len())
        .sum()
}

/// The kinds that a summary for people lists: capsules and cylinders only where they were given.
pub fn listed_kinds(objects: &[Object]) -> impl Iterator<Item = Kind> {
    Kind::ALL.into_iter().filter(|&kind| {
        !matches!(kind, Kind::Capsules | Kind::Cylinders)
            || objects.iter().any(|object| object.kind == kind)
    })
}

/// The files of a scene in command-line order, which numbers the objects. The derived parser would
/// lose the order between one option and another.
pub struct SceneFiles(Vec<SceneFile>);

struct SceneFile {
    kind: Kind,
    path: PathBuf,
}

/// A scene's objects, in the frame of their origin.
pub struct LoadedScene {
    pub objects: Vec<Object>,
    pub origin: Origin,
}

impl SceneFiles {
    /// The argument group, for a subcommand to make optional.
    pub const GROUP: &str = "scene";

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| file.path.as_path())
    }

    /// Reads the objects, and moves them to an origin that suits both them and the `viewpoints`.
    pub fn load(
        &self,
        viewpoints: impl IntoIterator<Item = [f64; 3]>,
        session: &mut Session,
    ) -> Result<LoadedScene> {
        let contents = self.read(session)?;
        let origin = timed(&mut session.stats.load, || contents.origin(viewpoints));
        Ok(LoadedScene { objects: contents.into_objects(origin, session)?, origin })
    }

    pub fn read(&self, session: &mut Session) -> Result<Contents> {
        let mut contents = Vec::new();
        for &SceneFile { kind, ref path } in &self.0 {
            let source = path.display().to_string();
            session.stage(format!("Reading {source}"), None);
            let content = timed(&mut session.stats.load, || Content::read(kind, path))?;
            if let Content::Model(model) = &content {
                model.files().iter().try_for_each(|file| session.spare(file))?;
            }
            contents.push(FileContent { source, kind, content });
        }
        Ok(Contents(contents))
    }
}

/// What a scene's files hold, before any rounding.
pub struct Contents(Vec<FileContent>);

struct FileContent {
    source: String,
    kind: Kind,
    content: Content,
}

impl Contents {
    pub fn origin(&self, viewpoints: impl IntoIterator<Item = [f64; 3]>) -> Origin {
        origin::choose(self.0.iter().flat_map(|file| file.content.points()).chain(viewpoints))
    }

    /// The model of each file, or `None` for a table.
    pub fn models(&self) -> impl Iterator<Item = Option<&Model>> {
        self.0.iter().map(|file| match &file.content {
            Content::Model(model) => Some(model),
            _ => None,
        })
    }

    pub fn fits_f32(&self) -> bool {
        self.0.iter().all(|file| match &file.content {
            Content::Model(model) => {
                let mut points = model.meshes().iter().flat_map(Mesh::precise_vertices);
                placements::is_untransformed(model) && points.all(|point| origin::fits_f32(&point))
            }
            Content::Spheres(rows) => rows.fits_f32(),
            Content::Boxes(rows) => rows.fits_f32(),
            Content::Capsules(rows) | Content::Cylinders(rows) => rows.fits_f32(),
        })
    }

    /// The bounds of all but cylinders, if a mesh is transformed. A scene's own may then be loose.
    pub fn tight_bounds(&self) -> Option<[[f64; 3]; 2]> {
        let contents = || self.0.iter().map(|file| &file.content);
        contents()
            .find(|c| matches!(c, Content::Model(model) if !placements::is_untransformed(model)))?;
        let bounds = contents().fold(None, |bounds, content| match content {
            Content::Model(model) => placements::grow_tightly(bounds, model),
            Content::Cylinders(_) => bounds,
            _ => content.points().fold(bounds, placements::grow),
        });
        bounds.map(|corners| corners.map(Into::into))
    }

    pub fn into_objects(self, origin: Origin, session: &mut Session) -> Result<Vec<Object>> {
        let mut objects = Vec::new();
        for FileContent { source, kind, content } in self.0 {
            let make = || origin::with_user_errors(origin, |origin| content.instances(origin));
            let first = objects.len();
            for instance in timed(&mut session.stats.load, make).with_context(|| source.clone())? {
                objects.push(Object { source: source.clone(), kind, instance });
            }
            let mut flattened = (first..objects.len()).filter(|&id| objects[id].instance.flattened);
            if let Some(id) = flattened.next() {
                let more = match flattened.count() {
                    0 => String::new(),
                    count => format!(" and {count} more"),
                };
                session.note(format_args!(
                    "{source}: a singular matrix flattens object {id}{more}; \
                     rays hit only what keeps an area"
                ));
            }
        }
        Ok(objects)
    }
}

enum Content {
    Model(Model),
    Spheres(Rows<4>),
    Boxes(Rows<6>),
    Capsules(Rows<7>),
    Cylinders(Rows<7>),
}

impl Content {
    fn read(kind: Kind, path: &Path) -> Result<Self> {
        Ok(match kind {
            Kind::Triangles => Self::Model(Model::load(path)?),
            Kind::Spheres => Self::Spheres(Rows::read(path, Layout::SPHERES)?),
            Kind::Boxes => Self::Boxes(Rows::read(path, Layout::BOXES)?),
            Kind::Capsules => Self::Capsules(Rows::read(path, Layout::CAPSULES)?),
            Kind::Cylinders => Self::Cylinders(Rows::read(path, Layout::CYLINDERS)?),
        })
    }

    /// Points whose bounds contain the content. They are loose for cylinders and rotated meshes.
    fn points(&self) -> Box<dyn Iterator<Item = [f64; 3]> + '_> {
        match self {
            Self::Model(model) => Box::new(placements::corners(model)),
            Self::Spheres(rows) => Box::new(rows.corners()),
            Self::Boxes(rows) => Box::new(rows.corners()),
            Self::Capsules(rows) | Self::Cylinders(rows) => Box::new(rows.corners()),
        }
    }

    fn instances(&self, origin: Origin) -> Result<Vec<Instance>> {
        match self {
            Self::Model(model) => Ok(placements::instances(model, origin)?),
            Self::Spheres(rows) => Ok(vec![Geometry::spheres(&rows.to_scene(origin)?)?.into()]),
            Self::Boxes(rows) => Ok(vec![Geometry::boxes(&rows.to_scene(origin)?)?.into()]),
            Self::Capsules(rows) => Ok(vec![Geometry::capsules(&rows.to_scene(origin)?)?.into()]),
            Self::Cylinders(rows) => Ok(vec![Geometry::cylinders(&rows.to_scene(origin)?)?.into()]),
        }
    }
}

pub fn build(objects: &[Object], origin: Origin, session: &mut Session) -> Result<Scene> {
    session.stage("Building the tree", None);
    let settings = &session.settings;
    let mut builder =
        Scene::builder().quality(settings.quality).backend(settings.backend).origin(origin);
    for Object { instance, .. } in objects {
        builder.add_instance(&instance.geometry, instance.transform);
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
            .arg(
                files(Kind::Triangles)
                    .value_name("MESH")
                    .help("OBJ, PLY, STL, OFF, glTF or GLB files"),
            )
            .arg(table(Kind::Spheres).help("A CSV or NPY table of x,y,z,r"))
            .arg(table(Kind::Boxes).help("A table of min_x,min_y,min_z,max_x,max_y,max_z"))
            .arg(table(Kind::Capsules).help("A table of ax,ay,az,bx,by,bz,radius"))
            .arg(table(Kind::Cylinders).help("A table of ax,ay,az,bx,by,bz,radius"))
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
            files.extend(places.zip(paths.map(|path| SceneFile { kind, path: path.clone() })));
        }
        files.sort_by_key(|(place, _)| *place);
        Ok(Self(files.into_iter().map(|(_, file)| file).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|files| *self = files)
    }
}
