//! glTF and GLB files as exporters write them, and broken ones.

use std::array::from_fn;
use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use lanecast_io::Model;
use serde_json::{Value, json};

type Corners = [[f64; 3]; 3];
const SQUARE: [[f64; 3]; 4] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
const TRIANGLE: Corners = [SQUARE[0], SQUARE[1], SQUARE[2]];

/// The corners of the square, each after a number that is not part of it, and then indices.
fn buffer() -> Vec<u8> {
    let numbers = SQUARE.iter().flat_map(|&[x, y, z]| [9.0, x, y, z]);
    numbers.flat_map(|x| (x as f32).to_le_bytes()).chain([0, 1, 2, 3]).collect()
}

/// A file with one triangle, with the values at some JSON pointers set.
fn document(changes: Value) -> String {
    let uri = format!("data:application/octet-stream;base64,{}", BASE64_STANDARD.encode(buffer()));
    let mut document = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": uri, "byteLength": 68}],
        "bufferViews": [
            {"buffer": 0, "byteLength": 64, "byteStride": 16},
            {"buffer": 0, "byteOffset": 64, "byteLength": 4},
        ],
        "accessors": [
            {"bufferView": 0, "byteOffset": 4, "componentType": 5126, "type": "VEC3", "count": 4},
            {"bufferView": 1, "componentType": 5121, "type": "SCALAR", "count": 3},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "nodes": [{"mesh": 0}],
        "scenes": [{"nodes": [0]}],
    });
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        document.pointer_mut(parent).unwrap()[key] = value.clone();
    }
    document.to_string()
}

fn load_in(folder: &Path, bytes: impl AsRef<[u8]>) -> Result<Model, String> {
    let path = folder.join("model");
    fs::write(&path, bytes).unwrap();
    Model::load(path).map_err(|error| error.to_string())
}

fn load(changes: Value) -> Result<Model, String> {
    load_in(tempfile::tempdir().unwrap().path(), document(changes))
}

fn seed(name: &str) -> Model {
    Model::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds/gltf").join(name)).unwrap()
}

fn placed(model: &Model) -> Vec<Corners> {
    let mut all = Vec::new();
    for placement in model.placements() {
        let (mesh, m) = (&model.meshes()[placement.mesh()], placement.matrix());
        let world =
            |[x, y, z]: [f64; 3]| from_fn(|k| m[0][k] * x + m[1][k] * y + m[2][k] * z + m[3][k]);
        let points: Vec<[f64; 3]> = mesh.precise_vertices().map(world).collect();
        all.extend(mesh.triangles().iter().map(|t| t.map(|index| points[index as usize])));
    }
    all
}

#[test]
fn nested_and_mirrored_nodes_share_one_mesh() {
    let model = load(json!({"/nodes": [
        {"children": [2, 1], "translation": [5_000_000.01, 0, 0], "scale": [-1, 1, 1]},
        {"mesh": 0, "rotation": [0, 0, 1, 1], "scale": [2, 1, 1]},
        {"mesh": 0, "matrix": [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 7, 1]},
        {"mesh": 0, "name": "outside the scene"},
    ]}))
    .unwrap();
    let x = 5_000_000.01;
    let turned = [[x, 0.0, 0.0], [x, 2.0, 0.0], [x + 1.0, 0.0, 0.0]];
    let flattened = [[x, 0.0, 7.0], [x - 1.0, 0.0, 7.0], [x, 0.0, 7.0]];
    assert_eq!(model.meshes().len(), 1);
    assert_eq!(placed(&model), [turned, flattened]);
}

#[test]
fn nodes_may_nest_deeply() {
    let link = |i| json!({"children": [i], "translation": [0, 0, 1]});
    let nodes: Vec<_> = (1..=50_000).map(link).chain([json!({"mesh": 0})]).collect();
    assert_eq!(placed(&load(json!({"/nodes": nodes})).unwrap())[0][0], [0.0, 0.0, 50_000.0]);
}

#[test]
fn file_without_scenes_or_nodes_shows_its_meshes() {
    for changes in [json!({"/scenes": []}), json!({"/scenes": [], "/nodes": []})] {
        assert_eq!(placed(&load(changes).unwrap()), [TRIANGLE]);
    }
}

#[test]
fn strips_fans_and_lists_join_in_one_mesh_without_lines() {
    let of = |mode| json!({"attributes": {"POSITION": 0}, "mode": mode});
    let list = json!({"attributes": {"POSITION": 0}, "indices": 1});
    let changes =
        json!({"/meshes/0/primitives": [of(5), of(1), of(6), list], "/accessors/1/byteOffset": 1});
    let expected = [[0, 1, 2], [1, 3, 2], [1, 2, 0], [2, 3, 0], [1, 2, 3]];
    assert_eq!(placed(&load(changes).unwrap()), expected.map(|t| t.map(|i| SQUARE[i])));
}

