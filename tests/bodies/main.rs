//! Capsules, cylinders and hulls, and bodies that are placed against a scene.
#![forbid(unsafe_code)]

mod agreement;
mod blocks;
mod clashes;
#[expect(dead_code, reason = "it serves the tests of scenes too")]
#[path = "../scenes/common.rs"]
mod common;
mod crowds;
mod edits;
mod hulls;
mod inputs;
mod lanes;
mod levels;
mod mesh_casts;
mod meshes;
mod nested;
mod overlaps;
mod pairs;
mod robots;
mod rods;
mod seams;
mod slides;
mod solid;
mod triangles;
mod twins;
