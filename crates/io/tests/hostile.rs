//! Damaged files, and small ones that claim to be huge.

mod common;

use std::fs;
use std::path::Path;

use lanecast_io::{Error, Layout, Model, RobotFile, TableReader, read_points};
use serde_json::json;

/// Reads a file of any kind, and checks what the readers promise of their results.
fn read(path: &Path) -> Result<(), Error> {
    if path.extension().is_some_and(|extension| extension == "csv" || extension == "npy") {
        let rays = TableReader::open(path, Layout::RAYS).and_then(TableReader::read_all);
        let spheres = TableReader::open(path, Layout::SPHERES).and_then(TableReader::read_all);
        return rays.map(drop).or(spheres.map(drop));
    }
    if path.extension().is_some_and(|extension| extension == "urdf" || extension == "srdf") {
        let file = match path.extension() == Some("urdf".as_ref()) {
            true => RobotFile::new(path),
            false => {
                RobotFile::new(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/seeds/urdf/arm.urdf"))
                    .srdf(path)
            }
        };
        let (robot, mut flags) = (file.load()?, Vec::new());
        robot.place(&vec![0.5; robot.joint_names().len()]).collisions(&mut flags).unwrap();
        assert_eq!(flags.len(), 1);
        return Ok(());
    }
    let points = read_points(path);
    if ["xyz", "pts", "pcd", "las", "laz"]
        .iter()
        .any(|&cloud| path.extension() == Some(cloud.as_ref()))
    {
        return points.map(drop);
    }
    let model = Model::load(path)?;
    if let Ok(points) = points {
        assert!(model.meshes()[0].precise_vertices().eq(points));
    }
    for (index, placement) in model.placements().iter().enumerate() {
        for (name, mut triangles) in model.parts(index) {
            assert!(!name.is_empty() && !triangles.is_empty());
            assert!(triangles.all(|triangle| model.part_name(index, triangle) == Some(name)));
        }
        assert!(placement.matrix().as_flattened().iter().all(|x| x.is_finite()));
        let mesh = &model.meshes()[placement.mesh()];
        assert!(mesh.vertices().as_flattened().iter().all(|x| x.is_finite()));
        assert!(mesh.triangles().as_flattened().iter().all(|&i| i < mesh.vertices().len() as u32));
    }
    Ok(())
}

fn mutate(bytes: &mut Vec<u8>, below: &mut impl FnMut(usize) -> usize) {
    const WORDS: [&[u8]; 8] =
        [b"4294967295", b"18446744073709551615", b"-1", b"1e39", b"nan", b"\n", b"\"", &[0xff; 4]];
    let at = below(bytes.len() + 1);
    let end = bytes.len().min(at + below(12));
    match below(8) {
        0 => bytes.truncate(at),
        1 => drop(bytes.drain(at..end)),
        2 => drop(bytes.splice(at..at, bytes[at..end].to_vec())),
        3 => drop(bytes.splice(at..at, WORDS[below(WORDS.len())].to_vec())),
        4 | 5 => bytes[at..].iter_mut().take(1).for_each(|byte| *byte ^= 1 << below(8)),
        _ => {
            let digit = bytes[at..].iter_mut().find(|byte| byte.is_ascii_digit());
            digit.into_iter().for_each(|digit| *digit = b'0' + below(10) as u8);
        }
    }
}

#[test]
fn mutated_files_are_read_soundly_or_refused_in_one_line() {
    let folder = tempfile::tempdir().unwrap();
    for format in "obj ply stl off gltf dae three_mf urdf srdf csv npy xyz pcd las laz".split(' ') {
        let seeds = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds").join(format);
        for seed in fs::read_dir(seeds).unwrap().map(|entry| entry.unwrap().path()) {
            read(&seed).unwrap();
            let original = fs::read(&seed).unwrap();
            let mut state = 1u64;
            let mut below = |bound: usize| {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                (state >> 33) as usize % bound
            };
            let path = folder.path().join(seed.file_name().unwrap());
            let mut refused = 0;
            for _ in 0..1000 {
                // An archive's checksums would hide damage from the parser of its model.
                let is_member = format == "three_mf" && below(2) == 0;
                let model =
                    || common::model("", &format!("<object id='1'>{}</object>", common::MESH));
                let mut bytes = if is_member { model().into() } else { original.clone() };
                (0..=below(3)).for_each(|_| mutate(&mut bytes, &mut below));
                fs::write(&path, if is_member { common::archive(&bytes) } else { bytes }).unwrap();

                if let Err(message) = read(&path).map_err(|error| error.to_string()) {
                    assert!(message.starts_with(path.to_str().unwrap()), "{message}");
                    assert!(!message.contains(['\n', '\r']), "{message}");
                    refused += 1;
                }
                // Some file systems flush a file that is overwritten.
                fs::remove_file(&path).unwrap();
            }
            assert!((1..1000).contains(&refused), "{seed:?}: {refused} refused");
        }
    }
}

#[test]
fn a_laz_file_whose_end_is_one_repeated_byte_does_not_overflow_the_stack() {
    let (whole, folder) = (include_bytes!("seeds/laz/pointwise.laz"), tempfile::tempdir().unwrap());
    let points = u32::from_le_bytes(whole[96..100].try_into().unwrap()) as usize;
    // The table of chunks stays.
    let (end, mut stopped) = (whole.len() - 24, 0);
    for (fill, start) in [0, 0xfe, 0xff]
        .into_iter()
        .flat_map(|fill| (points + 8..end).map(move |start| (fill, start)))
    {
        let (mut bytes, path) = (whole.to_vec(), folder.path().join(format!("{fill}-{start}.laz")));
        bytes[start..end].fill(fill);
        fs::write(&path, bytes).unwrap();
        let outcome = lanecast_io::read_points(&path);
        stopped += usize::from(
            outcome.is_err_and(|error| error.to_string().contains("cannot be decoded")),
        );
    }
    assert!(stopped > 0);
}

/// An extension, a file, and the cause that it is refused with.
type Claim = (&'static str, Vec<u8>, &'static str);

fn huge_clouds() -> Vec<Claim> {
    const HUGE: u32 = 4_000_000_000;
    let seed = |name| {
        fs::read(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/seeds").join(name)).unwrap()
    };
    let word =
        |name, at: usize| u32::from_le_bytes(seed(name)[at..at + 4].try_into().unwrap()) as usize;
    let claiming = |name, at: usize| {
        let mut bytes = seed(name);
        bytes[at..at + 4].copy_from_slice(&HUGE.to_le_bytes());
        bytes
    };
    let pcd = |more: &str| {
        format!("FIELDS x y z n\nSIZE 4 4 4 4\nPOINTS 250000000\n{more}\n").into_bytes()
    };
    let packed =
        [&pcd("DATA binary_compressed")[..], &[2, 0, 0, 0], &HUGE.to_le_bytes(), &[0, 0]].concat();
    let layered = "laz/layered.laz";
    let points = word(layered, 96);
    // The table's position, a record of 40 bytes and the chunk's count come before it.
    let first_layer_size = points + 8 + 40 + 4;
    vec![
        ("pts", format!("{HUGE}\n1 2 3\n").into(), "and 1 follow"),
        ("pcd", pcd("DATA binary"), "after 0 of 250000000 points"),
        ("pcd", pcd(&format!("COUNT 1 1 1 {HUGE}\nDATA ascii")), "limit of 1 MiB"),
        ("pcd", packed, "does not unpack"),
        ("las", claiming("las/version2.las", 107), "after 40 of 4000000000 points"),
        ("laz", claiming(layered, 247), "limit of 1024 for each byte"),
        ("laz", claiming(layered, word(layered, points) + 4), "chunks do not fit"),
        ("laz", claiming(layered, first_layer_size), "longer than their chunk"),
    ]
}

fn huge_3mf() -> Vec<Claim> {
    let with = |objects: &str| common::archive(common::model("", objects).as_bytes());
    let holding = |id: u32, child: u32| {
        let components = format!("<component objectid='{child}'/>").repeat(2);
        format!("<object id='{id}'><components>{components}</components></object>")
    };
    let doubling = String::from_iter((1..64).map(|id| holding(id, id + 1)));
    vec![
        ("3mf", with(&holding(1, 1)), "in a loop"),
        (
            "3mf",
            with(&format!("{doubling}<object id='64'>{}</object>", common::MESH)),
            "expand past the limit",
        ),
        ("3mf", with(&"<a>".repeat(1000)), "limit of 256 levels"),
        ("3mf", with(&" ".repeat(17 << 20)), "limit of 16 MiB"),
        ("3mf", common::archive(&vec![b' '; 100 << 20]), "unpacks past the limit"),
    ]
}

#[test]
fn huge_claims_are_refused() {
    const HUGE: u32 = 4_000_000_000;
    let gltf = |nodes, accessor, view| {
        let uri = format!("data:;base64,{}", "A".repeat(48));
        json!({
            "asset": {"version": "2.0"}, "nodes": nodes, "buffers": [{"uri": uri}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3}, accessor],
            "bufferViews": [{"buffer": 0, "byteLength": 36, "extensions": view}],
        })
        .to_string()
    };
    let zeros = |count: u32| json!({"componentType": 5126, "type": "VEC3", "count": count});
    let tree = |nodes| gltf(nodes, zeros(0), json!({}));
    let instances = |count| {
        let extensions = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 1}}});
        gltf(json!([{"mesh": 0, "extensions": extensions}]), zeros(count), json!({}))
    };
    let doubling = (1..64).map(|i| json!({"children": [i, i]})).chain([json!({"mesh": 0})]);
    let packed = json!({"EXT_meshopt_compression":
        {"buffer": 0, "byteLength": 36, "byteStride": 12, "count": HUGE, "mode": "ATTRIBUTES"}});
    let ply = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {HUGE}\nproperty float x\n\
         property float y\nproperty float z\nend_header\n"
    );
    let npy = format!("{{'descr': '<f4', 'fortran_order': True, 'shape': ({HUGE}, 4)}}\n");
    let npy = [b"\x93NUMPY\x01\0", &[npy.len() as u8, 0][..], npy.as_bytes()].concat();
    let files: [(&str, Vec<u8>, &str); 12] = [
        ("ply", ply.into(), "the file ends"),
        ("off", format!("OFF\n{HUGE} {HUGE} 0\n0 0 0\n").into(), "after 1 of 4000000000 vertices"),
        ("obj", format!("v 0 0 0\nf 1 1 {HUGE}\n").into(), "does not exist"),
        ("stl", [&[0; 80][..], &HUGE.to_le_bytes()].concat(), "the file ends"),
        ("npy", npy, "ends before"),
        (
            "gltf",
            tree(json!([])).replace("\"count\":3", "\"count\":4000000000").into(),
            "data ends",
        ),
        ("gltf", tree(json!([]))[..100].into(), "the file ends"),
        ("gltf", tree(json!([{"children": [1]}, {"children": [0]}])).into(), "cycle"),
        ("gltf", tree(doubling.collect()).into(), "neither shared"),
        ("gltf", instances(HUGE).into(), "limit of 16777216 instances"),
        ("gltf", instances(16_000_000).into(), "expands past the limit"),
        ("gltf", gltf(json!([]), zeros(0), packed).into(), "expands past the limit"),
    ];
    let folder = tempfile::tempdir().unwrap();
    for (extension, bytes, cause) in files.into_iter().chain(huge_clouds()).chain(huge_3mf()) {
        let path = folder.path().join("huge").with_extension(extension);
        fs::write(&path, bytes).unwrap();
        let message = read(&path).unwrap_err().to_string();
        assert!(message.contains(cause), "{message}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn refusals_fit_in_a_gigabyte() {
    let output = std::process::Command::new("sh")
        .args(["-c", "ulimit -v 1000000 && exec \"$0\" --exact huge_claims_are_refused"])
        .arg(std::env::current_exe().unwrap())
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}

#[test]
fn endless_line_is_refused() {
    let table = TableReader::new(std::io::repeat(b'1'), "pipe", Layout::RAYS);
    let message = table.and_then(TableReader::read_all).unwrap_err().to_string();
    assert_eq!(message, "pipe, line 1: longer than the limit of 64 MiB");
}

/// Run by the next test, under its limit.
#[test]
#[ignore = "needs a limit on memory"]
fn files_that_outgrow_memory() {
    let exhausted = lanecast_io::ErrorKind::Io(std::io::ErrorKind::OutOfMemory);
    let folder = tempfile::tempdir().unwrap();
    let face = format!("f{}\n", " 1".repeat(1000));
    let nodes = "{},".repeat(2_000_000);
    for (name, text) in [
        ("a.obj", format!("v 0 0 0\n{}", face.repeat(15_000))),
        ("a.gltf", format!(r#"{{"asset": {{"version": "2.0"}}, "nodes": [{nodes} {{}}]}}"#)),
    ] {
        let path = folder.path().join(name);
        fs::write(&path, text).unwrap();
        assert_eq!(Model::load(path).unwrap_err().kind(), exhausted, "{name}");
    }
    let header = "{'descr': '|u1', 'fortran_order': False, 'shape': (4000000000, 4)}\n";
    let start = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()].concat();
    let endless = std::io::Read::chain(std::io::Cursor::new(start), std::io::repeat(1));
    let table = TableReader::new(endless, "pipe", Layout::SPHERES).unwrap();
    assert_eq!(table.read_all().unwrap_err().kind(), exhausted);
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_an_error() {
    let script = "ulimit -v 250000 && exec \"$0\" --ignored --exact files_that_outgrow_memory";
    let mut command = std::process::Command::new("sh");
    let output = command.args(["-c", script]).arg(std::env::current_exe().unwrap()).output();
    let output = output.unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("ok. 1 passed"), "{output:?}");
}
