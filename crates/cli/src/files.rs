//! File arguments, where `-` is standard input or output.

use std::io;
use std::path::Path;

use anyhow::Result;
use lanecast::Origin;
use lanecast_io::{Layout, TableReader, TableWriter, Value, ValueType, is_mesh};
use same_file::Handle;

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

/// Refuses the extension of another format, since the file would hold CSV. So `--out *.obj`, with
/// the output's own name forgotten, replaces no mesh.
fn table_name(path: &Path) -> Result<&Path, Usage> {
    const OTHERS: &str = "obj mtl ply stl off coff gltf glb 3mf dae fbx step stp ifc \
                          npz png jpg json parquet xlsx h5 las laz pcd gz zip";
    let own = path.extension().unwrap_or_default();
    if OTHERS.split(' ').any(|other| own.eq_ignore_ascii_case(other)) {
        return Err(Usage(format!("{}: tables are written as .csv or .npy", path.display())));
    } else if is_mesh(path) {
        return Err(Usage(format!("{} is a mesh; give --out another name", path.display())));
    }
    Ok(path)
}

/// Refuses to read two tables from standard input.
pub fn check_standard_input(inputs: &[&Path]) -> Result<(), Usage> {
    match inputs.iter().filter(|path| is_standard(path)).count() {
        0 | 1 => Ok(()),
        _ => Err(Usage("only one table can come from standard input".into())),
    }
}

/// Refuses an output that is the same file as an input, under whatever name.
pub fn check_spared(input: &Path, out: &Path) -> Result<(), Usage> {
    // Opening a pipe would wait for its other end.
    let open = |path: &Path| path.is_file().then(|| Handle::from_path(path).ok()).flatten();
    let input = if is_standard(input) { Handle::stdin().ok() } else { open(input) };
    match !is_standard(out) && input.is_some() && input == open(out) {
        true => Err(Usage(format!("{} is also an input; give --out another name", out.display()))),
        false => Ok(()),
    }
}
