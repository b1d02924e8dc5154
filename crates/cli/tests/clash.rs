//! `clash`, between parts and within meshes.

mod common;

use common::Folder;

const HEADER: &str = "a,b,distance,nested,x,y,z,name_a,name_b,kind,depth";
const QUADS: [[i32; 4]; 6] =
    [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];

/// A named cube, as lines that can go anywhere in an OBJ file.
fn cube(name: &str, [x, y, z]: [f64; 3], side: f64) -> String {
    let mut text = format!("o {name}\n");
    for corner in 0..8 {
        let [i, j, k] = [4, 2, 1].map(|bit| if corner & bit == 0 { 0.0 } else { side });
        text += &format!("v {} {} {}\n", x + i, y + j, z + k);
    }
    for [a, b, c, d] in QUADS.map(|quad| quad.map(|corner| corner - 8)) {
        text += &format!("f {a} {b} {c} {d}\n");
    }
    text
}

/// Two cubes that meet at a corner, a third near them, and a fourth inside that.
fn with_plant() -> Folder {
    let (folder, parts) = (
        Folder::new(),
        [
            cube("pump", [0.0; 3], 1.0),
            cube("valve", [1.0; 3], 1.0),
            cube("tank", [2.25, 2.0, 2.0], 4.0),
            cube("float", [4.0; 3], 0.5),
        ],
    );
    folder.write("plant.obj", parts.concat());
    folder
}

fn rows(folder: &Folder, arguments: &str) -> Vec<String> {
    let table = folder.run(&format!("clash {arguments}"), 0).stdout;
    assert_eq!(table.lines().next(), Some(HEADER));
    table.lines().skip(1).map(String::from).collect()
}

#[test]
fn parts_touch_are_close_or_are_nested() {
    let folder = with_plant();
    let found = rows(&folder, "plant.obj --margin 0.25");
    assert_eq!(found[0], "0,1,0.0,0,1.0,1.0,1.0,pump,valve,touch,0.0");
    assert_eq!(found[1], "1,2,0.25,0,2.125,2.0,2.0,valve,tank,near,-0.25");
    assert!(found[2].starts_with("2,3,0.0,1,4.") && found[2].ends_with(",tank,float,inside,2.0"));
    assert_eq!(rows(&folder, "plant.obj"), [&*found[0], &found[2]]);
    for options in ["--backend scalar", "--backend portable --threads 3 --quality fast"] {
        assert_eq!(rows(&folder, &format!("plant.obj --margin 0.25 {options}")), found);
    }
}

#[test]
fn a_part_with_no_name_has_that_of_its_file() {
    let folder = Folder::new();
    folder.write("ball.csv", "0.5,0.25,1,1\n");
    let found = rows(&folder, "--boxes boxes.csv square.obj --spheres ball.csv");
    assert_eq!(found, ["1,2,0.0,0,0.5,0.25,0.0,square.obj,ball.csv,touch,0.0"]);
}

#[test]
fn a_name_that_two_files_have_comes_with_its_file() {
    let folder = Folder::new();
    folder.write("a.obj", cube("Mesh", [0.0; 3], 1.0));
    folder.write("b.obj", cube("Mesh", [1.0; 3], 1.0));
    assert_eq!(
        rows(&folder, "a.obj b.obj"),
        ["0,1,0.0,0,1.0,1.0,1.0,a.obj: Mesh,b.obj: Mesh,touch,0.0"]
    );
}

#[test]
fn the_solids_of_an_stl_are_parts_and_those_of_one_name_are_one_if_connected() {
    let folder = Folder::new();
    let solid = |name: &str, x: i32| {
        let corners = format!("vertex {x} 0 0\nvertex {} 0 0\nvertex {x} 1 0\n", x + 1);
        format!(
            "solid {name}\nfacet normal 0 0 1\nouter loop\n{corners}endloop\nendfacet\nendsolid\n"
        )
    };
    folder.write("fins.stl", [solid("left", 0), solid("right", 2), solid("left", 1)].concat());
    assert_eq!(rows(&folder, "fins.stl"), ["0,1,0.0,0,2.0,0.0,0.0,left,right,touch,0.0"]);
}

