use std::io::Read;

/// The bytes of a table, from a file or a pipe.
pub(super) type Stream = Box<dyn Read + Send>;
