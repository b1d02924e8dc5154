//! `lanecast cast` and `lanecast info`, from the arguments to the output.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use common::Folder;
use serde_json::{Value, json};

/// Down at the square, the sphere, the box and nothing.
const RAYS: &str = "0.25,0.75,2,0,0,-1\n3,0,2,0,0,-1\n5.5,0,2,0,0,-1\n9,9,2,0,0,-1\n";
const SCENE: &str = "--boxes boxes.csv square.obj --spheres spheres.csv";

fn with_rays(rays: &str) -> Folder {
    let folder = Folder::new();
    folder.write("rays.csv", rays);
    folder
}

#[test]
fn closest_hits_number_objects_in_command_line_order() {
    let outcome = with_rays(RAYS).run(&format!("cast {SCENE} --rays rays.csv"), 0);
    let mut lines = outcome.stdout.lines();
    assert_eq!(lines.next(), Some("ray,t,object,primitive,u,v,nx,ny,nz"));
    let rows: Vec<Vec<f64>> =
        lines.map(|line| line.split(',').map(|x| x.parse().unwrap()).collect()).collect();
    let none = f64::from(u32::MAX);
    let expected = [
        [0.0, 2.0, 1.0, 1.0, 0.25, 0.5, 0.0, 0.0, 1.0],
        [1.0, 1.5, 2.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        [2.0, 1.75, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0],
        [3.0, f64::INFINITY, none, none, 0.0, 0.0, 0.0, 0.0, 0.0],
    ];
    assert_eq!(rows, expected);
    assert_eq!(outcome.stderr, "");
}

#[test]
fn engine_settings_do_not_change_the_output() {
    let folder = with_rays(&RAYS.repeat(500));
    let cast = |flags| folder.run(&format!("cast {SCENE} --rays rays.csv {flags}"), 0).stdout;
    let expected = cast("");
    for flags in ["--backend scalar --threads 1", "--backend portable --quality best --threads 3"] {
        assert!(cast(flags) == expected, "{flags}");
    }
}

#[test]
fn any_hit_respects_the_range_and_reads_standard_input() {
    let folder = Folder::new();
    let mut command = folder.command("cast square.obj --query any --rays -");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"0 0 2 0 0 -1 0 2\n0 0 2 0 0 -1 0 1.9\n").unwrap();
    assert_eq!(child.wait_with_output().unwrap().stdout, b"ray,hit\n0,1\n1,0\n");
}

#[test]
fn long_table_keeps_its_numbering_and_counts_invalid_rays() {
    let folder = with_rays(&"0,0,2,0,0,-1\n0,0,2,0,0,0\nnan,0,2,0,0,-1\n".repeat(100_000));
    let outcome = folder.run("cast square.obj --rays rays.csv --query any", 0);
    let expected = (0..300_000).map(|ray| format!("{ray},{}", u8::from(ray % 3 == 0)));
    assert!(outcome.stdout.lines().skip(1).eq(expected));
    assert!(outcome.stderr.starts_with("warning: invalid rays, written as misses: 200000 of"));
}

#[test]
fn npy_output_is_a_structured_array() {
    let folder = with_rays(RAYS);
    assert_eq!(folder.run("cast square.obj --rays rays.csv --out hits.npy", 0).stdout, "");
    let bytes = folder.read("hits.npy");
    let (header, rows) = bytes.split_at(bytes.len() - 4 * 40);
    let header = String::from_utf8_lossy(header);
    assert!(header.contains("[('ray', '<u8'), ('t', '<f4'), ('object', '<u4'),"), "{header}");
    assert!(header.contains("'shape': (4,)") && header.ends_with('\n'), "{header}");
    assert_eq!(rows[8..12], 2f32.to_le_bytes());
}

#[test]
fn stats_are_the_last_line_of_standard_error() {
    let arguments = "cast square.obj --rays rays.csv --stats --threads 3 --backend portable";
    let outcome = with_rays("0,0,0,0,0,0").run(arguments, 0);
    let stats: Value = serde_json::from_str(outcome.stderr.lines().last().unwrap()).unwrap();
    assert_eq!((&stats["backend"], &stats["threads"]), (&json!("portable"), &json!(3)));
    for key in ["load_seconds", "build_seconds", "query_seconds"] {
        assert!(stats[key].is_f64(), "{key}");
    }
}

#[test]
fn closed_pipe_ends_the_program_quietly() {
    let folder = with_rays(&RAYS.repeat(20_000));
    let mut command = folder.command("cast square.obj --rays rays.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn bad_input_gets_one_line_and_leaves_the_old_output() {
    let folder = with_rays(RAYS);
    folder.write("short.csv", format!("{RAYS}1,2,3,4,5\n"));
    folder.write("negative.csv", "0,0,0,1\n0,0,0,-1\n");
    folder.write("hits.csv", "old");
    for (arguments, message) in [
        ("absent.obj --rays rays.csv", "absent.obj: "),
        ("square.obj --rays short.csv", "short.csv, line 5: 5 columns; a ray needs 6 or 8"),
        ("--spheres negative.csv --rays rays.csv", "negative.csv: sphere 1"),
    ] {
        let stderr = folder.run(&format!("cast {arguments} --out hits.csv"), 1).stderr;
        assert!(stderr.contains(message) && stderr.lines().count() == 1, "{stderr}");
        assert_eq!(folder.read("hits.csv"), b"old");
    }
}

#[test]
fn bad_usage_has_status_2() {
    let folder = with_rays(RAYS);
    for arguments in [
        "",
        "info",
        "info square.obj --backend sse",
        "cast square.obj",
        "cast --spheres - --rays -",
        "cast square.obj --rays rays.csv --out ./rays.csv",
        "cast square.obj --rays rays.csv --out hits.NPZ",
    ] {
        assert_eq!(folder.run(arguments, 2).stdout, "");
    }
    assert_eq!(folder.read("rays.csv"), RAYS.as_bytes());
}

#[test]
fn info_covers_all_objects() {
    let outcome = Folder::new().run(&format!("info {SCENE} square.obj --json"), 0);
    let info: Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert_eq!(["triangles", "spheres", "boxes"].map(|key| &info[key]), [4, 1, 1]);
    assert_eq!(info["bounds"], json!([[0.0, -1.0, -1.0], [6.0, 1.0, 0.5]]));
}

#[test]
fn empty_mesh_keeps_its_number_and_empty_table_gives_a_header() {
    let folder = with_rays(RAYS);
    folder.write("empty.obj", "");
    folder.write("empty.csv", "");
    assert!(folder.run("info empty.obj --json", 0).stdout.contains("\"bounds\":null"));
    assert!(
        folder.run("cast empty.obj square.obj --rays rays.csv", 0).stdout.contains("0,2.0,1,1")
    );
    assert_eq!(folder.run("cast square.obj --rays empty.csv --query any", 0).stdout, "ray,hit\n");
}
