//! Checks that several kinds of query share.

use lanecast_core::{Error, ErrorKind, error};

pub(crate) fn positive(name: &str, value: f32) -> Result<(), Error> {
    if value > 0.0 && value.is_finite() {
        return Ok(());
    }
    Err(error(
        ErrorKind::InvalidArgument,
        format!("the {name} is {value}; it must be positive and finite"),
    ))
}
