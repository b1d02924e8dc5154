//! Small tools that know nothing of trees.

pub mod boxes;
pub mod journal;
pub mod lazy;
pub mod paged;
#[allow(unsafe_code)]
pub mod pages;
pub mod parallel;
pub mod sets;
pub mod sort;
