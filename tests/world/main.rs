//! `World`, against the same data at zero, against `Scene`, and against brute force in `f64`.

mod common;
mod edits;
mod precision;
mod stored;
mod volumes;
