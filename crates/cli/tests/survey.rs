//! `lanecast scan`, `cast --query all`, and every command on data far from zero.

mod common;

use common::Folder;

const FAR: [f64; 3] = [500_000.0, 0.0, 5_000_000.0];

fn csv<const N: usize>(rows: impl IntoIterator<Item = [f64; N]>) -> String {
    rows.into_iter().map(|row| row.map(|x| x.to_string()).join(",") + "\n").collect()
}

fn npy_f32<const N: usize>(rows: &[[f32; N]]) -> Vec<u8> {
    let shape = format!("({}, {N})", rows.len());
    let header = format!("{{'descr': '<f4', 'fortran_order': False, 'shape': {shape}, }}\n");
    let start = [&b"\x93NUMPY\x01\x00"[..], &[header.len() as u8, 0], header.as_bytes()].concat();
    start.into_iter().chain(rows.as_flattened().iter().flat_map(|x| x.to_le_bytes())).collect()
}

fn column(table: &str, index: usize) -> Vec<f64> {
    table.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
}

/// Rough ground, 20 m a side.
fn ground([x, y, z]: [f64; 3]) -> String {
    let vertex = |i: u32| {
        let (across, along) = (f64::from(i % 21), f64::from(i / 21));
        let height = (across * 0.7 + along * 1.3).sin();
        format!("v {} {} {}\n", x + across + 0.137, y + height, z + along + 0.291)
    };
    let corners = (1..420).filter(|i| i % 21 != 0);
    let faces = corners.map(|i| format!("f {i} {} {} {}\n", i + 1, i + 22, i + 21));
    (0..441).map(vertex).chain(faces).collect()
}

/// Whether a cloud has doubles, and its `x,y,z,range,pose,object` rows.
fn cloud(bytes: &[u8]) -> (bool, Vec<[f64; 6]>) {
    let end = bytes.windows(11).position(|window| window == b"end_header\n").unwrap() + 11;
    let header = std::str::from_utf8(&bytes[..end]).unwrap();
    let size = if header.contains("property double x") { 8 } else { 4 };
    let real = |bytes: &[u8]| match bytes.try_into() {
        Ok(narrow) => f32::from_le_bytes(narrow).into(),
        Err(_) => f64::from_le_bytes(bytes.try_into().unwrap()),
    };
    let whole = |bytes: &[u8]| u32::from_le_bytes(bytes.try_into().unwrap()).into();
    let point = |row: &[u8]| {
        let ([x, y, z], rest) =
            ([0, 1, 2].map(|i| real(&row[i * size..][..size])), &row[3 * size..]);
        [x, y, z, real(&rest[..4]), whole(&rest[4..8]), whole(&rest[8..])]
    };
    let points = Vec::from_iter(bytes[end..].chunks(3 * size + 12).map(point));
    assert!(header.contains(&format!("\nelement vertex {}\n", points.len())));
    (size == 8, points)
}

#[test]
fn distant_model_gives_the_depths_that_it_gives_at_zero() {
    let folder = Folder::new();
    let [near, far] = [[0.0; 3], FAR].map(|[x, y, z]| {
        folder.write("ground.obj", ground([x, y, z]));
        let step = |i: u32| 2.0 + f64::from(i) * 0.5317;
        let ray = |i: u32| [x + step(i % 30), y + 5.0, z + step(i / 30), 0.1, -1.0, 0.05];
        folder.write("rays.csv", csv((0..900).map(ray)));
        column(&folder.run("cast ground.obj --rays rays.csv", 0).stdout, 1)
    });
    assert_eq!(far.len(), 900);
    assert!(near.iter().zip(far).all(|(near, far)| (near - far).abs() < 1e-4));
}

#[test]
fn distant_f32_scene_keeps_the_detail_of_text_rays() {
    let folder = Folder::new();
    folder.write("wall.npy", npy_f32(&[[-1.0, -1.0, 5e6, 1.0, 1.0, 5_000_001.5]]));
    folder.write("rays.csv", "0,0,4999999.875,0,0,1");
    let table = folder.run("cast --boxes wall.npy --rays rays.csv --query all", 0).stdout;
    assert_eq!(column(&table, 1), [0.125, 1.625]);
}

