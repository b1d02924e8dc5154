//! Close rays through a tree together.

mod candidates;
mod columns;
mod span;
mod traverse;

pub(super) use columns::{RayColumns, groups};
pub(super) use span::Span;
pub(super) use traverse::Packet;
