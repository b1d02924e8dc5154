use lanecast_core::Vec3;
use lanecast_proximity::bodies::{Arrival, MOST_NORMALS, SlideEnd};
use lanecast_scalar::seams::{Contact, PairIds};

/// The getters of a result that has the ids of a pair.
macro_rules! pair_ids {
    () => {
        /// The id of the scene's object or, for an assembly against itself, the lower part's index.
        pub fn object(&self) -> u32 {
            self.ids.object
        }

        /// The index of the primitive in that object.
        pub fn primitive(&self) -> u32 {
            self.ids.primitive
        }

        /// The index of the primitive in the body, or in an assembly's part.
        pub fn body_primitive(&self) -> u32 {
            self.ids.body_primitive
        }
    };
}
pub(super) use pair_ids;

/// The nearest points of a body and a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Clearance {
    pub(crate) distance: f32,
    pub(crate) point: [f32; 3],
    pub(crate) body_point: [f32; 3],
    pub(crate) ids: PairIds,
}

impl Clearance {
    pub(super) fn new(Contact { ids, separation }: Contact, position: Vec3<f64>) -> Self {
        let body_point = position + (separation.point + separation.normal * separation.gap);
        Self {
            distance: separation.gap as f32 + 0.0,
            point: (position + separation.point).rounded(),
            body_point: body_point.rounded(),
            ids,
        }
    }

    /// How far apart they are. It is zero in a collision, where both are one point that the two share.
    pub fn distance(&self) -> f32 {
        self.distance
    }

    /// The scene's point.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The body's point, in the scene's frame.
    pub fn body_point(&self) -> [f32; 3] {
        self.body_point
    }

    pair_ids!();

    /// The index of the assembly's part; zero for a geometry.
    pub fn body_part(&self) -> u32 {
        self.ids.part
    }
}

/// Where a moving body first comes within its margin of a scene.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BodyHit {
    pub(crate) t: f32,
    pub(crate) point: [f32; 3],
    pub(crate) normal: [f32; 3],
    pub(crate) ids: PairIds,
}

impl BodyHit {
    pub(super) fn new(Arrival { time, contact }: Arrival, position: Vec3<f64>) -> Self {
        Self {
            t: time as f32,
            point: (position + contact.separation.point).rounded(),
            normal: contact.separation.normal.rounded(),
            ids: contact.ids,
        }
    }

    /// Of two parts' hits, the one that an assembly has. Ties go to the lowest ids.
    pub(crate) fn earlier(a: Option<Self>, b: Option<Self>) -> Option<Self> {
        a.into_iter().chain(b).min_by(|a, b| a.t.total_cmp(&b.t).then(a.ids.cmp(&b.ids)))
    }

    /// The index of an assembly's part, or 0.
    pub fn body_part(&self) -> u32 {
        self.ids.part
    }

    /// The share of the motion that it has made, from 0 to 1.
    pub fn t(&self) -> f32 {
        self.t
    }

    /// The scene's point that it is nearest to then.
    pub fn point(&self) -> [f32; 3] {
        self.point
    }

    /// The unit normal there, towards the body.
    pub fn normal(&self) -> [f32; 3] {
        self.normal
    }

    pair_ids!();
}

/// Where a body ends up after gliding along what it meets.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Slide {
    position: [f32; 3],
    normals: [[f32; 3]; MOST_NORMALS],
    count: usize,
    is_stuck: bool,
}

impl Slide {
    pub(super) fn new(SlideEnd { position, normals, count, is_stuck }: SlideEnd) -> Self {
        Self { position: position.rounded(), normals: normals.map(Vec3::rounded), count, is_stuck }
    }

    /// Whether it started in something and found no free way out. It then stays where it was.
    pub fn is_stuck(&self) -> bool {
        self.is_stuck
    }

    /// The position of its pose, whose rotation is unchanged.
    pub fn position(&self) -> [f32; 3] {
        self.position
    }

    /// The unit normals of the surfaces that turned or stopped it, in the order in which it met them.
    /// Only the last four are kept.
    pub fn normals(&self) -> &[[f32; 3]] {
        &self.normals[..self.count]
    }
}
