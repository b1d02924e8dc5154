//! How far two objects reach into each other, as the greatest depth of a piece of each.
//!
//! Convex pieces have the shortest move that frees them. So do others, if their hulls' move is borne out
//! by their surfaces. The rest have the estimate of `ascent`, or of `piercing` if they are thin.

mod ascent;
mod depth;
mod field;
mod hulls;
mod meeting;
mod nearest_face;
mod pieces;
mod piercing;
mod seeds;
mod side;

pub(super) use meeting::{Meeting, Primitives};
pub(super) use seeds::Seed;
pub(super) use side::Side;
