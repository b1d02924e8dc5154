//! Instances, masks, edits, all hits, leaving a surface, visibility and distances.
#![forbid(unsafe_code)]

mod all_hits;
mod borders;
mod bounces;
mod common;
mod distances;
mod edits;
mod ellipsoids;
mod filters;
mod inside;
mod instances;
mod leaving;
mod orientation;
mod pieces;
mod seams;
mod separation;
mod slides;
mod twins;

#[path = "../paths.rs"]
mod paths;
