//! Scenes with `--capsules` and `--cylinders`.

mod common;

use common::Folder;
use serde_json::{Value, json};

/// The same rod, upright at x = 10 as a capsule and at x = 20 as a cylinder.
fn with_rods() -> Folder {
    let folder = Folder::new();
    folder.write("capsules.csv", "ax,ay,az,bx,by,bz,radius\n10,0,0,10,0,2,0.5\n");
    folder.write("cylinders.csv", "20 0 0 20 0 2 0.5\n");
    folder
}

fn info(folder: &Folder, scene: &str) -> Value {
    serde_json::from_str(&folder.run(&format!("info {scene} --json"), 0).stdout).unwrap()
}

/// The `t` and the object of each hit.
fn hits(folder: &Folder, arguments: &str) -> Vec<[f64; 2]> {
    let table = folder.run(&format!("cast {arguments} --rays rays.csv"), 0).stdout;
    let hit = |line: &str| [1, 2].map(|i| line.split(',').nth(i).unwrap().parse().unwrap());
    table.lines().skip(1).map(hit).collect()
}

#[test]
fn a_capsule_has_round_ends_and_a_cylinder_flat_ones() {
    let folder = with_rods();
    folder.write("rays.csv", "10,0,5,0,0,-1\n20,0,5,0,0,-1\n");
    let scene = "--cylinders cylinders.csv square.obj --capsules capsules.csv";
    assert_eq!(hits(&folder, scene), [[2.5, 2.0], [3.0, 0.0]]);
    let all = hits(&folder, &format!("{scene} --query all"));
    assert_eq!(all, [[2.5, 2.0], [5.5, 2.0], [3.0, 0.0], [5.0, 0.0]]);
}

#[test]
fn info_counts_and_bounds_them() {
    let folder = with_rods();
    let report = info(&folder, "--capsules capsules.csv --cylinders cylinders.csv");
    assert_eq!([&report["capsules"], &report["cylinders"], &report["boxes"]], [1, 1, 0]);
    assert_eq!(
        report["objects"][1],
        json!({ "file": "cylinders.csv", "kind": "cylinders", "primitives": 1 })
    );
    let bounds: [[f64; 3]; 2] = serde_json::from_value(report["bounds"].clone()).unwrap();
    for (found, expected) in bounds.as_flattened().iter().zip([9.5, -0.5, -0.5, 20.5, 0.5, 2.5]) {
        assert!((found - expected).abs() < 1e-4, "{bounds:?}");
    }
    let text = folder.run("info --capsules capsules.csv", 0).stdout;
    assert!(text.contains("capsules   1") && !text.contains("cylinders"), "{text}");
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    let folder = Folder::new();
    folder.write("pipe.csv", "500000,4000000.123,10,500008,4000000.123,10,0.002\n");
    folder.write("rays.csv", "500004,4000000,10,0,1,0\n");
    for option in ["--capsules", "--cylinders"] {
        let [t, _] = hits(&folder, &format!("{option} pipe.csv"))[0];
        assert!((t - 0.121).abs() < 1e-5, "{option}: {t}");
    }
}

#[test]
fn a_bad_row_is_refused_with_its_file_and_index() {
    let folder = Folder::new();
    for (option, row, cause) in [
        ("--capsules", "0,0,0,0,0,1,-1", "bad.csv: capsule 1"),
        ("--cylinders", "1,2,3,1,2,3,1", "bad.csv: cylinder 1"),
        ("--cylinders", "0,0,0,0,0,1", "line 2: 6 columns; a cylinder needs 7"),
    ] {
        folder.write("bad.csv", format!("0,0,0,0,0,1,1\n{row}\n"));
        let message = folder.run(&format!("info {option} bad.csv"), 1).stderr;
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
fn they_are_drawn() {
    let folder = with_rods();
    let scene = "--capsules capsules.csv --cylinders cylinders.csv";
    folder.run(&format!("render {scene} --size 64x32 --out rods.png"), 0);
    assert!(folder.read("rods.png").starts_with(b"\x89PNG"));
}