#[test]
fn glb_is_read_whole_and_refused_if_cut_anywhere() {
    let mut json = document(json!({"/buffers/0/uri": null})).into_bytes();
    json.resize(json.len().next_multiple_of(4), b' ');
    let word = |n: usize| (n as u32).to_le_bytes();
    let header = [*b"glTF", word(2), word(28 + json.len() + 68), word(json.len()), *b"JSON"];
    let glb = [header.as_flattened(), &json, &word(68), b"BIN\0", &buffer()].concat();
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(placed(&load_in(folder.path(), &glb).unwrap()), [TRIANGLE]);
    for length in 5..glb.len() {
        assert!(load_in(folder.path(), &glb[..length]).unwrap_err().contains("the file ends"));
    }
}

#[test]
fn buffers_come_only_from_the_folder_of_the_model() {
    let outer = tempfile::tempdir().unwrap();
    let (folder, secret) = (outer.path().join("in"), outer.path().join("out.bin"));
    fs::create_dir_all(folder.join("sub")).unwrap();
    for path in [folder.join("sub/a b.bin"), folder.join("a%20.bin"), secret.clone()] {
        fs::write(path, buffer()).unwrap();
    }
    let with = |uri: &str| load_in(&folder, document(json!({"/buffers/0/uri": uri})));
    for uri in ["sub/a%20b.bin", "./sub/a b.bin", "sub\\a b.bin", "a%20.bin"] {
        assert_eq!(placed(&with(uri).unwrap()), [TRIANGLE]);
    }
    assert!(with("absent.bin").unwrap_err().contains("buffer 0: \"absent.bin\": "));

    let absolute = secret.to_str().unwrap();
    let url = format!("file://{absolute}");
    let mut refused = vec!["../out.bin", "sub/%2e%2e/..%2fout.bin", "..\\out.bin", absolute, &url];
    refused.extend(["sub", "c:out.bin"]);
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&secret, folder.join("link.bin")).unwrap();
        refused.push("link.bin");
        fs::write(folder.join("a:b.bin"), buffer()).unwrap();
        for uri in ["./a:b.bin", "a%3Ab.bin"] {
            assert_eq!(placed(&with(uri).unwrap()), [TRIANGLE]);
        }
    }
    for uri in refused {
        assert!(with(uri).unwrap_err().contains("is not a file in the model's folder"), "{uri}");
    }
}

#[test]
fn skins_and_sparse_morph_targets_give_the_default_pose() {
    let triangles = placed(&seed("posed.gltf"));
    // Its joint mirrors, which swaps two corners.
    assert_eq!(triangles[0], [[0.0, 0.0, 4.0], [0.0, 2.0, 4.0], [-1.5, 0.0, 4.0]]);
    assert_eq!(triangles[4], [[-4.0, 0.0, 5.0], [-6.0, 0.0, 5.0], [-4.0, 2.0, 5.0]]);
}

#[test]
fn meshopt_codecs_are_lossless() {
    let triangles = placed(&seed("codecs.gltf"));
    assert_eq!(triangles.len(), 3 * 46);
    let [plain, by_edges, sequence] = from_fn(|i| &triangles[46 * i..][..46]);
    assert_eq!(sequence, plain);
    for (found, expected) in by_edges.iter().zip(plain) {
        assert!((0..3).any(|turn| *expected == from_fn(|k| found[(k + turn) % 3])));
    }
}

/// A bumpy grid, placed three times.
fn hill() -> Vec<Corners> {
    let places: [fn([f64; 3]) -> [f64; 3]; 3] = [
        |point| point,
        |[x, y, z]| [30.0 + z, x, y],
        |[x, y, z]| [60.0 - 0.28 * x + 0.96 * z, y, -0.96 * x - 0.28 * z],
    ];
    let point = |(x, y): (i32, i32)| [x.into(), y.into(), f64::from((x * x + 3 * y * y) % 7) / 4.0];
    let cell =
        |(x, y)| [[(x, y), (x + 1, y), (x, y + 1)], [(x + 1, y), (x + 1, y + 1), (x, y + 1)]];
    let grid = || (0..17 * 17).map(|i| (i % 17, i / 17)).flat_map(cell);
    places.iter().flat_map(|place| grid().map(move |t| t.map(point).map(place))).collect()
}

