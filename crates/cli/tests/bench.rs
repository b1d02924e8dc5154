//! `lanecast bench`, on a scene small enough for a test. No rate is asserted.

#[expect(dead_code, reason = "each test program uses a part")]
mod common;

use common::Folder;
use serde_json::Value;

const BENCH: &str = "bench square.obj --spheres spheres.csv --rounds 1";

#[test]
fn checksum_is_the_same_on_any_back_end_and_compare_gives_ratios() {
    let folder = Folder::new();
    let old = folder.run(&format!("{BENCH} --json --backend portable --threads 3"), 0).stdout;
    folder.write("old.json", &old);
    let new = folder.run(&format!("{BENCH} --json --threads 1 --compare old.json"), 0).stdout;
    let [old, new] = [old, new].map(|text| serde_json::from_str::<Value>(&text).unwrap());
    assert_eq!((&new["version"], &new["checksum"]), (&1.into(), &old["checksum"]));

    let find = |report: &Value, backend: &str| {
        let is_it = |row: &&Value| row["name"] == "coherent rays" && row["backend"] == backend;
        report["rows"].as_array().unwrap().iter().find(is_it).unwrap().clone()
    };
    let (before, after) = (find(&old, "portable"), find(&new, "portable"));
    let [before, ratio, after] =
        [&before["median"], &after["ratio"], &after["median"]].map(|x| x.as_f64().unwrap());
    assert!((before * ratio / after - 1.0).abs() < 1e-9);
    for name in ["overlapping pairs", "frustum culling"] {
        assert!(new["rows"].as_array().unwrap().iter().any(|row| row["name"] == name), "{name}");
    }
    assert!(find(&new, "scalar")["ratio"].is_null());

    let other =
        folder.run("bench square.obj --rounds 1 --backend portable --compare old.json", 0).stdout;
    assert!(other.contains("new/old") && other.contains("its checksum is DIFFERENT"), "{other}");
}

#[test]
fn a_report_of_the_first_release_is_still_read() {
    // That release wrote it, and it is never made again.
    let folder = Folder::new();
    folder.write("old.json", include_str!("bench_v1.json"));
    let new = folder.run(&format!("{BENCH} --json --threads 1 --compare old.json"), 0).stdout;
    let new: Value = serde_json::from_str(&new).unwrap();
    let rows = new["rows"].as_array().unwrap().iter();
    let mut portable = rows.filter(|row| row["backend"] == "portable").peekable();
    assert!(portable.peek().is_some());
    portable.for_each(|row| assert!(row["ratio"].as_f64().is_some_and(|x| x > 0.0), "{row}"));
}

#[test]
fn a_foreign_or_newer_report_is_refused_before_any_work() {
    let folder = Folder::new();
    for (content, cause) in
        [("x,y", "not the output"), ("{}", "not the output"), (r#"{"version":2}"#, "version 2")]
    {
        folder.write("old.json", content);
        let message = folder.run("bench --compare old.json", 1).stderr;
        assert!(message.contains("old.json") && message.contains(cause), "{message}");
    }
}
