//! The C functions, called as C would and held to the Rust calls that they stand for.
#![allow(clippy::undocumented_unsafe_blocks, reason = "each call keeps to the header's contract")]

mod bodies;
mod doubles;
mod errors;
mod large_scenes;
mod points;
mod rays;
mod robots;
mod volumes;
mod world;
