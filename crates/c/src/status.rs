//! How errors and panics become a status and a message.

use lanecast::{Error, ErrorKind};
use lanecast_dispatch::float_mode;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

/// LANECAST_OK, or one of the failures that follow it. Later releases may add others.
pub type lanecast_status = i32;

pub const LANECAST_OK: lanecast_status = 0;
/// A null pointer, a bad count or option, or an id that is not in use.
pub const LANECAST_INVALID_ARGUMENT: lanecast_status = 1;
/// A shape that is not finite or is inside out, or an index that is out of range.
pub const LANECAST_INVALID_GEOMETRY: lanecast_status = 2;
/// The input or the result is past a stated limit.
pub const LANECAST_LIMIT_EXCEEDED: lanecast_status = 3;
/// This CPU lacks the back end, or the threads could not be started.
pub const LANECAST_UNAVAILABLE: lanecast_status = 4;
/// The query is not offered for this geometry.
pub const LANECAST_UNSUPPORTED: lanecast_status = 5;
pub const LANECAST_OUT_OF_MEMORY: lanecast_status = 6;
/// A list has more rows than its capacity.
pub const LANECAST_TOO_SMALL: lanecast_status = 7;
/// A fault in lanecast. Please report it.
pub const LANECAST_INTERNAL_ERROR: lanecast_status = 8;
/// A file could not be read, is broken, or is of a kind that is not read.
pub const LANECAST_BAD_FILE: lanecast_status = 9;

thread_local!(static LAST_ERROR: RefCell<CString> = RefCell::default());

/// What went wrong in this thread's last failed call, in UTF-8; empty if none has failed. The text is the
/// library's, and lasts until the thread's next failure.
#[unsafe(no_mangle)]
pub extern "C" fn lanecast_last_error() -> *const c_char {
    LAST_ERROR.try_with(|last| last.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

pub(crate) struct Failure {
    pub status: lanecast_status,
    pub message: String,
}

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidGeometry => LANECAST_INVALID_GEOMETRY,
            ErrorKind::LimitExceeded => LANECAST_LIMIT_EXCEEDED,
            ErrorKind::Unavailable => LANECAST_UNAVAILABLE,
            ErrorKind::Unsupported => LANECAST_UNSUPPORTED,
            ErrorKind::OutOfMemory => LANECAST_OUT_OF_MEMORY,
            _ => LANECAST_INVALID_ARGUMENT,
        };
        Self { status, message: error.to_string() }
    }
}

impl From<lanecast_io::Error> for Failure {
    fn from(error: lanecast_io::Error) -> Self {
        let is_memory = error.kind() == lanecast_io::ErrorKind::Io(std::io::ErrorKind::OutOfMemory);
        Self {
            status: if is_memory { LANECAST_OUT_OF_MEMORY } else { LANECAST_BAD_FILE },
            message: error.to_string(),
        }
    }
}

#[cold]
pub(crate) fn refuse<T>(message: String) -> Outcome<T> {
    Err(Failure { status: LANECAST_INVALID_ARGUMENT, message })
}

/// The value of a pointer that may not be null.
#[inline]
pub(crate) fn required<T>(pointer: Option<T>, name: &str) -> Outcome<T> {
    pointer.map_or_else(|| refuse(format!("`{name}` is NULL")), Ok)
}

/// Runs the body of a call.
#[inline]
pub(crate) fn guard(work: impl FnOnce() -> Outcome) -> lanecast_status {
    match catch_unwind(AssertUnwindSafe(|| float_mode::in_default(work))) {
        Ok(Ok(())) => LANECAST_OK,
        Ok(Err(failure)) => report(failure),
        Err(panic) => {
            let text = panic
                .downcast_ref::<String>()
                .map(String::as_str)
                .or(panic.downcast_ref().copied());
            let message = format!("a fault in lanecast: {}", text.unwrap_or("it has no message"));
            report(Failure { status: LANECAST_INTERNAL_ERROR, message })
        }
    }
}

#[cold]
fn report(Failure { status, message }: Failure) -> lanecast_status {
    _ = LAST_ERROR.try_with(|last| last.replace(CString::new(message).unwrap_or_default()));
    status
}

/// Runs the body of a call that makes a handle. That is null if it fails.
pub(crate) unsafe fn give<T>(
    out: *mut *mut T,
    make: impl FnOnce() -> Outcome<T>,
) -> lanecast_status {
    guard(|| {
        required((!out.is_null()).then(|| out.write(std::ptr::null_mut())), "out")?;
        out.write(Box::into_raw(Box::new(make()?)));
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_and_a_message() {
        assert_eq!(guard(|| panic!("lane {}", std::hint::black_box(9))), LANECAST_INTERNAL_ERROR);
        assert_eq!(LAST_ERROR.take().to_str(), Ok("a fault in lanecast: lane 9"));
    }
}
