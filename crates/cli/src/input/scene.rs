//! The SCENE arguments, and loading them.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Arg, ArgAction, ArgGroup, ArgMatches, Command, value_parser};
use lanecast::world::Kind;
use lanecast::{Scene, World};
use lanecast_io::{Layout, Model};

use super::rows::Table;
use crate::session::{Session, timed};

/// The kinds that a file can hold.
pub const KINDS: [Kind; 5] =
    [Kind::Triangles, Kind::Spheres, Kind::Boxes, Kind::Capsules, Kind::Cylinders];

/// A world, and where its objects came from.
pub struct Loaded {
    pub world: World,
    /// The name of each object's file, in the order of their ids.
    pub sources: Vec<String>,
    /// The objects whose matrices are singular, in order.
    pub flattened: Vec<u32>,
}

impl Loaded {
    /// An empty one, with the session's settings.
    pub fn new(session: &Session) -> Self {
        let world =
            World::new().quality(session.settings.quality).backend(session.settings.backend);
        Self { world, sources: Vec::new(), flattened: Vec::new() }
    }

    /// Each object's kind and number of primitives.
    pub fn objects(&self) -> impl Iterator<Item = (Kind, usize)> {
        self.world.ids().filter_map(|id| self.world.geometry(id)).map(|own| (own.kind(), own.len()))
    }

    /// The primitives of one kind in all the objects.
    pub fn count(&self, kind: Kind) -> usize {
        self.objects().filter(|object| object.0 == kind).map(|object| object.1).sum()
    }

    /// The kinds that a summary for people lists: the rarer ones only where they were given.
    pub fn listed_kinds(&self) -> impl Iterator<Item = Kind> {
        KINDS.into_iter().chain([Kind::Hull, Kind::Planes, Kind::HeightField]).filter(|&kind| {
            matches!(kind, Kind::Triangles | Kind::Spheres | Kind::Boxes)
                || self.objects().any(|object| object.0 == kind)
        })
    }

    /// Builds the scene that `choose` asks for, as a stage of its own.
    pub fn build(
        &self,
        session: &mut Session,
        choose: impl FnOnce(&World) -> Result<Scene, lanecast::Error>,
    ) -> Result<Scene> {
        session.stage("Building the tree", None);
        let scene = timed(&mut session.stats.build, || choose(&self.world))?;
        session.stats.backend = scene.backend();
        Ok(scene)
    }

    fn add_model(&mut self, path: &Path, session: &mut Session) -> Result<()> {
        if lanecast_io::is_stored(path) {
            timed(&mut session.stats.load, || lanecast_io::load_into(&mut self.world, path))?;
            return Ok(());
        }
        let source = path.display();
        let model = timed(&mut session.stats.load, || Model::load(path))?;
        model.files().iter().try_for_each(|file| session.spare(file))?;
        let added = timed(&mut session.stats.load, || model.add_to(&mut self.world));
        let flattened = added.with_context(|| source.to_string())?.flattened;
        if let Some((id, others)) = flattened.split_first() {
            let more = if others.is_empty() {
                String::new()
            } else {
                format!(" and {} more", others.len())
            };
            session.note(format_args!(
                "{source}: a singular matrix flattens object {id}{more}; rays hit only what keeps an area"
            ));
        }
        self.flattened.extend(flattened);
        Ok(())
    }

    fn add_table(&mut self, kind: Kind, path: &Path) -> Result<()> {
        let table = match kind {
            Kind::Spheres => Table::read(path, Layout::SPHERES),
            Kind::Boxes => Table::read(path, Layout::BOXES),
            Kind::Capsules => Table::read(path, Layout::CAPSULES),
            _ => Table::read(path, Layout::CYLINDERS),
        }?;
        self.world
            .add_shapes(kind, table.rows())
            .map(drop)
            .with_context(|| path.display().to_string())
    }
}

/// The files of a scene in command-line order, which numbers the objects. The derived parser would
/// lose the order between one option and another.
pub struct SceneFiles(Vec<SceneFile>);

struct SceneFile {
    kind: Kind,
    path: PathBuf,
}

impl SceneFiles {
    /// The argument group, for a subcommand to make optional.
    pub const GROUP: &str = "scene";

    pub fn of_meshes(paths: &[PathBuf]) -> Self {
        Self(
            paths
                .iter()
                .map(|path| SceneFile { kind: Kind::Triangles, path: path.clone() })
                .collect(),
        )
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.0.iter().map(|file| file.path.as_path())
    }

    pub fn load(&self, session: &mut Session) -> Result<Loaded> {
        let mut loaded = Loaded::new(session);
        self.add_to(&mut loaded, session).map(|()| loaded)
    }

    pub fn add_to(&self, loaded: &mut Loaded, session: &mut Session) -> Result<()> {
        for &SceneFile { kind, ref path } in &self.0 {
            session.stage(format!("Reading {}", path.display()), None);
            match kind {
                Kind::Triangles => loaded.add_model(path, session),
                _ => timed(&mut session.stats.load, || loaded.add_table(kind, path)),
            }?;
            loaded.sources.resize(loaded.world.len(), path.display().to_string());
        }
        Ok(())
    }
}

impl clap::Args for SceneFiles {
    fn augment_args(command: Command) -> Command {
        let files = |kind: Kind| {
            let arg = Arg::new(kind.name()).action(ArgAction::Append).help_heading("Scene");
            arg.value_parser(value_parser!(PathBuf))
        };
        let table = |kind: Kind| files(kind).long(kind.name()).value_name("FILE");
        let group = ArgGroup::new(Self::GROUP).args(KINDS.map(Kind::name));
        command
            .arg(
                files(Kind::Triangles)
                    .value_name("MESH")
                    .help("OBJ, PLY, STL, OFF, glTF, GLB, DAE or 3MF files, or scenes from `pack`"),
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
        for kind in KINDS {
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
