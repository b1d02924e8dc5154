//! What a robot is made from, in the terms of URDF and SRDF.

use crate::world::Geometry;

/// A position, and then a unit quaternion `x, y, z, w`.
type Placement = [f64; 7];

/// A rigid body of a robot.
#[derive(Clone, Debug)]
pub struct Link {
    pub(super) name: String,
    pub(super) shapes: Vec<(Geometry, Placement)>,
}

impl Link {
    /// It has no shapes yet.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), shapes: Vec::new() }
    }

    /// Adds a shape, at a position and a quaternion `x, y, z, w` in its frame.
    pub fn with_shape(mut self, geometry: impl Into<Geometry>, pose: [f64; 7]) -> Self {
        self.shapes.push((geometry.into(), pose));
        self
    }
}

/// How a joint moves.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum JointKind {
    /// It does not.
    Fixed,
    /// It turns about its axis, between two angles in radians.
    Revolute([f64; 2]),
    /// It turns without end.
    Continuous,
    /// It slides along its axis, between two positions.
    Prismatic([f64; 2]),
}

/// What holds one link on another.
#[derive(Clone, Debug)]
pub struct Joint {
    pub(super) name: String,
    pub(super) kind: JointKind,
    pub(super) parent: String,
    pub(super) child: String,
    pub(super) origin: Placement,
    pub(super) axis: [f64; 3],
    pub(super) mimic: Option<Mimic>,
}

#[derive(Clone, Debug)]
pub(super) struct Mimic {
    pub joint: String,
    pub multiplier: f64,
    pub offset: f64,
}

impl Joint {
    /// Between two links, by their names. It is at the parent's origin, and its axis is x.
    pub fn new(
        name: impl Into<String>,
        kind: JointKind,
        parent: impl Into<String>,
        child: impl Into<String>,
    ) -> Self {
        Self {
            name: name.into(),
            kind,
            parent: parent.into(),
            child: child.into(),
            origin: [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
            axis: [1.0, 0.0, 0.0],
            mimic: None,
        }
    }

    /// Puts the child, when the joint is at zero, at a position and a quaternion in the parent's frame.
    pub fn with_origin(self, origin: [f64; 7]) -> Self {
        Self { origin, ..self }
    }

    /// Sets its axis, in the child's frame. It may have any length but zero.
    pub fn with_axis(self, axis: impl Into<[f64; 3]>) -> Self {
        Self { axis: axis.into(), ..self }
    }

    /// Makes its position that of another joint, times a multiplier, plus an offset.
    pub fn mimicking(self, joint: impl Into<String>, multiplier: f64, offset: f64) -> Self {
        Self { mimic: Some(Mimic { joint: joint.into(), multiplier, offset }), ..self }
    }
}

/// Says which links are tested against each other. Whatever their order, the kinds apply in this one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PairRule {
    /// A link is tested against no other.
    DisableAll(String),
    /// Two links are tested after all.
    Enable(String, String),
    /// Two links are not tested.
    Disable(String, String),
}
