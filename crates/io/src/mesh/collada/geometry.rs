//! The faces of one COLLADA geometry.

use roxmltree::Node;

use super::Ids;
use crate::error::{Error, Result, quote, refuse};
use crate::mesh::builder::Builder;
use crate::mesh::model::Mesh;
use crate::number;
use crate::xml::{self, Element};

const KINDS: [&str; 5] = ["triangles", "polylist", "polygons", "tristrips", "trifans"];

/// None if it has only lines or curves.
pub(super) fn read(geometry: Node<'_, '_>, ids: &Ids<'_, '_>) -> Result<Option<Mesh>> {
    if geometry.child("spline").is_some() {
        return Ok(None);
    }
    let mesh = geometry.required_child("mesh")?;
    let mut lists =
        mesh.children().filter(|child| KINDS.contains(&child.tag_name().name())).peekable();
    if lists.peek().is_none() {
        return Ok(None);
    }
    let mut builder = Builder::default();
    add_vertices(mesh, ids, &mut builder).map_err(|cause| mesh.locate(cause))?;
    let mut faces = 0;
    for list in lists {
        faces += add_faces(list, &mut builder).map_err(|cause| list.locate(cause))?;
    }
    (faces > 0).then(|| builder.finish().map_err(|cause| mesh.locate(cause))).transpose()
}

fn add_vertices(mesh: Node<'_, '_>, ids: &Ids<'_, '_>, builder: &mut Builder) -> Result<()> {
    let positions = input(mesh.required_child("vertices")?, "POSITION")?;
    // Some exporters give the sources of every mesh the same ids.
    let id = positions.required("source")?.strip_prefix('#');
    let near = mesh.all("source").find(|source| source.attribute("id") == id);
    let source = near.map_or_else(|| ids.follow(positions, "source"), Ok)?;
    let accessor = source.required_child("technique_common")?.required_child("accessor")?;
    let array = source.child("float_array").map_or_else(|| ids.follow(accessor, "source"), Ok)?;
    let numbers = xml::parsed(array.words(), number::real).map_err(|cause| array.locate(cause))?;
    let [count, stride, offset] = [("count", 0), ("stride", 1), ("offset", 0)]
        .map(|(name, default)| whole(accessor, name, default));
    let (count, stride, offset) = (count?, stride?, offset?);
    let rows = numbers
        .get(offset..)
        .unwrap_or_default()
        .chunks(stride.max(1))
        .filter_map(<[f64]>::first_chunk);
    if stride < 3 || rows.clone().count() < count {
        return Err(accessor.error(format!(
            "{} numbers do not make {count} positions, {stride} apart",
            numbers.len()
        )));
    }
    rows.take(count).try_for_each(|&position| builder.vertex(position).map(drop))
}

/// Returns how many it added.
fn add_faces(list: Node<'_, '_>, builder: &mut Builder) -> Result<usize> {
    let kind = list.tag_name().name();
    if list.child("ph").is_some() {
        refuse!("a polygon has a hole; triangulate the mesh as you export it");
    } else if list.all("p").all(|indices| indices.words().next().is_none())
        && whole(list, "count", 0)? == 0
    {
        return Ok(0);
    }
    let offset = whole(input(list, "VERTEX")?, "offset", 0)?;
    let stride = list
        .all("input")
        .try_fold(1, |most, input| whole(input, "offset", 0).map(|offset| most.max(offset + 1)))?;
    let vertex_count = builder.vertex_count();
    let vertex = |word: &[u8]| match index(word)? {
        index if index < vertex_count => Ok(index as u32),
        index => refuse!("a face names vertex {index}, but there are {vertex_count}"),
    };
    let mut added = 0;
    let mut add = |corners: &[u32]| builder.face(corners).map(|()| added += 1);
    for indices in list.all("p") {
        let corners = xml::parsed(indices.words().skip(offset).step_by(stride), vertex)?;
        match kind {
            "triangles" if corners.len().is_multiple_of(3) => {
                corners.chunks(3).try_for_each(&mut add)?
            }
            "triangles" => refuse!("{} corners do not make whole triangles", corners.len()),
            "polylist" => {
                let mut rest = &corners[..];
                for word in list.required_child("vcount")?.words() {
                    let Some(face) = rest.split_off(..index(word)?) else {
                        refuse!("<vcount> has more corners than <p>")
                    };
                    add(face)?;
                }
                if !rest.is_empty() {
                    refuse!("<p> has more corners than <vcount>");
                }
            }
            "tristrips" => (0..)
                .zip(corners.windows(3))
                .try_for_each(|(i, next)| add(&[next[i % 2], next[1 - i % 2], next[2]]))?,
            "trifans" => corners
                .windows(2)
                .skip(1)
                .try_for_each(|edge| add(&[corners[0], edge[0], edge[1]]))?,
            _ => add(&corners)?,
        }
    }
    match whole(list, "count", 0)? {
        count if added < count && !kind.ends_with("strips") && !kind.ends_with("fans") => {
            refuse!("<{kind}> counts {count} faces, but has {added}")
        }
        _ => Ok(added),
    }
}

fn input<'a, 'text>(parent: Node<'a, 'text>, semantic: &str) -> Result<Node<'a, 'text>> {
    let found = parent.all("input").find(|input| input.attribute("semantic") == Some(semantic));
    found.ok_or_else(|| {
        parent.error(format!("<{}> has no {semantic} input", parent.tag_name().name()))
    })
}

fn whole(element: Node<'_, '_>, attribute: &str, default: usize) -> Result<usize> {
    let parse = |text: &str| {
        index(text.trim().as_bytes()).map_err(|cause| element.locate(cause.about(attribute)))
    };
    element.attribute(attribute).map_or(Ok(default), parse)
}

fn index(word: &[u8]) -> Result<usize> {
    let index =
        number::parse_integer(word).and_then(|index| i32::try_from(index).ok()?.try_into().ok());
    index.ok_or_else(|| Error::invalid(format!("{} is not a count or an index", quote(word))))
}
