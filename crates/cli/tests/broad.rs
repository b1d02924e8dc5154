//! `lanecast pairs` and `lanecast cull`.

mod common;

use common::Folder;

const VIEW: &str = "--eye 0,0,0 --target 0,0,1 --fov 90 --aspect 1 --near 1";

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("balls.csv", "x,y,z,r\n4,0,0,1\n0,0,0,1\n2,0,0,1\n-1.5,1.5,0,1\n");
    folder.write("view.csv", "0,0,-3,1,1,-2\n0,0,4,1,1,5\n11,-1,9,20,1,30\n0,0,50,1,1,51\n");
    folder.write("empty.csv", "");
    folder
}

/// Checks that a file is a plain array of `u32`.
fn check_npy(file: &[u8], shape: &str, values: &[u32]) {
    let header = String::from_utf8_lossy(file);
    assert!(header.contains("'descr': '<u4'") && header.contains(shape), "{header}");
    assert!(file.ends_with(&Vec::from_iter(values.iter().flat_map(|x| x.to_le_bytes()))));
}

#[test]
fn pairs_are_sorted_within_a_set_and_between_two() {
    let folder = folder();
    for (arguments, rows) in [
        ("--spheres balls.csv", "0,2\n1,2\n"),
        ("--spheres balls.csv --with spheres.csv --limit 2", "0,0\n2,0\n"),
        ("--boxes boxes.csv --with boxes.csv", "0,0\n"),
        ("--boxes view.csv", ""),
        ("--boxes empty.csv --with view.csv", ""),
    ] {
        assert_eq!(folder.run(&format!("pairs {arguments}"), 0).stdout, format!("a,b\n{rows}"));
    }
    let stats = folder.run("pairs --spheres balls.csv --out o.npy --backend scalar --stats", 0);
    assert!(stats.stderr.contains(r#""backend":"portable""#), "{}", stats.stderr);
    check_npy(&folder.read("o.npy"), "(2, 2)", &[0, 2, 1, 2]);
}

#[test]
fn cull_lists_the_visible_rows() {
    let folder = folder();
    for (arguments, rows) in [
        ("--boxes view.csv --far 10", "1\n2\n"),
        ("--boxes view.csv --far 10 --exact", "1\n"),
        ("--boxes view.csv --far inf --backend scalar", "1\n2\n3\n"),
        ("--spheres balls.csv --far 10", "1\n"),
        ("--spheres empty.csv --far 10", ""),
    ] {
        let found = folder.run(&format!("cull {VIEW} {arguments}"), 0).stdout;
        assert_eq!(found, format!("index\n{rows}"), "{arguments}");
    }
    let stats =
        folder.run(&format!("cull {VIEW} --boxes view.csv --far 10 --out o.npy --stats"), 0);
    assert!(stats.stderr.contains("query_seconds") && !stats.stderr.contains("auto"));
    check_npy(&folder.read("o.npy"), "(2,)", &[1, 2]);
}

#[test]
fn a_refusal_names_its_cause_and_keeps_the_old_output() {
    let folder = folder();
    folder.write("bad.csv", "0,0,0,1,1,1\n0,2,0,1,1,1\n");
    folder.write("out.csv", "old");
    for (arguments, status, cause) in [
        ("pairs --boxes bad.csv --with view.csv", 1, "bad.csv: box 1"),
        ("pairs --boxes view.csv --with bad.csv", 1, "bad.csv: box 1"),
        ("pairs --boxes view.csv --with balls.csv", 1, "balls.csv"),
        ("pairs --spheres balls.csv --limit 1", 1, "balls.csv: there are more than 1 pairs"),
        ("pairs --boxes view.csv --with out.csv", 2, "also an input"),
        ("pairs --boxes view.csv --spheres balls.csv", 2, "cannot be used"),
        ("pairs", 2, "--boxes"),
        (&format!("cull {VIEW} --far 9 --boxes bad.csv"), 1, "bad.csv: box 1"),
        (&format!("cull {VIEW} --far -1 --boxes view.csv"), 2, "far is -1"),
        ("cull --aspect 1 --near 1 --far 2 --boxes view.csv", 2, "--eye"),
    ] {
        let message = folder.run(&format!("{arguments} --out out.csv"), status).stderr;
        assert!(message.contains(cause), "{arguments}: {message}");
        assert_eq!(folder.read("out.csv"), b"old");
    }
}
