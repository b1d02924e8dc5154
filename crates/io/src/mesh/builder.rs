//! Collects and checks what a parser finds, in whichever order the file has it.

use super::model::{IDENTITY, Mesh, Model, Placement};
use super::names::Names;
use super::polygon;
use crate::error::{Error, Result, refuse};
use crate::memory::{self, Grow};
use crate::number;

/// Indices are `u32`, and the largest is kept to mean "none".
pub(super) const MAX_ELEMENTS: usize = u32::MAX as usize;

pub(super) struct Builder {
    mesh: Mesh,
    face_count: usize,
    names: Names,
    /// Where a text file's parser is, for an error that shows only at the end.
    pub line: Option<u64>,
    /// The vertices that are not finite. Scanners mark gaps so, and no face may use one.
    gaps: Vec<Gap>,
}

struct Gap {
    vertex: usize,
    coordinate: f64,
    line: Option<u64>,
}

impl Default for Builder {
    fn default() -> Self {
        let (vertices, precise, triangles, faces, bounds) = Default::default();
        let mesh = Mesh { vertices, precise, triangles, faces, bounds };
        Self { mesh, face_count: 0, names: Names::default(), line: None, gaps: Vec::new() }
    }
}

impl Builder {
    /// One with room for so many vertices, which the file must be known to hold.
    pub(super) fn with_room_for(vertices: usize) -> Result<Self> {
        let mut builder = Self::default();
        builder.mesh.vertices = memory::with_capacity(vertices)?;
        Ok(builder)
    }

    pub(super) fn vertex_count(&self) -> usize {
        self.mesh.vertices.len()
    }

    /// Adds a vertex and returns its index.
    #[inline]
    pub(super) fn vertex(&mut self, position: [f64; 3]) -> Result<u32> {
        let Mesh { vertices, precise, .. } = &mut self.mesh;
        let rounded = position.map(|x| x as f32);
        if let Some(axis) = rounded.iter().position(|x| !x.is_finite()) {
            let gap = Gap { vertex: vertices.len(), coordinate: position[axis], line: self.line };
            return self.gaps.try_push(gap).and_then(|()| self.vertex([0.0; 3]));
        }
        if vertices.len() == MAX_ELEMENTS {
            refuse!("more than the limit of {MAX_ELEMENTS} vertices");
        }
        if !precise.is_empty() || rounded.map(f64::from) != position {
            precise.make_room(vertices.len() + 1 - precise.len())?;
            precise.extend(vertices[precise.len()..].iter().map(|v| v.map(f64::from)));
            precise.push(position);
        }
        vertices.try_push(rounded)?;
        Ok(vertices.len() as u32 - 1)
    }

    /// Adds many vertices to a mesh that has only `f32`, unless one is not finite. Returns whether
    /// it did. The parser must keep to the limit on their number.
    pub(super) fn finite_vertices(
        &mut self,
        positions: impl ExactSizeIterator<Item = [f32; 3]>,
    ) -> Result<bool> {
        let vertices = &mut self.mesh.vertices;
        let first = vertices.len();
        vertices.make_room(positions.len())?;
        vertices.extend(positions);
        // With no early exit, the loop is vectorised.
        let are_finite =
            vertices[first..].as_flattened().iter().fold(true, |all, x| all & x.is_finite());
        if !are_finite {
            vertices.truncate(first);
        }
        Ok(are_finite)
    }

