//! Finding and reading the meshes that a URDF file names.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};

use lanecast::world::Geometry;

use crate::error::{Error, Result, refuse};
use crate::mesh::Model;

/// So many levels of folders under each entry of `ROS_PACKAGE_PATH` are searched.
const SEARCH_DEPTH: usize = 3;

pub(super) struct Meshes<'a> {
    /// That of the URDF file.
    folder: PathBuf,
    packages: &'a [(String, PathBuf)],
    /// Links that name one mesh at one scale share it.
    known: HashMap<(String, [u64; 3]), Geometry>,
}

impl<'a> Meshes<'a> {
    pub fn new(urdf: &Path, packages: &'a [(String, PathBuf)]) -> Self {
        let mut folder = std::path::absolute(urdf).unwrap_or_else(|_| urdf.into());
        folder.pop();
        Self { folder, packages, known: HashMap::new() }
    }

    pub fn get(&mut self, name: &str, scale: [f64; 3]) -> Result<Geometry> {
        let key = (name.to_owned(), scale.map(f64::to_bits));
        if !self.known.contains_key(&key) {
            let path = self.find(&name.trim().replace('\\', "/"))?;
            // The error is about the URDF file, and holds the mesh's own.
            let model = Model::load(&path).map_err(Error::nested)?;
            let geometry = model.merged(scale).map_err(|cause| cause.in_file(&path).nested())?;
            self.known.insert(key.clone(), geometry);
        }
        Ok(self.known[&key].clone())
    }

    fn find(&self, name: &str) -> Result<PathBuf> {
        let (found, advice) = match name.split_once("://") {
            None => {
                (existing(self.folder.join(name)), "its path is taken from the URDF file's folder")
            }
            Some(("file", path)) => (existing(self.folder.join(path)), "there is no such file"),
            Some(("package" | "model", path)) => {
                let (package, rest) = path.split_once('/').unwrap_or((path, ""));
                match self.packages.iter().rfind(|entry| entry.0 == package) {
                    Some((_, folder)) => (
                        existing(folder.join(rest)),
                        "it is not in the folder that was given for its package",
                    ),
                    None => (
                        self.search(package, rest),
                        "give its package's folder, or add that to ROS_PACKAGE_PATH",
                    ),
                }
            }
            Some(_) => refuse!("the mesh {name:?} is not a path, or a package:// or file:// name"),
        };
        found.ok_or_else(|| {
            Error::io(io::Error::new(
                io::ErrorKind::NotFound,
                format!("the mesh {name:?} was not found; {advice}"),
            ))
        })
    }

    fn search(&self, package: &str, rest: &str) -> Option<PathBuf> {
        let roots = std::env::var_os("ROS_PACKAGE_PATH").unwrap_or_default();
        let mut roots = std::env::split_paths(&roots).filter(|root| !root.as_os_str().is_empty());
        // A path with `..` or a link in it has other folders around it than it seems to.
        let real = self.folder.canonicalize().unwrap_or_default();
        let around = || self.folder.ancestors().chain(real.ancestors());
        roots
            .find_map(|root| search_under(&root, package, rest, SEARCH_DEPTH))
            .or_else(|| around().find_map(|folder| existing(folder.join(package).join(rest))))
            // A download often has another name than its package.
            .or_else(|| around().take(SEARCH_DEPTH).find_map(|folder| existing(folder.join(rest))))
    }
}

fn search_under(folder: &Path, package: &str, rest: &str, depth: usize) -> Option<PathBuf> {
    let itself = folder.ends_with(package).then(|| existing(folder.join(rest))).flatten();
    itself.or_else(|| existing(folder.join(package).join(rest))).or_else(|| {
        let depth = depth.checked_sub(1)?;
        let mut inner = Vec::from_iter(folder.read_dir().ok()?.flatten().map(|entry| entry.path()));
        inner.sort();
        inner.iter().find_map(|folder| search_under(folder, package, rest, depth))
    })
}

fn existing(path: PathBuf) -> Option<PathBuf> {
    path.is_file().then_some(path)
}
