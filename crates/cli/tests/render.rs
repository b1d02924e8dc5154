//! `lanecast render`, judged by its pixels, and the built-in scene.

mod common;

use common::Folder;
use lanecast_cli::demo::Demo;

const SIDE: usize = 33;

/// The rows of a square picture.
fn render(folder: &Folder, arguments: &str) -> Vec<Vec<[u8; 3]>> {
    let outcome = folder.run(&format!("render {arguments} --out a.png --size {SIDE}x{SIDE}"), 0);
    assert!(outcome.stdout.contains("rays per second") && outcome.stderr.is_empty());
    let decoder = png::Decoder::new(std::io::Cursor::new(folder.read("a.png")));
    let mut bytes = vec![0; SIDE * SIDE * 3];
    let frame = decoder.read_info().unwrap().next_frame(&mut bytes).unwrap();
    assert_eq!(frame.buffer_size(), bytes.len());
    bytes.as_chunks().0.chunks(SIDE).map(<[_]>::to_vec).collect()
}

#[test]
fn normal_map_has_right_and_up_where_they_belong() {
    let camera = "--eye -0.1,-0.1,2 --target -0.1,-0.1,-1 --fov 50";
    let rows = render(&Folder::new(), &format!("square.obj --shade normal {camera}"));
    assert_eq!(rows[8][24], [128, 128, 255]);
    assert_eq!([rows[8][8], rows[24][8], rows[24][24]], [[0; 3]; 3]);
}

#[test]
fn depth_map_is_brightest_where_nearest() {
    let arguments = "--spheres spheres.csv --shade depth --eye 3,1.5,0 --target 3,0,0";
    let row = &render(&Folder::new(), arguments)[16];
    assert_eq!((row[16], row[0]), ([255; 3], [0; 3]));
    assert!(row[8][0] > 0 && row[8][0] < row[12][0]);
}

#[test]
fn scene_without_a_camera_is_framed_at_any_scale() {
    let folder = Folder::new();
    for cube in ["0,0,0,1e-12,1e-12,1e-12", "9000,0,0,9001,1,1", "0,0,0,1e15,1e15,1e15"] {
        folder.write("cube.csv", cube);
        let rows = render(&folder, "--boxes cube.csv --shade normal");
        let covered = rows.concat().iter().filter(|&&pixel| pixel != [0; 3]).count();
        assert!(covered > SIDE * SIDE / 3, "{cube}");
        let edge = |i: usize| [rows[0][i], rows[SIDE - 1][i], rows[i][0], rows[i][SIDE - 1]];
        assert!((0..SIDE).flat_map(edge).all(|pixel| pixel == [0; 3]), "{cube}");
    }
}

#[test]
fn surface_does_not_shadow_itself_but_a_neighbour_does() {
    let folder = Folder::new();
    folder.write("floor.csv", "-9,-1,-9,9,0,9");
    let view = "--boxes floor.csv --eye 5,3,4 --target 3,0,0 --fov 30 --shade occlusion";
    assert!(render(&folder, view).concat().iter().all(|&pixel| pixel == [255; 3]));
    let with_sphere = render(&folder, &format!("{view} --spheres spheres.csv"));
    assert!(with_sphere.concat().iter().any(|pixel| pixel[0] < 180));
}

#[test]
fn built_in_picture_is_the_same_on_any_back_end_and_thread_count() {
    let folder = Folder::new();
    let rows = render(&folder, "--quality fast");
    assert!(rows == render(&folder, "--backend portable --threads 1"));
    let colors: std::collections::HashSet<_> = rows.concat().into_iter().collect();
    assert!(colors.len() > 500);
}

#[test]
fn built_in_scene_has_the_recorded_bits() {
    let Demo { vertices, faces, spheres, boxes, .. } = Demo::generate();
    assert!(faces.len() >= 500_000 && !spheres.is_empty() && !boxes.is_empty());
    let reals = [vertices.as_flattened(), spheres.as_flattened(), boxes.as_flattened()].concat();
    let words = reals.into_iter().map(f32::to_bits).chain(faces.into_flattened());
    let hash =
        words.fold(0u64, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01b3));
    assert_eq!(hash, 13_666_114_182_320_708_985);
}

#[test]
fn impossible_picture_is_bad_usage() {
    let folder = Folder::new();
    for options in [
        "--size 0x10",
        "--size 99999x10",
        "--fov 180",
        "--eye 1,2,3",
        "--eye 1,2 --target 0,0,0",
        "--eye 1,2,3 --target 1,2,3",
        "--eye 0,0,3 --target 0,0,0 --up 0,0,1",
    ] {
        folder.run(&format!("render square.obj --out a.png {options}"), 2);
        assert!(!folder.path("a.png").exists());
    }
}

#[test]
fn occlusion_leaves_a_convex_shape_white_at_any_scale() {
    let folder = Folder::new();
    for scale in [1e-12, 1.0, 1e12] {
        folder.write("ball.csv", format!("{},0,0,{scale}", 0.3 * scale));
        let rows = render(&folder, "--spheres ball.csv --shade occlusion");
        assert!(rows.concat().iter().all(|&pixel| pixel == [255; 3]), "{scale}");
    }
}
