//! Generators and comparisons for the tests in the folders beside this one.
//!
//! Runs are repeatable. To search further, set `LANECAST_TEST_SEED` to another number, and
//! `LANECAST_TEST_EFFORT` to a multiple of the usual number of cases.
#![forbid(unsafe_code)]

pub mod coherent;
pub mod compare;
mod dice;
mod rays;
mod world;

pub use dice::{Dice, Frame, for_all, for_all_on_every_backend};
pub use rays::INVALID_RAYS;
pub use world::{Shape, World};

/// Every build quality.
pub const QUALITIES: [lanecast::Quality; 3] =
    [lanecast::Quality::Fast, lanecast::Quality::Balanced, lanecast::Quality::Best];
