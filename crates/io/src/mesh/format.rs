//! Tells mesh formats apart.

use std::io::Read;
use std::path::Path;

use memchr::memmem;

use super::{off, stl};
use crate::cloud::is_las_or_pcd;
use crate::error::{Error, Result, refuse};
use crate::stored::begins_as_stored;
use crate::text::{self, is_any, words};

/// How much of a file is looked at.
pub(crate) const SAMPLE_BYTES: u64 = 1 << 16;

pub(crate) enum Format {
    Collada,
    Gltf,
    Obj,
    Off,
    Ply,
    ThreeMf,
    TextStl,
    BinaryStl,
}

impl Format {
    pub(crate) fn detect(bytes: &[u8], path: &Path) -> Result<Self> {
        if begins_as_stored(bytes) {
            refuse!("this is a stored scene, and not a mesh; load it as a scene, from a file");
        }
        // The 80-byte header of a binary STL may hold anything, so its length is the best sign.
        let stl_length = stl::binary_length(bytes);
        let mut sample = Vec::new();
        text::decode(bytes).take(SAMPLE_BYTES).read_to_end(&mut sample).map_err(Error::io)?;
        // The top byte of its triangle count is a control code, which text does not have.
        let binary = sample.iter().any(|&byte| byte < b'\t');
        if binary && stl_length == Some(bytes.len() as u64) {
            return Ok(Self::BinaryStl);
        }

        if is_las_or_pcd(&sample) {
            refuse!("this is a point cloud; mesh it first, or in Rust or Python, call read_points");
        }
        let extension = path.extension().unwrap_or_default().as_encoded_bytes();
        let first_word = words(&sample).next().unwrap_or_default();
        let lines = || sample.split(|byte| b"\r\n".contains(byte));
        let has_line = |keywords: &[&str]| {
            lines().filter_map(|line| words(line).next()).any(|word| is_any(word, keywords))
        };
        if is_any(first_word, &["ply"]) && (!binary || has_line(&["format"])) {
            return Ok(Self::Ply);
        }
        // The version that follows the magic of a GLB is not text.
        let glb = matches!(bytes, [b'g', b'l', b'T', b'F', ..b'\t', ..]);
        if glb || first_word.starts_with(b"{") && !(binary && is_any(extension, &["stl"])) {
            return Ok(Self::Gltf);
        }
        if first_word.starts_with(b"<") && !binary {
            if memmem::find(&sample, b"<COLLADA").is_some() || is_any(extension, &["dae"]) {
                return Ok(Self::Collada);
            } else if memmem::find(&sample, b"<robot").is_some() {
                refuse!("this is a robot, and not a mesh; load it as a robot");
            }
        }
        let mut opening = lines().map(off::uncommented).flat_map(words);
        if opening.next().and_then(off::keyword).is_some()
            && (!binary || opening.next().is_some_and(|word| is_any(word, &["binary"])))
        {
            return Ok(Self::Off);
        }
        let zip = bytes.starts_with(b"PK\x03\x04");
        // A ZIP archive ends with the names of its members.
        let names = &bytes[bytes.len().saturating_sub(SAMPLE_BYTES as usize)..];
        if zip && (is_any(extension, &["3mf"]) || memmem::find(names, b".model").is_some()) {
            return Ok(Self::ThreeMf);
        }
        if zip || bytes.starts_with(b"\x1f\x8b") {
            refuse!(
                "this is a compressed archive; unpack it first if it holds an OBJ, PLY, STL, OFF \
                 or glTF file, and otherwise export one"
            );
        }
        if bytes.starts_with(b"version https://git-lfs") {
            refuse!("this is a Git LFS pointer; fetch the mesh with `git lfs pull`");
        }
        let solid = first_word.get(..5).is_some_and(|start| is_any(start, &["solid"]));
        // Binary data that follows a text header begins within the count, at the latest.
        let text_start = !sample.iter().take(84).any(|&byte| byte < b'\t');
        if solid && (!binary || text_start && has_line(&["facet"])) {
            return Ok(Self::TextStl);
        }
        if binary {
            let fits = stl_length.is_some_and(|n| n > 84 && n <= bytes.len() as u64);
            if is_any(extension, &["stl"]) || solid || fits {
                return Ok(Self::BinaryStl);
            }
        }
        if has_line(&["v"]) || !binary && is_any(extension, &["obj"]) {
            return Ok(Self::Obj);
        }
        if bytes.is_empty() {
            refuse!("the file is empty");
        }
        // The keyword of OFF is optional.
        if !binary && is_any(extension, &["off", "coff"]) {
            return Ok(Self::Off);
        }
        refuse!("not an OBJ, PLY, STL, OFF, glTF, COLLADA or 3MF mesh")
    }
}
