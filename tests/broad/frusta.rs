//! Frusta equal the solid between their eight corners, however they are made.

use crate::layouts::{Layout, ball};
use glam::{DMat3, DMat4, DVec3, Vec3};
use lanecast::Containment::{Inside, Intersecting, Outside};
use lanecast::{Aabb, Backend, Classes, DepthRange, ErrorKind, Frustum, Plane, Pose, Sphere};
use lanecast::{Visible, Volume, Volumes, cull};
use lanecast_tests::{Dice, for_all};
use std::array::from_fn;

/// More than rounding a matrix to `f32` moves a side.
const MARGIN: f64 = 2e-3;

/// A solid whose corner `i` is on the high side of axis `k` if bit `k` is set.
struct Hull {
    corners: [DVec3; 8],
    sides: [(DVec3, f64); 6],
}

impl Hull {
    fn new(corners: [DVec3; 8]) -> Self {
        let sides = from_fn(|side| {
            let (k, first) = (side / 2, (side % 2) << (side / 2));
            let edge = |k: usize| corners[first ^ (1 << (k % 3))] - corners[first];
            let normal = edge(k + 1).cross(edge(k + 2)).normalize();
            let normal = normal * normal.dot(edge(k)).signum();
            (normal, -normal.dot(corners[first]))
        });
        Self { corners, sides }
    }

    fn depth(&self, point: DVec3) -> f64 {
        self.sides.iter().map(|(n, d)| n.dot(point) + d).fold(f64::MAX, f64::min)
    }

    fn edges(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let ends = (0..8).flat_map(|i| [1, 2, 4].map(|bit| [i, i | bit]));
        ends.filter(|[i, j]| i != j).map(|ends| ends.map(|i| self.corners[i]))
    }

