//! A robot in some configurations, against a scene and itself.

use super::kinematics::vector;
use super::model::Robot;
use crate::bodies::{Placeable, check_margin};
use crate::world::query::{Block, Query};
use crate::world::routes::Routes;
use crate::world::rows::refuse;
use crate::{Bulk, Error, Scene, World};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::memory;
use lanecast_proximity::poses::{Checker, Configurations, Frame, Tests};
use std::sync::LazyLock;

/// Fewer take less time than it does to wake a thread for them.
const FEWEST_CONFIGURATIONS: usize = 128;
const FEWEST_MOTIONS: usize = 8;
/// A motion takes about as many tests as so many configurations do.
const TESTS_OF_A_MOTION: usize = 16;
const DEFAULT_TOLERANCE: f32 = 1e-3;

/// The part of a [`Query`] that is about a robot in some configurations.
#[derive(Clone, Copy, Debug)]
pub struct RobotQuery<'a> {
    pub(super) robot: &'a Robot,
    pub(super) values: &'a [f64],
    pub(super) is_alone: bool,
    margin: Option<f32>,
    self_margin: Option<f32>,
    is_solid: bool,
    tolerance: Option<f32>,
    pub(super) within: Option<f32>,
}

impl Placeable for Robot {
    type Place = f64;
    type Placed<'a> = Query<'a, RobotQuery<'a>>;

    fn placed_in<'a>(&'a self, scene: &'a Scene, values: &'a [f64]) -> Self::Placed<'a> {
        self.query(Ok(scene.clone()), values)
    }
}

impl World {
    /// Starts a query of a robot in some configurations, in the scene that is nearest to its base.
    pub fn place_robot<'a>(
        &self,
        robot: &'a Robot,
        values: &'a [f64],
    ) -> Query<'a, RobotQuery<'a>> {
        robot.query(self.scene_near(robot.0.base.0[3].to_array()), values)
    }
}

impl Robot {
    /// Starts a query of its own pairs, in some configurations.
    pub fn place<'a>(&'a self, values: &'a [f64]) -> Query<'a, RobotQuery<'a>> {
        static EMPTY: LazyLock<Result<Scene, Error>> =
            LazyLock::new(|| Scene::builder().threads(1).build());
        let mut query = self.query(EMPTY.clone(), values);
        query.question.is_alone = true;
        query
    }

    fn query<'a>(
        &'a self,
        scene: Result<Scene, Error>,
        values: &'a [f64],
    ) -> Query<'a, RobotQuery<'a>> {
        let (margin, self_margin, is_solid, tolerance, within) = Default::default();
        let question = RobotQuery {
            robot: self,
            values,
            is_alone: false,
            margin,
            self_margin,
            is_solid,
            tolerance,
            within,
        };
        match self.count(values) {
            Ok(count) => Query::new(scene.map(Routes::One), count, question),
            Err(cause) => Query::new(Err(cause), 0, question),
        }
    }
}

impl Query<'_, RobotQuery<'_>> {
    /// Counts the robot as touching whatever of the scene is at most this far from it. With no scene, this is
    /// its [`self_margin`](Self::self_margin). Like the options below, it is an error in a query that it does not suit.
    pub fn margin(mut self, margin: f32) -> Self {
        self.question.margin = Some(margin);
        self
    }

    /// The same for its own pairs. The default is 0, whatever the other margin is.
    pub fn self_margin(mut self, margin: f32) -> Self {
        self.question.self_margin = Some(margin);
        self
    }

    /// For collisions, gives closed meshes an inside. See [`PlacedBodies::solid`](crate::PlacedBodies::solid).
    pub fn solid(mut self) -> Self {
        self.question.is_solid = true;
        self
    }

    /// A motion that comes within the margin and this distance may count as a collision. The default is 0.001.
    pub fn tolerance(mut self, distance: f32) -> Self {
        self.question.tolerance = Some(distance);
        self
    }

    /// Gives no clearance that is over this. A short search is quicker.
    pub fn within(mut self, distance: f32) -> Self {
        self.question.within = Some(distance);
        self
    }

