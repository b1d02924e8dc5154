//! Instances, masks, edits, all hits, leaving a surface, visibility and distances.
#![forbid(unsafe_code)]

mod all_hits;
mod common;
mod distances;
mod edits;
mod inside;
mod instances;
mod leaving;
mod twins;

#[path = "../paths.rs"]
mod paths;
