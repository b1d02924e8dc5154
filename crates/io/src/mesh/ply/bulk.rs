//! The usual binary PLY: vertices of one size, and then only triangles. Its rows go straight from a
//! small window into the mesh. Any other file, and any broken one, is left to the general parser.

use std::fs::File;
use std::io::Read;

use super::header::{Element, Header, Role, Type};
use crate::error::{Error, Result};
use crate::fixed_rows::FixedRows;
use crate::memory;
use crate::mesh::builder::{Builder, MAX_ELEMENTS};
use crate::number::{ByteOrder, Scalar};
use crate::window::Window;

/// A count of one byte, and three indices of four.
const LIST_BYTES: usize = 13;

/// The rows of a face element, if every face is a triangle.
#[derive(Clone, Copy)]
struct TriangleRows {
    stride: usize,
    /// Where the list of corners is in its row.
    offset: usize,
}

impl TriangleRows {
    fn new(element: &Element) -> Option<Self> {
        let mut stride = 0;
        let mut offset = None;
        for property in &element.properties {
            stride += match (property.role, property.length, &property.kind) {
                (Role::Ignored, None, kind) => kind.size().ok()?,
                (
                    Role::Corners,
                    Some(Scalar::U8 | Scalar::I8),
                    Type::Known(Scalar::I32 | Scalar::U32),
                ) => {
                    offset = Some(stride);
                    LIST_BYTES
                }
                _ => return None,
            };
        }
        Some(Self { stride, offset: offset? })
    }
}

pub(in crate::mesh) fn read(mut file: File) -> Result<Option<Builder>> {
    const MAGIC: [u8; 3] = *b"ply";
    let length = file.metadata().map_err(Error::io)?.len();
    let mut magic = [0; MAGIC.len()];
    if file.read_exact(&mut magic).is_err() || magic != MAGIC {
        return Ok(None);
    }
    let mut window = Window::new(std::io::Cursor::new(magic).chain(file));
    let Ok(header) = Header::take(&mut window) else { return Ok(None) };
    let (Some(order), [vertex, face]) = (header.order, &header.elements[..]) else {
        return Ok(None);
    };
    let (Some(vertex_rows), Some(face_rows)) = (vertex.fixed_rows(order), TriangleRows::new(face))
    else {
        return Ok(None);
    };
    // The file's length bounds the counts. With fewer than 2³¹ vertices, no negative index is in range.
    let size = |element: &Element, stride: usize| element.count.saturating_mul(stride as u64);
    if size(vertex, vertex_rows.stride).saturating_add(size(face, face_rows.stride)) > length
        || vertex.count > i32::MAX as u64
        || !(1..=MAX_ELEMENTS as u64).contains(&face.count)
    {
        return Ok(None);
    }
    let Some(mut builder) = vertices(&mut window, vertex_rows, vertex.count as usize)? else {
        return Ok(None);
    };
    let [count, vertex_count] = [face.count as usize, vertex.count as usize];
    let triangles = match order {
        ByteOrder::Little => {
            triangles(&mut window, face_rows, count, vertex_count, u32::from_le_bytes)
        }
        ByteOrder::Big => {
            triangles(&mut window, face_rows, count, vertex_count, u32::from_be_bytes)
        }
    }?;
    let (Some(triangles), None) = (triangles, window.surplus()?) else { return Ok(None) };
    builder.set_triangles(triangles);
    Ok(Some(builder))
}

fn vertices(window: &mut Window, layout: FixedRows, count: usize) -> Result<Option<Builder>> {
    let [x, y, z] = layout.coordinates.map(|coordinate| coordinate.offset);
    let is_packed =
        layout.is_f32() && layout.order == ByteOrder::Little && [y, z] == [x + 4, x + 8];
    let mut builder = Builder::with_room_for(count)?;
    while builder.vertex_count() < count {
        let rows = window.rows(layout.stride, count - builder.vertex_count())?;
        let mut rows = rows.chunks_exact(layout.stride);
        if rows.len() == 0 {
            return Ok(None);
        }
        let packed = rows.clone().map(|row| words(&row[x..x + 12]).map(f32::from_le_bytes));
        if !(is_packed && builder.finite_vertices(packed)?) {
            rows.try_for_each(|row| builder.vertex(layout.position(row)).map(drop))?;
        }
    }
    Ok(Some(builder))
}

