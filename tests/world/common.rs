//! Small sites, and every query's answer at one.

use glam::DVec3;
use lanecast::world::{BodyHits, Clearances, ClosestPoints, Contacts, Geometry, HitRows, Impacts};
use lanecast::world::{Kind, Rays, Slides};
use lanecast::{Hits, INVALID_ID, Lidar, World};
use lanecast_tests::Dice;

pub const SURVEY: DVec3 = DVec3::new(500_000.125 + 1.0 / 1024.0, 4_000_000.312_5, 100.5);

/// The objects that [`add_site`] adds.
pub const SITE_OBJECTS: u32 = 7;

/// A point whose coordinates are multiples of 2⁻¹⁰, so that moving it to any site rounds nothing.
pub fn point(dice: &mut Dice, reach: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| (dice.signed() * reach * 1024.0).round() / 1024.0))
}

pub const FACES: [[u32; 3]; 4] = [[0, 2, 1], [0, 1, 3], [1, 2, 3], [0, 3, 2]];

pub fn tetrahedron(corner: DVec3) -> [[f64; 3]; 4] {
    [DVec3::ZERO, DVec3::X, DVec3::Y, DVec3::Z].map(|side| (corner + 3.0 * side).into())
}

pub fn row<const N: usize>(points: &[DVec3], rest: &[f64]) -> [f64; N] {
    let numbers = points.iter().flat_map(DVec3::to_array).chain(rest.iter().copied());
    Vec::from_iter(numbers).try_into().unwrap()
}

/// Adds the same few objects, of every bounded kind, about any centre.
pub fn add_site(world: &mut World, center: DVec3) {
    let mut dice = Dice::plain(1);
    let mut near = || center + point(&mut dice, 4.0);
    world.add_triangles(&tetrahedron(near()), &FACES).unwrap();
    world
        .add_shapes(Kind::Spheres, &[row::<4>(&[near()], &[1.0]), row(&[near()], &[0.5])])
        .unwrap();
    let low = near();
    world.add_shapes(Kind::Boxes, &[row::<6>(&[low, low + 2.0], &[])]).unwrap();
    world.add_shapes(Kind::Capsules, &[row::<7>(&[near(), near()], &[0.25])]).unwrap();
    world.add_shapes(Kind::Cylinders, &[row::<7>(&[near(), near()], &[0.5])]).unwrap();
    let hull = Geometry::shapes(Kind::Hull, &tetrahedron(DVec3::ZERO)).unwrap();
    world.add_instances(&hull, &[near().to_array(), near().to_array()]).unwrap();
}

/// Each query's numbers and ids, with positions taken from its own centre.
#[derive(Debug, Default, PartialEq)]
pub struct Answers {
    pub numbers: Vec<f64>,
    pub ids: Vec<u32>,
}

impl Answers {
    fn lengths(&mut self, lengths: &[f32]) {
        self.numbers.extend(lengths.iter().map(|&x| f64::from(x)));
    }

    fn points(&mut self, points: &[[f64; 3]], center: impl Fn(usize) -> DVec3) {
        for (index, &point) in points.iter().enumerate() {
            self.numbers.extend((DVec3::from(point) - center(index)).to_array());
        }
    }

    fn objects(&mut self, ids: &[u32]) {
        self.ids
            .extend(ids.iter().map(|&id| if id == INVALID_ID { id } else { id % SITE_OBJECTS }));
    }

    #[track_caller]
    pub fn assert_near(&self, expected: &Self, tolerance: f64) {
        assert_eq!(self.ids, expected.ids);
        assert_eq!(self.numbers.len(), expected.numbers.len());
        for (index, (a, b)) in self.numbers.iter().zip(&expected.numbers).enumerate() {
            let agree = a == b || (a - b).abs() <= tolerance || a.is_nan() && b.is_nan();
            assert!(agree, "number {index}: {a}, not {b}");
        }
    }
}