    fn distance(&self, p: DVec3) -> f64 {
        let on_faces = self.sides.iter().map(|&(n, d)| p - n * (n.dot(p) + d));
        let on_edges = self
            .edges()
            .map(|[a, b]| a.lerp(b, ((p - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
        let held = on_faces.chain([p]).filter(|&q| self.depth(q) > -1e-9);
        held.chain(on_edges).map(|q| q.distance(p)).fold(f64::MAX, f64::min)
    }

    fn meets_an_edge_of(&self, other: &Self) -> bool {
        other.edges().any(|[a, b]| {
            let (mut from, mut to) = (0f64, 1f64);
            for (n, d) in self.sides {
                let t = -(n.dot(a) + d) / n.dot(b - a);
                if n.dot(b - a).is_sign_positive() { from = from.max(t) } else { to = to.min(t) }
            }
            from <= to
        })
    }

    /// Whether it touches, and whether it holds, a volume that has grown by `margin`.
    fn judge(&self, volume: Volume, margin: f64) -> [bool; 2] {
        let wide = |point| Vec3::from_array(point).as_dvec3();
        match volume {
            Volume::Sphere(Sphere { center, radius }) => {
                let radius = f64::from(radius) + margin;
                [self.distance(wide(center)) <= radius, self.depth(wide(center)) >= radius]
            }
            Volume::Box(aabb) => {
                let ends = [wide(aabb.min) - margin, wide(aabb.max) + margin];
                let hull = Self::new(from_fn(|i| from_fn(|k| ends[i >> k & 1][k]).into()));
                let holds = hull.corners.iter().all(|&corner| self.depth(corner) >= 0.0);
                [self.meets_an_edge_of(&hull) || hull.meets_an_edge_of(self), holds]
            }
            _ => unreachable!(),
        }
    }
}

/// One random view, made in every way.
fn views(dice: &mut Dice, orthographic: bool, infinite: bool) -> (Hull, Vec<Frustum>) {
    use DepthRange::*;
    let (eye, target) = (dice.point(), if dice.one_in(4) { None } else { Some(dice.point()) });
    let target = target.unwrap_or([eye[0], eye[1], 5.0]);
    let pose = Pose::look_at(eye, target, [0.0, 1.0, 0.0]).unwrap();
    let [eye, target] = [eye, target].map(|point| Vec3::from(point).as_dvec3());
    let look = DMat4::look_at_rh(eye, target, DVec3::Y);
    let (fov, aspect) = (70.0 + 45.0 * dice.signed(), 1.5 + dice.signed());
    let (angle, near, far) = (fov.to_radians(), 1.0, if infinite { 1e3 } else { 8.0 });
    let hull = Hull::new(from_fn(|i| {
        let depth = [near, far][i >> 2];
        let half = if orthographic { 2.0 } else { depth * (angle / 2.0).tan() };
        let corner = DVec3::new([-half, half][i & 1] * aspect, [-half, half][i >> 1 & 1], -depth);
        eye + DMat3::from_mat4(look).transpose() * corner
    }));
    let (camera, projections) = if orthographic {
        let w = 2.0 * aspect;
        let projections = vec![
            (DMat4::orthographic_rh_gl(-w, w, -2.0, 2.0, near, far), MinusOneToOne),
            (DMat4::orthographic_rh(-w, w, -2.0, 2.0, near, far), ZeroToOne),
            (DMat4::orthographic_rh(-w, w, -2.0, 2.0, far, near), OneToZero),
        ];
        (Frustum::orthographic(pose, [2.0 * w as f32, 4.0], 1.0, 8.0), projections)
    } else if infinite {
        let plain = DMat4::perspective_infinite_rh(angle, aspect, near);
        let to_gl =
            DMat4::from_translation(-DVec3::Z) * DMat4::from_scale(DVec3::new(1.0, 1.0, 2.0));
        let reversed = DMat4::perspective_infinite_reverse_rh(angle, aspect, near);
        let projections =
            vec![(to_gl * plain, MinusOneToOne), (plain, ZeroToOne), (reversed, OneToZero)];
        (Frustum::perspective(pose, fov as f32, aspect as f32, 1.0, f32::INFINITY), projections)
    } else {
        let projections = vec![
            (DMat4::perspective_rh_gl(angle, aspect, near, far), MinusOneToOne),
            (DMat4::perspective_rh(angle, aspect, near, far), ZeroToOne),
            (DMat4::perspective_rh(angle, aspect, far, near), OneToZero),
        ];
        (Frustum::perspective(pose, fov as f32, aspect as f32, 1.0, 8.0), projections)
    };
    let mut planes = hull.sides.map(|(n, d)| Plane::new((3.0 * n).as_vec3(), 3.0 * d as f32));
    dice.shuffle(&mut planes);
    let matrices = projections.into_iter().map(|(projection, depth)| {
        Frustum::from_matrix((projection * look).as_mat4().to_cols_array_2d(), depth)
    });
    (hull, matrices.chain([camera, Frustum::from_planes(planes)]).map(Result::unwrap).collect())
}

#[test]
fn nothing_visible_is_culled_and_exact_mode_culls_the_rest() {
    let mut culled_only_if_exact = [0; 2];
    for seed in 0..45 {
        let dice = &mut Dice::plain(seed);
        let (hull, frusta) = views(dice, seed % 3 == 1, seed % 3 == 2);
        let exact = Vec::from_iter(frusta.iter().cloned().map(Frustum::exact));
        for i in 0..400 {
            let center = dice.point().map(|x| 10.0 * x);
            let half = dice.point().map(|x| 0.05 + 6.0 * x * x);
            let aabb = Aabb::new(
                Vec3::from(center) - Vec3::from(half),
                Vec3::from(center) + Vec3::from(half),
            );
            let volume: Volume = [aabb.into(), Sphere::new(center, half[0]).into()][i % 2];
            let [touches, holds] = hull.judge(volume, MARGIN);
            if [touches, holds] != hull.judge(volume, -MARGIN) {
                continue;
            }
            let expected =
                [Outside, Intersecting, Inside][usize::from(touches) + usize::from(holds)];
            for (way, (plain, exact)) in frusta.iter().zip(&exact).enumerate() {
                assert_eq!(exact.classify(volume).unwrap(), expected, "{seed}, {way}, {volume:?}");
                let class = plain.classify(volume).unwrap();
                assert!(class == expected || (class, expected) == (Intersecting, Outside));
                culled_only_if_exact[i % 2] += usize::from(class != expected);
            }
        }
    }
    assert!(culled_only_if_exact.iter().all(|&count| count > 100), "{culled_only_if_exact:?}");
}

fn lanes_equal_scalar<V: Copy + Into<Volume>>(frusta: &[Frustum], volumes: &[V])
where
    for<'a> &'a [V]: Into<Volumes<'a>>,
{
    let (mut classes, mut visible) = (Classes::new(), Visible::new());
    for backend in Backend::available() {
        let culling = cull(frusta, volumes).backend(backend).threads(3);
        culling.clone().classify(&mut classes).unwrap();
        culling.visible(&mut visible).unwrap();
        for (i, frustum) in frusta.iter().enumerate() {
            let expected = Vec::from_iter(volumes.iter().map(|&v| frustum.classify(v).unwrap()));
            assert!(classes.get(i) == expected, "{backend}, {frustum:?}");
            let seen = (0..volumes.len() as u32).filter(|&i| expected[i as usize] != Outside);
            assert!(visible.get(i) == Vec::from_iter(seen), "{backend}, {frustum:?}");
        }
    }
}

#[test]
fn lanes_equal_classify_at_awkward_scales() {
    for_all(300, |dice| {
        let (count, region) = (dice.below(70), dice.aabb());
        let walls: [Plane; 6] = from_fn(|i| {
            let (k, sign) = (i / 2, [1.0, -1.0][i % 2]);
            let normal: [f32; 3] = from_fn(|axis| sign * f32::from(axis == k));
            Plane::new(normal, -sign * [region.min, region.max][i % 2][k])
        });
        let [walls, any] =
            [walls, from_fn(|_| dice.plane())].map(|p| Frustum::from_planes(p).unwrap());
        let (boxes, spheres) = (dice.several(count, Dice::aabb), dice.several(count, Dice::sphere));
        let frusta = [walls.clone().exact(), any.clone().exact(), walls, any];
        lanes_equal_scalar(&frusta, &boxes);
        lanes_equal_scalar(&frusta, &spheres);
        for volume in
            boxes.into_iter().map(Volume::from).chain(spheres.into_iter().map(Volume::from))
        {
            let touches = lanecast::scalar::overlaps(region, volume);
            assert!(
                !touches || frusta[0].classify(volume).unwrap() != Outside,
                "{region:?} {volume:?}"
            );
        }
    });
}

#[test]
fn lanes_equal_classify_across_threads() {
    let (boxes, spheres) = Layout::Ground.make(70_001);
    let frusta =
        [false, true].map(|infinite| views(&mut Dice::plain(3), false, infinite).1.remove(0));
    lanes_equal_scalar(&frusta, &boxes);
    lanes_equal_scalar(&frusta, &spheres);
}

#[test]
fn only_exact_mode_culls_the_box_past_a_corner() {
    let pose = Pose::look_at([0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]).unwrap();
    let frustum = Frustum::perspective(pose, 90.0, 1.0, 1.0, 10.0).unwrap();
    let boxes = [11.0, 10.0].map(|x| Aabb::new([x, -1.0, 9.0], [20.0, 1.0, 30.0]));
    let (frusta, mut visible) = ([frustum.clone(), frustum.exact()], Visible::new());
    for backend in Backend::available() {
        cull(&frusta, &boxes).backend(backend).visible(&mut visible).unwrap();
        assert_eq!((visible.get(0), visible.get(1)), (&[0, 1][..], &[1][..]));
    }
}

#[test]
fn a_matrix_in_f64_keeps_its_far_plane() {
    for (near, far) in [(0.01, 1e5), (0.001, 1e6), (0.1, 3e4)] {
        // Far from zero, a row's last term dwarfs the difference between two rows.
        let eye = DVec3::new(7e5, -2e5, 4e6);
        let look = DMat4::look_to_rh(eye, DVec3::new(0.6, 0.0, 0.8), DVec3::Y);
        for (depth, projection) in [
            (DepthRange::MinusOneToOne, DMat4::perspective_rh_gl(1.0, 1.5, near, far)),
            (DepthRange::ZeroToOne, DMat4::perspective_rh(1.0, 1.5, near, far)),
        ] {
            let frustum = Frustum::from_matrix_f64((projection * look).to_cols_array_2d(), depth);
            let class = |share: f64| {
                let center = eye + DVec3::new(0.6, 0.0, 0.8) * far * share;
                frustum.as_ref().unwrap().classify(ball(center.into(), 0.0)).unwrap()
            };
            assert_eq!([class(0.9999), class(1.0001)], [Inside, Outside], "{near} to {far}");
        }
    }
}

#[test]
fn bad_views_and_volumes_are_refused() {
    let pose = Pose::look_at([0.0; 3], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0]).unwrap();
    for (result, cause) in [
        (Frustum::perspective(pose, 180.0, 1.0, 1.0, 2.0), "field of view"),
        (Frustum::perspective(pose, 60.0, 0.0, 1.0, 2.0), "aspect"),
        (Frustum::perspective(pose, 60.0, 1.0, 1.0, f32::NAN), "far"),
        (Frustum::orthographic(pose, [1.0, -1.0], 1.0, 2.0), "height"),
        (Frustum::from_matrix([[1.0; 4]; 4], DepthRange::ZeroToOne), "singular"),
        (Frustum::from_matrix_f64([[0.1, 0.2, 0.3, 0.4]; 4], DepthRange::ZeroToOne), "singular"),
        (Frustum::from_matrix_f64([[1e39; 4]; 4], DepthRange::ZeroToOne), "not finite"),
        (Frustum::from_planes([Plane::new([0.0; 3], 1.0); 6]), "normal"),
    ] {
        assert!(result.unwrap_err().to_string().contains(cause), "{cause}");
    }
    let frustum = Frustum::perspective(pose, 60.0, 1.0, 1.0, 2.0).unwrap();
    for backend in Backend::available() {
        for bad in [ball([f64::NAN; 3], 1.0), ball([-50.0; 3], -1.0), ball([0.0; 3], f64::INFINITY)]
        {
            let mut spheres = [ball([0.0; 3], 1.0); 43];
            spheres[41] = bad;
            let boxes = spheres.map(crate::layouts::cube);
            for set in [Volumes::from(&spheres), Volumes::from(&boxes)] {
                let error =
                    cull(&frustum, set).backend(backend).visible(&mut Visible::new()).unwrap_err();
                assert!(
                    error.kind() == ErrorKind::InvalidGeometry && error.to_string().contains("41")
                );
            }
        }
    }
}
