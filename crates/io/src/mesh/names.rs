//! The names of a model's parts.

use std::ops::Range;

use super::model::Model;
use crate::error::Result;
use crate::memory::{self, Grow};
use crate::text;

/// Many parts may repeat one name, so this bounds what a small file can expand to.
const MAX_NAME_BYTES: usize = 1024;

/// A placement, and a triangle of its mesh.
pub(super) type Position = (usize, u32);

/// Each name lasts from where it starts until the next one does, across placements too.
#[derive(Clone, Debug, Default)]
pub(super) struct Names {
    runs: Vec<Run>,
    /// The names, end to end.
    text: String,
}

#[derive(Clone, Debug)]
struct Run {
    start: Position,
    /// Where its name is in the text. It is empty for triangles that have none.
    name: Range<usize>,
}

impl Names {
    /// Names all that follows. Starts must not go back, and the last name at a start counts.
    pub(super) fn start(&mut self, start: Position, name: &str) -> Result<()> {
        if let Some(unused) = self.runs.pop_if(|last| last.start == start) {
            self.text.truncate(unused.name.start);
        }
        let name = &name[..name.floor_char_boundary(MAX_NAME_BYTES)];
        // Two parts of one mesh may have the same name.
        if name == self.at(start) && (start.1 == 0 || name.is_empty()) {
            return Ok(());
        }
        let offset = self.text.len();
        self.text.try_reserve(name.len()).map_err(memory::exhausted)?;
        self.text.push_str(name);
        self.runs.try_push(Run { start, name: offset..self.text.len() })
    }

    /// How many runs start at or before a position.
    fn started(&self, position: Position) -> usize {
        self.runs.partition_point(|run| run.start <= position)
    }

    fn at(&self, position: Position) -> &str {
        self.runs[..self.started(position)].last().map_or("", |run| &self.text[run.name.clone()])
    }
}

/// A name from the bytes of a line.
pub(super) fn decode(bytes: &[u8]) -> String {
    let bytes = bytes.trim_ascii();
    // The slack keeps whole the character in which a long name is cut.
    text::to_unicode(&bytes[..bytes.len().min(MAX_NAME_BYTES + 3)]).into_owned()
}

impl Model {
    /// The name of the glTF node, 3MF object, OBJ object and group, or STL solid that a triangle of a placement
    /// is in. `None` if it has no name, or does not exist.
    ///
    /// In a scene that has an object for each placement, the arguments are a hit's object and
    /// primitive.
    ///
    /// ```
    /// # let folder = tempfile::tempdir()?;
    /// # let path = folder.path().join("door.obj");
    /// std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 1 1 0\nf 1 2 3\no front door\nf 3 2 1\n")?;
    /// let model = lanecast_io::Model::load(&path)?;
    /// assert_eq!(model.part_name(0, 0), None);
    /// assert_eq!(model.part_name(0, 1), Some("front door"));
    /// assert_eq!(Vec::from_iter(model.parts(0)), [("front door", 1..2)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn part_name(&self, placement: usize, triangle: u32) -> Option<&str> {
        let name = self.names.at((placement, triangle));
        (triangle < self.triangle_count(placement) && !name.is_empty()).then_some(name)
    }

    /// Each run of a placement's triangles that has one [name](Self::part_name), in order. A name
    /// comes again if the file returns to it, or gives it twice. There are none if the placement does not exist.
    pub fn parts(&self, placement: usize) -> impl Iterator<Item = (&str, Range<u32>)> {
        let (names, count) = (&self.names, self.triangle_count(placement));
        let later = &names.runs[names.started((placement, 0))..names.started((placement, count))];
        let splits = later.iter().map(|run| run.start.1);
        let ranges = [0].into_iter().chain(splits.clone()).zip(splits.chain([count]));
        ranges.filter_map(move |(start, end)| Some((self.part_name(placement, start)?, start..end)))
    }

    fn triangle_count(&self, placement: usize) -> u32 {
        self.placements.get(placement).map_or(0, |p| self.meshes[p.mesh].triangles.len() as u32)
    }
}
