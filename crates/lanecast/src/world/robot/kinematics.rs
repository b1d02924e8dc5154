//! From a tree of links and joints to a chain of the joints that move.

use super::description::{Joint, JointKind, Link};
use crate::Error;
use crate::world::poses::POSE_WIDTHS;
use crate::world::rows::{Rows, refuse};
use lanecast_core::{Vec3, error};
use lanecast_proximity::poses::{self, Frame, Mount};
use std::collections::HashMap;
use std::f64::consts::PI;

/// A robot with no shapes.
pub(super) struct Kinematics {
    pub joints: Vec<poses::Joint>,
    /// Each link's place, and its parent.
    pub mounts: Vec<Mount>,
    pub parents: Vec<Option<usize>>,
    /// The name and the limits of each joint that takes a value.
    pub values: Vec<(String, [f64; 2])>,
}

/// Indices by name.
pub(super) struct Names<'a> {
    noun: &'static str,
    indices: HashMap<&'a str, usize>,
}

impl<'a> Names<'a> {
    pub fn new(noun: &'static str, names: impl Iterator<Item = &'a String>) -> Result<Self, Error> {
        let mut indices = HashMap::new();
        for (index, name) in names.enumerate() {
            if indices.insert(name.as_str(), index).is_some() {
                return refuse(format!("two {noun}s are called {name:?}"));
            }
        }
        Ok(Self { noun, indices })
    }

    pub fn find(&self, name: &str) -> Result<usize, Error> {
        self.indices.get(name).map_or_else(
            || refuse(format!("there is no {} {name:?}", self.noun)),
            |&index| Ok(index),
        )
    }
}

impl Kinematics {
    pub fn new(links: &[Link], joints: &[Joint]) -> Result<Self, Error> {
        let link_names = Names::new("link", links.iter().map(|link| &link.name))?;
        let joint_names = Names::new("joint", joints.iter().map(|joint| &joint.name))?;
        let mut parents = vec![None; links.len()];
        let mut children = vec![Vec::new(); links.len()];
        let mut values = Vec::new();
        let mut sources = vec![None; joints.len()];
        for (index, joint) in joints.iter().enumerate() {
            let about = |cause| about("joint", &joint.name, cause);
            let parent = link_names.find(&joint.parent).map_err(about)?;
            let child = link_names.find(&joint.child).map_err(about)?;
            if parents[child].replace(parent).is_some() {
                return refuse(format!(
                    "the link {:?} is the child of two joints, which makes a loop",
                    joint.child
                ));
            }
            children[parent].push((index, child));
            if let Some(limits) = limits(joint).map_err(about)?.filter(|_| joint.mimic.is_none()) {
                sources[index] = Some(values.len() as u32);
                values.push((joint.name.clone(), limits));
            }
        }

        let mut mounts = vec![None; links.len()];
        let mut moving = Vec::new();
        let root = root(links, &parents)?;
        let mut waiting =
            Vec::from_iter(root.map(|root| (root, Mount { joint: None, offset: Frame::IDENTITY })));
        while let Some((link, parent)) = waiting.pop() {
            mounts[link] = Some(parent);
            for &(index, child) in &children[link] {
                let joint = &joints[index];
                let about = |cause| about("joint", &joint.name, cause);
                let offset =
                    parent.offset.after(&frame(Rows::from(&[joint.origin])).map_err(about)?);
                if joint.kind == JointKind::Fixed {
                    waiting.push((child, Mount { offset, ..parent }));
                    continue;
                }
                let [to_axis, back] = turns_to(joint.axis).map_err(about)?;
                let (source, multiplier, bias) =
                    driver(index, joints, &joint_names, &sources).map_err(about)?;
                waiting.push((child, Mount { joint: Some(moving.len() as u32), offset: back }));
                let mount = Mount { offset: offset.after(&to_axis), ..parent };
                let is_sliding = matches!(joint.kind, JointKind::Prismatic(_));
                moving.push(poses::Joint { mount, is_sliding, source, multiplier, bias });
            }
        }
        let placed = |(mount, link): (Option<Mount>, &Link)| {
            mount.map_or_else(
                || refuse(format!("the link {:?} hangs from a loop of joints", link.name)),
                Ok,
            )
        };
        let mounts = mounts.into_iter().zip(links).map(placed).collect::<Result<_, _>>()?;
        Ok(Self { joints: moving, mounts, parents, values })
    }
}

