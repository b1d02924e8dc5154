//! Close rays through a tree together.

mod candidates;
mod span;
mod traverse;

pub(super) use span::Span;
pub(super) use traverse::Packet;
