use std::fmt;

/// Why a call was refused. Its message names the element and the cause, in one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The kinds of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A shape or vertex is not finite, is inside out, or an index is out of range.
    InvalidGeometry,
    /// An option is out of range, or two inputs differ in length.
    InvalidArgument,
    /// The input or the result is past a documented limit.
    LimitExceeded,
    /// This machine lacks the back end, or could not start the threads.
    Unavailable,
    /// The query is not offered for something in the scene.
    Unsupported,
    /// A planar rectangle is empty or inverted.
    EmptyRectangle,
    /// A planar ray has no direction.
    ZeroDirection,
    /// A planar ray that must start inside its rectangle does not.
    StartsOutside,
    /// The system refused memory for a copy of the input, for the work, or for the result.
    OutOfMemory,
}

impl Error {
    /// The kind of failure, for code that reacts to it.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// Makes an error. It is not a method, so that it stays out of the public interface.
pub fn error(kind: ErrorKind, message: impl Into<String>) -> Error {
    Error { kind, message: message.into() }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}
