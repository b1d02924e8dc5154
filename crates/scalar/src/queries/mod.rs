//! The queries that are not about one ray and one primitive.

pub mod contact;
pub mod convex;
pub mod frustum;
pub mod half_spaces;
pub mod intersection;
pub mod leaving;
pub mod measure;
pub mod occlusion;
pub mod pairs;
pub mod planar;
pub mod polyhedron;
pub mod seams;
pub mod signed_crossing;
