/// The object id and the primitive index of a miss.
pub const INVALID_ID: u32 = u32::MAX;

/// Where a ray meets the surface of one shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Crossing {
    /// The ray's parameter: finite, and never `-0.0`.
    pub t: f32,
    /// The weights of a triangle's second and third vertices; zero for other shapes.
    pub uv: [f32; 2],
    /// Whether the ray arrives on the side that the normal points to.
    pub front: bool,
}

impl Crossing {
    /// What the columns of a result hold for a miss.
    pub const MISS: Self = Self { t: f32::INFINITY, uv: [0.0; 2], front: false };
}

/// A crossing with one of a tree's primitives.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TreeHit {
    /// Where the ray meets it.
    pub crossing: Crossing,
    /// Its number in the tree. Numbers run in order of object, then of primitive.
    pub id: u32,
}

impl TreeHit {
    /// A miss, which every hit beats.
    pub const MISS: Self = Self { crossing: Crossing::MISS, id: INVALID_ID };

    /// Whether this is a hit.
    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.id != INVALID_ID
    }

    /// The order of hits: the lower `t` wins, then the lower id.
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        let (t, other_t) = (self.crossing.t, other.crossing.t);
        (t < other_t) | ((t == other_t) & (self.id < other.id))
    }
}

/// A crossing, and what it is with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SceneHit {
    /// Where the ray meets it.
    pub crossing: Crossing,
    /// The object's id.
    pub object: u32,
    /// The primitive's index in the object.
    pub primitive: u32,
}

impl SceneHit {
    /// A miss, which every hit beats.
    pub const MISS: Self =
        Self { crossing: Crossing::MISS, object: INVALID_ID, primitive: INVALID_ID };

    /// Whether this is a hit.
    #[inline]
    pub fn is_hit(&self) -> bool {
        self.object != INVALID_ID
    }

    /// The order of hits: the lower `t` wins, then the lower object, then the lower primitive.
    #[inline(always)]
    pub fn beats(&self, other: &Self) -> bool {
        let key = |hit: &Self| (hit.crossing.t, hit.object, hit.primitive);
        key(self) < key(other)
    }
}
