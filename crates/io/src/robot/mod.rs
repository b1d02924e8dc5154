//! Robots, from URDF and SRDF files.

mod meshes;
mod srdf;
mod urdf;

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use lanecast::Robot;
use roxmltree::Node;

use crate::error::{Error, Result, refuse};
use crate::xml;
use meshes::Meshes;

const MAX_BYTES: u64 = 64 << 20;

/// A URDF file, and what is needed to read it. Chain the options, then call [`load`](Self::load).
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("door.urdf");
/// std::fs::write(&path, r#"<robot name="door">
///   <link name="frame"/>
///   <link name="leaf"><collision><geometry><box size="0.9 0.04 2"/></geometry></collision></link>
///   <joint name="hinge" type="continuous"><parent link="frame"/><child link="leaf"/></joint>
/// </robot>"#)?;
/// let robot = lanecast_io::RobotFile::new(&path).load()?;
/// assert_eq!(robot.joint_names(), ["hinge"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is read until it is loaded"]
pub struct RobotFile {
    urdf: PathBuf,
    srdf: Option<PathBuf>,
    packages: Vec<(String, PathBuf)>,
}

impl RobotFile {
    /// That at a path.
    pub fn new(urdf: impl Into<PathBuf>) -> Self {
        Self { urdf: urdf.into(), srdf: None, packages: Vec::new() }
    }

    /// Takes the pairs of links to test from an SRDF file. See [`Robot::new`] for those without one.
    pub fn srdf(self, path: impl Into<PathBuf>) -> Self {
        Self { srdf: Some(path.into()), ..self }
    }

    /// Gives the folder that `package://name` stands for. Any other package is looked for in
    /// `ROS_PACKAGE_PATH`, and then in the folders around the URDF file.
    pub fn package(mut self, name: impl Into<String>, folder: impl Into<PathBuf>) -> Self {
        self.packages.push((name.into(), folder.into()));
        self
    }

    /// Reads the files, and the meshes of the collision shapes.
    ///
    /// # Errors
    /// [`Io`](crate::ErrorKind::Io) if a file is missing or cannot be read.
    /// [`Invalid`](crate::ErrorKind::Invalid) if one is broken or past a limit, has a joint or a shape that is not
    /// supported, or gives an error of [`Robot::new`].
    pub fn load(&self) -> Result<Robot> {
        let mut meshes = Meshes::new(&self.urdf, &self.packages);
        let (links, joints) = read(&self.urdf, |root| urdf::read(root, &mut meshes))?;
        let rules = self
            .srdf
            .as_deref()
            .map(|path| read(path, |root| srdf::read(root, &links.names)))
            .transpose()?;
        Robot::new(&links.all, &joints, rules.as_deref())
            .map_err(|cause| Error::from_engine(cause).in_file(&self.urdf))
    }
}

fn read<T>(path: &Path, parse: impl FnOnce(Node<'_, '_>) -> Result<T>) -> Result<T> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(Error::io)?;
        if bytes.len() as u64 > MAX_BYTES {
            refuse!("larger than the limit of {} MiB", MAX_BYTES >> 20);
        }
        xml::with_root(&bytes, "robot", |root| {
            if root.descendants().any(|node| {
                node.tag_name().namespace().is_some_and(|space| space.contains("xacro"))
            }) {
                refuse!("it has xacro macros; expand them first, with `xacro`");
            }
            parse(root)
        })
    };
    read().map_err(|error| error.in_file(path))
}
