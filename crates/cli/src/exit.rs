//! Messages and exit statuses.

use std::fmt;
use std::io::{self, Write};
use std::process::ExitCode;

/// A mistake in the arguments that their parser cannot see.
#[derive(Debug)]
pub struct Usage(pub String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

/// Writes a line to standard error. Unlike `eprintln!`, it does not panic if that is closed.
pub fn say(line: impl fmt::Display) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn status(result: anyhow::Result<()>) -> ExitCode {
    match result {
        Err(error) if !is_closed_pipe(&error) => {
            say(format_args!("error: {error:#}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}

/// Whether a reader such as `head` closed the output, which is not a failure.
fn is_closed_pipe(error: &anyhow::Error) -> bool {
    const CLOSED: io::ErrorKind = io::ErrorKind::BrokenPipe;
    let table = error.downcast_ref::<lanecast_io::Error>();
    table.is_some_and(|error| error.kind() == lanecast_io::ErrorKind::Io(CLOSED))
        || error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == CLOSED)
}
