use crate::{Error, ErrorKind, error};
use std::{fmt, str::FromStr};

/// How much time a build spends to make queries faster. It never changes an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Quality {
    /// The quickest build, for a scene that takes few rays.
    Fast,
    /// A good tree at a moderate cost.
    #[default]
    Balanced,
    /// A little quicker still for unrelated rays among long or overlapping triangles. Uses more memory.
    Best,
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Fast => "fast",
            Self::Balanced => "balanced",
            Self::Best => "best",
        })
    }
}

impl FromStr for Quality {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Fast, Self::Balanced, Self::Best];
        all.into_iter().find(|q| q.to_string().eq_ignore_ascii_case(name)).ok_or_else(|| {
            let message = format!("no quality is named {name:?}; use fast, balanced or best");
            error(ErrorKind::InvalidArgument, message)
        })
    }
}
