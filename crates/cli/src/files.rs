//! File arguments, where `-` is standard input or output.

use std::io;
use std::path::Path;

use anyhow::{Result, bail};
use lanecast::Origin;
use lanecast_io::{Layout, TableReader, TableWriter, Value, ValueType};

use crate::exit::Usage;

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn is_npy(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("npy"))
}

/// What messages call an input.
pub fn name(path: &Path) -> String {
    if is_standard(path) { "standard input".into() } else { path.display().to_string() }
}

pub fn open_table<const N: usize>(path: &Path, layout: Layout<N>) -> Result<TableReader<N>> {
    Ok(match is_standard(path) {
        true => TableReader::new(io::stdin(), "standard input", layout)?,
        false => TableReader::open(path, layout)?,
    })
}

pub fn create_table(path: &Path, columns: &[(&str, ValueType)]) -> Result<TableWriter> {
    Ok(match is_standard(path) {
        true => TableWriter::new(io::stdout(), "standard output", columns)?,
        false => TableWriter::create(table_name(path)?, columns)?,
    })
}

/// The columns for a position in the user's frame, which takes doubles unless the origin is zero.
pub fn position_columns(origin: Origin) -> [(&'static str, ValueType); 3] {
    let kind = if origin == Origin::ZERO { ValueType::F32 } else { ValueType::F64 };
    ["x", "y", "z"].map(|name| (name, kind))
}

/// The values of those columns, for a point of the scene's frame.
pub fn position(origin: Origin, point: [f32; 3]) -> [Value; 3] {
    match origin == Origin::ZERO {
        true => point.map(Value::F32),
        false => origin.to_user(point).map(Value::F64),
    }
}

/// A table of row numbers, which in NPY is a plain array.
pub fn create_indices(path: &Path, names: &[&str]) -> Result<TableWriter> {
    match is_standard(path) {
        true => create_table(path, &Vec::from_iter(names.iter().map(|&n| (n, ValueType::U32)))),
        false => Ok(TableWriter::create_plain(table_name(path)?, names, ValueType::U32)?),
    }
}

/// Refuses the extension of another format, since the file would hold CSV.
fn table_name(path: &Path) -> Result<&Path, Usage> {
    const OTHERS: [&str; 10] =
        ["npz", "ply", "png", "json", "parquet", "xlsx", "h5", "las", "gz", "zip"];
    if path
        .extension()
        .is_some_and(|own| OTHERS.iter().any(|other| own.eq_ignore_ascii_case(other)))
    {
        return Err(Usage(format!("{}: tables are written as .csv or .npy", path.display())));
    }
    Ok(path)
}

/// Refuses to replace an input, or to read two tables from standard input.
pub fn check<'a>(inputs: impl Iterator<Item = &'a Path>, out: Option<&Path>) -> Result<()> {
    let (standard, named): (Vec<_>, Vec<_>) = inputs.partition(|path| is_standard(path));
    if standard.len() > 1 {
        bail!(Usage("only one table can come from standard input".into()));
    }
    if let Some(out) = out.filter(|out| out.is_file())
        && let Ok(target) = out.canonicalize()
        && named.iter().any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        bail!(Usage(format!("{} is also an input; give --out another name", out.display())));
    }
    Ok(())
}