/// Asks every query in one batch, whose inputs take turns among the centres.
pub fn answers(world: &World, centers: &[DVec3]) -> Answers {
    const COUNT: usize = 48;
    let mut dice = Dice::plain(2);
    let center = |index: usize| centers[index % centers.len()];
    let starts = Vec::from_iter((0..COUNT).map(|i| center(i) + point(&mut dice, 5.0)));
    let steps = Vec::from_iter((0..COUNT).map(|i| center(i) + point(&mut dice, 2.0) - starts[i]));
    let masks = Vec::from_iter((0..COUNT).map(|i| u32::from(i % 5 != 0)));
    let points = Vec::from_iter(starts.iter().map(DVec3::to_array));
    let motions = Vec::from_iter(steps.iter().map(|step| step.as_vec3().to_array()));
    let rays = Vec::from_iter((0..COUNT).map(|i| row::<8>(&[starts[i], steps[i]], &[0.0, 3.0])));
    let mut all = Answers::default();

    let (mut hits, mut positions) = (Hits::new(), Vec::new());
    world.batch(&rays).masks(&masks).closest_with_points(&mut hits, Some(&mut positions)).unwrap();
    all.lengths(hits.t());
    all.objects(hits.object());
    all.points(&positions, center);
    let (mut flags, mut counts) = (Vec::new(), Vec::new());
    world.batch(Rays::new(&points, &motions)).range(0.0, 3.0).any(&mut flags).unwrap();
    world.batch(&rays).count(&mut counts).unwrap();
    all.ids.extend(flags.iter().map(|&flag| u32::from(flag)).chain(counts));
    let (mut offsets, mut listed) = (Vec::new(), HitRows::new());
    world.batch(&rays).all(&mut offsets, &mut listed).unwrap();
    all.ids.extend(offsets.iter().map(|&offset| offset as u32));
    all.lengths(&listed.t);
    let lidar = Lidar::new(&[-20.0, 10.0], 3).unwrap().with_range(0.0, 20.0).unwrap();
    world.batch(Rays::from_sensor(&lidar, &points)).masks(&masks).closest(&mut hits).unwrap();
    all.lengths(hits.t());

    let (mut nearest, mut lengths) = (ClosestPoints::new(), Vec::new());
    world.points(&points).closest(&mut nearest).unwrap();
    all.lengths(&nearest.distance);
    all.points(&nearest.point, center);
    world.points(&points).masks(&masks).signed_distances(&mut lengths).unwrap();
    all.lengths(&lengths);
    world.visibility(&points, &motions[..3]).t_max(2.0).flags(&mut flags).unwrap();
    all.ids.extend(flags.iter().map(|&flag| u32::from(flag)));

    let sweeps = Vec::from_iter(
        (0..COUNT).map(|i| row::<8>(&[starts[i], starts[i] + steps[i]], &[0.25, 1.0])),
    );
    let mut impacts = Impacts::new();
    world.sweeps(&sweeps).collect(&mut impacts).unwrap();
    all.lengths(&impacts.t);
    all.points(&impacts.end, center);

    let ball = Geometry::shapes(Kind::Spheres, &[[0.0, 0.0, 0.25, 0.5]]).unwrap();
    let placed = || world.place(&ball, &points);
    let (mut clearances, mut contacts) = (Clearances::new(), Contacts::new());
    placed().clearances(&mut clearances).unwrap();
    all.lengths(&clearances.distance);
    placed().margin(0.5).contacts(&mut offsets, &mut contacts).unwrap();
    all.ids.extend(offsets.iter().map(|&offset| offset as u32));
    all.lengths(&contacts.depth);
    all.points(&contacts.point, |row| center(offsets.partition_point(|&end| end <= row) - 1));
    let (mut casts, mut slides) = (BodyHits::new(), Slides::new());
    placed().casts(&motions, &mut casts).unwrap();
    all.lengths(&casts.t);
    // A slide's skin grows with its distance from the origin, so only free ones are comparable.
    placed().masks(&[0; COUNT]).margin(0.01).slides(&motions, &mut slides).unwrap();
    all.points(&slides.position, center);
    all
}

/// What a site gives by itself, at zero.
pub fn answers_at_zero() -> Answers {
    let mut world = World::new();
    add_site(&mut world, DVec3::ZERO);
    answers(&world, &[DVec3::ZERO])
}