fn triangles(
    window: &mut Window,
    layout: TriangleRows,
    count: usize,
    vertex_count: usize,
    index: impl Fn([u8; 4]) -> u32,
) -> Result<Option<Vec<[u32; 3]>>> {
    let mut triangles: Vec<[u32; 3]> = memory::with_capacity(count)?;
    while triangles.len() < count {
        let first = triangles.len();
        let rows = window.rows(layout.stride, count - first)?;
        let mut are_triangles = !rows.is_empty();
        triangles.extend(rows.chunks_exact(layout.stride).map(|row| {
            let list = &row[layout.offset..][..LIST_BYTES];
            are_triangles &= list[0] == 3;
            words(&list[1..]).map(&index)
        }));
        let indices = triangles[first..].as_flattened();
        let limit = vertex_count as u32;
        if !are_triangles || indices.iter().fold(false, |is_past, &i| is_past | (i >= limit)) {
            return Ok(None);
        }
    }
    Ok(Some(triangles))
}

/// The first three words of four bytes.
#[inline]
fn words(bytes: &[u8]) -> [[u8; 4]; 3] {
    let (words, _) = bytes.as_chunks();
    [words[0], words[1], words[2]]
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERTICES: u32 = 20_000;

    /// A strip of triangles with a colour for each vertex and face. It spans several windows, and its
    /// last vertex is a gap that no face uses.
    fn strip(order: &str, real: &str) -> Vec<u8> {
        let mut file = format!(
            "ply\nformat binary_{order}_endian 1.0\nelement vertex {VERTICES}\nproperty uchar red\n\
             property {real} x\nproperty {real} y\nproperty {real} z\nelement face {}\n\
             property uchar flag\nproperty list uchar int vertex_indices\nproperty short part\nend_header\n",
            VERTICES - 3
        )
        .into_bytes();
        let mut put = |little: &[u8]| match order {
            "big" => file.extend(little.iter().rev()),
            _ => file.extend(little),
        };
        for i in 0..VERTICES {
            put(&[7]);
            let z = if i + 1 == VERTICES { f64::NAN } else { -0.3 };
            for x in [f64::from(i) * 0.1, f64::from(i % 2), z] {
                match real {
                    "float" => put(&(x as f32).to_le_bytes()),
                    _ => put(&x.to_le_bytes()),
                }
            }
        }
        for i in 0..VERTICES - 3 {
            put(&[9]);
            put(&[3]);
            (i..i + 3).for_each(|corner| put(&corner.to_le_bytes()));
            put(&[1, 2]);
        }
        file
    }

    fn in_bulk(bytes: &[u8]) -> Option<Builder> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, bytes).unwrap();
        read(file.reopen().unwrap()).unwrap()
    }

    #[test]
    fn it_gives_the_mesh_of_the_general_parser() {
        for order in ["little", "big"] {
            for real in ["float", "double"] {
                let bytes = strip(order, real);
                let builders = [in_bulk(&bytes).unwrap(), super::super::read(&bytes).unwrap()];
                let [fast, general] = builders.map(|b| format!("{:?}", b.finish().unwrap()));
                assert!(fast == general, "{order} {real}");
            }
        }
    }

    #[test]
    fn it_leaves_other_faces_and_broken_files_alone() {
        let whole = strip("little", "float");
        let changed = |from_end: usize, byte| {
            let mut bytes = whole.clone();
            bytes[whole.len() - from_end] = byte;
            bytes
        };
        let [no_triangle, negative_index] = [changed(15, 2), changed(3, 0xff)];
        let longer = [&whole[..], b"x"].concat();
        for bytes in [&no_triangle, &negative_index, &longer, &whole[..whole.len() - 1]] {
            assert!(in_bulk(bytes).is_none());
        }
    }
}
