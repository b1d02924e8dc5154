//! `distance`, from tables and clouds.

mod common;

use common::Folder;

const SCENE: &str = "square.obj --spheres spheres.csv";
const MISS: &str = "inf,4294967295,4294967295,inf,inf,inf";

fn rows(folder: &Folder, arguments: &str) -> Vec<String> {
    let table = folder.run(&format!("distance {arguments}"), 0).stdout;
    assert_eq!(table.lines().next(), Some("point,distance,object,primitive,x,y,z"));
    table.lines().skip(1).map(String::from).collect()
}

#[test]
fn each_point_gets_its_nearest_and_a_sign_if_asked() {
    let folder = Folder::new();
    folder.write("points.csv", "x,y,z\n0.25,0.75,2\n3,0,0.125\n3,0,0.5\n");
    let found = rows(&folder, &format!("{SCENE} --points points.csv"));
    let expected = ["0,2.0,0,1,0.25,0.75,0.0", "1,0.375,1,0,3.0,0.0,0.5", "2,0.0,1,0,3.0,0.0,0.5"];
    assert_eq!(found, expected);
    let signed = rows(&folder, &format!("{SCENE} --points points.csv --signed --max 1"));
    assert_eq!(signed, [&format!("0,{MISS}"), "1,-0.375,1,0,3.0,0.0,0.5", expected[2]]);
}

#[test]
fn the_gaps_of_a_cloud_are_misses_with_a_warning() {
    let folder = Folder::new();
    let properties = "property float x\nproperty float y\nproperty float z\n";
    let header = format!("ply\nformat ascii 1.0\nelement vertex 2\n{properties}end_header\n");
    folder.write("scan.PLY", header + "nan nan nan\n3 0 2\n");
    let outcome = folder.run(&format!("distance {SCENE} --points scan.PLY --signed"), 0);
    assert!(outcome.stdout.ends_with(&format!("\n0,{MISS}\n1,1.5,1,0,3.0,0.0,0.5\n")));
    assert!(outcome.stderr.contains("1 of 2"), "{}", outcome.stderr);
}

#[test]
fn points_are_numbered_across_blocks() {
    let folder = Folder::new();
    folder.write("many.csv", "3,0,0.25\n".repeat(530_000) + "3,0,2\n");
    let found = rows(&folder, &format!("{SCENE} --points many.csv --signed"));
    assert_eq!(found[529_999..], ["529999,-0.25,1,0,3.0,0.0,0.5", "530000,1.5,1,0,3.0,0.0,0.5"]);
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    let folder = Folder::new();
    folder.write("wall.csv", "500000,4000000.123,0,500008,4000001,3\n");
    folder.write("scan.csv", "500004,4000000.12,1\n");
    let found = rows(&folder, "--boxes wall.csv --points scan.csv");
    let [gap, y] = [1, 5].map(|i| found[0].split(',').nth(i).unwrap().parse::<f64>().unwrap());
    assert!((gap - 0.003).abs() < 1e-5 && (y - 4_000_000.123).abs() < 1e-5, "{found:?}");
    folder.run("distance --boxes wall.csv --points scan.csv --out found.npy", 0);
    assert!(String::from_utf8_lossy(&folder.read("found.npy")).contains("('y', '<f8')"));
}

#[test]
fn bad_input_is_named() {
    let folder = Folder::new();
    folder.write("flat.csv", "1,2,3\n1,2\n");
    let message = folder.run("distance square.obj --points flat.csv", 1).stderr;
    assert!(message.contains("flat.csv") && message.contains("line 2"), "{message}");
    for options in ["", "--points flat.csv --max -1", "--points flat.csv --out flat.csv"] {
        folder.run(&format!("distance square.obj {options}"), 2);
    }
}

#[test]
fn a_point_that_is_too_deep_keeps_its_sign() {
    let folder = Folder::new();
    folder.write("centre.csv", "3,0,0.01\n");
    let found = rows(&folder, "--spheres spheres.csv --points centre.csv --signed --max 0.1");
    assert_eq!(found, [format!("0,-{MISS}")]);
}

