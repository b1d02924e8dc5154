//! Ending on Ctrl-C without leaving a temporary file behind.

use std::{io, thread};

use lanecast_io::OutputFile;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// Starts a thread that waits for either signal. The process still dies of it, so that a shell
/// stops the script that ran it.
pub fn watch() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM])?;
    let wait = move || {
        signals.forever().try_for_each(|signal| {
            OutputFile::discard_all();
            emulate_default_handler(signal)
        })
    };
    thread::Builder::new().stack_size(64 << 10).spawn(wait).map(drop)
}