#[test]
fn names_stay_text_in_a_spreadsheet() {
    let folder = Folder::new();
    folder.write("odd.obj", cube("=1+1", [0.0; 3], 1.0) + &cube("2\" pipe, left", [1.0; 3], 1.0));
    assert_eq!(
        rows(&folder, "odd.obj"),
        [r#"0,1,0.0,0,1.0,1.0,1.0,'=1+1,"2"" pipe, left",touch,0.0"#]
    );
}

#[test]
fn survey_coordinates_keep_their_millimetres() {
    let folder = Folder::new();
    let parts = [("a", 4_000_000.0), ("b", 4_000_001.002)];
    folder.write("site.obj", parts.map(|(name, y)| cube(name, [5e5, y, 0.0], 1.0)).concat());
    assert!(rows(&folder, "site.obj").is_empty());
    let found = rows(&folder, "site.obj --margin 0.01");
    let [gap, y] = [2, 5].map(|i| found[0].split(',').nth(i).unwrap().parse::<f64>().unwrap());
    assert!((gap - 0.002).abs() < 1e-5 && (y - 4_000_001.001).abs() < 1e-5, "{found:?}");
}

#[test]
fn one_part_has_no_clashes_and_a_note_says_why() {
    let outcome = Folder::new().run("clash square.obj", 0);
    assert_eq!(outcome.stdout.trim(), HEADER);
    assert!(outcome.stderr.contains("--self"), "{}", outcome.stderr);
}

#[test]
fn self_with_no_mesh_says_so() {
    let outcome = Folder::new().run("clash --spheres spheres.csv --self", 0);
    assert_eq!(outcome.stdout, "object,a,b\n");
    assert!(outcome.stderr.contains("the scene has none"), "{}", outcome.stderr);
}

#[test]
fn self_lists_the_faces_of_each_mesh_that_cross() {
    let folder = Folder::new();
    let square = String::from_utf8(folder.read("square.obj")).unwrap();
    folder.write("pin.obj", square + "v 0.8 0.2 -1\nv 0.8 0.2 1\nv 0.8 0.3 1\nf 5 6 7\n");
    let scene = "square.obj pin.obj --spheres spheres.csv pin.obj --self";
    assert_eq!(folder.run(&format!("clash {scene}"), 0).stdout, "object,a,b\n1,0,2\n3,0,2\n");
    let message = folder.run(&format!("clash {scene} --limit 1"), 1).stderr;
    assert!(message.contains("more than 1 pairs of faces; raise --limit"), "{message}");
}

#[test]
fn out_takes_csv_or_npy_and_a_failure_leaves_it_alone() {
    let folder = with_plant();
    folder.run("clash plant.obj --out found.csv --limit 2", 0);
    let message = folder.run("clash plant.obj --out found.csv --limit 1", 1).stderr;
    assert!(message.contains("raise --limit"), "{message}");
    assert_eq!(folder.read("found.csv"), folder.run("clash plant.obj", 0).stdout.as_bytes());
    folder.run("clash plant.obj --out found.npy", 0);
    let npy = String::from_utf8_lossy(&folder.read("found.npy")).into_owned();
    assert!(
        npy.contains("('z', '<f4'), ('kind', '<u4'), ('depth', '<f4')]") && npy.contains("(2,)"),
        "{npy}"
    );
}

#[test]
fn bad_options_are_bad_usage() {
    let folder = with_plant();
    for options in [
        "--margin -1",
        "--margin inf",
        "--self --margin 1",
        "--out plant.obj",
        "--tolerance -1",
        "--kinds hard",
        "--report plant.obj",
        "--report a.html --out a.html",
        "--self --kinds touch",
        "--up 0,0,1",
    ] {
        folder.run(&format!("clash plant.obj {options}"), 2);
    }
}

/// The last four columns of each row.
fn verdicts(folder: &Folder, arguments: &str) -> Vec<String> {
    rows(folder, arguments).iter().map(|row| row.splitn(8, ',').last().unwrap().into()).collect()
}

#[test]
fn parts_of_one_name_and_the_rows_of_a_table_clash() {
    let folder = Folder::new();
    folder.write("bolts.obj", [0.0, 0.0, 0.75].map(|x| cube("bolt", [x, 0.0, 0.0], 1.0)).concat());
    let expected = ["bolt,bolt,duplicate,1.0", "bolt,bolt,overlap,0.25", "bolt,bolt,overlap,0.25"];
    assert_eq!(verdicts(&folder, "bolts.obj"), expected);
    folder.write("balls.csv", "0,0,0,1\n9,0,0,1\n1.5,0,0,1\n");
    let expected = ["balls.csv: row 0,balls.csv: row 2,overlap,0.5"];
    assert_eq!(verdicts(&folder, "--spheres balls.csv"), expected);
    folder.run("pack --spheres balls.csv --out balls.lanecast", 0);
    assert_eq!(verdicts(&folder, "balls.lanecast").len(), 1);
}

#[test]
fn tolerance_between_and_kinds_choose_the_rows_and_all_are_counted() {
    let folder = with_plant();
    folder.write(
        "pipes.obj",
        cube("inlet", [-0.875, 0.0, 0.0], 1.0) + &cube("elbow", [-1.5, 0.0, 0.0], 1.0),
    );
    assert_eq!(verdicts(&folder, "plant.obj --between pipes.obj"), ["pump,inlet,overlap,0.125"]);
    let arguments = "plant.obj pipes.obj --tolerance 0.25 --kinds overlap,inside";
    assert_eq!(
        verdicts(&folder, arguments),
        ["tank,float,inside,2.0", "inlet,elbow,overlap,0.375"]
    );
    let counts = folder.run(&format!("clash {arguments}"), 0).stderr;
    assert_eq!(counts.trim(), "6 parts: 0 duplicate, 1 inside, 1 overlap, 2 touch, 0 near");
}

#[test]
fn a_report_has_the_deepest_first_with_pictures_and_names_as_text() {
    let folder = with_plant();
    folder.write("odd.obj", cube("<script>alert(1)</script> &amp;", [0.5; 3], 0.75));
    folder.run("clash plant.obj odd.obj --kinds inside,overlap --report report.html --up 0,0,1", 0);
    let page = String::from_utf8(folder.read("report.html")).unwrap();
    assert!(!page.contains("<script") && !page.contains("://"));
    let escaped = page.find("&lt;script&gt;alert(1)&lt;/script&gt; &amp;amp;").unwrap();
    assert!(page.find("float").unwrap() < escaped);
    assert_eq!(page.matches("src=\"data:image/png;base64,").count(), 3);
}