/// Heights of -0.25, -0.125 and so on up to 0.75, over the top of the sphere, and then a gap.
fn deviations() -> Folder {
    let folder = Folder::new();
    let rows = (2..=10).map(|step| format!("3 0 {} 255 0 0\n", f64::from(step) / 8.0));
    folder.write("scan.xyz", String::from_iter(rows) + "nan nan nan 0 0 0\n");
    folder
}

#[test]
fn a_summary_has_the_statistics_of_the_finite_distances() {
    let arguments = "distance --spheres spheres.csv --points scan.xyz --signed --summary";
    let text = deviations().run(arguments, 0).stdout;
    let (statistics, histogram) = text.split_once("\n\n").unwrap();
    let expected = "count 9 misses 1 mean 0.25 RMS 0.4082 min -0.25 1% -0.25 5% -0.25 25% 0.0 \
                    50% 0.25 75% 0.5 95% 0.75 99% 0.75 max 0.75";
    assert!(statistics.split_whitespace().eq(expected.split(' ')), "{text}");
    let counts = histogram.lines().map(|line| line.split_whitespace().nth(3).unwrap());
    assert_eq!(String::from_iter(counts), "1111011111", "{text}");

    let both = deviations().run(&format!("{arguments} --out -"), 0);
    assert!(both.stdout.lines().count() == 11 && both.stderr.contains(statistics));
    let none = deviations().run("distance square.obj --points scan.xyz --summary --max 0", 0);
    assert_eq!(none.stdout, "count   0\nmisses  10\n");
}

#[test]
fn a_cloud_has_each_distance_and_its_colour() {
    let folder = deviations();
    let arguments = "distance --spheres spheres.csv --points scan.xyz --signed --out a.ply";
    assert!(folder.run(arguments, 0).stderr.contains("dark red is 0.75"));
    folder.run(&format!("{arguments} --max 0.25"), 0);
    let points = lanecast_io::read_points(folder.path("a.ply")).unwrap();
    assert_eq!(points, Vec::from_iter((2..=10).map(|step| [3.0, 0.0, f64::from(step) / 8.0])));
    let bytes = folder.read("a.ply");
    let rows = Vec::from_iter(bytes[bytes.len() - 9 * 23..].chunks(23));
    for (row, distance, color) in [
        (0, -0.25, [5, 48, 140]),
        (2, 0.0, [235; 3]),
        (4, 0.25, [165, 0, 38]),
        (5, f32::NAN, [96; 3]),
    ] {
        assert_eq!(rows[row][12..20], *[distance.to_le_bytes(); 2].as_flattened());
        assert_eq!(rows[row][20..], color);
    }
}

#[test]
fn no_output_replaces_a_scan() {
    let folder = deviations();
    folder.write("other.pts", "1\n1 2 3\n");
    folder.write("other.ply", "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n");
    for name in ["other.pts", "other.ply"] {
        folder.run(&format!("distance square.obj --points scan.xyz --out {name}"), 2);
    }
}

#[test]
fn a_grid_spans_the_bounds() {
    let folder = Folder::new();
    folder.write("box.csv", "500000,0,0,500002,2,8\n");
    folder.run("distance --boxes box.csv --grid 3,3,5 --signed --out field.npy", 0);
    let bytes = folder.read("field.npy");
    let (header, values) = bytes.split_at(bytes.len() - 4 * 45);
    assert!(String::from_utf8_lossy(header).contains("'shape': (3, 3, 5)"));
    for (i, value) in values.as_chunks().0.iter().enumerate() {
        let expected = if (21..24).contains(&i) { -1.0 } else { 0.0 };
        assert!((f32::from_le_bytes(*value) - expected).abs() < 1e-5, "point {i}");
    }
    for options in ["4", "0 --out a.npy", "4,4 --out a.npy", "4 --points box.csv --out a.npy"] {
        folder.run(&format!("distance --boxes box.csv --grid {options}"), 2);
    }
}
