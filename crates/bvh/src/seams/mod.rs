//! Rays through the seams between instances.
//!
//! Each instance rounds a ray in its own frame, and its placement is rounded too. So a ray can miss two
//! tiles where they meet. A geometry that is placed lists the edges at which it may meet another. A ray
//! that passes within rounding of one crosses that edge's face, if another object is there and the ray
//! crosses nothing else near by.

mod crossing;
mod near_edges;

pub use near_edges::{Margin, passes_by};
