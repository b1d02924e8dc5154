//! XYZ, PTS, PCD, OFF, LAS and LAZ, and reading any cloud in blocks.

use std::io::Cursor;

use lanecast_io::{Model, PointReader, is_cloud, is_mesh, read_points};
use laz::{LasZipCompressor, LazVlrBuilder};

const SEEDS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/seeds");
const TWO: [[f64; 3]; 2] = [[0.0, 1.0, 2.0], [500_000.001, -4.5, 6.0]];

fn seed(name: &str) -> Vec<u8> {
    std::fs::read(format!("{SEEDS}/{name}")).unwrap()
}

/// Reads a file whole and in blocks, which must agree.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<[f64; 3]>, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    let in_blocks = || -> Result<_, lanecast_io::Error> {
        let mut cloud = PointReader::open(&path)?;
        let (mut all, mut block) = (Vec::new(), Vec::new());
        while cloud.read_block(&mut block, 7)? > 0 {
            assert!(block.len() <= 7 && all.len() % 7 == 0);
            all.extend_from_slice(&block);
        }
        assert!(cloud.total_points().is_none_or(|total| total == all.len() as u64));
        Ok(all)
    };
    let [whole, in_blocks] =
        [read_points(&path), in_blocks()].map(|r| r.map_err(|e| e.to_string()));
    assert!(format!("{whole:?}") == format!("{in_blocks:?}"), "{name}");
    whole
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = read(name, bytes).unwrap_err();
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

fn patched(mut bytes: Vec<u8>, offset: usize, patch: &[u8]) -> Vec<u8> {
    bytes[offset..offset + patch.len()].copy_from_slice(patch);
    bytes
}

#[test]
fn text_is_read_as_scanners_and_people_write_it() {
    for text in [
        "0 1 2\n500000.001 -4.5 6",
        "\u{feff}0\t1\t2\t255\t0\t0\r\n500000.001\t-4.5\t6\t0\t0\t9\r\n\r\n",
        "  0, 1, 2, 0.1\n500000.001, -4.5, 6, 0.2\n",
        "0;1;2;7\n500000,001;-4,5;6;7\n",
        "//X Y Z R G B\n2\n0 1 2 9 9 9\n500000.001 -4.5 6 9 9 9\n",
        "Scan 4\n# by a scanner\nid,z,x,y\n1,2,0,1\n2,6,500000.001,-4.5\n",
        "2\n0 1 2 -870\n500000.001 -4.5 6 -12\n",
        "1\r\n0 1 2 -870 1 2 3\r\n0\r\n1\r\n500000.001 -4.5 6\r\n",
    ] {
        assert_eq!(read("a.xyz", text).unwrap(), TWO, "{text}");
        assert_eq!(read("a.PTS", text).unwrap(), TWO, "{text}");
    }
}

#[test]
fn text_that_is_cut_or_ambiguous_is_refused_by_line() {
    assert_refused("a.pts", "3\n1 2 3\n4 5 6\n", "line 1: this counts 3 points, and 2 follow");
    assert_refused("a.pts", "1\n1 2 3\n4 5 6\n1\n7 8 9\n", "line 1: this counts 1 points, and 2");
    assert_refused("a.pts", "1\n1 2 3\n4\n", "line 3: this counts 4 points, and 0");
    assert_refused("a.xyz", "1 2 3\n0\n", "line 2: 1 column");
    assert_refused("a.xyz", "1 2 3 9 9 9\n4 5 6 9\n", "line 2: the first row has 6 columns");
    assert_refused("a.xyz", "2\nwater\nO 0 0 0.1\nH 0 0.7 0.4\n", "line 3: \"O\" is not a number");
    assert_refused("a.csv", "1,2,3,4\n", "4 columns; a point needs 3");
}

#[test]
fn off_gives_its_vertices_with_or_without_faces() {
    assert_eq!(read("a", "COFF\n2 0 0\n0 1 2 9 9 9\n500000.001 -4.5 6 9 9 9\n").unwrap(), TWO);
    assert_eq!(read("a.off", "OFF 2 1 0\n0 1 2\n500000.001 -4.5 6\n3 0 1 1\n").unwrap(), TWO);
    assert_refused("a.off", "OFF 3 0 0\n0 1 2\n", "after 1 of 3 vertices");
}

#[test]
fn pcd_is_the_same_in_each_encoding_and_keeps_its_gaps() {
    let x = |i| if i == 3 { f64::NAN } else { f64::from(i) * 0.5 };
    let expected = Vec::from_iter((0..40).map(|i| [x(i), f64::from(-i), f64::from(i % 5) * 0.1]));
    for name in ["ascii", "binary", "compressed"] {
        let bytes = seed(&format!("pcd/{name}.pcd"));
        assert_eq!(format!("{:?}", read("a", &bytes).unwrap()), format!("{expected:?}"), "{name}");
        assert!(read("a.pcd", &bytes[..bytes.len() - 12]).is_err(), "{name}");
    }
    let text = String::from_utf8(seed("pcd/ascii.pcd")).unwrap();
    assert_refused("a.pcd", text.replace("POINTS 40", "POINTS 39"), "WIDTH times HEIGHT is 40");
    assert_refused("a.pcd", text.replace(" x y", " x w"), "0 fields are named y");
    assert_refused("a.pcd", text + "1 2 3 4 5 6 7\n", "line 52: data follows the last point");
}

