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
    folder.write("many.csv", "3,0,0.25\n".repeat(70_000) + "3,0,2\n");
    let found = rows(&folder, &format!("{SCENE} --points many.csv --signed"));
    assert_eq!(found[69_999..], ["69999,-0.25,1,0,3.0,0.0,0.5", "70000,1.5,1,0,3.0,0.0,0.5"]);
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
