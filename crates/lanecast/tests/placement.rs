//! Placing a model in a scene, and aiming a camera at it.

use lanecast::{ErrorKind, Origin, PlacedMesh, Pose, Ray, Scene, place_meshes, placed_corners};

type Matrix = [[f64; 4]; 4];

const TRIANGLE: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
const AXES: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

fn matrix([x, y, z]: [[f64; 3]; 3], [a, b, c]: [f64; 3]) -> Matrix {
    let [x, y, z] = [x, y, z].map(|[x, y, z]| [x, y, z, 0.0]);
    [x, y, z, [a, b, c, 1.0]]
}

fn place(vertices: [[f64; 3]; 3], matrices: &[Matrix], origin: Origin) -> Vec<PlacedMesh> {
    let placements = matrices.iter().map(|&matrix| (0, matrix));
    place_meshes([(vertices, &[[0, 1, 2]][..])], placements, origin).unwrap()
}

fn scene(placed: &[PlacedMesh]) -> Scene {
    let mut builder = Scene::builder();
    for mesh in placed {
        builder.add_instance(mesh.geometry(), mesh.transform());
    }
    builder.build().unwrap()
}

#[test]
fn invertible_placements_share_their_mesh() {
    let matrices = [0.0, 1.0, 2.0].map(|z| matrix(AXES, [0.0, 0.0, z]));
    let placed = place(TRIANGLE, &matrices, Origin::ZERO);
    let vertices = |i: usize| placed[i].geometry().as_triangles().unwrap().0.as_ptr();
    assert_eq!([vertices(1), vertices(2)], [vertices(0); 2]);
    assert!(placed.iter().zip(matrices).all(|(p, m)| p.matrix() == m && !p.is_flattened()));
}

#[test]
fn matrix_that_only_rounding_makes_invertible_is_flattened() {
    let [x, y] = [[0.1, 0.2, 0.3], [0.7, -0.3, 0.1]];
    let flat = matrix([x, y, [0, 1, 2].map(|i| x[i] + y[i])], [0.0; 3]);
    assert!(Origin::ZERO.transform(flat, Origin::ZERO).is_ok());
    let placed = place(TRIANGLE, &[flat], Origin::ZERO);
    assert!(placed[0].is_flattened());
    let hit = scene(&placed).cast(Ray::new([0.2, -0.025, 1.1], [0.0, 0.0, -1.0]));
    assert!((hit.unwrap().t() - 1.0).abs() < 1e-6);
}

#[test]
fn line_keeps_its_length_and_is_never_hit() {
    let along = [0.1, 0.7, 0.3];
    let line = matrix([along, [0.0; 3], [0.0; 3]], [0.0; 3]);
    let vertices = [[1.0, 0.0, 0.0], [3.0, 1.0, 0.0], [10.0, 0.0, 1.0]];
    let scene = scene(&place(vertices, &[line], Origin::ZERO));
    // Rounded, the three vertices span a sliver, and each of these rays touches it.
    for [x, ..] in vertices {
        let [x, y, z] = along.map(|step| (step * x) as f32);
        assert!(scene.cast(Ray::new([x, y, -1.0], [0.0, 0.0, 1.0])).is_none(), "{z}");
    }
    let mut distances = Vec::new();
    scene.distances(&[[0.1, 0.7, 0.3], [1.0, 7.0, 3.0]]).collect(&mut distances).unwrap();
    assert!(distances.iter().all(|&distance| distance < 1e-6), "{distances:?}");
}

#[test]
fn distant_flattened_copy_keeps_its_digits_under_any_origin() {
    let flat = matrix([AXES[0], AXES[1], [0.0; 3]], [5_000_000.125, 0.0, 0.0]);
    let placed = &place(TRIANGLE, &[flat], Origin::ZERO)[0];
    let corner = placed.geometry().as_triangles().unwrap().0[0];
    assert_eq!(placed.geometry_origin().to_user(corner), [5_000_000.125, 0.0, 0.0]);
}

#[test]
fn too_many_planes_are_refused_but_not_lines_or_points() {
    let faces = vec![[0, 1, 2]; 1 << 16];
    let place = |axes| {
        let placements = vec![(0, matrix(axes, [0.0; 3])); (1 << 10) + 1];
        place_meshes([(TRIANGLE, &faces[..])], placements, Origin::ZERO)
    };
    assert_eq!(place([AXES[0], AXES[1], [0.0; 3]]).unwrap_err().kind(), ErrorKind::LimitExceeded);
    for axes in [[AXES[0], [0.0; 3], [0.0; 3]], [[0.0; 3]; 3]] {
        assert_eq!(place(axes).unwrap()[1 << 10].geometry().len(), faces.len());
    }
}

