//! What must hold for any bytes: a one-line error, or data that keeps the reader's promises.

use std::io::Cursor;
use std::path::PathBuf;
use std::sync::LazyLock;

use lanecast_io::{Error, Layout, Model, PointReader, RobotFile, TableReader, read_points};
use tempfile::TempDir;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());

pub fn mesh(name: &str, bytes: &[u8]) {
    let path = saved(name, bytes);
    _ = read_points(&path).map_err(one_line);
    let Ok(model) = Model::load(&path).map_err(one_line) else { return };
    for placement in model.placements() {
        assert!(placement.mesh() < model.meshes().len());
        assert!(placement.matrix().as_flattened().iter().all(|x| x.is_finite()));
    }
    for mesh in model.meshes() {
        let count = mesh.vertices().len();
        assert!(mesh.vertices().as_flattened().iter().all(|x| x.is_finite()));
        assert!(mesh.triangles().as_flattened().iter().all(|&index| (index as usize) < count));
        assert!(mesh.precise_vertices().map(|v| v.map(|x| x as f32)).eq(mesh.vertices().to_vec()));
        assert!(
            (0..mesh.triangles().len() as u32).map(|t| mesh.polygon_of(t).unwrap()).is_sorted()
        );
    }
}

/// Reads in blocks, as a small LAZ file may hold millions of points.
pub fn cloud(name: &str, bytes: &[u8]) {
    let Ok(mut cloud) = PointReader::open(saved(name, bytes)).map_err(one_line) else { return };
    let mut block = Vec::new();
    let mut count = 0;
    loop {
        match cloud.read_block(&mut block, 1000) {
            Ok(0) => break,
            Ok(found) => count += found as u64,
            Err(error) => return one_line(error),
        }
    }
    assert!(cloud.total_points().is_none_or(|total| total == count));
}

pub fn table(name: &str, bytes: &[u8]) {
    let path = saved(name, bytes);
    let stream = || Cursor::new(bytes.to_vec());
    let piped = rows(TableReader::new(stream(), name, Layout::SPHERES));
    assert_eq!(piped, rows(TableReader::open(&path, Layout::SPHERES)));
    rows(TableReader::new(stream(), name, Layout::RAYS));
}

pub fn urdf(bytes: &[u8]) {
    _ = RobotFile::new(saved("input.urdf", bytes)).load().map_err(one_line);
}

pub fn srdf(bytes: &[u8]) {
    let arm = concat!(env!("CARGO_MANIFEST_DIR"), "/../crates/io/tests/seeds/urdf/arm.urdf");
    _ = RobotFile::new(arm).srdf(saved("input.srdf", bytes)).load().map_err(one_line);
}

fn saved(name: &str, bytes: &[u8]) -> PathBuf {
    let path = FOLDER.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    path
}

fn rows<const N: usize>(table: Result<TableReader<N>, Error>) -> Option<Vec<[u32; N]>> {
    let rows = table.and_then(TableReader::read_all).map_err(one_line).ok()?;
    Some(rows.iter().map(|row| row.map(f32::to_bits)).collect())
}

fn one_line(error: Error) {
    assert!(!error.to_string().contains(['\n', '\r']), "{error}");
}
