//! One model part of a 3MF file: its unit, its objects and its build.

use std::collections::HashMap;

use super::MAX_ELEMENTS;
use super::package::{Package, Tag, normal_name, owned, whole};
use crate::error::{Result, quote, refuse};
use crate::memory::{self, Grow};
use crate::mesh::builder::Builder;
use crate::mesh::model::{IDENTITY, Matrix};
use crate::text::words;
use crate::{number, xml};

/// The extensions that leave meshes as they are, by a word of their namespaces.
const HARMLESS: [&str; 4] = ["/production/", "/material/", "/slice/", "/trianglesets/"];
const MAX_EXTENSIONS: usize = 64;

/// A component, or an item of the build.
#[derive(Clone)]
pub(super) struct Reference {
    /// The part that has the object, if it is another.
    pub part: Option<String>,
    pub object: u32,
    pub matrix: Matrix,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: String,
    /// Of the type `other`, which slicers give to modifiers and the like.
    pub is_aid: bool,
    /// Its mesh, until that is first placed. From then on, `mesh` is its index.
    pub builder: Option<Box<Builder>>,
    pub mesh: Option<usize>,
    pub components: Vec<Reference>,
}

#[derive(Default)]
pub(super) struct Part {
    /// The length of its unit.
    pub metres: f64,
    pub objects: Vec<Object>,
    /// The index of each object.
    pub ids: HashMap<u32, usize>,
    pub build: Vec<Reference>,
}

/// The elements that matter. Extensions use some of the same names in other places.
#[derive(Clone, Copy)]
enum Place {
    Document,
    Model,
    Resources,
    Build,
    Object(u32),
    Mesh(u32),
    Vertices(u32),
    Triangles(u32),
    Components(u32),
    Elsewhere,
}

impl Part {
    /// `elements` counts the objects and references of all the parts.
    pub(super) fn read(
        package: &mut Package<'_>,
        name: &str,
        elements: &mut usize,
    ) -> Result<Self> {
        let mut part = Self::default();
        package.walk(name, Place::Document, |parent, tag| {
            *elements += usize::from(matches!(tag.name(), "object" | "component" | "item"));
            if *elements > MAX_ELEMENTS {
                refuse!("more than the limit of {MAX_ELEMENTS} objects, components and items");
            }
            part.visit(parent, tag).map_err(|error| match parent {
                Place::Vertices(id) | Place::Triangles(id) | Place::Components(id) => {
                    error.at("object", id)
                }
                _ => error,
            })
        })?;
        Ok(part)
    }

    fn visit(&mut self, parent: Place, tag: Tag<'_>) -> Result<Place> {
        match (parent, tag.name()) {
            (Place::Document, "model") => {
                check_extensions(tag)?;
                self.metres = unit(tag)?;
                return Ok(Place::Model);
            }
            (Place::Document, other) => {
                refuse!("its root element is {}, not <model>", quote(other.as_bytes()))
            }
            (Place::Model, "resources") => return Ok(Place::Resources),
            (Place::Model, "build") => return Ok(Place::Build),
            (Place::Build, "item") => self.build.try_push(reference(tag)?)?,
            (Place::Resources, "object") => return self.start_object(tag).map(Place::Object),
            (Place::Object(id), "mesh") => return Ok(Place::Mesh(id)),
            (Place::Object(id), "components") => return Ok(Place::Components(id)),
            (Place::Mesh(id), "vertices") => return Ok(Place::Vertices(id)),
            (Place::Mesh(id), "triangles") => return Ok(Place::Triangles(id)),
            _ => {
                if let Some(object) = self.objects.last_mut() {
                    object.add(parent, tag)?;
                }
            }
        }
        Ok(Place::Elsewhere)
    }

    fn start_object(&mut self, tag: Tag<'_>) -> Result<u32> {
        let [id] = tag.required(["id"], whole)?;
        let [name, kind] = tag.attributes(["name", "type"])?;
        self.ids.try_reserve(1).map_err(memory::exhausted)?;
        if self.ids.insert(id, self.objects.len()).is_some() {
            refuse!("two objects have the id {id}");
        }
        let name = owned(&name.unwrap_or_default())?;
        let is_aid = kind.as_deref() == Some("other");
        self.objects.try_push(Object { name, is_aid, ..Object::default() }).map(|()| id)
    }
}

impl Object {
    fn add(&mut self, parent: Place, tag: Tag<'_>) -> Result<()> {
        match (parent, tag.name()) {
            (Place::Vertices(_), "vertex") => {
                let position = tag.required(["x", "y", "z"], number::real)?;
                self.builder.get_or_insert_default().vertex(position).map(drop)
            }
            (Place::Triangles(_), "triangle") => {
                let corners = tag.required(["v1", "v2", "v3"], whole)?;
                let builder = self.builder.get_or_insert_default();
                let count = builder.vertex_count();
                match corners.iter().find(|&&corner| corner as usize >= count) {
                    Some(corner) => refuse!("vertex {corner} does not exist; the mesh has {count}"),
                    None => builder.face(&corners),
                }
            }
            (Place::Components(_), "component") => self.components.try_push(reference(tag)?),
            _ => Ok(()),
        }
    }
}

fn unit(model: Tag<'_>) -> Result<f64> {
    let [unit] = model.attributes(["unit"])?;
    Ok(match unit.as_deref().unwrap_or("millimeter") {
        "micron" => 1e-6,
        "millimeter" => 1e-3,
        "centimeter" => 1e-2,
        "inch" => 0.0254,
        "foot" => 0.3048,
        "meter" => 1.0,
        other => refuse!("{} is not a 3MF unit", quote(other.as_bytes())),
    })
}

fn check_extensions(model: Tag<'_>) -> Result<()> {
    let [required] = model.attributes(["requiredextensions"])?;
    for (index, prefix) in required.unwrap_or_default().split_ascii_whitespace().enumerate() {
        if index == MAX_EXTENSIONS {
            refuse!("it needs more than the limit of {MAX_EXTENSIONS} extensions");
        }
        let [namespace] = model.attributes([&format!("xmlns:{prefix}")])?;
        let namespace = namespace.unwrap_or(prefix.into());
        if !HARMLESS.iter().any(|word| namespace.contains(word)) {
            let name =
                namespace.trim_start_matches("http://schemas.microsoft.com/3dmanufacturing/");
            refuse!("it needs the extension {}; export plain meshes", quote(name.as_bytes()));
        }
    }
    Ok(())
}

fn reference(tag: Tag<'_>) -> Result<Reference> {
    let [object] = tag.required(["objectid"], whole)?;
    let [path, transform] = tag.attributes([":path", "transform"])?;
    let mut matrix = IDENTITY;
    if let Some(text) = transform.filter(|text| !text.trim().is_empty()) {
        let numbers = xml::parsed(words(text.as_bytes()).take(13), number::real)?;
        if numbers.len() != 12 {
            refuse!("the transform {} needs 12 numbers", quote(text.as_bytes()));
        }
        // 3MF multiplies row vectors, so its rows are our columns.
        for (column, row) in matrix.iter_mut().zip(numbers.chunks(3)) {
            column[..3].copy_from_slice(row);
        }
    }
    let part = path.filter(|path| !path.is_empty()).map(|path| owned(&normal_name(&path)));
    Ok(Reference { part: part.transpose()?, object, matrix })
}
