//! OBJ, PLY and STL files as exporters write them, and broken ones.

use lanecast_io::{Mesh, Model};

type Corners = [[f32; 3]; 3];
const TRIANGLE: Corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";
const FACET: &str =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";
const PLY: &str = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\n\
    property float z\nelement face 1\nproperty list uchar int vertex_indices\nend_header\n\
    0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, bytes).unwrap();
    Model::load(path).map(|model| model.meshes()[0].clone()).map_err(|error| error.to_string())
}

fn corners(name: &str, bytes: impl AsRef<[u8]>) -> Vec<Corners> {
    let mesh = load(name, bytes).unwrap();
    mesh.triangles().iter().map(|t| t.map(|index| mesh.vertices()[index as usize])).collect()
}

#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, cause: &str) {
    let message = load(name, bytes).unwrap_err();
    assert!(message.contains(name) && message.contains(cause), "{message}");
}

fn binary_stl(count: u32, held: usize) -> Vec<u8> {
    let mut facet = vec![0; 12];
    facet.extend(TRIANGLE.as_flattened().iter().flat_map(|x| x.to_le_bytes()));
    facet.extend([0, 0]);
    [format!("{:80}", "solid part").as_bytes(), &count.to_le_bytes(), &facet.repeat(held)].concat()
}

#[test]
fn obj_negative_indices_count_back_from_their_own_line() {
    let text = format!("{VERTICES}f -3 -2 -1\n{VERTICES}f -3/1 -2//1 -1/1/1\nf 1 5/2 -1\n");
    assert_eq!(load("a.obj", text).unwrap().triangles(), [[0, 1, 2], [3, 4, 5], [0, 4, 5]]);
}

#[test]
fn obj_decoration_changes_nothing() {
    let text = b"\xef\xbb\xbfv\t0 0 0 1 0.5 0\r\n# caf\xe9 \\\r\nv 1 \\\r\n 0 0\r\n\
        mtllib C:\\absent.mtl\r\no part\\\r\nv 0 1 0 # top\r\nvn 0 \\\r\n0 1\r\nf 1 2 \\\r\n3";
    assert_eq!(corners("a.OBJ", text), [TRIANGLE]);
}

#[test]
fn concave_face_is_covered_exactly_from_any_corner_and_in_either_winding() {
    let mut u = [[0, 0], [1, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]];
    for sign in [1.0, -1.0] {
        for _ in 0..u.len() {
            let vertices: String = u.iter().map(|[x, y]| format!("v {x} {y} 5\n")).collect();
            let triangles = corners("u.obj", vertices + "f 1 2 3 4 5 6 7 8 9");
            let area = |[a, b, c]: &Corners| {
                sign * ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])) / 2.0
            };
            assert_eq!(triangles.len(), 7);
            assert!(triangles.iter().all(|t| area(t) >= 0.0));
            assert_eq!(triangles.iter().map(area).sum::<f32>(), 7.0);
            assert!(triangles.as_flattened().contains(&[1.0, 0.0, 5.0]));
            u.rotate_left(1);
        }
        u.reverse();
    }
}

#[test]
fn triangles_lead_back_to_their_faces() {
    let mesh = load("a.obj", format!("{VERTICES}v 1 1 0\nf 1 2 3\nf 1 2 4 3\nf 1 2 3")).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 4].map(|t| mesh.polygon_of(t)),
        [Some(0), Some(1), Some(1), Some(2), None]
    );
}

