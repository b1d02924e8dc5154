//! The inside of the `lanecast` program. This library is internal: any version may change it.

#![deny(unsafe_code)]

mod bench;
mod camera;
mod clashes;
mod cloud;
mod commands;
pub mod demo;
mod distances;
mod exit;
mod files;
mod input;
mod render;
mod session;
#[cfg(unix)]
mod signals;

use std::process::ExitCode;

use clap::Parser;

/// Cast rays at meshes and solid shapes, find overlaps and cull, on SIMD lanes and all cores.
#[derive(Parser)]
#[command(name = "lanecast", version)]
struct Arguments {
    #[command(subcommand)]
    command: commands::Command,
    #[command(flatten)]
    settings: session::Settings,
}

/// Runs the program on the arguments of the process.
pub fn run() -> ExitCode {
    let Arguments { command, settings } = Arguments::parse();
    exit::status(session::Session::run(settings, |session| command.run(session)))
}
