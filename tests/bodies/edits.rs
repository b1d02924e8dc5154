//! Every query after each of a run of random edits, against a fresh build.

use crate::common::{Mesh, map, narrow, rebuilt, transform, vector};
use crate::levels::walkers;
use crate::solid::pose;
use glam::{DMat4, DVec3};
use lanecast::{
    AllHits, AnyHits, Backend, Contacts, Filter, Frustum, Geometry, Hits, Pose, Ray, Scene,
    SceneBuilder, Sweep, Visible,
};
use lanecast_tests::{Dice, QUALITIES, for_all};

/// Half the side of the cube that holds the objects.
const REACH: f64 = 5.0;

fn anywhere(dice: &mut Dice) -> DVec3 {
    vector(dice) * REACH
}

fn crate_mesh(dice: &mut Dice) -> Mesh {
    Mesh::cube().mapped(map(dice, false, REACH) * DMat4::from_scale(DVec3::splat(0.5)))
}

fn any_geometry(dice: &mut Dice) -> Geometry {
    let [x, y, z] = narrow(anywhere(dice));
    match dice.below(16) {
        0 => Geometry::spheres(&[[x, y, z, 0.5], [y, z, x, 0.25]]),
        1 => Geometry::boxes(&[[x, y, z, x + 1.0, y + 0.5, z + 2.0]]),
        2 => Geometry::capsules(&[[x, y, z, x + 1.0, y, z, 0.25]]),
        3 => Geometry::cylinders(&[[x, y, z, x, y + 1.0, z, 0.5]]),
        4 => Geometry::hull(&crate_mesh(dice).vertices),
        5 => Ok(Mesh::sheets([0.0].into_iter()).mapped(map(dice, false, REACH)).geometry()),
        6 => Ok(Mesh::icosphere(1).mapped(map(dice, true, REACH)).geometry()),
        _ => Ok(crate_mesh(dice).geometry()),
    }
    .unwrap()
}

fn edit_one(dice: &mut Dice, scene: &Scene, edit: &mut SceneBuilder) {
    let ids: Vec<_> = scene.ids().collect();
    let id = dice.pick(&ids);
    match dice.below(8) {
        0 => _ = edit.add(&any_geometry(dice)),
        1 | 2 => edit.set_transform(id, transform(map(dice, true, 1.0))).unwrap(),
        3 => edit.set_mask(id, dice.pick(&[0, 1, u32::MAX])).unwrap(),
        4 => edit.set_group(id, dice.pick(&ids)).unwrap(),
        5 if edit.set_vertices(id, &crate_mesh(dice).vertices).is_ok() => {}
        _ => edit.remove(id).unwrap(),
    }
}

/// The inputs of every query.
struct Questions {
    points: Vec<[f32; 3]>,
    motions: Vec<[f32; 3]>,
    poses: Vec<Pose>,
    body: Geometry,
}

impl Questions {
    fn new(dice: &mut Dice) -> Self {
        let starts = [(); 24].map(|()| anywhere(dice));
        Self {
            points: starts.map(narrow).into(),
            motions: starts.map(|_| narrow(anywhere(dice) * 1.5)).into(),
            poses: starts.map(|start| pose(dice, start)).into(),
            body: walkers()[dice.below(5)].clone(),
        }
    }

    /// Each query's name and results. Printed floats differ whenever their bits do.
    fn answers(&self, scene: &Scene) -> Vec<(&'static str, String)> {
        let Self { points, motions, poses, body } = self;
        let mut answers = Vec::new();
        macro_rules! ask {
            ($results:expr, $query:expr, $method:ident $(, $argument:expr)?) => {{
                let mut results = $results;
                $query.$method($($argument,)? &mut results).unwrap();
                answers.push((stringify!($query.$method), format!("{results:?}")));
            }};
        }

        let rays: Vec<_> = points.iter().zip(motions).map(|(&p, &m)| Ray::new(p, m)).collect();
        ask!(Hits::new(), scene.batch(&rays), closest);
        ask!(AnyHits::new(), scene.batch(&rays).range(-0.5, 1.0).leaving(), any);
        ask!(AllHits::new(), scene.batch(&rays), all);
        ask!(Vec::new(), scene.visibility(points, &motions[..4]), collect);

        let sweeps: Vec<_> = rays.iter().map(|r| Sweep::new(r.origin(), r.at(1.0), 0.3)).collect();
        ask!(Vec::new(), scene.sweeps(&sweeps), collect);
        ask!(Vec::new(), scene.closest_points(points), collect);
        ask!(Vec::new(), scene.signed_distances(points), collect);
        ask!(Vec::new(), scene.inside(points).by_parity(), collect);

        let mesh = Mesh::cube().geometry();
        for body in [body, &mesh] {
            ask!(Vec::new(), scene.place(body, poses).solid(), collisions);
            ask!(Vec::new(), scene.place(body, poses), clearances);
            ask!(Contacts::new(), scene.place(body, poses).margin(0.1), contacts);
            ask!(Contacts::new(), scene.place(body, poses).solid(), contacts);
        }
        ask!(Vec::new(), scene.place(body, poses), casts, motions);
        ask!(Vec::new(), scene.place(body, poses).margin(0.01), slides, motions);
        ask!(Vec::new(), scene.clashes().margin(0.1), collect);

        let frusta = [Frustum::perspective(poses[0], 60.0, 1.0, 0.1, 8.0).unwrap()];
        ask!(Visible::new(), scene.cull(&frusta), visible);
        let singles: Vec<_> = rays.iter().map(|&ray| scene.cast(ray)).collect();
        answers.push(("cast", format!("{singles:?}")));
        answers
    }
}

#[test]
fn every_query_after_each_edit_equals_a_fresh_build() {
    let backends = Backend::available();
    for_all(24, |dice| {
        let dice = &mut Dice::plain(dice.below(1 << 30) as u64);
        let mut builder =
            Scene::builder().quality(dice.pick(&QUALITIES)).backend(dice.pick(&backends));
        for _ in 0..dice.pick(&[14, 20, 60]) {
            builder.add(&any_geometry(dice));
        }
        let mut scene = builder.build().unwrap();
        for step in 0..12 {
            let mut edit = scene.edit();
            edit_one(dice, &scene, &mut edit);
            scene = edit.build().unwrap();

            let questions = Questions::new(dice);
            let filter = dice.pick(&[Filter::new(), Filter::new(), Filter::new().ignore(3)]);
            let found = questions.answers(&scene.filtered(filter));
            let expected = questions.answers(&rebuilt(&scene).filtered(filter));
            for (found, expected) in found.iter().zip(&expected) {
                assert_eq!(found, expected, "after edit {step}");
            }
        }
    });
}
