//! One scene with every kind of geometry, made through both surfaces.

use fastrand::Rng;
use lanecast::{Filter, Geometry, Scene, Transform};
use lanecast_c::*;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

pub struct World {
    pub rust: Scene,
    pub c: Box<lanecast_scene>,
    pub shapes: Vec<(Geometry, Box<lanecast_geometry>)>,
    pub rng: Rng,
}

pub const MESH: usize = 0;
pub const CAPSULES: usize = 3;
pub const HULL: usize = 5;
pub const PLANES: usize = 6;

impl World {
    pub fn new() -> Self {
        let mut rng = Rng::with_seed(1);
        // Every kind reads the start of each of these rows, which are 32 bytes apart.
        let row = |_| {
            let ([x, y, z], size) = (point(&mut rng, 3.0), 0.25 + rng.f32());
            [x, y, z, x.max(0.0) + size, y + size, z + 2.0 * size, 0.3 * size, f32::NAN]
        };
        let rows: Vec<[f32; 8]> = (0..12).map(row).collect();
        let faces: Vec<[u32; 3]> = (0..10).map(|i| [i, i + 1, i + 2]).collect();
        fn starts<const N: usize>(rows: &[[f32; 8]]) -> Vec<[f32; N]> {
            rows.iter().map(|row| *row.first_chunk().unwrap()).collect()
        }
        let first = rows.as_ptr().cast();
        let c = |make: unsafe extern "C" fn(_, _, _, _) -> _, count| {
            made(|out| unsafe { make(first, count, 32, out) })
        };
        let mesh = made(|out| unsafe {
            lanecast_geometry_triangles(first, 12, 32, faces.as_ptr().cast(), 10, out)
        });
        let shapes = [
            (Geometry::triangles(&starts::<3>(&rows), &faces), mesh),
            (Geometry::spheres(&starts::<4>(&rows[..2])), c(lanecast_geometry_spheres, 2)),
            (Geometry::boxes(&starts::<6>(&rows[..5])), c(lanecast_geometry_boxes, 5)),
            (Geometry::capsules(&starts::<7>(&rows[..2])), c(lanecast_geometry_capsules, 2)),
            (Geometry::cylinders(&starts::<7>(&rows)), c(lanecast_geometry_cylinders, 12)),
            (Geometry::hull(&starts::<3>(&rows[..6])), c(lanecast_geometry_hull, 6)),
            (Geometry::planes(&starts::<4>(&rows[..1])), c(lanecast_geometry_planes, 1)),
        ];
        let shapes: Vec<_> = shapes.into_iter().map(|(rust, c)| (rust.unwrap(), c)).collect();

        let (mut rust, mut builder) =
            (Scene::builder(), made(|out| unsafe { lanecast_builder_new(out) }));
        for (i, (own, handle)) in shapes.iter().enumerate() {
            let (matrix, mut id) = (sheared(point(&mut rng, 6.0)), u32::MAX);
            let (expected, matrix) = match i % 3 {
                0 => (rust.add(own), null()),
                _ => (
                    rust.add_instance(own, Transform::from_matrix(matrix).unwrap()),
                    matrix.as_ptr().cast(),
                ),
            };
            ok(unsafe {
                lanecast_builder_add(Some(&mut builder), Some(handle), matrix, Some(&mut id))
            });
            assert_eq!(id, expected);
            rust.set_mask(id, 1 << (id % 3)).unwrap();
            ok(lanecast_builder_set_mask(Some(&mut builder), id, 1 << (id % 3)));
        }
        let before = made(|out| unsafe { lanecast_builder_build(Some(&builder), out) });
        lanecast_builder_free(Some(builder));

        let (mut edit, matrix) =
            (made(|out| unsafe { lanecast_scene_edit(Some(&before), out) }), sheared([1.0; 3]));
        lanecast_scene_free(Some(before));
        let (mut extra, moved) = (0, starts::<3>(&rows).into_iter().rev().collect::<Vec<_>>());
        unsafe {
            ok(lanecast_builder_add(Some(&mut edit), Some(&shapes[1].1), null(), Some(&mut extra)));
            ok(lanecast_builder_set_transform(Some(&mut edit), 2, matrix.as_ptr().cast()));
            ok(lanecast_builder_set_vertices(Some(&mut edit), 0, moved.as_ptr().cast(), 12, 0));
        }
        ok(lanecast_builder_remove(Some(&mut edit), extra));
        ok(lanecast_builder_set_group(Some(&mut edit), 1, 4));
        rust.set_transform(2, Transform::from_matrix(matrix).unwrap()).unwrap();
        rust.set_vertices(0, &moved).unwrap();
        rust.set_group(1, 4).unwrap();
        let mut c = made(|out| unsafe { lanecast_builder_build(Some(&edit), out) });

        let (mut edit, matrix) =
            (made(|out| unsafe { lanecast_scene_edit(Some(&c), out) }), sheared([0.5; 3]));
        ok(unsafe { lanecast_builder_set_transform(Some(&mut edit), 2, matrix.as_ptr().cast()) });
        ok(lanecast_scene_apply(Some(&mut c), Some(edit)));
        rust.set_transform(2, Transform::from_matrix(matrix).unwrap()).unwrap();
        Self { rust: rust.build().unwrap(), c, shapes, rng }
    }

