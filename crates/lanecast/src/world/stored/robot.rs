//! The stored form of a robot, which has the start and the end of a world's.
//!
//! | Part | Holds |
//! |---|---|
//! | Kind | `ROBOT` and three zeros, and then the base's frame: twelve `f64` numbers, by column |
//! | Values | A list of: a name, and two `f64` limits |
//! | Joints | A list of: a mount, `u32` source and flag for sliding, and `f64` multiplier and offset |
//! | Links | A list of: a name, and a mount |
//! | Shapes | A list of: `u32` link, a frame, and a geometry |
//! | Pairs | A list of `u32` indices of shapes |
//!
//! A mount is a `u32` joint, or `INVALID_ID` for the base, and a frame.

use super::objects::{entry, read_geometry, read_name, write_geometry};
use super::stream::{Reader, Writer};
use crate::world::robot::{Model, Part, Robot};
use crate::world::rows::refuse;
use crate::{Error, INVALID_ID};
use lanecast_core::{Vec3, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::poses::{Chain, Frame, Joint, Mount};
use std::sync::Arc;

const KIND: [u8; 8] = *b"ROBOT\0\0\0";

impl Robot {
    /// All of it as bytes, with a version and a checksum.
    ///
    /// # Errors
    /// Too little memory.
    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut all = Vec::new();
        Writer::run(&mut |bytes| memory::append(&mut all, bytes), |out| write(out, &self.0))?;
        Ok(all)
    }

    /// Reads what [`to_bytes`](Self::to_bytes) gave, in this release or an earlier one.
    ///
    /// # Errors
    /// Bytes that are damaged, or are in a newer format, or too little memory.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        let model = in_default(|| Reader::new(&mut { bytes }, bytes.len() as u64).run(read))?;
        Ok(Self(Arc::new(model)))
    }
}

fn write(out: &mut Writer<'_>, model: &Model) -> Result<(), Error> {
    out.numbers(&KIND)?;
    write_frame(out, &model.base)?;
    out.length(model.limits.len())?;
    for (name, limits) in model.joint_names.iter().zip(&model.limits) {
        out.list(name.as_bytes())?;
        out.numbers(limits)?;
    }
    out.length(model.chain.joints.len())?;
    for joint in &model.chain.joints {
        write_mount(out, &joint.mount)?;
        out.numbers(&[joint.source, joint.is_sliding.into()])?;
        out.numbers(&[joint.multiplier, joint.bias])?;
    }
    out.length(model.link_names.len())?;
    for (name, mount) in model.link_names.iter().zip(&model.link_mounts) {
        out.list(name.as_bytes())?;
        write_mount(out, mount)?;
    }
    out.length(model.parts.len())?;
    for (part, mount) in model.parts.iter().zip(&model.chain.parts) {
        out.numbers(&[part.link])?;
        write_frame(out, &mount.offset)?;
        write_geometry(out, &part.geometry.0)?;
    }
    out.list(model.pairs.as_flattened())
}

fn write_mount(out: &mut Writer<'_>, mount: &Mount) -> Result<(), Error> {
    out.numbers(&[mount.joint.unwrap_or(INVALID_ID)]).and_then(|()| write_frame(out, &mount.offset))
}

fn write_frame(out: &mut Writer<'_>, frame: &Frame) -> Result<(), Error> {
    out.numbers(frame.0.map(Vec3::to_array).as_flattened())
}

fn read(reader: &mut Reader<'_>) -> Result<Model, Error> {
    if reader.numbers::<u8, 8>()? != KIND {
        return refuse("it is not a robot".into());
    }
    let base = read_frame(reader)?;
    let values = reader.each(|reader| Ok((read_name(reader)?, reader.numbers::<f64, 2>()?)))?;
    let joints = reader.each(read_joint)?;
    let links = reader.each(|reader| Ok((read_name(reader)?, read_mount(reader)?)))?;
    let shapes = reader.each(|reader| {
        Ok((reader.number::<u32>()?, read_frame(reader)?, read_geometry(reader)?))
    })?;
    let pairs = reader.rows::<u32, [u32; 2]>()?;

    let is_before =
        |mount: &Mount, end: usize| mount.joint.is_none_or(|joint| (joint as usize) < end);
    let is_sound = |(index, joint): (usize, &Joint)| {
        is_before(&joint.mount, index) && (joint.source as usize) < values.len()
    };
    if !(joints.iter().enumerate().all(is_sound)
        && !links.is_empty()
        && links.iter().all(|link| is_before(&link.1, joints.len()))
        && pairs.iter().all(|&[a, b]| a < b && (b as usize) < shapes.len()))
    {
        return refuse("its joints, links and pairs do not fit together".into());
    }
    let mut chain = Chain { joints, parts: Vec::new(), value_count: values.len() };
    let mut parts = Vec::new();
    for (link, offset, geometry) in shapes {
        memory::push(&mut chain.parts, Mount { offset, ..entry(&links, link, "link")?.1 })?;
        memory::push(&mut parts, Part::new(geometry, link)?)?;
    }
    let (joint_names, limits) = values.into_iter().unzip();
    let (link_names, link_mounts) = links.into_iter().unzip();
    Ok(Model { joint_names, limits, link_names, link_mounts, chain, parts, pairs, base })
}

fn read_joint(reader: &mut Reader<'_>) -> Result<Joint, Error> {
    let mount = read_mount(reader)?;
    let [source, is_sliding] = reader.numbers()?;
    let [multiplier, bias] = read_finite(reader)?;
    Ok(Joint { mount, is_sliding: is_sliding != 0, source, multiplier, bias })
}

fn read_mount(reader: &mut Reader<'_>) -> Result<Mount, Error> {
    let joint = Some(reader.number()?).filter(|&joint| joint != INVALID_ID);
    Ok(Mount { joint, offset: read_frame(reader)? })
}

fn read_frame(reader: &mut Reader<'_>) -> Result<Frame, Error> {
    let columns: [[f64; 3]; 4] = bytemuck::cast(read_finite::<12>(reader)?);
    Ok(Frame(columns.map(|[x, y, z]| Vec3::new(x, y, z))))
}

fn read_finite<const N: usize>(reader: &mut Reader<'_>) -> Result<[f64; N], Error> {
    let numbers = reader.numbers::<f64, N>()?;
    if numbers.iter().all(|x| x.is_finite()) {
        Ok(numbers)
    } else {
        refuse("a number is not finite".into())
    }
}
