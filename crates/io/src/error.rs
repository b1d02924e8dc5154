use std::path::Path;
use std::{fmt, io};

pub(crate) type Result<T> = std::result::Result<T, Error>;

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The system refused a read or a write, or with [`io::ErrorKind::OutOfMemory`], an allocation.
    Io(io::ErrorKind),
    /// The data is broken, ambiguous, past a limit, or of a kind that is not read.
    Invalid,
}

/// A failure, displayed as one line: `rays.csv, line 14: 5 columns; a ray needs 6 or 8`.
#[derive(Debug)]
pub struct Error(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: ErrorKind,
    file: Option<String>,
    place: Option<String>,
    cause: String,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    fn new(kind: ErrorKind, cause: String) -> Self {
        Self(Box::new(Details { kind, file: None, place: None, cause }))
    }

    #[cold]
    pub(crate) fn invalid(cause: impl Into<String>) -> Self {
        Self::new(ErrorKind::Invalid, cause.into())
    }

    /// Names the line or element, unless a more exact place is already known.
    #[cold]
    pub(crate) fn at(mut self, unit: &str, number: impl fmt::Display) -> Self {
        self.0.place.get_or_insert_with(|| format!("{unit} {number}"));
        self
    }

    #[cold]
    pub(crate) fn in_file(mut self, path: &Path) -> Self {
        self.0.file.get_or_insert_with(|| path.display().to_string());
        self
    }

    /// Names what the cause concerns, such as a second file.
    #[cold]
    pub(crate) fn about(mut self, subject: &str) -> Self {
        self.0.cause = format!("{subject}: {}", self.0.cause);
        self
    }

    /// A private copy. A public `Clone` would rule out ever holding an `io::Error`.
    pub(crate) fn repeat(&self) -> Self {
        Self(self.0.clone())
    }

    /// Makes its file and its place part of its cause, for an error about another file.
    pub(crate) fn nested(self) -> Self {
        Self::new(self.kind(), self.to_string())
    }

    pub(crate) fn from_engine(cause: lanecast::Error) -> Self {
        match cause.kind() {
            lanecast::ErrorKind::OutOfMemory => {
                Self::io(io::Error::new(io::ErrorKind::OutOfMemory, cause))
            }
            _ => Self::invalid(cause.to_string()),
        }
    }

    pub(crate) fn io(error: io::Error) -> Self {
        Self::new(ErrorKind::Io(error.kind()), error.to_string())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Details { file, place, cause, .. } = &*self.0;
        match (file, place) {
            (Some(file), Some(place)) => write!(f, "{file}, {place}: {cause}"),
            (Some(only), None) | (None, Some(only)) => write!(f, "{only}: {cause}"),
            (None, None) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

/// Returns an [`ErrorKind::Invalid`] error with a formatted cause.
macro_rules! refuse {
    ($($cause:tt)*) => { return Err($crate::Error::invalid(format!($($cause)*))) };
}
pub(crate) use refuse;

/// A piece of a file, made short and printable for a message.
pub(crate) fn quote(text: &[u8]) -> String {
    const SHOWN: usize = 40;
    let shown = String::from_utf8_lossy(&text[..text.len().min(SHOWN)]);
    format!("{shown:?}{}", if text.len() > SHOWN { "..." } else { "" })
}
