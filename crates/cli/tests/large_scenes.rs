//! `lanecast pack`, stored scenes as inputs, and `lanecast cull` with a scene.

mod common;

use common::Folder;
use lanecast::World;
use lanecast::world::{Geometry, Kind};

const SCENE: &str = "square.obj --spheres spheres.csv --boxes boxes.csv";
const VIEW: &str = "--eye 0.5,0.5,1 --target 0.5,0.5,0 --fov 90 --size 200x100";

#[test]
fn a_packed_scene_answers_as_its_files_do() {
    let folder = Folder::new();
    folder.write("rays.csv", "0.5,0.25,9,0,0,-1\n3,0,9,0,0,-1\n5.5,0,9,0,0,-1\n");
    folder.write("points.csv", "1,2,3\n5.5,0,0\n");
    let packed = folder.run(&format!("pack {SCENE} --out all.lanecast"), 0);
    assert_eq!(packed.stdout, "all.lanecast: 4 primitives in 3 objects\n");
    folder.write("renamed.bin", folder.read("all.lanecast"));
    for command in ["cast --rays rays.csv", "distance --signed --points points.csv"] {
        let expected = folder.run(&format!("{command} {SCENE}"), 0).stdout;
        for stored in ["all.lanecast", "renamed.bin"] {
            assert_eq!(folder.run(&format!("{command} {stored}"), 0).stdout, expected);
        }
    }
    let both = folder.run("info square.obj all.lanecast --json", 0).stdout;
    assert!(both.contains(r#""triangles":4"#), "{both}");
}

#[test]
fn a_damaged_file_is_refused_and_a_failed_pack_replaces_nothing() {
    let folder = Folder::new();
    folder.run(&format!("pack {SCENE} --out all.lanecast"), 0);
    let whole = folder.read("all.lanecast");
    for length in [0, 5, whole.len() / 2, whole.len() - 1] {
        folder.write("cut.lanecast", &whole[..length]);
        let message = folder.run("info cut.lanecast", 1).stderr;
        assert!(message.contains("cut.lanecast") && message.contains("damaged"), "{message}");
    }
    folder.run("pack cut.lanecast --out all.lanecast", 1);
    folder.run("pack all.lanecast --out all.lanecast", 2);
    folder.run("pack square.obj --out square.csv", 2);
    folder.run("cast square.obj --rays boxes.csv --out all.lanecast", 2);
    assert_eq!(folder.read("all.lanecast"), whole);
}

#[test]
fn cull_drops_what_a_scene_hides() {
    let folder = Folder::new();
    folder.write("behind.obj", "v 0.4 0.4 -1\nv 0.6 0.4 -1\nv 0.4 0.6 -1\nf 1 2 3\n");
    folder.write("balls.csv", "0.5,0.5,-3,0.1\n5,0.5,-3,0.1\n0.5,0.5,5,0.1\n");
    let cull = |arguments: &str| folder.run(&format!("cull {arguments} {VIEW}"), 0).stdout;
    assert_eq!(cull("behind.obj square.obj"), "object,pixels\n1,50.0\n");
    assert_eq!(cull("behind.obj --min-pixels 6"), "object,pixels\n");
    assert_eq!(cull("square.obj --far 0.5"), "object,pixels\n");
    let balls = cull("square.obj --spheres balls.csv");
    assert!(balls.starts_with("index,pixels\n1,3.7") && balls.lines().count() == 2, "{balls}");
    for bad in ["square.obj --aspect 1", "square.obj --min-pixels -1", "--spheres balls.csv"] {
        folder.run(&format!("cull {bad} {VIEW}"), 2);
    }
}

#[test]
fn a_stored_world_keeps_its_ids_masks_and_terrain() {
    let (folder, mut world) = (Folder::new(), World::new());
    let gone = world.add_shapes(Kind::Spheres, &[[0.0, 0.0, 0.0, 1.0]]).unwrap();
    let field = Geometry::height_field(&[[0.0f32; 2]; 2], [1.0, 1.0]).unwrap();
    let glass = world.add_instance(&field, [0.0, 0.0, 0.0]).unwrap();
    world.add_shapes(Kind::Spheres, &[[0.5, 0.5, -3.0, 0.1]]).unwrap();
    world.remove(gone).and_then(|()| world.set_mask(glass, 2)).unwrap();
    lanecast_io::save(&world, folder.path("site.lanecast")).unwrap();
    let ids = |options: &str| {
        let rows = folder.run(&format!("cull site.lanecast {VIEW} {options}"), 0).stdout;
        String::from_iter(rows.lines().skip(1).map(|row| &row[..1]))
    };
    assert_eq!([ids(""), ids("--occluders 1")], ["1", "12"]);
    let info = folder.run("info site.lanecast --json", 0).stdout;
    assert!(info.contains(r#""id":2"#) && info.contains("height_field"), "{info}");
    for command in ["clash", "clash --self", "render --size 8x8 --out site.png"] {
        folder.run(&format!("{command} site.lanecast"), 0);
    }
}
