//! glTF 2 and GLB: the meshes of the default scene, and where its nodes put them.

mod accessor;
mod buffers;
mod document;
mod meshopt;
mod nodes;
mod primitive;
mod support;

use std::collections::HashMap;
use std::path::Path;

use super::builder::Builder;
use super::matrix::multiply;
use super::model::{IDENTITY, Matrix, Mesh, Model, Placement};
use super::names::Names;
use crate::error::{Result, refuse};
use crate::memory::{self, Grow};
use crate::mesh::matrix;
use accessor::Accessor;
use buffers::Buffers;
use document::{Attributes, Document, Node, item};
use nodes::Located;
use primitive::Pose;

const MAX_PLACEMENTS: usize = 1 << 24;

pub(super) fn read(file: Vec<u8>, path: &Path) -> Result<Model> {
    let (mut document, chunk) = Document::read(&file)?;
    if document.nodes.is_empty() {
        // A file with no nodes places each of its meshes once.
        document.nodes.make_room(document.meshes.len())?;
        document.nodes.extend(
            (0..document.meshes.len()).map(|mesh| Node { mesh: Some(mesh), ..Node::default() }),
        );
        (document.scene, document.scenes) = (None, Vec::new());
    }
    let located = nodes::locate(&document)?;
    let mut reader = Reader {
        buffers: Buffers::new(&document, path, file, chunk),
        located: &located,
        known: HashMap::new(),
        model: Model {
            meshes: Vec::new(),
            placements: Vec::new(),
            names: Names::default(),
            files: Vec::new(),
        },
    };
    for (index, (node, at)) in document.nodes.iter().zip(&located).enumerate() {
        if let Some(mesh) = node.mesh.filter(|_| at.in_scene && !at.hidden) {
            reader.place(node, mesh, at).map_err(|error| error.at("node", index))?;
        }
    }
    let model = Model { files: reader.buffers.named_files()?, ..reader.model };
    if !document.meshes.is_empty() && model.meshes.is_empty() {
        refuse!("the file has meshes, but its scene places none of them");
    } else if !model.meshes.is_empty() && model.meshes.iter().all(|m| m.triangles.is_empty()) {
        refuse!("the scene has no faces; mesh a point cloud or lines first");
    }
    Ok(model)
}

/// What nodes must agree on to share a mesh.
#[derive(PartialEq, Eq, Hash)]
struct Variant {
    number: usize,
    skin: Option<usize>,
    /// The bits of the morph weights.
    weights: Option<Vec<u64>>,
}

struct Reader<'a> {
    buffers: Buffers<'a>,
    located: &'a [Located],
    known: HashMap<Variant, usize>,
    model: Model,
}

impl Reader<'_> {
    fn place(&mut self, node: &Node, number: usize, at: &Located) -> Result<()> {
        let document = self.buffers.document;
        let source = item(&document.meshes, "mesh", number)?;
        let inherited = at.named.and_then(|above| document.nodes[above].name.get());
        let name = node.name.get().or(source.name.get()).or(inherited).unwrap_or_default();
        self.model.names.start((self.model.placements.len(), 0), name)?;
        let skin = node.skin.filter(|_| {
            source.primitives.first().is_some_and(|first| first.attributes.contains_key("JOINTS_0"))
        });
        let weights = node.weights.as_ref().map(|all| all.iter().map(|w| w.to_bits()).collect());
        let next = self.model.meshes.len();
        self.known.try_reserve(1).map_err(memory::exhausted)?;
        let mesh = *self.known.entry(Variant { number, skin, weights }).or_insert(next);
        if mesh == next {
            let morph_weights = node.weights.as_ref().unwrap_or(&source.weights);
            let joints = skin.map(|skin| self.joints(skin)).transpose()?;
            let may_mirror = joints.iter().flatten().any(matrix::mirrors);
            let built = self.mesh(source, &Pose { morph_weights, joints, may_mirror });
            self.model.meshes.try_push(built.map_err(|error| error.at("mesh", number))?)?;
        }
        // Joints put a skinned mesh in the world, whatever its own node does.
        let world = if skin.is_some() { IDENTITY } else { at.world };
        match &node.extensions.instancing {
            Some(instancing) => self.instances(mesh, &world, &instancing.attributes),
            None => self.reserve(1).and_then(|()| self.push(mesh, world)),
        }
    }

    fn mesh(&mut self, source: &document::Mesh, pose: &Pose) -> Result<Mesh> {
        self.buffers.spend(source.primitives.len(), size_of::<document::Primitive>())?;
        let mut builder = Builder::default();
        for primitive in &source.primitives {
            primitive::add(&mut builder, &mut self.buffers, primitive, pose)?;
        }
        builder.finish()
    }

    fn joints(&mut self, skin: usize) -> Result<Vec<Matrix>> {
        let skin = item(&self.buffers.document.skins, "skin", skin)?;
        let count = skin.joints.len();
        self.buffers.spend(count, size_of::<Matrix>())?;
        let open = |index| Accessor::<16>::open_for(&mut self.buffers, index, count);
        let binds = skin.inverse_bind_matrices.map(open).transpose()?;
        let matrix = |(i, &node)| {
            let bind =
                binds.as_ref().map_or(Ok(IDENTITY), |binds| matrix::affine(&binds.get(i)))?;
            Ok(multiply(&item(self.located, "node", node)?.world, &bind))
        };
        memory::collect(skin.joints.iter().enumerate().map(matrix))
    }

    fn instances(&mut self, mesh: usize, world: &Matrix, attributes: &Attributes) -> Result<()> {
        let Some(&any) = attributes.values().next() else { refuse!("its instances have no data") };
        let count = item(&self.buffers.document.accessors, "accessor", any)?.count;
        let mut vectors = |name: &str| {
            let index = attributes.get(name);
            index.map(|&index| Accessor::open_for(&mut self.buffers, index, count)).transpose()
        };
        let (translations, scales) = (vectors("TRANSLATION")?, vectors("SCALE")?);
        let open = |&index| Accessor::open_for(&mut self.buffers, index, count);
        let rotations = attributes.get("ROTATION").map(open).transpose()?;
        self.reserve(count)?;
        for i in 0..count {
            let [translation, scale] = [&translations, &scales].map(|a| Some(a.as_ref()?.get(i)));
            let own = matrix::compose(translation, rotations.as_ref().map(|r| r.get(i)), scale)?;
            self.push(mesh, multiply(world, &own))?;
        }
        Ok(())
    }

    fn reserve(&mut self, count: usize) -> Result<()> {
        if count > MAX_PLACEMENTS - self.model.placements.len() {
            refuse!("more than the limit of {MAX_PLACEMENTS} instances");
        }
        self.buffers.spend(count, size_of::<Placement>())?;
        self.model.placements.make_room(count)
    }

    fn push(&mut self, mesh: usize, mut matrix: Matrix) -> Result<()> {
        if let Some(center) = self.buffers.document.center() {
            // The centre has z up, and the nodes have y up.
            matrix = matrix.map(|[x, y, z, w]| [x, 0.0 - z, y, w]);
            matrix[3].iter_mut().zip(center).for_each(|(x, shift)| *x += shift);
        }
        if let Some(x) = matrix.as_flattened().iter().find(|&&x| !(x as f32).is_finite()) {
            refuse!("its world matrix holds {x:e}, which is not a finite 32-bit number");
        }
        self.model.placements.push(Placement { mesh, matrix });
        Ok(())
    }
}
