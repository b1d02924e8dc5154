//! A scene's parts, and their names. An OBJ file or a table loads as one object, however many it has.

use std::collections::{HashMap, HashSet};

use anyhow::Result;
use lanecast::world::{Kind, Split};

use super::scene::Loaded;

pub struct Parts<'a> {
    pub split: Split,
    wholes: &'a Loaded,
    /// The file of each object.
    files: HashMap<u32, &'a str>,
    /// Exporters often give one name, such as `Mesh`, to every file that they write.
    in_several_files: HashSet<&'a str>,
}

impl<'a> Parts<'a> {
    pub fn new(wholes: &'a Loaded) -> Result<Self> {
        let files = wholes.world.ids().zip(wholes.sources.iter().map(String::as_str));
        let files = Vec::from_iter(files);
        let (mut first_files, mut in_several_files) = (HashMap::new(), HashSet::new());
        for &(id, file) in &files {
            for (name, _) in wholes.world.parts(id) {
                if *first_files.entry(name).or_insert(file) != file {
                    in_several_files.insert(name);
                }
            }
        }
        let split = wholes.world.split_parts_and_rows()?;
        Ok(Self { split, wholes, files: files.into_iter().collect(), in_several_files })
    }

    /// Its own name, or its file's if it has none, or both if another file has that name too.
    pub fn name(&self, part: u32) -> String {
        let [object, primitive] = self.split.source(part, 0).unwrap_or_default();
        let (world, file) =
            (&self.wholes.world, self.files.get(&object).copied().unwrap_or_default());
        let is_row = world
            .geometry(object)
            .zip(self.split.world().geometry(part))
            .is_some_and(|(whole, own)| whole.kind() != Kind::Triangles && own.len() < whole.len());
        match world.part_name(object, primitive) {
            Some(name) if self.in_several_files.contains(name) => format!("{file}: {name}"),
            Some(name) => name.to_owned(),
            None if is_row => format!("{file}: row {primitive}"),
            None => file.to_owned(),
        }
    }
}
