//! Small tools that know nothing of trees.

pub mod boxes;
#[allow(unsafe_code)]
pub mod pages;
pub mod parallel;
pub mod sort;