#[test]
fn bad_placement_is_named() {
    let (good, flat) = (matrix(AXES, [0.0; 3]), matrix([AXES[0]; 3], [0.0; 3]));
    let projective = [flat[0], flat[1], [0.0, 0.0, 0.0, 1.0], flat[3]];
    for (mesh, matrix, face, cause) in [
        (1, good, [0, 1, 2], "names mesh 1"),
        (0, matrix([[f64::NAN; 3]; 3], [0.0; 3]), [0, 1, 2], "finite"),
        (0, projective, [0, 1, 2], "bottom row"),
        (0, flat, [0, 1, 3], "vertex 3"),
    ] {
        let error = place_meshes([(TRIANGLE, &[face][..])], [(mesh, matrix)], Origin::ZERO);
        let message = error.unwrap_err().to_string();
        assert!(message.starts_with("placement 0: ") && message.contains(cause), "{message}");
    }
}

#[test]
fn only_meshes_with_vertices_have_corners() {
    let placements = [0, 1, 2].map(|mesh| (mesh, matrix(AXES, [0.0, 0.0, 5.0])));
    let corners = Vec::from_iter(placed_corners([vec![], TRIANGLE.to_vec()], placements));
    assert_eq!((corners.len(), corners[0], corners[7]), (8, [0.0, 0.0, 5.0], [1.0, 1.0, 5.0]));
}

#[test]
fn look_at_matrix_keeps_f64_and_rounds_to_the_pose() {
    let far = Pose::look_at_matrix([5e6 + 0.01, 0.0, 0.0], [5e6, 0.0, 0.0], AXES[1]).unwrap();
    assert_eq!(far, matrix([[0.0, 0.0, -1.0], AXES[1], AXES[0]], [5e6 + 0.01, 0.0, 0.0]));

    let wide = Pose::look_at_matrix([1.0, 2.0, 3.0], [0.0; 3], AXES[1]).unwrap();
    let pose = Pose::look_at([1.0, 2.0, 3.0], [0.0; 3], [0.0, 1.0, 0.0]).unwrap();
    assert_eq!(pose.axes(), [0, 1, 2].map(|i| [0, 1, 2].map(|j| wide[i][j] as f32)));

    for size in [1e-300, 1e300] {
        let extreme = Pose::look_at_matrix([0.0, 0.0, size], [0.0; 3], [0.0, size, 0.0]);
        assert_eq!(extreme.unwrap(), matrix(AXES, [0.0, 0.0, size]));
    }
    assert!(Pose::look_at_matrix([f64::MAX; 3], [f64::MIN; 3], AXES[1]).is_err());
}

#[test]
fn default_up_is_never_along_the_line_of_sight() {
    assert_eq!(Pose::default_up([1.0, 5.0, 0.0], [0.0; 3]), [0.0, 1.0, 0.0]);
    assert_eq!(Pose::default_up([1.0, 5.0, 2.0], [1.0, 0.0, 2.0]), [0.0, 0.0, -1.0]);
}

#[test]
fn an_unused_vertex_has_no_say_in_the_origin_of_its_mesh() {
    let far = TRIANGLE.map(|[x, y, _]| [x, y, 4e6 + 0.13]);
    let vertices = [far[0], far[1], far[2], [0.0; 3]];
    let back = matrix(AXES, [0.0, 0.0, -4e6]);
    let placed = place_meshes([(vertices, &[[0, 1, 2]][..])], [(0, back)], Origin::ZERO).unwrap();
    let hit = scene(&placed).cast(Ray::new([0.25, 0.25, 0.0], [0.0, 0.0, 1.0]));
    assert_eq!(hit.unwrap().t(), 0.13);
}

#[test]
fn a_singular_matrix_that_was_saved_at_five_decimals_is_flattened() {
    // The third axis is the sum of the others, but for the last digit.
    let axes = [[0.33333, 0.66667, 0.0], [0.33333, 0.0, 0.66667], [0.66667, 0.66667, 0.66667]];
    assert!(place(TRIANGLE, &[matrix(axes, [0.0; 3])], Origin::ZERO)[0].is_flattened());
    let thin = matrix([AXES[0], AXES[1], [0.0, 0.0, 1e-9]], [0.0; 3]);
    assert!(!place(TRIANGLE, &[thin], Origin::ZERO)[0].is_flattened());
}
