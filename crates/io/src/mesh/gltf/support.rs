//! The versions and extensions of glTF that can be read.

use serde::Deserialize;
use serde_json::Value;

use crate::error::{Result, quote, refuse};

pub(super) const DRACO: &str = "the mesh is compressed with Draco, which is not read; \
    convert it with `gltf-transform copy in.glb out.glb`";

const READ: &[&str] = &[
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "EXT_meshopt_compression",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "CESIUM_RTC",
];

/// An extension is named for its subject. These subjects leave the default scene's geometry alone.
const HARMLESS_SUBJECTS: &str = "material materials texture textures image packing technique \
    techniques blend light lights animation articulations interactivity selectability hoverability \
    audio physics collision collider implicit xmp metadata features bim outline manifold lod";

/// Versions are text, but some files give a number.
#[derive(Deserialize, Default)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Asset {
    version: Value,
    min_version: Value,
}

impl Asset {
    pub(super) fn check(&self) -> Result<()> {
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let (version, least) = (text(&self.version), text(&self.min_version));
        if self.version.is_null() || version.is_empty() {
            refuse!("this JSON is not glTF: it has no asset version");
        } else if version.split('.').next() != Some("2") {
            refuse!("glTF {} is not read; export version 2", quote(version.as_ref()));
        }
        let numbers = least.split('.').map(|number| number.parse().unwrap_or(0u64));
        if numbers.chain([0]).take(2).gt([2, 0]) {
            refuse!(
                "the file needs a reader of glTF {}; export version 2.0",
                quote(least.as_ref())
            );
        }
        Ok(())
    }
}

/// Checks an extension that a file requires.
pub(super) fn check_extension(name: &str) -> Result<()> {
    let is_harmless = |word| HARMLESS_SUBJECTS.split(' ').any(|subject| subject == word);
    if name == "KHR_draco_mesh_compression" {
        refuse!("{DRACO}");
    } else if !READ.contains(&name) && !name.split('_').skip(1).any(is_harmless) {
        refuse!("the file needs the extension {}, which is not read", quote(name.as_ref()));
    }
    Ok(())
}
