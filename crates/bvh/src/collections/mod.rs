//! Containers, and a sort, that know nothing of trees.

#[allow(unsafe_code)]
pub mod cache;
pub mod change_log;
pub mod disjoint_sets;
#[allow(unsafe_code)]
pub mod huge_pages;
pub mod lazy;
pub mod paged;
pub mod runs;
pub mod sort;
pub mod spares;
