//! Ending on a signal without leaving a temporary file behind.

use std::{io, mem, ptr, thread};

use lanecast_io::OutputFile;
use libc::{SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU, SIGXFSZ, c_int};
use signal_hook::iterator::Signals;
use signal_hook::low_level::emulate_default_handler;

/// What a terminal, a user, a job scheduler or a limit ends a process with.
const ENDING: [c_int; 9] =
    [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM, SIGXCPU, SIGXFSZ];

/// Starts a thread that waits for those. The process still dies of the signal, so that a shell
/// stops the script that ran it.
pub fn watch() -> io::Result<()> {
    let mut signals = Signals::new(ENDING.into_iter().filter(|&signal| !is_ignored(signal)))?;
    let wait = move || {
        signals.forever().try_for_each(|signal| {
            OutputFile::discard_all();
            emulate_default_handler(signal)
        })
    };
    thread::Builder::new().stack_size(64 << 10).spawn(wait).map(drop)
}

/// `nohup` asks a program to outlive its terminal in this way.
#[expect(unsafe_code, reason = "no safe call reads how a signal is handled")]
fn is_ignored(signal: c_int) -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only fills that in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0
            && action.sa_sigaction == libc::SIG_IGN
    }
}
