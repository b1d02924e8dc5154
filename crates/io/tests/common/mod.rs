//! Makes 3MF files.

use std::io::{Cursor, Write};

use zip::write::SimpleFileOptions;

pub const MESH: &str = r#"<mesh><vertices><vertex x="0" y="0" z="0"/><vertex x="10" y="0" z="0"/>
<vertex x="0" y="20" z="0"/></vertices><triangles><triangle v1="0" v2="1" v3="2"/></triangles></mesh>"#;

/// A model part that builds object 1.
pub fn model(attributes: &str, objects: &str) -> String {
    format!(
        r#"<model {attributes}><resources>{objects}</resources><build><item objectid="1"/></build></model>"#
    )
}

/// An archive that has one model part.
pub fn archive(model: &[u8]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(Cursor::new(Vec::new()));
    writer.start_file("3D/3dmodel.model", SimpleFileOptions::default()).unwrap();
    writer.write_all(model).unwrap();
    writer.finish().unwrap().into_inner()
}
