//! The nodes of a glTF file become objects.

#[allow(dead_code, reason = "these tests read no output file")]
mod common;

use common::Folder;
use serde_json::{Value, json};

/// Has `scene.gltf`, whose mesh is one triangle with the corners 0, x and y.
fn with_nodes(nodes: Value) -> Folder {
    let folder = Folder::new();
    let corners = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    folder.write("mesh.bin", corners.map(f32::to_le_bytes).as_flattened());
    let document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "mesh.bin", "byteLength": 36}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": nodes,
    });
    folder.write("scene.gltf", document.to_string());
    folder
}

fn info(folder: &Folder) -> Value {
    serde_json::from_str(&folder.run("info scene.gltf --json", 0).stdout).unwrap()
}

/// The distance and object of rays that go down from z = 2.
fn hits(folder: &Folder, starts: &[[f64; 2]]) -> Vec<Option<(f64, u32)>> {
    folder.write(
        "rays.csv",
        String::from_iter(starts.iter().map(|[x, y]| format!("{x},{y},2,0,0,-1\n"))),
    );
    let table = folder.run("cast scene.gltf --spheres spheres.csv --rays rays.csv", 0).stdout;
    let hit = |line: &str| {
        let fields = Vec::from_iter(line.split(','));
        (fields[1] != "inf").then(|| (fields[1].parse().unwrap(), fields[2].parse().unwrap()))
    };
    table.lines().skip(1).map(hit).collect()
}

#[test]
fn each_placement_is_an_object_even_if_its_matrix_is_singular() {
    let folder = with_nodes(json!([
        {"mesh": 0},
        {"children": [2], "scale": [-2, 1, 1]},
        {"mesh": 0, "translation": [1, 0, 1]},
        {"mesh": 0, "translation": [0, 5, 0], "scale": [0, 0, 0]},
        {"mesh": 0, "translation": [0, 7, -1], "scale": [1, 1, 0]},
    ]));
    let starts = [[0.25, 0.25], [-3.0, 0.25], [0.0, 5.0], [0.25, 5.25], [0.25, 7.25], [3.0, 0.0]];
    let expected = [Some((2.0, 0)), Some((1.0, 1)), None, None, Some((3.0, 3)), Some((1.5, 4))];
    assert_eq!(hits(&folder, &starts), expected);

    let report = info(&folder);
    assert_eq!(report["triangles"], 4);
    assert_eq!(report["bounds"], json!([[-4.0, 0.0, -1.0], [1.0, 8.0, 1.0]]));
    let flattened = [0, 1, 2, 3].map(|id| report["objects"][id]["flattened"] == true);
    assert_eq!(flattened, [false, false, true, true]);
    let note = folder.run("info scene.gltf", 0).stderr;
    assert!(note.contains("scene.gltf: a singular matrix flattens object 2 and 1 more"), "{note}");
}

#[test]
fn bounds_of_a_turned_mesh_are_tight() {
    let matrix = [1, 1, 0, 0, -1, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
    let folder = with_nodes(json!([{"mesh": 0, "matrix": matrix}]));
    assert_eq!(info(&folder)["bounds"], json!([[-1.0, 0.0, 0.0], [1.0, 1.0, 0.0]]));
}

#[test]
fn distant_placement_keeps_its_precision() {
    let folder = with_nodes(json!([{"mesh": 0, "translation": [5_000_000.1, 0, 0]}]));
    folder.write("spheres.csv", "");
    let starts = [[5_000_000.09, 0.5], [5_000_000.11, 0.5]];
    assert_eq!(hits(&folder, &starts), [None, Some((2.0, 0))]);
}