    /// No filter, and then two, as both surfaces say them.
    pub fn views(&self) -> [(Scene, lanecast_options); 3] {
        [
            (self.rust.clone(), options()),
            (
                self.rust.filtered(Filter::new().mask(6)),
                lanecast_options { flags: LANECAST_USE_MASK, mask: 6, ..options() },
            ),
            (
                self.rust.filtered(Filter::new().ignore(4)),
                lanecast_options {
                    flags: LANECAST_USE_IGNORE,
                    ignore: 4,
                    threads: 1,
                    backend: LANECAST_BACKEND_SCALAR,
                    ..options()
                },
            ),
        ]
    }

    pub fn points(&mut self, count: usize, size: f32) -> Vec<[f32; 3]> {
        (0..count).map(|_| point(&mut self.rng, size)).collect()
    }
}

fn point(rng: &mut Rng, size: f32) -> [f32; 3] {
    [(); 3].map(|()| size * (2.0 * rng.f32() - 1.0))
}

fn sheared([x, y, z]: [f32; 3]) -> [[f32; 4]; 4] {
    [[1.0, 0.25, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -0.5, 0.0], [x, y, z, 1.0]]
}

pub fn options() -> lanecast_options {
    lanecast_options { size: size_of::<lanecast_options>(), ..unsafe { std::mem::zeroed() } }
}

pub fn message() -> String {
    unsafe { CStr::from_ptr(lanecast_last_error()) }.to_str().unwrap().into()
}

#[track_caller]
pub fn ok(status: lanecast_status) {
    assert_eq!(status, LANECAST_OK, "{}", message());
}

#[track_caller]
pub fn made<T>(make: impl FnOnce(*mut *mut T) -> lanecast_status) -> Box<T> {
    let mut handle = null_mut();
    ok(make(&raw mut handle));
    unsafe { Box::from_raw(handle) }
}

/// The rows of a list of one column, which is asked for with no room and then with just enough.
#[track_caller]
pub fn listed<T: Clone + Default>(
    mut call: impl FnMut(*mut u32, usize, Option<&mut usize>) -> lanecast_status,
) -> Vec<T> {
    let mut total = 0;
    assert_eq!(call(null_mut(), 0, Some(&mut total)), LANECAST_TOO_SMALL, "{}", message());
    let mut rows = vec![T::default(); total];
    ok(call(rows.as_mut_ptr().cast(), total, Some(&mut total)));
    rows
}

/// Declares a vector for each column, and the struct that points to them.
macro_rules! columns {
    ($name:ident: $type:ident[$count:expr] { $($field:ident: $row:ty),* }) => {
        $(let mut $field = vec![<$row>::default(); $count];)*
        let $name = $type { size: size_of::<$type>(), $($field: $field.as_mut_ptr().cast()),* };
    };
}

/// Checks each column against the accessor that has its name, or against what a miss has.
macro_rules! assert_columns {
    ($rows:expr; $($field:ident or $missing:expr),*) => {
        assert!($rows.iter().any(Option::is_some));
        $(assert_eq!($field, $rows.iter().map(|row| row.map_or($missing, |own| own.$field())).collect::<Vec<_>>());)*
    };
}
pub(crate) use {assert_columns, columns};
