//! Instances, masks, edits, all hits, leaving a surface, visibility and distances.
#![forbid(unsafe_code)]

mod all_hits;
mod borders;
mod bounces;
mod common;
mod dense;
mod distances;
mod edits;
mod ellipsoids;
mod filters;
mod groups;
mod inside;
mod instances;
mod leaving;
mod lone_faces;
mod moves;
mod narrowing;
mod occlusion;
mod orientation;
mod pieces;
mod raster;
mod seams;
mod separation;
mod sharing;
mod slides;
mod terrain;
mod twins;

#[path = "../paths.rs"]
mod paths;
