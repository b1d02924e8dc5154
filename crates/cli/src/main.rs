//! The `lanecast` program.

#![forbid(unsafe_code)]

fn main() -> std::process::ExitCode {
    lanecast_cli::run()
}
