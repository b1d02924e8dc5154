//! Closest and any hits: the tuned loops.
//!
//! There are three ways, with one answer: a ray on its own, a wavefront of unrelated rays, and a
//! packet of close ones. In all of them, `ANY` says that any hit will do, and that only its
//! existence is reported.

mod batch;
mod behind;
mod caster;
mod crossings;
mod first_hit;
mod instances;
mod open;
mod options;
mod packet;
mod pending;
mod planes;
mod reference;
mod single;
mod state;
mod wavefront;
mod worker;

pub use batch::{Grid, Layout, Output, Source, TILE};
pub(crate) use crossings::each_crossing;
pub use options::Accept;
pub(crate) use packet::RayColumns;
pub use worker::{Job, Worker};
