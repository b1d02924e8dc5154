//! Robots: links and joints, and the queries that take joint values.

mod clearances;
mod description;
mod kinematics;
mod model;
mod pairs;
mod query;

pub use clearances::LinkClearances;
pub use description::{Joint, JointKind, Link, PairRule};
pub use model::Robot;
pub(super) use model::{Model, Part};
pub use query::RobotQuery;