    /// Finds whether it touches the scene or itself, in each configuration.
    ///
    /// # Errors
    /// Values that do not make whole configurations, one that is not finite or is past ±10⁹, an option that is out of
    /// range or does not suit the question, or too little memory. `flags` is then empty.
    pub fn collisions(self, flags: &mut Vec<bool>) -> Result<(), Error> {
        let RobotQuery { robot, values, .. } = self.question;
        self.fill_flags(
            flags,
            &["margin", "self_margin", "solid"],
            1,
            FEWEST_CONFIGURATIONS,
            |checker, base, first, flags| {
                checker.collisions(
                    Configurations::Joints(&robot.0.chain, base, values),
                    first,
                    flags,
                )
            },
        )
    }

    /// Finds whether it collides on the straight line in joint space from each configuration to its end.
    ///
    /// False is proved for the whole line. True means that some configuration on it comes within the margin and
    /// the [tolerance](Self::tolerance).
    ///
    /// # Errors
    /// As for [`collisions`](Self::collisions), another number of ends, or a motion in which a link may travel over 2³⁰
    /// times the tolerance.
    pub fn motions(mut self, ends: &[f64], flags: &mut Vec<bool>) -> Result<(), Error> {
        let RobotQuery { robot, values, tolerance, .. } = self.question;
        let tolerance = tolerance.unwrap_or(DEFAULT_TOLERANCE);
        let check = || match robot.count(ends)? {
            count if count != self.count => {
                refuse(format!("there are {} starts but {count} ends", self.count))
            }
            _ if tolerance > 0.0 && tolerance.is_finite() => Ok(()),
            _ => refuse(format!("the tolerance is {tolerance}; it must be finite and above 0")),
        };
        if let (Ok(_), Err(cause)) = (&self.routes, check()) {
            self.routes = Err(cause);
        }
        self.fill_flags(
            flags,
            &["margin", "self_margin", "tolerance"],
            TESTS_OF_A_MOTION,
            FEWEST_MOTIONS,
            |checker, base, first, flags| {
                checker.motions((&robot.0.chain, base), [values, ends], tolerance, first, flags)
            },
        )
    }

    fn fill_flags(
        &self,
        flags: &mut Vec<bool>,
        options: &[&str],
        uses: usize,
        fewest: usize,
        work: impl Fn(&Checker<'_>, &Frame, usize, &mut [bool]) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let RobotQuery { robot, is_alone, margin, self_margin, is_solid, .. } = self.question;
        let self_margin = self_margin.or(margin.filter(|_| is_alone)).unwrap_or(0.0);
        let margin = margin.unwrap_or(0.0);
        let outcome = self.run(options, |block, options, base| {
            check_margin(margin).and(check_margin(self_margin))?;
            let parts =
                &memory::collect(robot.0.parts.iter().map(|part| &**part.rounded.shared()))?;
            let scene = (!is_alone).then_some(&*block.scene.tree);
            let tests = Tests {
                scene,
                parts,
                pairs: &robot.0.pairs,
                margin,
                self_margin,
                is_solid,
                options,
            };
            let mut checker = Checker::new(tests, self.count.saturating_mul(uses))?;
            if uses == 1 && self.count >= FEWEST_CONFIGURATIONS {
                checker.test_fixed_parts(&robot.0.chain, base)?;
            }
            let bulk = Bulk::new(self.count, fewest, |_, first, flags: &mut [bool]| {
                work(&checker, base, first, flags)
            });
            bulk.with_options(options.unfiltered()).collect(flags)
        });
        outcome.inspect_err(|_| flags.clear())
    }

    /// Checks that only some options are set, and runs `work` with the base's frame in the scene.
    pub(super) fn run(
        &self,
        suitable: &[&str],
        mut work: impl FnMut(&Block<'_>, QueryOptions<'_>, &Frame) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let RobotQuery {
            robot, is_alone, margin, self_margin, is_solid, tolerance, within, ..
        } = self.question;
        for (name, is_set) in [
            ("margin", margin.is_some()),
            ("self_margin", self_margin.is_some()),
            ("solid", is_solid),
            ("tolerance", tolerance.is_some()),
            ("within", within.is_some()),
        ] {
            if is_set && !suitable.contains(&name) {
                return refuse(format!("`{name}` is not an option of this query"));
            }
        }
        self.for_each_block(usize::MAX, |block| {
            let options = block.options();
            if is_alone && options.filters.vary() {
                return refuse(
                    "masks and groups are of a scene's objects, and there is no scene".into(),
                );
            }
            options.check()?;
            let base = match is_alone {
                true => Frame::IDENTITY,
                false => Frame::at(-vector(block.origin.position())).after(&robot.0.base),
            };
            work(&block, options, &base)
        })
    }
}
