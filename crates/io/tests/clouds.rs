//! PLY files that are read as points.

use lanecast_io::{Model, read_points};
use tempfile::NamedTempFile;

const POINTS: [[f64; 3]; 2] = [[500_000.001, 4_000_000.002, 0.1], [1e300, -2.0, 3.0]];

fn saved(bytes: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    file
}

fn header(format: &str, more: &str) -> String {
    format!(
        "ply\nformat {format} 1.0\nelement vertex 2\nproperty double x\nproperty double y\n\
         property double z\nproperty uchar intensity\n{more}end_header\n"
    )
}

#[test]
fn points_keep_every_digit_in_text_and_in_binary() {
    let lines = POINTS.map(|[x, y, z]| format!("{x} {y} {z} 7\r\n")).concat();
    assert_eq!(read_points(saved(header("ascii", "") + &lines)).unwrap(), POINTS);
    let rows = POINTS.map(|point| [point.map(f64::to_be_bytes).as_flattened(), &[7]].concat());
    let binary = [header("binary_big_endian", "").into_bytes(), rows.concat()].concat();
    assert_eq!(read_points(saved(binary)).unwrap(), POINTS);
}

#[test]
fn a_mesh_gives_its_vertices() {
    let faces = "element face 1\nproperty list uchar int vertex_indices\n";
    let file = saved(header("ascii", faces) + "1 2 3 0\n4 5 6 0\n3 0 1 1\n");
    assert_eq!(read_points(file).unwrap(), [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
}

#[test]
fn a_cloud_keeps_its_gaps_and_as_a_model_says_what_to_call() {
    for more in ["", "element face 0\nproperty list uchar int vertex_indices\n"] {
        let file = saved(header("ascii", more) + "nan nan nan 0\n4 5 6 0\n");
        let points = read_points(&file).unwrap();
        assert!(points[0].iter().all(|x| x.is_nan()) && points[1..] == [[4.0, 5.0, 6.0]]);
        let message = Model::load(&file).unwrap_err().to_string();
        assert!(message.contains("2 vertices but no faces") && message.contains("read_points"));
    }
}

#[test]
fn a_broken_cloud_is_refused_with_its_name_and_cause() {
    for (text, cause) in [
        (header("ascii", "") + "1 2 3 0\n", "the file ends"),
        (header("ascii", "") + "1 2 3 0\n4 five 6 0\n", "line 10: \"five\" is not a number"),
        (header("ascii", "").replace("vertex", "point"), "no \"vertex\" element"),
        ("v 1 2 3\n".into(), "not a PLY, PCD, OFF, LAS or LAZ file"),
        (String::new(), "not a PLY, PCD, OFF, LAS or LAZ file"),
    ] {
        let file = saved(text);
        let message = read_points(&file).unwrap_err().to_string();
        assert!(message.starts_with(file.path().to_str().unwrap()), "{message}");
        assert!(message.contains(cause), "{message}");
    }
}
