//! File arguments, where `-` is standard input or output.

use std::io;
use std::path::Path;

use anyhow::Result;
use lanecast_io::{
    Layout, TableReader, TableWriter, Value, ValueType, is_cloud, is_mesh, is_stored,
};
use same_file::Handle;

use crate::exit::Usage;

pub fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn ends_in(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension))
}

pub fn is_npy(path: &Path) -> bool {
    ends_in(path, "npy")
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

/// The columns of a position. They take doubles unless `f32` holds it.
pub fn position_columns(is_f32: bool) -> [(&'static str, ValueType); 3] {
    ["x", "y", "z"].map(|name| (name, if is_f32 { ValueType::F32 } else { ValueType::F64 }))
}

/// The values of those columns.
pub fn position(point: [f64; 3], is_f32: bool) -> [Value; 3] {
    point.map(|x| if is_f32 { Value::F32(x as f32) } else { Value::F64(x) })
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
    } else if is_stored(path) {
        return Err(Usage(format!(
            "{} names a stored scene; give --out another name",
            path.display()
        )));
    } else if is_mesh(path) {
        return Err(Usage(format!("{} is a mesh; give --out another name", path.display())));
    } else if path.is_file() && is_cloud(path) {
        return Err(Usage(format!("{} is a cloud; give --out another name", path.display())));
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
