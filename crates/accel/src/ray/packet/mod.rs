//! Close rays through a tree together, in groups of one vector each.

mod bundle;
mod candidates;
mod columns;
mod decided;
mod leaves;
mod ledger;
mod span;
mod traverse;

pub(super) use bundle::Bundle;
pub(crate) use columns::RayColumns;
pub(super) use leaves::Packet;
pub(super) use ledger::Ledger;
pub(super) use traverse::{Meeting, Visit};