    /// Parses the next three words as a vertex, and adds it.
    pub(super) fn text_vertex<'a>(&mut self, words: impl Iterator<Item = &'a [u8]>) -> Result<u32> {
        self.vertex(parse_position(words)?)
    }

    /// Gives a mesh all its faces at once. The parser must check their indices and their number.
    pub(super) fn set_triangles(&mut self, triangles: Vec<[u32; 3]>) {
        self.face_count = triangles.len();
        self.mesh.triangles = triangles;
    }

    /// Adds a face as a fan, as its vertices may be yet to come. The parser must check the indices
    /// before [`finish`](Self::finish).
    #[inline]
    pub(super) fn face(&mut self, corners: &[u32]) -> Result<()> {
        let Mesh { triangles, faces, .. } = &mut self.mesh;
        let added = corners.len().saturating_sub(2);
        if triangles.len().max(self.face_count) as u64 + added.max(1) as u64 > MAX_ELEMENTS as u64 {
            refuse!("more than the limit of {MAX_ELEMENTS} triangles");
        }
        if added != 1 || !faces.is_empty() || self.face_count != triangles.len() {
            faces.make_room(triangles.len() + added - faces.len())?;
            faces.extend(faces.len() as u32..triangles.len() as u32);
            faces.extend(std::iter::repeat_n(self.face_count as u32, added));
        }
        triangles.make_room(added)?;
        triangles.extend((0..added).map(|i| [corners[0], corners[i + 1], corners[i + 2]]));
        self.face_count += 1;
        Ok(())
    }

    /// Names the faces that follow.
    pub(super) fn start_part(&mut self, name: &str) -> Result<()> {
        self.names.start((0, self.mesh.triangles.len() as u32), name)
    }

    /// The model of a file that is this one mesh.
    pub(super) fn into_model(mut self) -> Result<Model> {
        let names = std::mem::take(&mut self.names);
        let placements = vec![Placement { mesh: 0, matrix: IDENTITY }];
        Ok(Model { meshes: vec![self.finish()?], placements, names, files: Vec::new() })
    }

    pub(super) fn finish(self) -> Result<Mesh> {
        let mut mesh = self.mesh;
        if self.face_count == 0 && !mesh.vertices.is_empty() {
            let count = mesh.vertices.len();
            let cause = format!("{count} vertices but no faces; mesh a point cloud first");
            return Err(Error::invalid(cause));
        }
        let mut used = memory::filled(false, mesh.vertices.len())?;
        for &[a, b, c] in &mesh.triangles {
            used[a as usize] = true;
            used[b as usize] = true;
            used[c as usize] = true;
        }
        fill_gaps(&mut mesh, &self.gaps, &used)?;
        let mut triangles = std::mem::take(&mut mesh.triangles);
        let mut splitter = polygon::Splitter::default();
        let mut start = 0;
        for face in mesh.faces.chunk_by(|a, b| a == b) {
            if face.len() > 1 {
                let fan = &mut triangles[start..start + face.len()];
                let split = splitter.correct(fan, |index| mesh.precise_vertex(index as usize));
                split.map_err(|error| error.at("face", face[0]))?;
            }
            start += face.len();
        }
        mesh.triangles = triangles;
        mesh.bounds = match mesh.precise.is_empty() {
            true => bounds(&mesh.vertices, &used),
            false => bounds(&mesh.precise, &used),
        };
        Ok(mesh)
    }
}

/// Gives each gap the position of a vertex in use, so that it widens no bounds.
fn fill_gaps(mesh: &mut Mesh, gaps: &[Gap], used: &[bool]) -> Result<()> {
    let source = mesh.triangles.first().map_or(0, |triangle| triangle[0] as usize);
    for &Gap { vertex, coordinate, line } in gaps {
        if used[vertex] {
            let cause = format!("the coordinate {coordinate:e} is not a finite 32-bit number");
            let (unit, place) = line.map_or(("vertex", vertex as u64), |line| ("line", line));
            return Err(Error::invalid(cause).at(unit, place));
        }
        mesh.vertices[vertex] = mesh.vertices[source];
        if !mesh.precise.is_empty() {
            mesh.precise[vertex] = mesh.precise[source];
        }
    }
    Ok(())
}

/// The box around the vertices in use, which are finite.
fn bounds<T: Copy + PartialOrd + Into<f64>>(
    vertices: &[[T; 3]],
    used: &[bool],
) -> Option<[[f64; 3]; 2]> {
    let mut points = vertices.iter().zip(used).filter(|(_, used)| **used).map(|(point, _)| point);
    let mut min = *points.next()?;
    let mut max = min;
    for point in points {
        for axis in 0..3 {
            min[axis] = if point[axis] < min[axis] { point[axis] } else { min[axis] };
            max[axis] = if point[axis] > max[axis] { point[axis] } else { max[axis] };
        }
    }
    Some([min.map(T::into), max.map(T::into)])
}

/// Parses the next three words.
pub(super) fn parse_position<'a>(mut words: impl Iterator<Item = &'a [u8]>) -> Result<[f64; 3]> {
    let mut position = [0.0; 3];
    for (found, coordinate) in position.iter_mut().enumerate() {
        let Some(word) = words.next() else { refuse!("{found} coordinates; a vertex needs 3") };
        *coordinate = number::real(word)?;
    }
    Ok(position)
}