fn las_points(count: i32) -> Vec<[f64; 3]> {
    let scaled =
        |[x, y, z]: [f64; 3]| [x * 0.001 + 500_000.0, y * 0.01 + 4_000_000.0, z * 0.25 - 10.0];
    Vec::from_iter((0..count).map(|i| scaled([i * i - 50, 7 * i, i % 5].map(f64::from))))
}

#[test]
fn las_and_laz_are_scaled_in_f64_and_are_no_meshes() {
    for name in ["las/version2.las", "las/version4.las", "laz/pointwise.laz", "laz/layered.laz"] {
        assert_eq!(read("a", seed(name)).unwrap(), las_points(40), "{name}");
        let path = format!("{SEEDS}/{name}");
        assert!(
            is_cloud(&path)
                && is_mesh(&path)
                && !PointReader::open(&path).unwrap().fits_f32().unwrap()
        );
        assert!(Model::load(&path).unwrap_err().to_string().contains("call read_points"));
    }
    for minor in [0, 1] {
        assert_eq!(
            read("a", patched(seed("las/version2.las"), 25, &[minor])).unwrap(),
            las_points(40)
        );
    }
}

#[test]
fn a_wrong_count_in_las_or_laz_loses_no_point() {
    let counted = |name, at, count: u32| patched(seed(name), at, &count.to_le_bytes());
    assert_refused("a.las", counted("las/version2.las", 107, 41), "ends after 40 of 41 points");
    assert_refused("a.las", counted("las/version2.las", 107, 0), "it holds 40 points");
    assert_refused("a.las", counted("las/version4.las", 107, 39), "both 39 and 40");
    assert_refused("a.laz", counted("laz/pointwise.laz", 107, 30), "more than its points");
    assert_refused("a.laz", counted("laz/pointwise.laz", 107, 50), "ends early");
    assert_refused("a.laz", counted("laz/layered.laz", 247, 39), "holds 40 points");
    assert_refused("a.laz", &seed("laz/pointwise.laz")[..400], "ends before its table");
}

#[test]
fn laz_may_have_many_chunks_of_one_size_or_of_several() {
    for (format, stride) in [(0, 20u16), (6, 30)] {
        for is_variable in [false, true] {
            let settings = LazVlrBuilder::default().with_point_format(format, 0).unwrap();
            let settings = match is_variable {
                true => settings.with_variable_chunk_size().build(),
                false => settings.with_fixed_chunk_size(10).build(),
            };
            let mut record = Vec::new();
            settings.write_to(&mut record).unwrap();
            // The seed's header, and the head of its one variable-length record.
            let mut start = [&seed("laz/pointwise.laz")[..227 + 54], &record].concat();
            let length = start.len() as u32;
            start = patched(start, 96, &length.to_le_bytes());
            start = patched(start, 104, &[format | 0x80, stride as u8]);
            start = patched(start, 227 + 20, &[record.len() as u8]);
            let mut file = Cursor::new(start);
            file.set_position(length.into());
            let mut writer = LasZipCompressor::new(&mut file, settings).unwrap();
            for i in 0..40i32 {
                let mut point = [i * i - 50, 7 * i, i % 5].map(i32::to_le_bytes).concat();
                point.resize(stride.into(), 0);
                writer.compress_one(&point).unwrap();
                if is_variable && [0, 12, 39].contains(&i) {
                    writer.finish_current_chunk().unwrap();
                }
            }
            writer.done().unwrap();
            drop(writer);
            assert_eq!(read("a.laz", file.get_ref()), Ok(las_points(40)), "{format} {is_variable}");
        }
    }
}

#[test]
fn a_ply_that_is_longer_than_a_window_keeps_its_points_and_lines() {
    let expected = Vec::from_iter((0..30_000).map(|i| [f64::from(i) * 0.1, 1.0, f64::from(i)]));
    let header = |format| {
        format!(
            "ply\nformat {format} 1.0\nelement vertex 30000\nproperty double x\nproperty double y\n\
             property double z\nproperty list uchar uchar seen\nend_header\n"
        )
    };
    let lines = String::from_iter(expected.iter().map(|[x, y, z]| format!("{x} {y} {z} 1 77\r\n")));
    let text = header("ascii") + &lines;
    assert!(read("a.ply", &text).unwrap() == expected);
    assert_refused("a.ply", text.replace(" 29999 ", " x "), "line 30008: \"x\" is not a number");
    let mut binary = header("binary_little_endian").into_bytes();
    for point in &expected {
        binary.extend([point.map(f64::to_le_bytes).as_flattened(), &[1, 77]].concat());
    }
    assert!(read("a.ply", &binary).unwrap() == expected);
    assert_refused("a.ply", &binary[..binary.len() - 1], "vertex 29999: the file ends");
}
