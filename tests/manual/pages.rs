//! The Rust examples of each page compile, and their assertions hold.
#![allow(unused_variables)]

use std::{env, fs, sync::Once};

type Outcome = Result<(), Box<dyn std::error::Error>>;

/// Moves to a folder that has the files which the examples open.
fn enter_folder() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        env::set_current_dir(env!("CARGO_TARGET_TMPDIR")).unwrap();
        fs::write("street.glb", include_bytes!("../../crates/io/tests/seeds/gltf/floats.glb"))
            .unwrap();
    });
}

include!(concat!(env!("OUT_DIR"), "/pages.rs"));
