//! A robot, and the other robots that can be made from it.

use super::description::{Joint, Link, PairRule};
use super::kinematics::{Kinematics, Names, about, frame, vector};
use super::pairs::sorted;
use crate::world::rows::{Rows, refuse};
use crate::world::{Geometry, Kind};
use crate::{Error, ErrorKind};
use lanecast_core::{error, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::poses::{Chain, Frame, Mount};
use lanecast_simd::Isa;
use std::sync::Arc;

/// The most links, joints or shapes.
const MOST_ELEMENTS: usize = 4096;
/// The largest size of a joint value.
const LARGEST_VALUE: f64 = 1e9;

/// A tree of links and joints, with the pairs of links to test against each other. It is immutable, and cheap to clone.
///
/// A *configuration* is a value for each of its [joints](Self::joint_names), and a list of values holds one
/// configuration after another. `lanecast_io::RobotFile` reads a robot from URDF.
///
/// ```
/// use lanecast::world::{Joint, JointKind, Link};
/// use lanecast::{Geometry, Robot, Scene};
///
/// let rod = Geometry::capsules(&[[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.05]])?;
/// let links = [Link::new("base"), Link::new("arm").with_shape(&rod, [0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0])];
/// let turn = Joint::new("turn", JointKind::Continuous, "base", "arm").with_axis([0.0, 0.0, 1.0]);
/// let robot = Robot::new(&links, &[turn], None)?;
///
/// let mut builder = Scene::builder();
/// builder.add(&Geometry::boxes(&[[0.5, 0.0, -1.0, 2.0, 0.001, 1.0]])?);
/// let (scene, mut flags) = (builder.build()?, Vec::new());
/// scene.place(&robot, &[-1.0, 0.0, 1.0]).collisions(&mut flags)?;
/// assert_eq!(flags, [false, true, false]);
/// scene.place(&robot, &[-1.0, -1.0]).motions(&[1.0, -5.0], &mut flags)?;
/// assert_eq!(flags, [true, false]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Robot(pub(in crate::world) Arc<Model>);

#[derive(Clone, Debug)]
pub(in crate::world) struct Model {
    pub joint_names: Vec<String>,
    pub limits: Vec<[f64; 2]>,
    pub link_names: Vec<String>,
    pub link_mounts: Vec<Mount>,
    pub chain: Chain,
    pub parts: Vec<Part>,
    /// Of parts, each with the lower first.
    pub pairs: Vec<[u32; 2]>,
    pub base: Frame,
}

/// One shape of a link.
#[derive(Clone, Debug)]
pub(in crate::world) struct Part {
    pub geometry: Geometry,
    /// About the origin that its mount has.
    pub rounded: crate::Geometry,
    pub link: u32,
}

impl Part {
    /// Builds the tree that its tests need. A link is small, so no thread is started for that.
    pub fn new(geometry: Geometry, link: u32) -> Result<Self, Error> {
        if geometry.kind() == Kind::Planes {
            return refuse("planes have no bounds; put them in the scene".into());
        }
        let rounded = geometry.rounded()?.0.clone();
        rounded.shared().ensure_tree(Some(Isa::best()), 1)?;
        Ok(Self { geometry, rounded, link })
    }
}

impl Robot {
    /// From links and joints in any order, and the rules for its pairs.
    ///
    /// Links that are fixed to each other are never a pair. With no list of rules, nor are neighbours, or links
    /// that always touch.
    ///
    /// # Errors
    /// A name that is missing or comes twice, links that do not make one tree, a loop of mimics, a bad pose, axis
    /// or limit, a shape of planes, or over 4,096 links, joints or shapes. Each error names what is at fault.
    pub fn new(
        links: &[Link],
        joints: &[Joint],
        rules: Option<&[PairRule]>,
    ) -> Result<Self, Error> {
        check_size(links.len(), "links")?;
        check_size(joints.len(), "joints")?;
        check_size(links.iter().map(|link| link.shapes.len()).sum(), "shapes")?;
        in_default(|| {
            let Kinematics { joints, mounts, parents, values } = Kinematics::new(links, joints)?;
            let chain = Chain { joints, parts: Vec::new(), value_count: values.len() };
            let (joint_names, limits) = values.into_iter().unzip();
            let mut model = Model {
                joint_names,
                limits,
                link_names: links.iter().map(|link| link.name.clone()).collect(),
                link_mounts: mounts,
                chain,
                parts: Vec::new(),
                pairs: Vec::new(),
                base: Frame::IDENTITY,
            };
            for (index, link) in links.iter().enumerate() {
                for (geometry, pose) in &link.shapes {
                    let added = model.add_part(geometry.clone(), index, Rows::from(&[*pose]), &[]);
                    added.map_err(|cause| about("link", &link.name, cause))?;
                }
            }
            match rules {
                Some(rules) => model.apply_rules(rules)?,
                None => model.apply_defaults(&parents)?,
            }
            Ok(Self(Arc::new(model)))
        })
    }

    /// The joints that move and mimic no other, in the order that they were given in.
    pub fn joint_names(&self) -> &[String] {
        &self.0.joint_names
    }

    /// The least and the greatest value of each. A continuous joint has ±π. No query enforces them.
    pub fn joint_limits(&self) -> &[[f64; 2]] {
        &self.0.limits
    }

    /// All its links, in the order that they were given in.
    pub fn link_names(&self) -> &[String] {
        &self.0.link_names
    }

    /// Each shape of each link, held objects included: the link's index, the geometry, and the four columns
    /// of its pose in the link's frame.
    pub fn shapes(&self) -> impl ExactSizeIterator<Item = (usize, &Geometry, [[f64; 4]; 4])> {
        self.0.parts.iter().zip(&self.0.chain.parts).map(|(part, mount)| {
            let origin = part.geometry.rounded().map_or([0.0; 3], |(_, origin)| origin.position());
            let link = self.0.link_mounts[part.link as usize].offset;
            let offset = link.inverse().after(&mount.offset).after(&Frame::at(-vector(origin)));
            (part.link as usize, &part.geometry, matrix(&offset))
        })
    }

    /// The pairs of links that have shapes which are tested against each other: sorted, and each with the lower
    /// index first.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let mut pairs = Vec::from_iter(self.0.pairs.iter().map(|&pair| self.0.links_of(pair)));
        pairs.sort_unstable();
        pairs.dedup();
        pairs
    }

    /// Replaces `poses` with the four columns of each link's matrix, for one configuration after another.
    ///
    /// # Errors
    /// Values that do not make whole configurations, one that is not finite or is past ±10⁹, or too little memory.
    pub fn link_poses(&self, values: &[f64], poses: &mut Vec<[[f64; 4]; 4]>) -> Result<(), Error> {
        let Model { chain, link_mounts, base, .. } = &*self.0;
        poses.clear();
        let count = self.count(values)?;
        memory::reserve(poses, count.saturating_mul(link_mounts.len()))?;
        let mut frames = Vec::new();
        in_default(|| {
            for configuration in 0..count {
                chain.frames(&values[configuration * chain.value_count..], &mut frames);
                poses.extend(
                    link_mounts.iter().map(|mount| matrix(&base.after(&mount.frame(&frames)))),
                );
            }
        });
        Ok(())
    }

    /// This robot, with its root link at one rigid [pose](Rows::pose). At first that is the identity.
    ///
    /// # Errors
    /// A pose that is bad or not alone.
    pub fn at<'a>(&self, base: impl Into<Rows<'a>>) -> Result<Self, Error> {
        self.changed(|model| frame(base.into()).map(|base| model.base = base))
    }

    /// This robot, holding an object at one pose in a link's frame. The object counts as a shape of that link,
    /// and is tested against all the links that move apart from it but those that it is `touching`.
    ///
    /// # Errors
    /// A link that it does not have, a pose that is bad or not alone, planes, or too many shapes.
    pub fn attach<'a>(
        &self,
        geometry: impl Into<Geometry>,
        link: &str,
        pose: impl Into<Rows<'a>>,
        touching: &[&str],
    ) -> Result<Self, Error> {
        check_size(self.0.parts.len() + 1, "shapes")?;
        let names = Names::new("link", self.0.link_names.iter())?;
        let touching =
            touching.iter().map(|name| names.find(name)).collect::<Result<Vec<_>, _>>()?;
        let link = names.find(link)?;
        self.changed(|model| model.add_part(geometry.into(), link, pose.into(), &touching))
    }

    /// This robot, with two links and what they hold no longer tested against each other.
    ///
    /// # Errors
    /// A link that it does not have.
    pub fn allow(&self, a: &str, b: &str) -> Result<Self, Error> {
        let names = Names::new("link", self.0.link_names.iter())?;
        let allowed = sorted([names.find(a)?, names.find(b)?]);
        self.changed(|model| {
            model.keep_pairs(|links| links != allowed);
            Ok(())
        })
    }

    fn changed(&self, change: impl FnOnce(&mut Model) -> Result<(), Error>) -> Result<Self, Error> {
        let mut model = Model::clone(&self.0);
        in_default(|| change(&mut model)).map(|()| Self(Arc::new(model)))
    }

    /// Checks some values, and says how many configurations they make. A robot with no joints has one.
    pub(super) fn count(&self, values: &[f64]) -> Result<usize, Error> {
        let names = self.joint_names();
        if !values.len().is_multiple_of(names.len()) {
            return refuse(format!(
                "there are {} values, which is no multiple of the {} joints",
                values.len(),
                names.len()
            ));
        }
        let is_valid = |value: &f64| value.abs() <= LARGEST_VALUE;
        // A loop with no early exit runs in lanes.
        if !values.iter().fold(true, |are_valid, value| are_valid & is_valid(value)) {
            let index = values.iter().take_while(|value| is_valid(value)).count();
            let (configuration, name) = (index / names.len(), &names[index % names.len()]);
            return refuse(format!(
                "configuration {configuration}: the joint {name:?} is at {:e}; it must be finite, and within ±{LARGEST_VALUE:e}",
                values[index]
            ));
        }
        Ok(values.len().checked_div(names.len()).unwrap_or(1))
    }
}

impl Model {
    fn add_part(
        &mut self,
        geometry: Geometry,
        link: usize,
        pose: Rows<'_>,
        touching: &[usize],
    ) -> Result<(), Error> {
        let mount = self.link_mounts[link];
        let origin = Frame::at(vector(geometry.rounded()?.1.position()));
        let offset = mount.offset.after(&frame(pose)?).after(&origin);
        self.parts.push(Part::new(geometry, link as u32)?);
        self.chain.parts.push(Mount { offset, ..mount });
        self.pair_up(self.parts.len() - 1, |other| !touching.contains(&other))
    }
}

fn check_size(count: usize, noun: &str) -> Result<(), Error> {
    match count <= MOST_ELEMENTS {
        true => Ok(()),
        false => Err(error(
            ErrorKind::LimitExceeded,
            format!("the robot has {count} {noun}; the limit is {MOST_ELEMENTS}"),
        )),
    }
}

fn matrix(Frame(columns): &Frame) -> [[f64; 4]; 4] {
    [0, 1, 2, 3].map(|i| [columns[i].x, columns[i].y, columns[i].z, f64::from(i == 3)])
}
