//! Values on a grid, as an NPY array of three dimensions.

use std::io::Write;
use std::path::Path;

use super::npy_header;
use crate::error::Error;
use crate::output::OutputFile;

/// Writes a value for each point of a grid as NPY, with the last axis varying fastest. The file is
/// made before `values` is called, so a bad path costs no work. It appears only if all goes well.
///
/// # Errors
///
/// Those of `values`. [`Io`](crate::ErrorKind::Io) if a write fails, and
/// [`Invalid`](crate::ErrorKind::Invalid) if the values do not fill the shape.
pub fn write_field<E: From<Error>>(
    path: &Path,
    shape: [usize; 3],
    values: impl FnOnce() -> Result<Vec<f32>, E>,
) -> Result<(), E> {
    let (mut file, values) = (OutputFile::create(path)?, values()?);
    if shape.iter().try_fold(1, |count: usize, &side| count.checked_mul(side)) != Some(values.len())
    {
        let cause = format!("{} values do not fill the shape {shape:?}", values.len());
        return Err(Error::invalid(cause).in_file(path).into());
    }
    let mut write = |bytes: &[u8]| file.write_all(bytes).map_err(|e| Error::io(e).in_file(path));
    write(&npy_header::encode("'<f4'", shape[0] as u64, &shape[1..])?)?;
    for some in values.chunks(1 << 16) {
        write(Vec::from_iter(some.iter().map(|value| value.to_le_bytes())).as_flattened())?;
    }
    Ok(file.commit()?)
}
