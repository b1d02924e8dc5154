//! The parts of a glTF document that bear on geometry. The `gltf` crate rounds transforms to `f32`
//! and validates materials and images, which are of no concern here.

use std::collections::BTreeMap;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use serde_json::value::RawValue;

use super::support::{Asset, check_extension};
use crate::error::{Error, Result, refuse};
use crate::memory;

pub(super) type Attributes = BTreeMap<String, usize>;

#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Document {
    asset: Asset,
    extensions_required: Vec<String>,
    extensions: RootExtensions,
    pub scene: Option<usize>,
    pub scenes: Vec<Scene>,
    pub nodes: Vec<Node>,
    pub meshes: Vec<Mesh>,
    pub skins: Vec<Skin>,
    pub accessors: Vec<Accessor>,
    pub buffer_views: Vec<View>,
    pub buffers: Vec<Buffer>,
    pub images: Images,
}

/// The URIs of the images. They are empty if they are malformed, since no image is read.
#[derive(Deserialize, Default)]
#[serde(from = "Box<RawValue>")]
pub(super) struct Images(pub Vec<Buffer>);

impl From<Box<RawValue>> for Images {
    fn from(json: Box<RawValue>) -> Self {
        Self(serde_json::from_str(json.get()).unwrap_or_default())
    }
}

#[derive(Deserialize, Default)]
struct RootExtensions {
    #[serde(rename = "CESIUM_RTC")]
    relative_to_center: Option<RelativeToCenter>,
}

#[derive(Deserialize)]
struct RelativeToCenter {
    center: [f64; 3],
}

#[derive(Deserialize)]
pub(super) struct Scene {
    #[serde(default)]
    pub nodes: Vec<usize>,
}

#[derive(Deserialize, Default)]
#[serde(default)]
pub(super) struct Node {
    pub name: Name,
    pub children: Vec<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub weights: Option<Vec<f64>>,
    pub matrix: Option<Box<[f64; 16]>>,
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub extensions: NodeExtensions,
}

/// Empty if it is missing or is not text, which is no reason to refuse the geometry.
#[derive(Deserialize, Default)]
#[serde(from = "Box<RawValue>")]
pub(super) struct Name(String);

impl From<Box<RawValue>> for Name {
    fn from(json: Box<RawValue>) -> Self {
        Self(serde_json::from_str::<String>(json.get()).unwrap_or_default().trim_ascii().into())
    }
}

impl Name {
    pub(super) fn get(&self) -> Option<&str> {
        (!self.0.is_empty()).then_some(&self.0)
    }
}

#[derive(Deserialize, Default)]
pub(super) struct NodeExtensions {
    #[serde(rename = "EXT_mesh_gpu_instancing")]
    pub instancing: Option<Instancing>,
    #[serde(rename = "KHR_node_visibility")]
    pub visibility: Option<Visibility>,
}