#[test]
fn distant_positions_keep_their_precision() {
    let mesh = load("a.obj", "v 1 2 3\nv 5000000.01 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    assert_eq!(mesh.vertices()[1], [5e6, 0.0, 0.0]);
    let precise: Vec<_> = mesh.precise_vertices().collect();
    assert_eq!(precise, [[1.0, 2.0, 3.0], [5_000_000.01, 0.0, 0.0], [0.0, 1.0, 0.0]]);
}

#[test]
fn broken_obj_is_refused_with_its_line() {
    for (line, cause) in [
        ("f 1 2 4", "line 4: vertex 4 does not exist"),
        ("f 0 1 2", "line 4: vertex 0"),
        ("f -4 1 2", "line 4: vertex -4"),
        ("f 1 2", "line 4: 2 corners"),
        ("v 1 2", "line 4: 2 coordinates"),
        ("v 1,5 2 3", "line 4: \"1,5\" is not a number"),
        ("v nan 2 3\nf 1 2 4", "line 4: the coordinate NaN"),
        ("v1 2 3", "line 4: \"v1\""),
        ("", "no faces"),
    ] {
        assert_refused("a.obj", format!("{VERTICES}{line}"), cause);
    }
    assert_refused("a.obj", "not a mesh", "line 1");
}

#[test]
fn mesh_without_rows_is_valid() {
    assert!(corners("a.obj", "# nothing\n").is_empty());
    assert!(corners("a.stl", "solid a\nendsolid a\n").is_empty());
    assert!(corners("a.stl", binary_stl(0, 0)).is_empty());
    assert!(corners("a.ply", "ply\nformat ascii 1.0\nelement vertex 0\nend_header\n").is_empty());
}

#[test]
fn content_wins_over_the_extension() {
    assert_eq!(corners("a.stl", PLY), [TRIANGLE]);
    assert_eq!(corners("a.ply", format!("{VERTICES}f 1 2 3")), [TRIANGLE]);
    assert_eq!(corners("a.obj", binary_stl(1, 1)), [TRIANGLE]);
}

#[test]
fn binary_stl_may_begin_with_solid_and_end_with_padding() {
    for tail in [&[][..], b"\n", &[0; 100], b"endsolid part"] {
        assert_eq!(corners("a.stl", [&binary_stl(2, 2), tail].concat()), [TRIANGLE; 2]);
    }
}

#[test]
fn text_stl_may_have_several_solids_in_upper_case_or_one_line() {
    let text = format!("solid vertex one\n{FACET}endsolid\nsolid\n{FACET}endsolid two\n");
    for text in [text.to_uppercase(), text.replace('\n', " "), text + "\0\0"] {
        assert_eq!(corners("a.stl", text), [TRIANGLE; 2]);
    }
}

#[test]
fn stl_with_missing_or_uncounted_facets_is_refused() {
    assert_refused("a.stl", binary_stl(u32::MAX, 2), "ends after 2");
    assert_refused("a.stl", binary_stl(0, 2), "holds 2");
    assert_refused("a.stl", format!("solid\n{FACET}"), "ends before");
}

#[test]
fn binary_ply_is_read_in_either_order_with_any_types_and_line_ending() {
    // The first byte of the body is a line feed.
    for (order, ending) in [("little", "\n"), ("big", "\r\n"), ("little", "\r")] {
        let header = format!(
            "ply\nformat binary_{order}_endian 1.0\ncomment end_header\nelement note 1\n\
             property list uchar uchar text\nelement face 1\n\
             property list ushort uint vertex_index\nproperty uchar red\nelement vertex 3\n\
             property double z\nproperty float y\nproperty short x\nend_header\n"
        );
        let mut bytes = header.replace('\n', ending).into_bytes();
        let mut put = |little: &[u8]| match order {
            "big" => bytes.extend(little.iter().rev()),
            _ => bytes.extend(little),
        };
        put(&[b'\n'; 11]);
        put(&3u16.to_le_bytes());
        (0..3u32).for_each(|index| put(&index.to_le_bytes()));
        put(&[255]);
        for [x, y, z] in TRIANGLE {
            put(&f64::from(z).to_le_bytes());
            put(&y.to_le_bytes());
            put(&(x as i16).to_le_bytes());
        }
        assert_eq!(corners("a.ply", &bytes), [TRIANGLE]);
        assert_refused("a.ply", &bytes[..bytes.len() - 1], "vertex 2: the file ends");
    }
}

#[test]
fn ply_strips_keep_one_winding() {
    let text = PLY.replace("face", "tristrips").replace("3 0 1 2", "8 0 1 2 0 -1 2 1 0");
    assert_eq!(load("a.ply", text).unwrap().triangles(), [[0, 1, 2], [2, 1, 0], [2, 1, 0]]);
}

#[test]
fn broken_ply_is_refused_with_its_place() {
    for (from, to, cause) in [
        ("3 0 1 2", "3 0 1 3", "line 13: vertex 3 does not exist"),
        ("1 0 0\n", "1 0\n", "line 11: fewer values"),
        ("vertex 3", "vertex 4000000000", "line 13: more values"),
        ("face 1", "face 2", "the file ends"),
        ("face 1", "face 0", "a count in the header is wrong"),
        ("float z", "float w", "no property \"z\""),
    ] {
        assert_refused("a.ply", PLY.replace(from, to), cause);
    }
    assert_refused("a.ply", PLY.replace("face 1", "face 0").replace("3 0 1 2", ""), "no faces");
}

#[test]
fn off_dialects_give_the_same_mesh() {
    let body = "0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
    for header in ["OFF\n3 1 0\n", "OFF3 1 0\n", "# a\n\noff 3 1\n", "OFF# a\n# b\n3 1 3 # c\n"] {
        assert_eq!(corners("a.obj", format!("{header}{body}")), [TRIANGLE], "{header}");
    }
    assert_eq!(corners("a.OFF", format!("3 1 0\n{body}")), [TRIANGLE]);
    let coloured =
        "\u{feff}COFF3 1 0\r\n0 0 0 9 9 9 1\r\n1\t0 0 9 9 9 1\r\n0 1 0 9 9 9 1\r\n3 0 1 2 .5 0 0";
    assert_eq!(corners("a", coloured), [TRIANGLE]);
}

#[test]
fn broken_off_is_refused_with_its_line() {
    for (from, to, cause) in [
        ("3 0 1 2", "3 0 1 3", "line 6: vertex 3 does not exist"),
        ("3 0 1 2", "4 0 1 2", "line 6: 3 corners; the face claims 4"),
        ("1 0 0\n", "1 0\n", "line 4: 2 coordinates"),
        ("3 1 0", "3 2 0", "line 6: the file ends after 1 of 2 faces"),
        ("3 1 0", "3 0 0", "line 6: data follows the last face"),
        ("3 1 0", "2 2 0", "line 5: a face without corners"),
        ("3 1 0", "4 0 0", "no faces"),
        ("OFF", "4OFF", "line 1: \"4OFF\" is not read"),
        ("OFF", "OFF BINARY", "line 1: binary OFF"),
    ] {
        let text = "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n";
        assert_refused("a.off", text.replace(from, to), cause);
    }
}

#[test]
fn ply_and_off_polygons_are_split_like_those_of_obj() {
    let points = "2 0 0\n1 1 0\n2 2 0\n0 1 0\n";
    let obj: String = points.lines().map(|point| format!("v {point}\n")).collect();
    let expected = corners("a.obj", obj + "f 1 2 3 4");
    assert!(expected.iter().all(|triangle| triangle.contains(&[1.0, 1.0, 0.0])));
    let header = PLY[..PLY.find("0 0 0").unwrap()].replace("vertex 3", "vertex 4");
    assert_eq!(corners("a.ply", format!("{header}{points}4 0 1 2 3")), expected);
    assert_eq!(corners("a.off", format!("OFF 4 1 0\n{points}4 0 1 2 3")), expected);
}

#[test]
fn binary_stl_header_may_look_like_another_format() {
    for start in ["OFF ", "{part}", "glTF export", "ply "] {
        let mut bytes = [&binary_stl(1, 1)[..], b"\n"].concat();
        bytes[..start.len()].copy_from_slice(start.as_bytes());
        assert_eq!(corners("a.stl", bytes), [TRIANGLE], "{start}");
    }
}

fn one_face(points: &[[f64; 2]]) -> String {
    let vertices: String = points.iter().map(|[x, y]| format!("v {x} {y} 0\n")).collect();
    (1..=points.len()).fold(vertices + "f", |text, number| text + &format!(" {number}"))
}

fn comb(teeth: u32) -> Vec<[f64; 2]> {
    let tooth = |x: f64| [[x, 1.0], [x, 9000.0], [x + 1.0, 9000.0], [x + 1.0, 1.0]];
    let back = [[f64::from(2 * teeth), 0.0], [0.0, 0.0]];
    (0..teeth).flat_map(|i| tooth(f64::from(2 * i))).chain(back).collect()
}

#[test]
fn huge_concave_faces_are_covered_exactly() {
    let arm = |offset: f64| {
        (0..100_000).map(move |i| {
            let angle = f64::from(i) / 20.0;
            [angle.cos(), angle.sin()].map(|x| (x * (angle + offset) * 1000.0).round())
        })
    };
    let spiral: Vec<_> = arm(3.0).chain(arm(1.0).rev()).collect();
    let mut sideways: Vec<_> = comb(50_000).into_iter().map(|[x, y]| [y, x]).collect();
    // Outlines from maps end with their first corner.
    sideways.push(sideways[0]);
    for points in [comb(50_000), sideways, spiral] {
        let area = |corners: [u32; 3]| {
            let [a, b, c] = corners.map(|index| points[index as usize].map(|x| x as i64));
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        let whole: i64 = (2..points.len() as u32).map(|i| area([0, i - 1, i])).sum();
        let mesh = load("a.obj", one_face(&points)).unwrap();
        assert_eq!(mesh.triangles().len(), points.len() - 2);
        assert!(mesh.triangles().iter().all(|&t| area(t) * whole.signum() >= 0));
        assert_eq!(mesh.triangles().iter().map(|&t| area(t)).sum::<i64>(), whole);
    }
}

#[test]
fn face_that_crosses_itself_is_split_up_to_a_limit() {
    let crossed = |teeth| {
        let mut points = comb(teeth);
        points.swap(5, 10);
        one_face(&points)
    };
    assert_eq!(load("a.obj", crossed(100)).unwrap().triangles().len(), 400);
    assert_refused("a.obj", crossed(5000), "face 0: its 20002 corners are past the limit of 16384");
}

#[test]
fn uncounted_stl_facets_are_refused_whatever_trails_them() {
    for tail in [&b"\n"[..], &[0; 100], b"endsolid part"] {
        for count in [0, 1] {
            let cause = format!("claims {count} triangles, but the file holds");
            assert_refused("a.stl", [&binary_stl(count, 2), tail].concat(), &cause);
        }
    }
    let noise: Vec<u8> = (0..=255).collect();
    assert_eq!(corners("a.stl", [binary_stl(2, 2), noise].concat()), [TRIANGLE; 2]);
}

#[test]
fn obj_that_calls_another_file_is_refused() {
    assert_refused("a.obj", format!("{VERTICES}f 1 2 3\ncall b.obj"), "line 5: \"call\"");
}

#[test]
fn turned_comb_is_covered_although_its_corners_are_only_nearly_in_line() {
    for angle in [1e-17, 1e-9, 0.3, std::f64::consts::FRAC_PI_2, 2.0, std::f64::consts::PI] {
        let (sin, cos) = f64::sin_cos(angle);
        let straight = comb(5000);
        let turn = |&[x, y]: &[f64; 2]| [x * cos - y * sin, x * sin + y * cos];
        let mesh = load("a.obj", one_face(&Vec::from_iter(straight.iter().map(turn)))).unwrap();
        let area = |corners: &[u32; 3]| {
            let [a, b, c] = corners.map(|index| straight[index as usize]);
            ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).abs() / 2.0
        };
        let (teeth, back) = (5000.0 * 8999.0, (9999.0 + 10_000.0) / 2.0);
        assert_eq!(mesh.triangles().iter().map(area).sum::<f64>(), teeth + back, "{angle}");
    }
}

#[test]
fn stl_keywords_may_be_split_or_joined() {
    let facet = FACET.replace("end", "End ").replace("outer loop", "outerloop");
    let text = format!("solid a\n{facet}{facet}end solid a\n");
    for text in [text.replace('\n', " "), text] {
        assert_eq!(corners("a.stl", text), [TRIANGLE; 2]);
    }
}

#[test]
fn short_obj_face_is_passed_over_and_keeps_its_number() {
    let mesh = load("a.obj", format!("{VERTICES}f 1 2\nf 3\nf 1 2 3\nf 2 3\n")).unwrap();
    assert_eq!((mesh.triangles(), mesh.polygon_of(0)), (&[[0, 1, 2]][..], Some(2)));
}

#[test]
fn unused_ply_property_may_have_any_type_or_name() {
    let header = |format: &str, extra: &str| {
        let header = &PLY[..PLY.find("0 0 0").unwrap()];
        header
            .replace("ascii", format)
            .replace("property float x", &format!("property {extra}\nproperty float x"))
    };
    let binary = |extra, size| {
        let vertex = |v: [f32; 3]| [vec![7; size], v.map(f32::to_le_bytes).concat()].concat();
        let face = [vec![3], [0, 1, 2].map(i32::to_le_bytes).concat()].concat();
        [header("binary_little_endian", extra).into(), TRIANGLE.map(vertex).concat(), face].concat()
    };
    let body = "7 0 0 0\n7 1 0 0\n7 0 1 0\n3 0 1 2\n";
    for (extra, size) in [("float16 w", 2), ("half w", 2), ("float Y", 4), ("uchar y scale", 1)] {
        assert_eq!(corners("a.ply", header("ascii", extra) + body), [TRIANGLE], "{extra}");
        assert_eq!(corners("a.ply", binary(extra, size)), [TRIANGLE], "{extra}");
    }
    assert_eq!(corners("a.ply", header("ascii", "token w") + body), [TRIANGLE]);
    assert_refused("a.ply", binary("token w", 4), "\"token\" is not a PLY type, so its size");
    assert_refused("a.ply", header("ascii", "float y") + body, "a second property \"y\"");
    assert_refused("a.ply", PLY.replace("float y", "half y"), "\"half\" is not a PLY type");
    assert_eq!(corners("a.ply", PLY.replace("float y", "float Y")), [TRIANGLE]);
}

#[test]
fn archive_is_refused_with_advice_that_suits_it() {
    assert_refused("a.3MF", b"PK\x03\x04\0\0", "its archive is cut short");
    assert_refused("a", b"PK\x03\x04\0\x003D/3dmodel.model", "its archive is cut short");
    assert_refused("a.zip", b"PK\x03\x04\0\0part.stl", "unpack it first");
}

#[test]
fn bounds_leave_out_unused_vertices() {
    let mesh = load("a.obj", format!("{VERTICES}v 9 9 9\nf 1 2 3")).unwrap();
    assert_eq!(mesh.bounds(), Some([[0.0; 3], [1.0, 1.0, 0.0]]));
    assert_eq!(load("a.obj", "# nothing").unwrap().bounds(), None);
}

#[test]
fn vertex_that_is_not_finite_matters_only_to_a_face_that_uses_it() {
    let header = PLY.split("end_header").next().unwrap().replace("vertex 3", "vertex 4");
    for gap in ["nan nan nan", "0 inf 0", "1e39 0 0"] {
        for (name, text, first, line) in [
            ("a.obj", format!("v {gap}\nv 5 5 5.1\nv 6 5 5\nv 5 7 5\nf 2 3 "), 1, 1),
            ("a.off", format!("OFF\n4 1\n{gap}\n5 5 5.1\n6 5 5\n5 7 5\n3 1 2 "), 0, 3),
            ("a.ply", format!("{header}end_header\n{gap}\n5 5 5.1\n6 5 5\n5 7 5\n3 1 2 "), 0, 10),
        ] {
            let mesh = load(name, format!("{text}{}\n", first + 3)).unwrap();
            assert_eq!(mesh.triangles(), [[1, 2, 3]]);
            assert_eq!(mesh.bounds(), Some([[5.0, 5.0, 5.0], [6.0, 7.0, 5.1]]));
            assert_eq!(mesh.precise_vertices().next(), Some([5.0, 5.0, 5.1]));
            assert_refused(
                name,
                format!("{text}{first}\n"),
                &format!("line {line}: the coordinate"),
            );
        }
    }
}

#[test]
fn off_face_may_wrap_anywhere() {
    let start = "OFF\n4 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
    for breaks in 0..16 {
        let gap = |i: usize| if breaks >> i & 1 == 1 { "\n" } else { " " };
        let face = format!("4{}0{}1{}2{}3 255 0 0\n", gap(0), gap(1), gap(2), gap(3));
        let mesh = load("a.off", format!("{start}{face}3 3 2 1\n")).unwrap();
        assert_eq!(mesh.triangles(), [[0, 1, 2], [0, 2, 3], [3, 2, 1]]);
    }
    assert_refused("a.off", format!("{start}4 0 1 2\n3 3 2 1\n"), "ends after 1 of 2 faces");
}

#[test]
fn colour_of_a_face_in_text_ply_may_differ_from_its_header() {
    let colour = "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header";
    for rest in ["9 1 0.5 0 1 0.5 0 1 0.5 0 ", "255 0 0", "255 0 0 255"] {
        let text = PLY.replace("end_header", colour).replace("3 0 1 2", &format!("3 0 1 2 {rest}"));
        assert_eq!(corners("a.ply", text), [TRIANGLE]);
    }
    assert_refused("a.ply", PLY.replace("3 0 1 2", "3 0 1 2 0"), "more values");
}
