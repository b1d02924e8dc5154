//! Turns a primitive into triangles, in the pose that the file gives it before any animation.

use std::array::from_fn;

use super::accessor::{Accessor, position};
use super::buffers::Buffers;
use super::document::Primitive;
use super::support::DRACO;
use crate::error::{Result, refuse};
use crate::memory;
use crate::mesh::builder::{Builder, MAX_ELEMENTS};
use crate::mesh::matrix::{apply, mirrors};
use crate::mesh::model::Matrix;

const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// The memory that a vertex or a triangle takes in a mesh.
const ELEMENT_BYTES: usize = 12;

pub(super) struct Pose<'a> {
    pub morph_weights: &'a [f64],
    /// For a skinned mesh, each joint's map from the mesh to the world.
    pub joints: Option<Vec<Matrix>>,
    /// Some joint mirrors.
    pub may_mirror: bool,
}

pub(super) fn add(
    builder: &mut Builder,
    buffers: &mut Buffers,
    primitive: &Primitive,
    pose: &Pose,
) -> Result<()> {
    let mode = primitive.mode.unwrap_or(TRIANGLES);
    let positions = match primitive.attributes.get("POSITION") {
        _ if mode > FAN => refuse!("{mode} is not a primitive mode"),
        Some(&index) if mode >= TRIANGLES => Accessor::<3>::open(buffers, index)?,
        _ => return Ok(()),
    };
    let indices = primitive.indices.map(|index| Accessor::<1>::open(buffers, index)).transpose()?;
    let count = positions.count;
    let is_blank = positions.is_blank() || indices.as_ref().is_some_and(Accessor::is_blank);
    if is_blank && primitive.extensions.draco.is_some() {
        refuse!("{DRACO}");
    } else if count > MAX_ELEMENTS {
        refuse!("more than the limit of {MAX_ELEMENTS} vertices");
    }
    let length = indices.as_ref().map_or(count, |indices| indices.count);
    if mode == TRIANGLES && !length.is_multiple_of(3) {
        refuse!("{length} corners do not make whole triangles");
    }
    let triangles = if mode == TRIANGLES { length / 3 } else { length.saturating_sub(2) };
    buffers.spend(triangles.saturating_add(count.min(length)), ELEMENT_BYTES)?;
    if triangles == 0 {
        return Ok(());
    }
    let corner = |i: usize| match &indices {
        Some(indices) => position(indices.get(i)[0], count, "vertex"),
        None => Ok(i),
    };

    // Many primitives may each use a little of one long array, so only that little is copied.
    let mut used = None;
    if count > length {
        let mut list = memory::collect((0..length).map(corner))?;
        list.sort_unstable();
        list.dedup();
        used = Some(list);
    }
    let copied = used.as_ref().map_or(count, Vec::len);
    let deformation = Deformation::open(buffers, primitive, pose, count, copied)?;
    let first = builder.vertex_count();
    for i in 0..copied {
        let vertex = used.as_ref().map_or(i, |used| used[i]);
        builder.vertex(deformation.apply(vertex, positions.get(vertex))?)?;
    }
    let renumbered = |i| {
        let vertex = corner(i)?;
        let copy = used.as_ref().map_or(vertex, |used| used.partition_point(|&v| v < vertex));
        Result::Ok((first + copy) as u32)
    };
    for i in 0..triangles {
        let [a, b, c] = match mode {
            TRIANGLES => [3 * i, 3 * i + 1, 3 * i + 2],
            STRIP => [i, i + 1 + i % 2, i + 2 - i % 2],
            _ => [i + 1, i + 2, 0],
        };
        // A mirroring placement keeps a mesh's outside, so joints that mirror must keep it too.
        let is_mirrored =
            deformation.may_mirror && deformation.mirrors([corner(a)?, corner(b)?, corner(c)?]);
        let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
        builder.face(&[renumbered(a)?, renumbered(b)?, renumbered(c)?])?;
    }
    Ok(())
}

struct Deformation<'a> {
    morphs: Vec<MorphTarget>,
    /// Joint numbers and their weights, four to a set.
    influences: Vec<[Accessor<4>; 2]>,
    joints: Option<&'a [Matrix]>,
    may_mirror: bool,
}

impl<'a> Deformation<'a> {
    fn open(
        buffers: &mut Buffers,
        primitive: &Primitive,
        pose: &'a Pose,
        count: usize,
        copied: usize,
    ) -> Result<Self> {
        let (mut morphs, mut influences) = (Vec::new(), Vec::new());
        buffers.spend(pose.morph_weights.len(), 1)?;
        for (target, &weight) in primitive.targets.iter().zip(pose.morph_weights) {
            if let Some(&index) = target.get("POSITION").filter(|_| weight != 0.0) {
                morphs.push(MorphTarget {
                    weight,
                    offsets: Accessor::open_for(buffers, index, count)?,
                });
            }
        }
        let set = |name: &str, set: usize| primitive.attributes.get(&format!("{name}_{set}"));
        while pose.joints.is_some()
            && let Some(&joints) = set("JOINTS", influences.len())
            && let Some(&weights) = set("WEIGHTS", influences.len())
        {
            let joints = Accessor::open_for(buffers, joints, count)?;
            influences.push([joints, Accessor::open_for(buffers, weights, count)?]);
        }
        buffers.spend(copied, (morphs.len() + influences.len()) * ELEMENT_BYTES)?;
        Ok(Self { morphs, influences, joints: pose.joints.as_deref(), may_mirror: pose.may_mirror })
    }

    /// Whether most of the weight on a triangle's vertices is that of joints that mirror.
    fn mirrors(&self, vertices: [usize; 3]) -> bool {
        let mut balance = 0.0;
        for [joints, weights] in &self.influences {
            let pairs = |vertex| joints.get(vertex).into_iter().zip(weights.get(vertex));
            for (joint, weight) in vertices.into_iter().flat_map(pairs) {
                let matrix = self.joints.and_then(|all| all.get(joint as usize));
                balance += if matrix.is_some_and(mirrors) { weight } else { -weight };
            }
        }
        balance > 0.0
    }

    #[inline]
    fn apply(&self, vertex: usize, mut point: [f64; 3]) -> Result<[f64; 3]> {
        for MorphTarget { weight, offsets } in &self.morphs {
            let offset = offsets.get(vertex);
            point = from_fn(|k| point[k] + weight * offset[k]);
        }
        let Some(matrices) = self.joints else { return Ok(point) };
        let mut sum = [0.0; 4];
        for [joints, weights] in &self.influences {
            let pairs = joints.get(vertex).into_iter().zip(weights.get(vertex));
            for (joint, weight) in pairs.filter(|&(_, weight)| weight != 0.0) {
                let matrix = &matrices[position(joint, matrices.len(), "joint")?];
                let moved = apply(matrix, [point[0], point[1], point[2], 1.0]);
                sum = from_fn(|k| sum[k] + weight * moved[k]);
            }
        }
        // The last component is the total weight. A vertex that no joint holds stays where it is.
        Ok(if sum[3] == 0.0 { point } else { from_fn(|k| sum[k] / sum[3]) })
    }
}

struct MorphTarget {
    weight: f64,
    offsets: Accessor<3>,
}
