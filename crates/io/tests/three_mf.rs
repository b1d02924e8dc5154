//! 3MF files.

mod common;

use common::{MESH, archive, model};
use lanecast_io::Model;

fn load(attributes: &str, objects: &str) -> Result<Model, String> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, archive(model(attributes, objects).as_bytes())).unwrap();
    Model::load(&file).map_err(|error| error.to_string())
}

/// Checks where a placement puts the second vertex of its mesh.
#[track_caller]
fn assert_placed(model: &Model, placement: usize, expected: [f64; 3]) {
    let placement = model.placements()[placement];
    let [x, y, z] = model.meshes()[placement.mesh()].vertices()[1].map(f64::from);
    let [a, b, c, d] = placement.matrix();
    let found = [0, 1, 2].map(|i| a[i] * x + b[i] * y + c[i] * z + d[i]);
    assert!((0..3).all(|i| (found[i] - expected[i]).abs() < 1e-12), "{found:?}");
}

#[test]
fn lengths_become_metres() {
    let object = format!(r#"<object id="1">{MESH}</object>"#);
    for (unit, metres) in [("", 0.01), ("unit='inch'", 0.254), ("unit='meter'", 10.0)] {
        assert_placed(&load(unit, &object).unwrap(), 0, [metres, 0.0, 0.0]);
    }
}

#[test]
fn a_project_has_other_parts_with_their_units_and_a_slicers_names() {
    let model =
        Model::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/seeds/three_mf/project.3mf"))
            .unwrap();
    assert_eq!(model.placements().len(), 2);
    assert_placed(&model, 0, [0.2, 0.2, 0.5]);
    assert_placed(&model, 1, [0.01, 0.0, 0.0]);
    assert_eq!([0, 1].map(|i| model.part_name(i, 0)), [Some("Arm"), Some("Nut & bolt")]);
}

#[test]
fn nested_components_share_a_mesh_and_inherit_a_name() {
    let objects = format!(
        r#"<object id="3">{MESH}</object>
        <object id="2"><components><component objectid="3" transform="1 0 0 0 1 0 0 0 1 5 0 0"/></components></object>
        <object id="1" name="pair"><components><component objectid="3"/>
        <component objectid="2" transform="0 1 0 -1 0 0 0 0 1 0 0 1"/></components></object>"#
    );
    let model = load("unit='meter'", &objects).unwrap();
    assert_eq!((model.meshes().len(), model.part_name(1, 0)), (1, Some("pair")));
    assert_placed(&model, 0, [10.0, 0.0, 0.0]);
    assert_placed(&model, 1, [0.0, 15.0, 1.0]);
}

#[test]
fn a_broken_model_is_refused_with_its_cause() {
    let object = format!(r#"<object id="1">{MESH}</object>"#);
    let lattice = "xmlns:b='http://schemas.microsoft.com/3dmanufacturing/beamlattice/2017/02' requiredextensions='b'";
    for (attributes, objects, cause) in [
        ("unit='furlong'", object.clone(), "not a 3MF unit"),
        (lattice, object.clone(), "needs the extension \"beamlattice"),
        ("", object.repeat(2), "two objects have the id 1"),
        (
            "",
            object.replace("v3=\"2", "v3=\"3"),
            "object 1: \"3d/3dmodel.model\": vertex 3 does not",
        ),
        ("", object.replace("x=\"10", "x=\"1,5"), "\"1,5\" is not a number"),
        ("", object.replace("x=\"10", "x=\"nan"), "not a finite"),
        ("", object.replace("</mesh>", ""), "not well-formed XML"),
        ("", String::new(), "object 1 does not exist"),
        ("", "<object id='1'/>".into(), "no triangles"),
    ] {
        let message = load(attributes, &objects).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
