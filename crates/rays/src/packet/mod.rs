//! Close rays through a tree together, in groups of one vector each.

mod bundle;
mod candidates;
mod columns;
mod cost;
mod exact_step;
mod interval_test;
mod leaves;
mod traverse;

pub(crate) use bundle::PacketRays;
pub(crate) use columns::RayColumns;
pub(crate) use cost::PacketCost;
pub(crate) use leaves::Packet;
pub(crate) use traverse::{NodeHit, Visit};
