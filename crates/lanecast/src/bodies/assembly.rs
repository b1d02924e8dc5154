use super::query::refuse;
use crate::{Error, Geometry, Pose};

/// What can be placed against a scene: a [`Geometry`] or an [`Assembly`]. Other crates cannot implement it.
#[expect(private_bounds, reason = "sealed, with the parts kept out of the interface")]
pub trait Body: Parts {
    /// What puts it in one place: a pose, or one for each part.
    type Pose<'a>: Into<sealed::Poses<'a>>;
}

pub(crate) trait Parts {
    fn geometries(&self) -> &[Geometry];
    /// None for a geometry.
    fn checked_pairs(&self) -> Option<&[[u32; 2]]>;
}

pub(super) mod sealed {
    use crate::Pose;

    #[derive(Clone, Copy, Debug)]
    pub enum Poses<'a> {
        One(Pose),
        Each(&'a [Pose]),
    }

    impl From<Pose> for Poses<'_> {
        fn from(pose: Pose) -> Self {
            Self::One(pose)
        }
    }

    impl<'a> From<&'a [Pose]> for Poses<'a> {
        fn from(poses: &'a [Pose]) -> Self {
            Self::Each(poses)
        }
    }
}

/// The parts of a robot, and the pairs of them to check against each other. It is immutable.
///
/// A *configuration* is a pose for each part. A list of poses holds one configuration after another,
/// and has one result for each.
///
/// ```
/// use lanecast::{Assembly, Geometry, Pose};
///
/// let link = Geometry::capsules(&[[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.125]])?;
/// // Neighbours always touch at their joint, so only the first and the last are checked.
/// let arm = Assembly::new(&[link.clone(), link.clone(), link], &[[0, 2]])?;
///
/// let straight = [Pose::IDENTITY, Pose::from_position([1.0, 0.0, 0.0])?, Pose::from_position([2.0, 0.0, 0.0])?];
/// assert!(!arm.place_one(&straight).collides()?);
/// assert_eq!(arm.place_one(&straight).clearance()?.unwrap().distance(), 0.75);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Assembly {
    parts: Vec<Geometry>,
    pairs: Vec<[u32; 2]>,
}

impl Assembly {
    /// From the parts, and pairs of their indices in any order.
    ///
    /// # Errors
    /// No parts, a part of planes, or a pair that names one part twice or one that there is not.
    pub fn new(parts: &[Geometry], pairs: &[[u32; 2]]) -> Result<Self, Error> {
        let count = parts.len();
        if count == 0 {
            return refuse("an assembly needs at least one part".into());
        } else if let Some(index) = parts.iter().position(|own| own.as_planes().is_some()) {
            return refuse(format!("part {index}: planes have no bounds; put them in the scene"));
        }
        let mut pairs =
            lanecast_core::memory::collect(pairs.iter().map(|&[a, b]| [a.min(b), a.max(b)]))?;
        for (index, &[a, b]) in pairs.iter().enumerate() {
            if b as usize >= count {
                return refuse(format!(
                    "pair {index}: it names part {b}, but there are {count} parts"
                ));
            } else if a == b {
                return refuse(format!("pair {index}: it names part {a} twice"));
            }
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(Self { parts: parts.to_vec(), pairs })
    }

    /// The parts.
    pub fn parts(&self) -> &[Geometry] {
        &self.parts
    }

    /// The pairs that are checked: sorted, each once, and with the lower index first.
    pub fn pairs(&self) -> &[[u32; 2]] {
        &self.pairs
    }
}

impl Body for Geometry {
    type Pose<'a> = Pose;
}

impl Parts for Geometry {
    #[inline]
    fn geometries(&self) -> &[Geometry] {
        std::slice::from_ref(self)
    }

    #[inline]
    fn checked_pairs(&self) -> Option<&[[u32; 2]]> {
        None
    }
}

impl Body for Assembly {
    type Pose<'a> = &'a [Pose];
}

impl Parts for Assembly {
    fn geometries(&self) -> &[Geometry] {
        &self.parts
    }

    fn checked_pairs(&self) -> Option<&[[u32; 2]]> {
        Some(&self.pairs)
    }
}
