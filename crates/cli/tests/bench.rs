//! `lanecast bench`, on a scene small enough for a test. No rate is asserted.

#[expect(dead_code, reason = "each test program uses a part")]
mod common;

use common::Folder;
use serde_json::Value;

const BENCH: &str = "bench square.obj --spheres spheres.csv --rounds 1";

/// The rows or scores of one name.
fn rows<'a>(report: &'a Value, name: &str) -> Vec<&'a Value> {
    let all = ["rows", "scores"].into_iter().flat_map(|key| report[key].as_array().unwrap());
    all.filter(|row| row["name"] == name).collect()
}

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
    for name in [
        "overlapping pairs",
        "frustum culling",
        "rasterised camera",
        "occlusion culling",
        "robot poses",
        "distance grid",
    ] {
        let [before, after] = [&old, &new].map(|report| &rows(report, name)[0]["checksum"]);
        assert!(before.is_string() && before == after, "{name}");
    }
    let threads = |report: &Value| {
        Vec::from_iter(
            report["scores"]
                .as_array()
                .unwrap()
                .iter()
                .map(|score| score["threads"].as_u64().unwrap()),
        )
    };
    assert_eq!((threads(&old), threads(&new)), (vec![1, 3], vec![1]));
    let has_gain = |report: &Value| {
        report["gains"].as_array().unwrap().iter().any(|gain| gain["backend"] == "portable")
    };
    assert_eq!((has_gain(&old), has_gain(&new)), (false, true));
    assert!(find(&new, "scalar")["ratio"].is_null());

    let other =
        folder.run("bench square.obj --rounds 1 --backend portable --compare old.json", 0).stdout;
    assert!(other.contains("new/old") && other.contains("its checksum is DIFFERENT"), "{other}");
}

#[test]
fn only_rows_of_the_same_work_are_compared() {
    let folder = Folder::new();
    let run = |words: &str| {
        folder
            .run(&format!("bench {words} --rounds 1 --json --backend portable --threads 1"), 0)
            .stdout
    };
    folder.write("old.json", run("square.obj"));
    folder.write("v1.json", include_str!("bench_v1.json"));
    folder.write("best.json", run("square.obj --quality best"));
    folder.write("square.obj", "v 0 0 0\nv 7 0 0\nv 0 7 0\nf 1 2 3\n");
    folder.write("other.json", run("square.obj"));
    for (new, old, expected) in [
        ("old", "old", [true, true, true, true, true]),
        ("best", "old", [true, true, false, true, false]),
        ("other", "old", [true, false, false, true, false]),
        ("old", "v1", [true, false, false, false, false]),
    ] {
        let text =
            folder.run(&format!("bench --json --compare {old}.json --from {new}.json"), 0).stdout;
        let report: Value = serde_json::from_str(&text).unwrap();
        let found = ["box kernel", "build, fast", "coherent rays", "robot poses", "score"]
            .map(|name| rows(&report, name)[0]["ratio"].is_number());
        assert_eq!(found, expected, "{new} against {old}");
    }
}

#[test]
fn stored_reports_are_shown_whole_and_drawn_side_by_side() {
    // Release 0.2.0 wrote it, and it is never made again.
    let (folder, sample) = (Folder::new(), include_str!("bench_0_2_0.json"));
    let mut other: Value = serde_json::from_str(sample).unwrap();
    folder.write("new.json", sample);
    let again = folder.run("bench --json --from new.json", 0).stdout;
    assert_eq!(serde_json::from_str::<Value>(&again).unwrap(), other);

    other["cpu"] = "<script>&\u{1}".into();
    other["noisy"] = true.into();
    let utf16 = other.to_string().encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    folder.write("other.json", [&[0xff, 0xfe][..], &utf16].concat());
    folder.write("v1.json", include_str!("bench_v1.json"));
    let text = folder.run("bench --from new.json other.json v1.json --chart cpus.svg", 0).stdout;
    assert_eq!((text.matches("\nscore ").count(), text.matches("too noisy").count()), (4, 1));
    let chart = std::fs::read_to_string(folder.path("cpus.svg")).unwrap();
    for words in
        ["&lt;script&gt;&amp; , lanecast 0.2.0", "(noisy)", "Xeon", "distance grid, M points/s"]
    {
        assert!(chart.contains(words), "{words}");
    }
    folder.run("bench --from new.json --chart v1.json", 2);
}

#[test]
fn a_report_of_the_first_release_is_still_read() {
    // That release wrote it, and it is never made again.
    let folder = Folder::new();
    folder.write("old.json", include_str!("bench_v1.json"));
    let new = folder.run(&format!("{BENCH} --json --threads 1 --compare old.json"), 0).stdout;
    let new: Value = serde_json::from_str(&new).unwrap();
    let old: Value = serde_json::from_str(include_str!("bench_v1.json")).unwrap();
    let names = old["rows"].as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap());
    let mut portable = names
        .flat_map(|name| rows(&new, name))
        .filter(|row| row["backend"] == "portable")
        .peekable();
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