#[test]
fn packed_and_instanced_files_match_their_source() {
    // A 12-bit quaternion may be 0.0012 radians out, and the grid's diagonal is 24.
    let near = |a: [f64; 3], b: [f64; 3]| (0..3).all(|k| (a[k] - b[k]).abs() < 0.03);
    let same =
        |a: &Corners, b: &Corners| (0..3).any(|t| (0..3).all(|k| near(a[k], b[(k + t) % 3])));
    for name in ["quantised.glb", "exponential.glb", "version1.glb", "floats.glb"] {
        let (found, expected) = (placed(&seed(name)), hill());
        assert_eq!(found.len(), expected.len(), "{name}");
        assert!(expected.iter().all(|a| found.iter().any(|b| same(a, b))), "{name}");
    }
}

#[test]
fn packed_rotation_matches_the_reference_decoder() {
    // What meshoptimizer's own decoder gives for the second instance.
    let node = json!({"mesh": 0, "translation": [30, 0, 0], "scale": vec![68.003_906_25; 3],
        "rotation": [16399, 16378, 16378, 16378]});
    let expected = load(json!({"/nodes": [node]})).unwrap().placements()[0].matrix();
    let found = seed("version1.glb").placements()[1].matrix();
    assert!(
        found.as_flattened().iter().zip(expected.as_flattened()).all(|(a, b)| (a - b).abs() < 1e-9)
    );
}

#[test]
fn broken_or_unreadable_gltf_is_refused_with_its_place() {
    let draco = json!({"KHR_draco_mesh_compression": {"bufferView": 0}});
    let convert = "Draco, which is not read; convert it with";
    for (changes, cause) in [
        (json!({"/extensionsRequired": ["KHR_draco_mesh_compression"]}), convert),
        (
            json!({"/meshes/0/primitives/0/extensions": draco, "/accessors/0/bufferView": null}),
            convert,
        ),
        (json!({"/extensionsRequired": ["ACME_bend"]}), "the extension \"ACME_bend\""),
        (json!({"/asset/version": "1.0", "/nodes": {}}), "glTF \"1.0\" is not read"),
        (json!({"/asset/version": 1, "/nodes": {}}), "glTF \"1\" is not read"),
        (json!({"/asset": {"version": "2.1", "minVersion": "2.1"}}), "a reader of glTF \"2.1\""),
        (json!({"/nodes/0/children": [0]}), "node 0: its ancestors form a cycle"),
        (json!({"/nodes/0/children": [1]}), "node 0: node 1 does not exist"),
        (json!({"/nodes/0/mesh": 1}), "node 0: mesh 1 does not exist"),
        (json!({"/nodes/0/rotation": [0, 0, 0, 0]}), "node 0: the rotation"),
        (json!({"/nodes/0/scale": [1e39, 1, 1]}), "node 0: its world matrix holds 1e39"),
        (json!({"/nodes/0/matrix": vec![1; 16]}), "node 0: a matrix has the bottom row"),
        (json!({"/scenes/0/nodes": []}), "places none"),
        (json!({"/meshes/0/primitives/0/mode": 0}), "no faces"),
        (json!({"/accessors/0/count": 2}), "mesh 0: vertex 2 does not exist"),
        (json!({"/accessors/0/count": 5}), "accessor 0: 80 bytes are needed"),
        (json!({"/accessors/1/count": 4}), "mesh 0: 4 corners"),
        (json!({"/bufferViews/0/byteStride": 8}), "accessor 0: a stride of 8"),
        (json!({"/bufferViews/1/byteLength": 5}), "buffer view 1: 69 bytes are needed"),
    ] {
        let message = load(changes).unwrap_err();
        assert!(message.contains("model") && message.contains(cause), "{message}");
    }
}

#[test]
fn integers_may_have_a_point_or_an_exponent_and_the_last_key_wins() {
    let folder = tempfile::tempdir().unwrap();
    let spelled = |count| {
        let text = document(json!({"/nodes/0/mesh": 0.0})).replace("\"count\":3", count);
        load_in(folder.path(), text)
    };
    for count in ["\"count\":3.0", "\"count\":0.3e1", "\"count\":9,\"count\":3"] {
        assert_eq!(placed(&spelled(count).unwrap()), [TRIANGLE], "{count}");
    }
    assert!(spelled("\"count\":3.5").unwrap_err().contains("3.5"));
}

#[test]
fn hidden_node_hides_all_below_it() {
    let shown = |visible| json!({"KHR_node_visibility": {"visible": visible}});
    let nodes = json!([
        {"mesh": 0, "children": [1], "extensions": shown(true)},
        {"mesh": 0, "children": [2], "extensions": shown(false)},
        {"mesh": 0, "extensions": shown(true)},
    ]);
    for required in [json!([]), json!(["KHR_node_visibility"])] {
        let model = load(json!({"/nodes": nodes, "/extensionsRequired": required})).unwrap();
        assert_eq!(placed(&model), [TRIANGLE]);
    }
}