#[test]
fn f32_rays_at_a_distant_f32_scene_are_not_rounded() {
    let folder = Folder::new();
    folder.write("wall.npy", npy_f32(&[[5e6, -1.0, 0.0, 5_000_001.0, 1.0, 1.0]]));
    // The first passes the wall's near edge by 0.125, which an origin at the wall would round away.
    let rays = [-0.125, 0.125].map(|x| [x, 0.0, -1.0, 2.5e6, 0.0, 1.0]);
    folder.write("rays.npy", npy_f32(&rays));
    let table = folder.run("cast --boxes wall.npy --rays rays.npy --query any", 0).stdout;
    assert_eq!(column(&table, 1), [0.0, 1.0]);
}

#[test]
fn info_gives_bounds_in_the_users_frame() {
    let folder = Folder::new();
    folder.write("ground.obj", ground(FAR));
    let report = folder.run("info ground.obj --json", 0).stdout;
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert!((report["bounds"][0][2].as_f64().unwrap() - 5_000_000.291).abs() < 1e-5);
    assert!((report["bounds"][1][0].as_f64().unwrap() - 500_020.137).abs() < 1e-5);
    assert!(folder.run("info ground.obj", 0).stdout.contains("5000000.29100"));
    assert!(folder.run("info square.obj --json", 0).stdout.contains(r#""origin":[0.0,0.0,0.0]"#));
}

#[test]
fn pairs_and_cull_see_centimetres_far_from_zero() {
    let folder = Folder::new();
    folder.write("a.csv", csv([0.0, 0.03, 0.045].map(|z| [0.0, 0.0, 5e6 + z, 0.01])));
    folder.write("b.csv", "0,0,4999999.985,0.01");
    assert_eq!(folder.run("pairs --spheres a.csv", 0).stdout, "a,b\n1,2\n");
    assert_eq!(folder.run("pairs --spheres a.csv --with b.csv", 0).stdout, "a,b\n0,0\n");
    let view = "--eye 0,0,5000000.015 --target 0,0,5000000.1 --aspect 1 --near 0.001 --far 0.01";
    assert_eq!(folder.run(&format!("cull --spheres a.csv {view}"), 0).stdout, "index\n1\n");
}

#[test]
fn error_in_a_distant_table_has_the_users_numbers() {
    let folder = Folder::new();
    folder.write("bad.csv", "5000009,0,0,5000001,1,1");
    for command in ["info", "pairs"] {
        assert!(folder.run(&format!("{command} --boxes bad.csv"), 1).stderr.contains("5000009"));
    }
}

#[test]
fn distant_picture_is_the_one_at_zero() {
    let folder = Folder::new();
    let [near, far] = [0.0, 5e6].map(|z| {
        folder.write("ball.csv", csv([[0.0, 0.0, z + 0.125, 0.0625]]));
        let view = format!("--eye 0.125,0,{} --target 0,0,{}", z + 0.1875, z + 0.125);
        folder.run(
            &format!("render --spheres ball.csv {view} --shade normal --size 16x16 --out a.png"),
            0,
        );
        folder.read("a.png")
    });
    assert!(near == far && near.len() > 300);
}

#[test]
fn all_hits_have_a_row_each_and_a_miss_has_none() {
    let folder = Folder::new();
    folder.write("rays.csv", "0,9,0,1,0,0\n".repeat(20_000) + "2,0,0,1,0,0\n");
    let scene = "--spheres spheres.csv --boxes boxes.csv --rays rays.csv";
    let all = folder.run(&format!("cast {scene} --query all"), 0).stdout;
    assert_eq!(column(&all, 0), [20_000.0; 4]);
    assert_eq!(column(&all, 1), [0.5, 1.5, 3.0, 4.0]);
    assert_eq!(column(&all, 2), [0.0, 0.0, 1.0, 1.0]);
    let closest = folder.run(&format!("cast {scene}"), 0).stdout;
    assert_eq!(all.lines().next(), closest.lines().next());
    assert_eq!(all.lines().nth(1), closest.lines().last());
}

#[test]
fn scan_spins_about_the_poses_z_and_keeps_to_its_range() {
    let folder = Folder::new();
    folder.write("room.csv", "-3,-4,-5,1,2,2.5");
    folder.write("poses.csv", "x,y,z,qx,qy,qz,qw\n0,0,0,0,0,0,1\n0,0,0,1,0,0,1\n");
    let options = "--channels 1 --columns 4 --range 3.5 --min-range 1.5";
    folder.run(&format!("scan --boxes room.csv --poses poses.csv --out a.ply {options}"), 0);
    let expected = vec![
        [0.0, 2.0, 0.0, 2.0, 0.0, 0.0],
        [-3.0, 0.0, 0.0, 3.0, 0.0, 0.0],
        [0.0, 0.0, 2.5, 2.5, 1.0, 0.0],
        [-3.0, 0.0, 0.0, 3.0, 1.0, 0.0],
    ];
    assert_eq!(cloud(&folder.read("a.ply")), (false, expected));
}

#[test]
fn distant_scan_has_doubles_on_the_surface_for_every_pose() {
    let folder = Folder::new();
    let center = [500_000.123, 0.0, 5_000_000.456];
    folder.write("dome.csv", csv([[center[0], center[1], center[2], 10.0]]));
    folder.write("poses.csv", csv((0..9).map(|i| [5e5 + 0.3 * f64::from(i), 1.0, 5e6])));
    folder.run("scan --spheres dome.csv --poses poses.csv --out a.ply", 0);
    let (is_double, points) = cloud(&folder.read("a.ply"));
    assert!(is_double && points.len() == 9 * 32 * 1024);
    for (index, point) in points.iter().enumerate() {
        let from = |p: [f64; 3]| (0..3).map(|i| (point[i] - p[i]).powi(2)).sum::<f64>().sqrt();
        assert_eq!(point[4], (index / (32 * 1024)) as f64);
        assert!((from(center) - 10.0).abs() < 1e-4);
        assert!((from([5e5 + 0.3 * point[4], 1.0, 5e6]) - point[3]).abs() < 1e-4);
    }
}

#[test]
fn scan_refuses_bad_poses_and_options_but_takes_no_poses() {
    let folder = Folder::new();
    let scan = "scan square.obj --poses poses.csv --out a.ply";
    for (poses, cause) in
        [("1,2,3,4", "3 or 7"), ("0,0,0,0,0,0,0", "poses.csv: pose 0"), ("nan,0,0", "finite")]
    {
        folder.write("poses.csv", poses);
        assert!(folder.run(scan, 1).stderr.contains(cause), "{poses}");
    }
    for options in ["--channels 0", "--range -1", "--range nan", "--elevations 0,91"] {
        folder.run(&format!("{scan} {options}"), 2);
    }
    assert!(!folder.path("a.ply").exists());
    folder.write("poses.csv", "x,y,z\n");
    folder.run(scan, 0);
    assert!(cloud(&folder.read("a.ply")).1.is_empty());
}

#[test]
fn an_unused_vertex_has_no_say_in_the_origin() {
    let folder = Folder::new();
    let far = "v 500000 4000000.13 0\nv 500002 4000000.13 0\nv 500000 4000000.13 2\n";
    folder.write("wall.obj", format!("v 0 0 0\n{far}f 2 3 4\n"));
    folder.write("ray.csv", "500000.5,4000000.43,0.5,0,-1,0\n");
    let hits = folder.run("cast wall.obj --rays ray.csv", 0).stdout;
    let t: f64 = hits.lines().nth(1).unwrap().split(',').nth(1).unwrap().parse().unwrap();
    assert!((t - 0.3).abs() < 1e-6, "{hits}");
}

#[test]
fn columns_that_may_hold_a_rotation_are_not_dropped_in_silence() {
    let folder = Folder::new();
    let stderr = |table: &str, status| {
        folder.write("poses.csv", table);
        folder.run("scan square.obj --poses poses.csv --out cloud.ply", status).stderr
    };
    assert!(stderr("X,Y,Z,A,B,C\n0,0,1,90,0,0\n", 0).contains(r#"["A", "B", "C"] are ignored"#));
    assert!(stderr("x,y,z,theta\n0,0,1,1.57\n", 1).contains("\"theta\" is not read"));
    assert_eq!(stderr("time,x,y,z,qx,qy,qz,qw\n7,0,0,1,0,0,1,1\n", 0), "");
}
