//! URDF, SRDF and COLLADA files.

use std::fs;
use std::path::Path;

use lanecast::{Robot, World};
use lanecast_io::{ErrorKind, Model, RobotFile};

const URDF: &str = include_str!("seeds/urdf/arm.urdf");
const SRDF: &str = include_str!("seeds/srdf/arm.srdf");
const DAE: &str = include_str!("seeds/dae/nodes.dae");

fn write(folder: &Path, name: &str, content: impl AsRef<[u8]>) -> std::path::PathBuf {
    let path = folder.join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, content).unwrap();
    path
}

fn with_mesh(name: &str, scale: &str) -> String {
    format!(
        r#"<robot><link name="only"><collision><geometry><mesh filename="{name}" scale="{scale}"/></geometry></collision></link></robot>"#
    )
}

fn bounds(robot: &Robot) -> [[f64; 3]; 2] {
    let mut world = World::new();
    world.add_instance(robot.shapes().next().unwrap().1, [0.0; 3]).unwrap();
    world.bounds().unwrap().unwrap().map(|corner| corner.map(|x| (x * 1e4).round() / 1e4))
}

#[test]
fn a_urdf_gives_its_joints_and_an_srdf_its_pairs() {
    let folder = tempfile::tempdir().unwrap();
    let file = RobotFile::new(write(folder.path(), "arm.urdf", URDF));
    let robot = file.clone().srdf(write(folder.path(), "arm.srdf", SRDF)).load().unwrap();
    assert_eq!(robot.joint_names(), ["shoulder", "reach"]);
    assert_eq!(robot.joint_limits(), [[-2.0, 2.0], [0.0, 1.5]]);
    assert_eq!(robot.pairs(), [[0, 1], [0, 2], [0, 3]]);
    let mut poses = Vec::new();
    robot.link_poses(&[0.0, 1.0], &mut poses).unwrap();
    // Roll, pitch and yaw turn x by the last two alone.
    let expected = [0.2f64.cos() * 0.3f64.cos(), 0.2f64.cos() * 0.3f64.sin(), 0.2 - 0.2f64.sin()];
    assert!((0..3).all(|i| (poses[2][3][i] - expected[i]).abs() < 1e-14), "{:?}", poses[2]);

    let wide = Vec::from_iter(format!("\u{feff}{URDF}").encode_utf16().flat_map(u16::to_le_bytes));
    let latin = [b"\r\n<!-- \xa9 -->\r\n", URDF.as_bytes()].concat();
    for saved in [wide, latin] {
        let robot = RobotFile::new(write(folder.path(), "saved.urdf", saved)).load().unwrap();
        assert_eq!(robot.to_bytes(), file.load().unwrap().to_bytes());
    }
}

#[test]
fn a_flaw_is_named_with_its_line() {
    let folder = tempfile::tempdir().unwrap();
    for (old, new, words) in [
        ("\"revolute\"", "\"floating\"", "line 8: joint \"shoulder\": the type \"floating\""),
        ("<limit upper=\"1.5\"/>", "", "joint \"reach\": <joint> has no <limit>"),
        ("1 0.1 0.1", "1 0,1 0,1", "line 4: link \"upper\": size"),
        ("<sphere", "<cone", "\"cone\" is not supported"),
        ("radius=\"0.1\"", "radius=\"-1\"", "link \"slider\""),
        ("<link name=\"tip\"/>", "<x:tip xmlns:x=\"http://ros.org/wiki/xacro\"/>", "xacro"),
        ("</robot>", "", "not well-formed XML"),
    ] {
        let message = RobotFile::new(write(folder.path(), "bad.urdf", URDF.replace(old, new)))
            .load()
            .unwrap_err()
            .to_string();
        assert!(message.contains("bad.urdf") && message.contains(words), "{message}");
    }
    let file = RobotFile::new(write(folder.path(), "arm.urdf", URDF));
    let message = file
        .srdf(write(folder.path(), "bad.srdf", SRDF.replace("upper", "uper")))
        .load()
        .unwrap_err()
        .to_string();
    assert!(message.ends_with("bad.srdf, line 5: the robot has no link \"uper\""), "{message}");
}

#[test]
fn meshes_are_found_by_package_or_path_and_may_be_mirrored() {
    let folder = tempfile::tempdir().unwrap();
    let mesh =
        write(folder.path(), "ws/parts/meshes/a b.obj", "v 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n");
    let load = |name: &str| {
        RobotFile::new(write(folder.path(), "ws/arm/urdf/arm.urdf", with_mesh(name, "-2 1 3")))
    };
    for name in [
        "package://parts/meshes/a b.obj",
        "../../parts/meshes/a b.obj",
        &format!("file://{}", mesh.display()),
    ] {
        assert_eq!(bounds(&load(name).load().unwrap()), [[-2.0, 0.0, 0.0], [0.0, 1.0, 3.0]]);
    }
    let elsewhere = load("package://other/a b.obj");
    let missing = elsewhere.load().unwrap_err();
    assert_eq!(missing.kind(), ErrorKind::Io(std::io::ErrorKind::NotFound));
    assert!(missing.to_string().contains("package://other/a b.obj"), "{missing}");
    let robot = elsewhere.package("other", mesh.parent().unwrap()).load().unwrap();
    assert_eq!(robot.shapes().next().unwrap().1.faces(), [[0, 2, 1]]);
}

#[test]
fn collada_is_in_metres_with_its_nodes_applied_and_is_not_turned() {
    let folder = tempfile::tempdir().unwrap();
    for up in ["Y_UP", "Z_UP"] {
        let model = Model::load(write(folder.path(), "part.dae", DAE.replace("Y_UP", up))).unwrap();
        assert_eq!(
            model.meshes()[0].triangles(),
            [[0, 1, 2], [0, 2, 3], [0, 2, 1], [0, 1, 3], [3, 1, 2]]
        );
        assert_eq!(
            [model.part_name(0, 0), model.part_name(1, 4)],
            [Some("turned"), Some("raised")]
        );
        let robot = RobotFile::new(write(folder.path(), "arm.urdf", with_mesh("part.dae", "1")))
            .load()
            .unwrap();
        assert_eq!(bounds(&robot), [[0.0; 3], [1.0, 1.0, 3.0]]);
    }
}

#[test]
fn collada_that_loops_or_expands_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let doubling = String::from_iter((0..40).map(|i| {
        format!(
            r##"<node id="n{i}"><instance_node url="#n{0}"/><instance_node url="#n{0}"/></node>"##,
            i + 1
        )
    }));
    let shared = r##"<instance_node url="#shared"/>"##;
    for (text, words) in [
        (DAE.replace("<scale>2 2 -2</scale>", shared), "loop"),
        (DAE.replace(shared, &format!(r#"{doubling}<node id="n40"/>"#)), "expand past the limit"),
        (
            DAE.replace(shared, &("<node>".repeat(50_000) + &"</node>".repeat(50_000))),
            "nested past the limit",
        ),
        (DAE.replace("<p>0 2 1", "<p>0 2 7"), "line 11: a face names vertex 7"),
    ] {
        let message = Model::load(write(folder.path(), "bad.dae", text)).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
