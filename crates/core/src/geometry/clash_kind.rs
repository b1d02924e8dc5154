use crate::{Error, ErrorKind, error};
use std::fmt;
use std::str::FromStr;

/// How the two parts of a clash stand to each other. The first that applies is given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum ClashKind {
    /// They have the same surface, within the tolerance.
    Duplicate,
    /// One lies wholly in the other.
    Inside,
    /// One reaches into the other by more than the tolerance.
    Overlap,
    /// They meet, and no more.
    Touch,
    /// They are apart, and within the margin.
    Near,
}

impl ClashKind {
    /// Each, at the index that is its number.
    pub const ALL: &[Self] =
        &[Self::Duplicate, Self::Inside, Self::Overlap, Self::Touch, Self::Near];

    /// Its name in lower case, which is what it parses from.
    pub const fn name(self) -> &'static str {
        ["duplicate", "inside", "overlap", "touch", "near"][self as usize]
    }
}

impl fmt::Display for ClashKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for ClashKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.iter().find(|kind| kind.name().eq_ignore_ascii_case(name.trim()));
        known.copied().ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(|kind| kind.name())).join(", ");
            error(
                ErrorKind::InvalidArgument,
                format!("no kind of clash is named {name:?}; they are {names}"),
            )
        })
    }
}
