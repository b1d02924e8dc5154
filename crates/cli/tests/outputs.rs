//! An output replaces nothing but an earlier output.

#[expect(dead_code, reason = "these tests read no standard output")]
mod common;

use std::fs::File;

use common::Folder;

const CUBE_FACE: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\n\
    property float y\nproperty float z\nelement face 1\nproperty list uchar int vertex_indices\n\
    end_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

#[track_caller]
fn assert_spared(folder: &Folder, command: &str, name: &str) {
    let before = folder.read(name);
    let outcome = folder.run(&format!("{command} --out {name}"), 2);
    assert!(outcome.stderr.contains(name), "{}", outcome.stderr);
    assert_eq!(folder.read(name), before);
}

#[test]
fn a_table_replaces_no_mesh_whatever_its_name() {
    let folder = Folder::new();
    let stl = [&[0; 80][..], &1u32.to_le_bytes(), &[0; 50]].concat();
    for content in [folder.read("square.obj"), CUBE_FACE.into(), stl] {
        for name in ["a.obj", "a.STL", "a.glb", "part", "part.txt"] {
            folder.write(name, &content);
            assert_spared(&folder, "clash square.obj", name);
            assert_spared(&folder, "pairs --spheres spheres.csv", name);
        }
    }
    for name in ["a.csv", "a.csv", "a.npy", "a.npy"] {
        folder.run(&format!("pairs --spheres spheres.csv --out {name}"), 0);
    }
}

#[test]
fn a_scan_replaces_only_a_scan() {
    let folder = Folder::new();
    folder.write("room.ply", CUBE_FACE);
    folder.write("poses.csv", "0,0,1\n");
    assert_spared(&folder, "scan square.obj --poses poses.csv", "room.ply");
    for _ in 0..2 {
        folder.run("scan square.obj --poses poses.csv --out scan.ply", 0);
    }
}

#[test]
fn the_files_of_a_model_are_inputs() {
    let folder = Folder::new();
    let corners = [1.0f32, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0].map(f32::to_le_bytes);
    for name in ["model.bin", "motion.bin", "skin.png"] {
        folder.write(name, corners.as_flattened());
    }
    folder.write(
        "model.gltf",
        r#"{"asset": {"version": "2.0"}, "images": [{"uri": "skin.png"}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}],
            "bufferViews": [{"buffer": 0, "byteLength": 36}],
            "buffers": [{"uri": "model.bin"}, {"uri": "motion.bin"}]}"#,
    );
    assert_spared(&folder, "clash model.gltf", "model.bin");
    assert_spared(&folder, "clash model.gltf", "motion.bin");
    assert_spared(&folder, "render model.gltf", "skin.png");
}

#[test]
fn the_file_on_standard_input_is_an_input() {
    let folder = Folder::new();
    let before = folder.read("spheres.csv");
    let mut command = folder.command("pairs --spheres - --out spheres.csv");
    let output = command.stdin(File::open(folder.path("spheres.csv")).unwrap()).output().unwrap();
    assert_eq!((output.status.code(), folder.read("spheres.csv")), (Some(2), before));
}

#[test]
#[cfg(unix)]
fn an_open_file_is_added_to() {
    for (out, redirection) in
        [("/dev/stdout", ">>log"), ("/dev/fd/1", ">log"), ("/dev/fd/3", ">>log 3>>log")]
    {
        let folder = Folder::new();
        let run = format!("\"$0\" pairs --spheres spheres.csv --out {out}");
        let script = format!("{{ echo before; {run}; echo after; }} {redirection}");
        let mut shell = std::process::Command::new("sh");
        shell.current_dir(folder.path("")).args(["-c", &script, env!("CARGO_BIN_EXE_lanecast")]);
        assert!(shell.status().unwrap().success());
        assert_eq!(folder.read("log"), b"before\na,b\nafter\n");
    }
}
