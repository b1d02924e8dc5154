//! The links, collision shapes and joints of a URDF file.

use std::collections::HashSet;

use lanecast::world::{Geometry, Joint, JointKind, Kind, Link};
use roxmltree::Node;

use super::meshes::Meshes;
use crate::error::{Error, Result, quote, refuse};
use crate::xml::Element;

#[derive(Default)]
pub(super) struct Links {
    pub all: Vec<Link>,
    pub names: HashSet<String>,
}

pub(super) fn read(root: Node<'_, '_>, meshes: &mut Meshes<'_>) -> Result<(Links, Vec<Joint>)> {
    let mut links = Links::default();
    for element in root.all("link") {
        let name = element.required("name")?;
        let mut link = Link::new(name);
        for collision in element.all("collision") {
            let shape = shape(collision, meshes)
                .map_err(|cause| collision.locate(cause.about(&format!("link {name:?}"))));
            link = link.with_shape(shape?, origin(collision)?);
        }
        links.all.push(link);
        links.names.insert(name.into());
    }
    Ok((links, root.all("joint").map(joint).collect::<Result<_>>()?))
}

fn shape(collision: Node<'_, '_>, meshes: &mut Meshes<'_>) -> Result<Geometry> {
    let mut elements = collision.required_child("geometry")?.children().filter(Node::is_element);
    let (Some(element), None) = (elements.next(), elements.next()) else {
        refuse!("<geometry> needs one shape")
    };
    let rod = |kind| {
        let ([radius], [length]) =
            (element.required_numbers("radius")?, element.required_numbers("length")?);
        Ok(Geometry::shapes(kind, &[[0.0, 0.0, -length / 2.0, 0.0, 0.0, length / 2.0, radius]]))
    };
    match element.tag_name().name() {
        "box" => {
            let [x, y, z] = element.required_numbers("size")?.map(|side| side / 2.0);
            Geometry::shapes(Kind::Boxes, &[[-x, -y, -z, x, y, z]])
        }
        "sphere" => Geometry::shapes(
            Kind::Spheres,
            &[[0.0, 0.0, 0.0, element.required_numbers::<1>("radius")?[0]]],
        ),
        "cylinder" => rod(Kind::Cylinders)?,
        "capsule" => rod(Kind::Capsules)?,
        "mesh" => {
            let one = element.numbers("scale").ok().flatten().map(|[scale]| [scale; 3]);
            let scale = if one.is_some() { one } else { element.numbers("scale")? };
            return meshes.get(element.required("filename")?, scale.unwrap_or([1.0; 3]));
        }
        other => refuse!("the shape {} is not supported", quote(other.as_bytes())),
    }
    .map_err(Error::from_engine)
}

fn joint(element: Node<'_, '_>) -> Result<Joint> {
    let name = element.required("name")?;
    let read = || {
        let limits = || {
            let limit = element.required_child("limit")?;
            let ([low], [high]) = (
                limit.numbers("lower")?.unwrap_or([0.0]),
                limit.numbers("upper")?.unwrap_or([0.0]),
            );
            Ok::<_, Error>([low, high])
        };
        let kind = match element.required("type")? {
            "fixed" => JointKind::Fixed,
            "continuous" => JointKind::Continuous,
            "revolute" => JointKind::Revolute(limits()?),
            "prismatic" => JointKind::Prismatic(limits()?),
            other => refuse!(
                "the type {} is not supported; give the base a pose, or use revolute and prismatic joints",
                quote(other.as_bytes())
            ),
        };
        let link = |role| element.required_child(role)?.required("link");
        let mut joint =
            Joint::new(name, kind, link("parent")?, link("child")?).with_origin(origin(element)?);
        if kind == JointKind::Fixed {
            return Ok(joint);
        }
        if let Some(axis) =
            element.child("axis").map(|axis| axis.numbers::<3>("xyz")).transpose()?.flatten()
        {
            joint = joint.with_axis(axis);
        }
        if let Some(mimic) = element.child("mimic") {
            let ([multiplier], [offset]) = (
                mimic.numbers("multiplier")?.unwrap_or([1.0]),
                mimic.numbers("offset")?.unwrap_or([0.0]),
            );
            joint = joint.mimicking(mimic.required("joint")?, multiplier, offset);
        }
        Ok(joint)
    };
    read().map_err(|cause: Error| element.locate(cause.about(&format!("joint {name:?}"))))
}

/// The position and the quaternion of an element's `<origin>`, whose angles turn about the fixed x, y and z.
fn origin(parent: Node<'_, '_>) -> Result<[f64; 7]> {
    let three =
        |name| Ok(parent.child("origin").map(|origin| origin.numbers(name)).transpose()?.flatten());
    let [x, y, z] = three("xyz")?.unwrap_or_default();
    if let Some(quaternion) =
        parent.child("origin").map(|origin| origin.numbers("quat_xyzw")).transpose()?.flatten()
    {
        let [i, j, k, w] = quaternion;
        return Ok([x, y, z, i, j, k, w]);
    }
    let angles: [f64; 3] = three("rpy")?.unwrap_or_default();
    let [(sr, cr), (sp, cp), (sy, cy)] = angles.map(|angle| libm::sincos(angle / 2.0));
    Ok([
        x,
        y,
        z,
        sr * cp * cy - cr * sp * sy,
        cr * sp * cy + sr * cp * sy,
        cr * cp * sy - sr * sp * cy,
        cr * cp * cy + sr * sp * sy,
    ])
}
