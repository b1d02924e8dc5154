//! 3MF: the meshes of the build, and where its items and components put them. Lengths become
//! metres, as for COLLADA.

mod package;
mod part;
mod slicer;

use std::collections::HashMap;

use super::matrix::{compose, multiply};
use super::model::{Matrix, Model, Placement};
use super::names::Names;
use crate::error::{Result, refuse};
use crate::memory::Grow;
use package::{Package, normal_name};
use part::{Part, Reference};
use slicer::Named;

/// Components can be used again, so a small file could otherwise expand without end.
const MAX_DEPTH: usize = 256;
const MAX_ELEMENTS: usize = 1 << 20;
/// A placement's name counts as an element for each so many bytes.
const NAME_BYTES_PER_ELEMENT: usize = 128;

const ROOT: usize = 0;

struct Reader<'a> {
    package: Package<'a>,
    /// The parts that have been read, and the index of each by its name.
    parts: Vec<Part>,
    indices: HashMap<String, usize>,
    slicer_names: HashMap<Named, String>,
    model: Model,
    declared: usize,
    visits: usize,
}

/// What holds a reference: the build, or an object.
#[derive(Clone, Copy)]
struct Parent<'a> {
    part: usize,
    /// Its id, if it is an object of the root part.
    root_id: Option<u32>,
    /// From its part's unit to metres in the world.
    matrix: Matrix,
    name: &'a str,
    depth: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Model> {
    let mut package = Package::open(bytes)?;
    let root = root_name(&mut package)?;
    let slicer_names = slicer::names(&mut package)?;
    let model = Model {
        meshes: Vec::new(),
        placements: Vec::new(),
        names: Names::default(),
        files: Vec::new(),
    };
    let mut reader = Reader {
        package,
        parts: Vec::new(),
        indices: HashMap::new(),
        slicer_names,
        model,
        declared: 0,
        visits: 0,
    };
    reader.part(&root)?;
    let matrix = scaling(reader.parts[ROOT].metres)?;
    let build = Parent { part: ROOT, root_id: None, matrix, name: "", depth: 0 };
    for item in std::mem::take(&mut reader.parts[ROOT].build) {
        reader.visit(&item, &build)?;
    }
    if reader.model.placements.is_empty() {
        refuse!("its build has no triangles; a sliced plate keeps none, so save the project");
    }
    Ok(reader.model)
}

fn root_name(package: &mut Package<'_>) -> Result<String> {
    const RELATIONSHIPS: &str = "_rels/.rels";
    let mut root = None;
    if package.has(RELATIONSHIPS) {
        package.walk(RELATIONSHIPS, (), |(), tag| {
            if let [Some(kind), Some(target)] = tag.attributes(["Type", "Target"])?
                && kind.ends_with("/3dmodel")
            {
                root.get_or_insert_with(|| normal_name(&target));
            }
            Ok(())
        })?;
    }
    Ok(root.unwrap_or_else(|| "3d/3dmodel.model".into()))
}

fn scaling(factor: f64) -> Result<Matrix> {
    compose(None, None, Some([factor; 3]))
}

impl Reader<'_> {
    /// The index of a part, which is read when it is first needed.
    fn part(&mut self, name: &str) -> Result<usize> {
        if !self.indices.contains_key(name) {
            self.parts.try_push(Part::read(&mut self.package, name, &mut self.declared)?)?;
            self.indices.insert(name.into(), self.parts.len() - 1);
        }
        Ok(self.indices[name])
    }

    /// Places an object and its components. One that has no name has its parent's.
    fn visit(&mut self, reference: &Reference, parent: &Parent<'_>) -> Result<()> {
        let id = reference.object;
        if parent.depth > MAX_DEPTH {
            refuse!(
                "object {id} is in a loop of components, or nested past the limit of {MAX_DEPTH}"
            );
        }
        let part = reference.part.as_ref().map_or(Ok(parent.part), |name| self.part(name))?;
        let Some(&index) = self.parts[part].ids.get(&id) else {
            refuse!("object {id} does not exist")
        };
        let object = &self.parts[part].objects[index];

        let root_id = (part == ROOT).then_some(id);
        let as_component = parent.root_id.map(|object| Named::Component { object, id });
        let from_slicer = |named: Option<Named>| self.slicer_names.get(&named?).map(String::as_str);
        let names = [
            from_slicer(as_component),
            Some(&object.name),
            from_slicer(root_id.map(Named::Object)),
        ];
        let name = names.into_iter().flatten().find(|name| !name.is_empty()).unwrap_or(parent.name);

        let path_bytes = reference.part.as_ref().map_or(0, String::len);
        self.visits += 1 + (name.len() + path_bytes) / NAME_BYTES_PER_ELEMENT;
        if self.visits > MAX_ELEMENTS {
            refuse!("its components expand past the limit of {MAX_ELEMENTS} elements");
        } else if object.is_aid && parent.depth > 0 {
            return Ok(());
        }
        let name = name.to_owned();
        let units = scaling(self.parts[part].metres / self.parts[parent.part].metres)?;
        let matrix = multiply(&multiply(&parent.matrix, &reference.matrix), &units);
        let this = Parent { part, root_id, matrix, name: &name, depth: parent.depth + 1 };
        self.place(index, &this).map_err(|error| error.about(&format!("object {id}")))?;
        for next in 0..self.parts[part].objects[index].components.len() {
            let component = self.parts[part].objects[index].components[next].clone();
            self.visit(&component, &this)?;
        }
        Ok(())
    }

    /// Places an object's own mesh, if it has one.
    fn place(&mut self, index: usize, at: &Parent<'_>) -> Result<()> {
        let Model { meshes, placements, names, .. } = &mut self.model;
        let object = &mut self.parts[at.part].objects[index];
        if let Some(builder) = object.builder.take() {
            object.mesh = Some(meshes.len());
            meshes.try_push(builder.finish()?)?;
        }
        let Some(mesh) = object.mesh else { return Ok(()) };
        if !at.matrix.as_flattened().iter().all(|&x| (x as f32).is_finite()) {
            refuse!("it is placed by a matrix that is not finite");
        }
        names.start((placements.len(), 0), at.name)?;
        placements.try_push(Placement { mesh, matrix: at.matrix })
    }
}
