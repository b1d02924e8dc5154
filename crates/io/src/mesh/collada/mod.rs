//! COLLADA: the meshes of the scene, and where its nodes put them. Lengths become metres, and no axis is turned.

mod geometry;

use std::collections::HashMap;

use roxmltree::{Node, NodeId};

use super::matrix::{affine, compose, multiply};
use super::model::{IDENTITY, Matrix, Model, Placement};
use super::names::Names;
use crate::error::{Result, quote, refuse};
use crate::memory::{self, Grow};
use crate::number;
use crate::xml::{self, Element};

/// Nodes can be used again, so a small file could otherwise expand without end.
const MAX_DEPTH: usize = 256;
const MAX_VISITS: usize = 1 << 22;

/// The elements that have ids.
struct Ids<'a, 'text>(HashMap<&'a str, Node<'a, 'text>>);

impl<'a, 'text> Ids<'a, 'text> {
    fn new(root: Node<'a, 'text>) -> Result<Self> {
        let mut all = HashMap::new();
        for (id, node) in root.descendants().filter_map(|node| Some((node.attribute("id")?, node)))
        {
            all.try_reserve(1).map_err(memory::exhausted)?;
            // Exporters often give a node the id of its geometry, which comes first.
            all.entry(id).or_insert(node);
        }
        Ok(Self(all))
    }

    /// The element that an attribute refers to.
    fn follow(&self, from: Node<'_, '_>, attribute: &str) -> Result<Node<'a, 'text>> {
        let url = from.required(attribute)?;
        let id = url.strip_prefix('#').unwrap_or(url);
        let decoded = percent_encoding::percent_decode_str(id).decode_utf8_lossy();
        self.0.get(id).or_else(|| self.0.get(&*decoded)).copied().ok_or_else(|| {
            from.error(format!("{} names nothing in this file", quote(url.as_bytes())))
        })
    }
}

struct Reader<'a, 'text> {
    ids: Ids<'a, 'text>,
    model: Model,
    /// Each geometry's mesh, unless it has no faces.
    known: HashMap<NodeId, Option<usize>>,
    visits: usize,
}

pub(super) fn read(bytes: &[u8]) -> Result<Model> {
    xml::with_root(bytes, "COLLADA", |root| {
        let model = Model {
            meshes: Vec::new(),
            placements: Vec::new(),
            names: Names::default(),
            files: Vec::new(),
        };
        let mut reader = Reader { ids: Ids::new(root)?, model, known: HashMap::new(), visits: 0 };
        let unit = root.child("asset").and_then(|asset| asset.child("unit"));
        let [meter] =
            unit.map(|unit| unit.numbers("meter")).transpose()?.flatten().unwrap_or([1.0]);
        if meter <= 0.0 {
            refuse!("its unit is {meter} metres");
        }
        let to_metres = compose(None, None, Some([meter; 3]))?;
        let chosen = root.child("scene").and_then(|scene| scene.child("instance_visual_scene"));
        let mut scenes =
            root.all("library_visual_scenes").flat_map(|library| library.all("visual_scene"));
        let named = |scene: &Node<'_, '_>| {
            let url = chosen.and_then(|chosen| chosen.attribute("url")?.strip_prefix('#'));
            url.is_some() && scene.attribute("id") == url
        };
        match scenes.clone().find(named).or_else(|| scenes.next()) {
            Some(scene) => reader.visit(scene, &to_metres, "", 0)?,
            None => {
                let mut all =
                    root.all("library_geometries").flat_map(|library| library.all("geometry"));
                all.try_for_each(|geometry| reader.place(geometry, &to_metres, ""))?;
            }
        }
        if reader.model.placements.is_empty() {
            refuse!("its scene has no faces");
        }
        Ok(reader.model)
    })
}

impl<'a, 'text> Reader<'a, 'text> {
    /// Adds what a node holds. One that has no name has its parent's.
    fn visit(
        &mut self,
        node: Node<'a, 'text>,
        parent: &Matrix,
        name: &'a str,
        depth: usize,
    ) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(
                node.error(format!("nodes are in a loop, or nested past the limit of {MAX_DEPTH}"))
            );
        }
        let name = node.attribute("name").filter(|_| depth > 0).unwrap_or(name);
        let mut matrix = *parent;
        for child in node.children() {
            self.visits += 1 + child.text().map_or(0, str::len) / 256;
            if self.visits > MAX_VISITS {
                refuse!("its nodes expand past the limit of {MAX_VISITS} elements");
            }
            if let Some(step) = transform(child).map_err(|cause| child.locate(cause))? {
                matrix = multiply(&matrix, &step);
            }
        }
        for child in node.children() {
            match child.tag_name().name() {
                "node" => self.visit(child, &matrix, name, depth + 1)?,
                "instance_node" => {
                    self.visit(self.ids.follow(child, "url")?, &matrix, name, depth + 1)?
                }
                "instance_geometry" => self.place(self.ids.follow(child, "url")?, &matrix, name)?,
                "instance_controller" => {
                    self.place_unposed(self.ids.follow(child, "url")?, &matrix, name)?
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A skin in the shape that it was bound in, or a morph in its base shape.
    fn place_unposed(
        &mut self,
        controller: Node<'a, 'text>,
        matrix: &Matrix,
        name: &str,
    ) -> Result<()> {
        let control =
            controller.child("morph").map_or_else(|| controller.required_child("skin"), Ok)?;
        let bind = control.child("bind_shape_matrix");
        let bind =
            bind.map(|bind| by_rows(bind).map_err(|cause| bind.locate(cause))).transpose()?;
        self.place(
            self.ids.follow(control, "source")?,
            &multiply(matrix, &bind.unwrap_or(IDENTITY)),
            name,
        )
    }

    fn place(&mut self, geometry: Node<'a, 'text>, matrix: &Matrix, name: &str) -> Result<()> {
        if !matrix.as_flattened().iter().all(|&x| (x as f32).is_finite()) {
            return Err(geometry.error("a node places it by a matrix that is not finite".into()));
        }
        let Model { meshes, placements, names, .. } = &mut self.model;
        if !self.known.contains_key(&geometry.id()) {
            let mesh = geometry::read(geometry, &self.ids)?;
            self.known.try_reserve(1).map_err(memory::exhausted)?;
            self.known.insert(geometry.id(), mesh.is_some().then_some(meshes.len()));
            mesh.map_or(Ok(()), |mesh| meshes.try_push(mesh))?;
        }
        let Some(mesh) = self.known[&geometry.id()] else { return Ok(()) };
        names.start((placements.len(), 0), name)?;
        placements.try_push(Placement { mesh, matrix: *matrix })
    }
}

/// None for an element that is no transform.
fn transform(element: Node<'_, '_>) -> Result<Option<Matrix>> {
    match element.tag_name().name() {
        "matrix" => by_rows(element),
        "translate" => compose(Some(contents(element)?), None, None),
        "scale" => compose(None, None, Some(contents(element)?)),
        "rotate" => {
            let [x, y, z, degrees] = contents(element)?;
            let (sin, cos) = libm::sincos(degrees.to_radians() / 2.0);
            let length = (x * x + y * y + z * z).sqrt();
            // Some exporters write no axis for no turn.
            compose(
                None,
                (degrees != 0.0).then_some([x * sin, y * sin, z * sin, length * cos]),
                None,
            )
        }
        other @ ("lookat" | "skew") if !holds_no_mesh(element) => {
            refuse!("<{other}> is not read; apply the transforms as you export the mesh")
        }
        _ => return Ok(None),
    }
    .map(Some)
}

/// Whether a transform's node has only such things as a camera.
fn holds_no_mesh(transform: Node<'_, '_>) -> bool {
    let holders = ["node", "instance_node", "instance_geometry", "instance_controller"];
    !transform.next_siblings().take(64).any(|sibling| holders.contains(&sibling.tag_name().name()))
}

fn by_rows(element: Node<'_, '_>) -> Result<Matrix> {
    let rows: [f64; 16] = contents(element)?;
    affine(&std::array::from_fn(|index| rows[index % 4 * 4 + index / 4]))
}

fn contents<const N: usize>(element: Node<'_, '_>) -> Result<[f64; N]> {
    match xml::parsed(element.words().take(N + 1), number::real)?.try_into() {
        Ok(numbers) => Ok(numbers),
        Err(_) => refuse!("<{}> needs {N} numbers", element.tag_name().name()),
    }
}