#[derive(Deserialize)]
pub(super) struct Visibility {
    pub visible: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct Instancing {
    pub attributes: Attributes,
}

#[derive(Deserialize)]
pub(super) struct Mesh {
    #[serde(default)]
    pub name: Name,
    pub primitives: Vec<Primitive>,
    #[serde(default)]
    pub weights: Vec<f64>,
}

#[derive(Deserialize)]
pub(super) struct Primitive {
    pub attributes: Attributes,
    pub indices: Option<usize>,
    pub mode: Option<u32>,
    #[serde(default)]
    pub targets: Vec<Attributes>,
    #[serde(default)]
    pub extensions: PrimitiveExtensions,
}

#[derive(Deserialize, Default)]
pub(super) struct PrimitiveExtensions {
    #[serde(rename = "KHR_draco_mesh_compression")]
    pub draco: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Skin {
    pub joints: Vec<usize>,
    pub inverse_bind_matrices: Option<usize>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Accessor {
    pub buffer_view: Option<usize>,
    #[serde(default)]
    pub byte_offset: usize,
    pub component_type: u32,
    #[serde(default)]
    pub normalized: bool,
    pub count: usize,
    #[serde(rename = "type")]
    pub shape: String,
    pub sparse: Option<Sparse>,
}

#[derive(Deserialize)]
pub(super) struct Sparse {
    pub count: usize,
    pub indices: SparsePart,
    pub values: SparsePart,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct SparsePart {
    pub buffer_view: usize,
    #[serde(default)]
    pub byte_offset: usize,
    #[serde(default)]
    pub component_type: u32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct View {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: Option<usize>,
    #[serde(default)]
    pub extensions: ViewExtensions,
}

#[derive(Deserialize, Default)]
pub(super) struct ViewExtensions {
    #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")]
    pub meshopt: Option<Compressed>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Compressed {
    pub buffer: usize,
    #[serde(default)]
    pub byte_offset: usize,
    pub byte_length: usize,
    pub byte_stride: usize,
    pub count: usize,
    pub mode: String,
    pub filter: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct Buffer {
    pub uri: Option<String>,
}

impl Document {
    /// Returns the document, and where the binary chunk of a GLB is.
    pub(super) fn read(file: &[u8]) -> Result<(Self, Option<Range<usize>>)> {
        let Chunks { json, binary } = if file.starts_with(b"glTF") {
            chunks(file)?
        } else {
            Chunks { json: 0..file.len(), binary: None }
        };
        let json = crate::text::decode_all(&file[json])?;
        memory::check_room(parsed_size(&json), 1)?;
        // Names may be in another encoding, and some writers pad with zeros.
        let json = crate::text::to_unicode(&json);
        let json = json.trim_end_matches('\0');
        let document = Self::parse(json).map_err(|error| {
            #[derive(Deserialize)]
            struct Versioned {
                asset: Asset,
            }
            let old =
                serde_json::from_str(json).ok().and_then(|v: Versioned| v.asset.check().err());
            old.unwrap_or_else(|| match error.is_eof() {
                true => Error::invalid("the file ends within its JSON").at("line", error.line()),
                false => Error::invalid(format!("not valid glTF: {error}")),
            })
        })?;
        document.asset.check()?;
        document.extensions_required.iter().try_for_each(|name| check_extension(name))?;
        Ok((document, binary))
    }

    /// What is added to every position in the world.
    pub(super) fn center(&self) -> Option<[f64; 3]> {
        self.extensions.relative_to_center.as_ref().map(|extension| extension.center)
    }

    /// glTF lets an integer be spelled `2.0` or `2e0`, and the last of a repeated key win. Such files
    /// are rare, so they take a second pass through a tree.
    fn parse(json: &str) -> serde_json::Result<Self> {
        let direct = match serde_json::from_str(json) {
            Err(error) if error.is_data() => error,
            other => return other,
        };
        let mut tree = serde_json::from_str(json)?;
        respell_integers(&mut tree);
        // Only the first error has a line, but it may be about a spelling that is allowed.
        serde_json::from_value(tree).map_err(|error| {
            if direct.to_string().starts_with(&error.to_string()) { direct } else { error }
        })
    }
}

/// Roughly the most memory that parsing takes, as serde cannot report a failed allocation.
fn parsed_size(json: &[u8]) -> usize {
    const OBJECT_BYTES: usize = 768;
    const ITEM_BYTES: usize = 64;
    // Strings are copied, twice if they have escapes. Bytes that are not UTF-8 grow threefold, in a copy of their own.
    let copies = if std::str::from_utf8(json).is_ok() { 2 } else { 8 };
    let count = |byte| memchr::memchr_iter(byte, json).count();
    let parts = [(json.len(), copies), (count(b'{'), OBJECT_BYTES), (count(b','), ITEM_BYTES)];
    parts.into_iter().fold(0, |sum, (count, size)| count.saturating_mul(size).saturating_add(sum))
}

/// The parser limits the depth of the tree, and so of this recursion.
fn respell_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell_integers),
        Value::Object(members) => members.values_mut().for_each(respell_integers),
        _ => {
            if let Some(x) = value.as_f64().filter(|&x| value.is_f64() && x as u64 as f64 == x) {
                *value = (x as u64).into();
            }
        }
    }
}

/// Where the parts of a GLB are.
struct Chunks {
    json: Range<usize>,
    binary: Option<Range<usize>>,
}

fn chunks(file: &[u8]) -> Result<Chunks> {
    let word = |at: usize| match file.get(at..).and_then(<[u8]>::first_chunk) {
        Some(&bytes) => Ok(u32::from_le_bytes(bytes) as usize),
        None => refuse!("the file ends within a GLB header"),
    };
    let (version, length) = (word(4)?, word(8)?);
    if version != 2 {
        refuse!("GLB version {version} is not read; export version 2");
    } else if length > file.len() {
        refuse!("the header claims {length} bytes, but the file ends after {}", file.len());
    }
    let chunk = |at: usize, kind: &[u8; 4]| {
        let end = (at + 8).saturating_add(word(at)?);
        if end > file.len() {
            refuse!("the file ends within the chunk at byte {at}");
        }
        Ok(file[at + 4..].starts_with(kind).then_some(at + 8..end))
    };
    let Some(json) = chunk(12, b"JSON")? else { refuse!("the first GLB chunk is not JSON") };
    let binary = if json.end + 8 <= length { chunk(json.end, b"BIN\0")? } else { None };
    Ok(Chunks { json, binary })
}

/// Follows a reference from one part of the document to another.
pub(super) fn item<'a, T>(items: &'a [T], name: &str, index: usize) -> Result<&'a T> {
    match items.get(index) {
        Some(item) => Ok(item),
        None => refuse!("{name} {index} does not exist; the file has {}", items.len()),
    }
}