/// None if every link has a parent.
fn root(links: &[Link], parents: &[Option<usize>]) -> Result<Option<usize>, Error> {
    let mut roots = (0..links.len()).filter(|&link| parents[link].is_none());
    match (roots.next(), roots.next()) {
        _ if links.is_empty() => refuse("a robot needs at least one link".into()),
        (Some(a), Some(b)) => refuse(format!(
            "no joints connect the links {:?} and {:?}",
            links[a].name, links[b].name
        )),
        (root, _) => Ok(root),
    }
}

/// None if it does not move.
fn limits(joint: &Joint) -> Result<Option<[f64; 2]>, Error> {
    match joint.kind {
        JointKind::Fixed => Ok(None),
        JointKind::Continuous => Ok(Some([-PI, PI])),
        JointKind::Revolute([low, high]) | JointKind::Prismatic([low, high]) if low <= high => {
            Ok(Some([low, high]))
        }
        JointKind::Revolute([low, high]) | JointKind::Prismatic([low, high]) => {
            refuse(format!("its lower limit is {low}, and its upper one {high}"))
        }
    }
}

/// The value that a joint follows in the end, with the multiplier and the offset of the whole way there.
fn driver(
    mut index: usize,
    joints: &[Joint],
    names: &Names<'_>,
    sources: &[Option<u32>],
) -> Result<(u32, f64, f64), Error> {
    let (mut multiplier, mut bias) = (1.0, 0.0);
    for _ in joints {
        let joint = &joints[index];
        match (sources[index], &joint.mimic) {
            _ if !((multiplier as f32).is_finite() && (bias as f32).is_finite()) => {
                return refuse("the multiplier and the offset of its mimic must be finite".into());
            }
            (Some(source), _) => return Ok((source, multiplier, bias)),
            (None, Some(mimic)) if joint.kind != JointKind::Fixed => {
                bias += multiplier * mimic.offset;
                multiplier *= mimic.multiplier;
                index = names
                    .find(&mimic.joint)
                    .map_err(|cause| error(cause.kind(), format!("it is a mimic, but {cause}")))?;
            }
            _ => return refuse(format!("it mimics {:?}, which is fixed", joint.name)),
        }
    }
    refuse("it mimics a loop of joints".into())
}

/// A rotation that takes z to an axis, and its inverse.
fn turns_to(axis: [f64; 3]) -> Result<[Frame; 2], Error> {
    let z = vector(axis);
    if !(1e-100..1e100).contains(&z.norm1()) {
        return refuse(format!("its axis is {axis:?}; it must be finite, and not zero"));
    }
    let z = z.normalized();
    let y = z.cross(Frame::IDENTITY.0[usize::from(z.x.abs() > 0.6)]).normalized();
    let x = y.cross(z);
    let back = [
        Vec3::new(x.x, y.x, z.x),
        Vec3::new(x.y, y.y, z.y),
        Vec3::new(x.z, y.z, z.z),
        Vec3::default(),
    ];
    Ok([Frame([x, y, z, Vec3::default()]), Frame(back)])
}

/// That of one rigid [pose](Rows::pose). A matrix that was rounded becomes a true rotation.
pub(super) fn frame(pose: Rows<'_>) -> Result<Frame, Error> {
    pose.check_width("poses", &POSE_WIDTHS)?;
    if pose.len() != 1 {
        return refuse(format!("there are {} poses; it takes one", pose.len()));
    }
    let ([x, y, z], quaternion) = pose.pose(0)?;
    let length = quaternion.iter().map(|x| x * x).sum::<f64>().sqrt();
    let [i, j, k, w] = quaternion.map(|x| x / length);
    let matrix = Rows::from(&[[x, y, z, i, j, k, w]]).transform(0)?;
    Ok(Frame(matrix.map(|[x, y, z, _]| Vec3::new(x, y, z))))
}

pub(super) fn vector([x, y, z]: [f64; 3]) -> Vec3<f64> {
    Vec3::new(x, y, z)
}

/// Names the link or the joint that an error is about.
pub(super) fn about(noun: &str, name: &str, cause: Error) -> Error {
    error(cause.kind(), format!("{noun} {name:?}: {cause}"))
}
