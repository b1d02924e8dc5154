//! The names of parts in OBJ and STL files, as people save them.

use lanecast_io::Model;

const VERTICES: &[u8] = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";
const FACET: &str =
    "facet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\nvertex 0 1 0\nendloop\nendfacet\n";

fn load(bytes: impl AsRef<[u8]>) -> Model {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    Model::load(&file).unwrap()
}

fn obj(statements: impl AsRef<[u8]>) -> Model {
    load([VERTICES, statements.as_ref()].concat())
}

/// The name of each triangle, or "-".
fn names(model: &Model) -> Vec<&str> {
    let triangles = 0..model.meshes()[0].triangles().len() as u32;
    triangles.map(|triangle| model.part_name(0, triangle).unwrap_or("-")).collect()
}

#[test]
fn obj_groups_are_runs_of_triangles_that_may_come_again() {
    let model = obj("f 1 2 3\ng a\nf 1 2 3 4\ng unused\ng a\nf 1 2 3\ng b\nf 1 2\nf 1 2 3\n\
        g\nf 1 2 3\ng a\nf 1 2 3\ng last\n");
    assert_eq!(names(&model), ["-", "a", "a", "a", "b", "-", "a"]);
    assert_eq!(
        Vec::from_iter(model.parts(0)),
        [("a", 1..3), ("a", 3..4), ("b", 4..5), ("a", 6..7)]
    );
    assert_eq!((model.part_name(0, 7), model.part_name(1, 0)), (None, None));
    assert_eq!(model.parts(1).count() + model.parts(usize::MAX).count(), 0);
}

#[test]
fn an_obj_group_is_named_within_its_object() {
    let statements = ["o car", "g wheel", "g default", "g car", "g wheel\no van", "o", "g door"];
    let model = obj(statements.map(|line| format!("{line}\nf 1 2 3\n")).concat());
    assert_eq!(names(&model), ["car", "car/wheel", "car", "car", "van", "-", "door"]);
}

#[test]
fn obj_names_are_read_as_they_were_meant() {
    for (line, name) in [
        (&b" o\tleft  door \t"[..], "left  door"),
        ("g Tür 扉".as_bytes(), "Tür 扉"),
        (b"g T\xfcr \x96 2", "Tür – 2"),
        (b"G Bolt #3", "Bolt #3"),
        (b"g Group#1 # the first", "Group#1"),
        (b"g # none", "-"),
        (b"\xef\xbb\xbfo joined", "joined"),
    ] {
        for ending in [&b"\n"[..], b"\r\n", b"\r"] {
            assert_eq!(names(&obj([line, ending, b"f 1 2 3", ending].concat())), [name]);
        }
    }
    let wide = "\u{feff}o Tür\r\nv 0 0 0\r\nf 1 1 1\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(names(&load(Vec::from_iter(wide))), ["Tür"]);
}

#[test]
fn a_long_name_is_cut_between_characters() {
    assert_eq!(names(&obj(format!("o {}\nf 1 2 3\n", "扉".repeat(999)))), ["扉".repeat(341)]);
}

#[test]
fn each_solid_of_a_text_stl_has_its_name() {
    let text = format!(
        "solid left door\n{FACET}{FACET}endsolid left door\nsolid\n{FACET}endsolid\n\
         solid empty\nendsolid\n  SOLID  solid Tür \n{FACET}end solid\n"
    );
    for ending in ["\n", "\r\n", " "] {
        let model = load(text.replace('\n', ending));
        assert_eq!(names(&model), ["left door", "left door", "-", "solid Tür"], "{ending:?}");
    }
    let latin = [b"solid facet caf\xe9\n", FACET.as_bytes(), b"endsolid"].concat();
    assert_eq!(names(&load(latin)), ["facet café"]);
}

#[test]
fn the_header_of_a_binary_stl_is_not_a_name() {
    let header = format!("{:80}", "solid part");
    assert_eq!(names(&load([header.as_bytes(), &1u32.to_le_bytes(), &[0; 50]].concat())), ["-"]);
}
