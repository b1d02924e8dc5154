//! The options that only some [`Bulk`](crate::Bulk) queries take.

use lanecast_bvh::scene::Filters;
use lanecast_core::{Error, ErrorKind, error};

/// What a query is about, which says what options it takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Subject {
    /// It takes none.
    Shapes,
    Sweeps,
    Distances,
    SignedDistances,
    Inside,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct PointOptions {
    pub within: Option<f32>,
    pub skips_invalid: bool,
    pub by_parity: bool,
}

impl PointOptions {
    /// Checks that these and the filters suit a query on `count` inputs.
    pub fn check(
        &self,
        subject: Subject,
        filters: &Filters<'_>,
        count: usize,
    ) -> Result<(), Error> {
        use Subject::{Distances, Inside, Shapes, SignedDistances, Sweeps};
        for (name, is_set, suits) in [
            ("masks", filters.masks().is_some(), subject != Shapes),
            ("ignore_each", filters.ignored().is_some(), subject != Shapes),
            ("within", self.within.is_some(), matches!(subject, Distances | SignedDistances)),
            ("skip_invalid", self.skips_invalid, !matches!(subject, Shapes | Sweeps)),
            ("by_parity", self.by_parity, matches!(subject, Inside | SignedDistances)),
        ] {
            if is_set && !suits {
                let message = format!("`{name}` is not an option of this query");
                return Err(error(ErrorKind::InvalidArgument, message));
            }
        }
        self.within.map_or(Ok(()), check_distance)?;
        filters.check(count, if subject == Sweeps { "sweeps" } else { "points" })
    }
}

pub(crate) fn check_distance(most: f32) -> Result<(), Error> {
    let message = || format!("the maximum distance is {most}; it must be zero or more");
    (most >= 0.0).then_some(()).ok_or_else(|| error(ErrorKind::InvalidArgument, message()))
}