#[test]
fn later_version_and_extensions_that_leave_geometry_alone_are_read() {
    let required =
        ["KHR_xmp_json_ld", "KHR_node_selectability", "ADOBE_materials_thin_transparency"];
    for changes in [
        json!({"/asset": {"version": "2.3", "minVersion": "2.0"}}),
        json!({"/extensionsRequired": required}),
    ] {
        assert_eq!(placed(&load(changes).unwrap()), [TRIANGLE]);
    }
}

#[test]
fn tile_is_turned_to_z_up_and_then_moved_to_its_centre() {
    let model = load(json!({
        "/extensionsRequired": ["CESIUM_RTC"],
        "/extensions": {"CESIUM_RTC": {"center": [6_378_137.25, 10, 20]}},
        "/nodes/0/scale": [2, 2, 2],
    }));
    let [_, along_x, along_y] = placed(&model.unwrap())[0];
    assert_eq!([along_x, along_y], [[6_378_139.25, 10.0, 20.0], [6_378_137.25, 10.0, 22.0]]);
}

#[test]
fn accessor_without_a_buffer_view_is_zeros() {
    for pointer in ["/accessors/0/bufferView", "/accessors/1/bufferView"] {
        assert_eq!(placed(&load(json!({pointer: null})).unwrap()), [[[0.0; 3]; 3]]);
    }
}

#[test]
fn joints_that_mirror_keep_the_outside() {
    let normal_z = |scale: [i32; 3]| {
        let mut document: Value = serde_json::from_str(&document(json!({
            "/nodes": [{"mesh": 0, "skin": 0}, {"scale": scale}],
            "/skins": [{"joints": [1]}],
            "/meshes/0/primitives/0/attributes": {"POSITION": 0, "JOINTS_0": 2, "WEIGHTS_0": 3},
        })))
        .unwrap();
        let joints = json!({"componentType": 5121, "type": "VEC4", "count": 4});
        let weights = json!({"bufferView": 0, "componentType": 5126, "type": "VEC4", "count": 4});
        document["accessors"].as_array_mut().unwrap().extend([joints, weights]);
        let model = load_in(tempfile::tempdir().unwrap().path(), document.to_string()).unwrap();
        let [a, b, c] = placed(&model)[0];
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    };
    assert_eq!([[1, 1, 1], [-1, 1, 1], [-1, -1, 1]].map(normal_z), [1.0; 3]);
    assert_eq!(normal_z([1, 1, -1]), -1.0);
}

fn names(model: &Model) -> Vec<Option<&str>> {
    (0..model.placements().len()).map(|placement| model.part_name(placement, 0)).collect()
}

#[test]
fn a_placement_is_named_by_its_node_then_its_mesh_then_an_ancestor() {
    let primitives = json!([{"attributes": {"POSITION": 0}, "indices": 1}]);
    let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0}}});
    let model = load(json!({
        "/meshes": [{"primitives": primitives}, {"primitives": primitives, "name": "bolt"}],
        "/scenes": [],
        "/nodes": [
            {"mesh": 1, "name": "Tür 1"},
            {"mesh": 0},
            {"name": "arm", "children": [3, 4]},
            {"mesh": 1, "name": ""},
            {"children": [5]},
            {"mesh": 0},
            {"mesh": 0, "name": "tree", "extensions": instancing},
            {"mesh": 0},
        ],
    }))
    .unwrap();
    let first = [Some("Tür 1"), None, Some("bolt"), Some("arm")];
    assert_eq!(names(&model), [&first[..], &[Some("tree"); 4], &[None]].concat());
    assert_eq!(Vec::from_iter(model.parts(6)), [("tree", 0..1)]);
    assert_eq!((model.part_name(0, 1), model.part_name(9, 0)), (None, None));
}

#[test]
fn an_odd_name_never_costs_the_geometry() {
    let text = document(json!({"/nodes/0/name": "NAME"}));
    let (before, after) = text.split_once("\"NAME\"").unwrap();
    for (json, name) in [
        (&b"\"T\xfcr\""[..], Some("Tür")),
        (br#""a", "name": "b""#, Some("b")),
        (br#""\udce9""#, None),
        (b"null", None),
        (b"[7]", None),
    ] {
        let bytes = [before.as_bytes(), json, after.as_bytes()].concat();
        assert_eq!(names(&load_in(tempfile::tempdir().unwrap().path(), bytes).unwrap()), [name]);
    }
}
