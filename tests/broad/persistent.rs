//! The broad phase equals a plain model, whatever is done to it.

use crate::layouts::{Layout, ball, cube};
use lanecast::{Aabb, Backend, BroadPhase, Classes, Containment, ErrorKind, Frustum, Pairs, Pose};
use lanecast::{Sphere, Visible, Volume, overlapping_pairs, scalar};
use lanecast_tests::Dice;
use std::collections::{BTreeMap, BTreeSet};

struct Object {
    ball: Sphere,
    volume: Volume,
    group: u32,
    mask: u32,
}

struct Trial {
    world: BroadPhase,
    model: BTreeMap<u32, Object>,
    pairs: BTreeSet<[u32; 2]>,
    dice: Dice,
    has_spheres: bool,
}

/// Each case with each back end that this CPU has.
fn on_every_backend<T: Copy>(
    cases: impl IntoIterator<Item = T>,
) -> impl Iterator<Item = (T, Backend)> {
    cases.into_iter().flat_map(|case| Backend::available().into_iter().map(move |b| (case, b)))
}

fn view(eye: [f32; 3]) -> Frustum {
    let pose = Pose::look_at(eye, [0.1, 0.2, 0.3], [0.0, 1.0, 0.0]).unwrap();
    Frustum::perspective(pose, 70.0, 1.3, 0.5, 9.0).unwrap()
}

impl Trial {
    fn ball(&mut self) -> Sphere {
        ball([0; 3].map(|_| 7.0 * self.dice.signed()), self.dice.pick(&[0.0, 0.3, 0.6, 0.6, 1.5]))
    }

    fn id(&mut self) -> Option<u32> {
        let place = self.dice.below(self.model.len().max(1));
        self.model.keys().nth(place).copied()
    }

    fn place(&mut self, id: u32, ball: Sphere, round: bool) -> Volume {
        let volume = if round { ball.into() } else { cube(ball).into() };
        let (group, mask) = self.model.get(&id).map_or((!0, !0), |old| (old.group, old.mask));
        self.model.insert(id, Object { ball, volume, group, mask });
        volume
    }

    fn shifted(&mut self, id: u32) -> Sphere {
        let (old, reach) = (self.model[&id].ball, self.dice.pick(&[0.0, 0.01, 0.2]));
        Sphere::new(self.dice.near(old.center, reach), old.radius)
    }

    fn insert(&mut self) {
        // Few enough ids to come back, in both ends of the range and alike in their low bits.
        let small = self.dice.below(300) as u32;
        let id = self.dice.pick(&[small, small << 20, u32::MAX - small]);
        let (ball, round) = (self.ball(), self.has_spheres && self.dice.one_in(2));
        if self.model.contains_key(&id) {
            assert_eq!(self.world.insert(id, ball).unwrap_err().kind(), ErrorKind::InvalidArgument);
        } else {
            let volume = self.place(id, ball, round);
            self.world.insert(id, volume).unwrap();
        }
    }

    fn change(&mut self) {
        let Some(id) = self.id() else { return self.insert() };
        match self.dice.below(8) {
            0 | 1 => self.insert(),
            2 => {
                let old = self.model.remove(&id).unwrap();
                self.world.remove(id).unwrap();
                if self.dice.one_in(3) {
                    let volume = self.place(id, old.ball, false);
                    self.world.insert(id, volume).unwrap();
                }
            }
            3 => {
                let object = self.model.get_mut(&id).unwrap();
                [object.group, object.mask] = [0; 2].map(|_| self.dice.below(4) as u32);
                self.world.set_filter(id, object.group, object.mask).unwrap();
            }
            kind => {
                let ball = if kind == 4 { self.ball() } else { self.shifted(id) };
                let round = self.has_spheres && self.dice.one_in(2);
                let volume = self.place(id, ball, round);
                self.world.update(id, volume).unwrap();
            }
        }
    }

    fn move_many(&mut self) {
        let mut ids = self.world.ids().to_vec();
        if self.dice.one_in(2) {
            self.dice.shuffle(&mut ids);
            ids.truncate(self.dice.pick(&[3, 1000]));
        }
        let balls = Vec::from_iter(ids.iter().map(|&id| self.shifted(id)));
        let round = self.has_spheres && self.dice.one_in(2);
        ids.iter().zip(&balls).for_each(|(&id, &ball)| _ = self.place(id, ball, round));
        let boxes = Vec::from_iter(balls.iter().copied().map(cube));
        if round {
            self.world.update_many(&ids, &balls)
        } else {
            self.world.update_many(&ids, &boxes)
        }
        .unwrap();
    }

    fn fail(&mut self) {
        let (Some(id), unused) = (self.id(), 77_777) else { return };
        let (good, bad) = (cube(self.ball()), Aabb::new([1.0; 3], [0.0; 3]));
        let world = &mut self.world;
        for result in [
            world.insert_many(&[unused, id], &[good; 2]),
            world.insert_many(&[unused, unused], &[good; 2]),
            world.insert_many(&[1234, unused], &[good, bad]),
            world.update_many(&[id, unused], &[good; 2]),
            world.update(id, bad),
            world.remove(unused),
            world.set_filter(unused, 0, 0),
        ] {
            let message = result.unwrap_err().to_string();
            assert!([id, unused].iter().any(|id| message.contains(&id.to_string())), "{message}");
        }
        assert!(world.update_many(&[id], &[good; 2]).is_err() && !world.contains(unused));
    }

    fn step(&mut self) {
        let mut now = BTreeSet::new();
        for (&i, a) in &self.model {
            for (&j, b) in self.model.range(..i) {
                if a.group & b.mask != 0
                    && b.group & a.mask != 0
                    && scalar::overlaps(a.volume, b.volume)
                {
                    now.insert([j, i]);
                }
            }
        }
        if !now.is_empty() && self.dice.one_in(4) {
            self.world.set_limit(now.len() - 1);
            assert_eq!(self.world.step().unwrap_err().kind(), ErrorKind::LimitExceeded);
        }
        self.world.set_limit(now.len());
        let step = self.world.step().unwrap();
        assert_eq!(step.began(), Vec::from_iter(&now - &self.pairs));
        assert_eq!(step.ended(), Vec::from_iter(&self.pairs - &now));
        assert_eq!(step.pairs(), Vec::from_iter(now.clone()));
        self.world.set_limit(usize::MAX);
        self.pairs = now;
    }

    fn query(&mut self) {
        // A few go one by one, and more as a batch.
        let count = self.dice.pick(&[1, 3, 11]);
        let (balls, mut found) = (Vec::from_iter((0..count).map(|_| self.ball())), Pairs::new());
        let boxes = Vec::from_iter(balls.iter().copied().map(cube));
        let round = Vec::from_iter(balls.iter().copied().map(Volume::from));
        let square = Vec::from_iter(boxes.iter().copied().map(Volume::from));
        for (volumes, mask) in [(round, None), (square, Some(2))] {
            match mask {
                None => self.world.query(&balls).collect(&mut found).unwrap(),
                Some(mask) => self.world.query(&boxes).mask(mask).collect(&mut found).unwrap(),
            }
            found.sort();
            let mut expected = Vec::new();
            for (i, volume) in (0..).zip(volumes) {
                let wanted =
                    self.model.iter().filter(|(_, o)| mask.is_none_or(|mask| mask & o.group != 0));
                let met = wanted.filter(|(_, object)| scalar::overlaps(volume, object.volume));
                expected.extend(met.map(|(&id, _)| [i, id]));
            }
            assert_eq!(found.as_slice(), expected);
        }
    }

    fn cull(&mut self) {
        let frusta = [view(self.ball().center), view(self.ball().center).exact()];
        let (mut visible, mut classes) = (Visible::new(), Classes::new());
        self.world.cull(&frusta).visible(&mut visible).unwrap();
        self.world.cull(&frusta).classify(&mut classes).unwrap();
        assert_eq!(self.world.len(), self.model.len());
        for (i, frustum) in frusta.iter().enumerate() {
            let class = |id: &u32| frustum.classify(self.model[id].volume).unwrap();
            let ids = self.world.ids().iter();
            assert_eq!(classes.get(i), Vec::from_iter(ids.clone().map(class)));
            let seen = ids.copied().filter(|id| class(id) != Containment::Outside);
            assert_eq!(visible.get(i), Vec::from_iter(seen));
        }
    }
}

#[test]
fn random_changes_match_a_model() {
    for (seed, backend) in on_every_backend(0..16) {
        let (world, model, pairs) = Default::default();
        let mut trial = Trial { world, model, pairs, dice: Dice::plain(seed), has_spheres: false };
        trial.world.set_backend(backend);
        (0..[0, 20, 150, 400][seed as usize % 4]).for_each(|_| trial.insert());
        trial.has_spheres = seed & 4 != 0;
        for _ in 0..250 {
            match trial.dice.below(12) {
                0 | 1 => trial.step(),
                2 => trial.query(),
                3 => trial.cull(),
                4 => trial.fail(),
                5 if seed & 8 != 0 => trial.move_many(),
                _ => (0..3).for_each(|_| trial.change()),
            }
        }
        while let Some(id) = trial.id() {
            trial.model.remove(&id);
            trial.world.remove(id).unwrap();
            if trial.model.len().is_multiple_of(16) {
                trial.step();
                trial.cull();
            }
        }
    }
}

#[test]
fn large_worlds_on_threads_match_the_stateless_calls() {
    use Layout::*;
    let layouts = [Even, Clusters, Ground, Plane, Line(1), Outlier, Scaled(1e-40), Scaled(1.2e37)];
    for (layout, backend) in on_every_backend(layouts) {
        let (mut boxes, mut dice) = (layout.make(20_000).0, Dice::plain(1));
        let (mut world, mut pairs, ids) =
            (BroadPhase::new(), Pairs::new(), Vec::from_iter(0..20_000));
        world.set_backend(backend);
        world.set_threads(3);
        world.insert_many(&ids, &boxes).unwrap();
        for swaps in [0, 10, 1000, 100, 10_000, 10] {
            (0..swaps).for_each(|_| boxes.swap(dice.below(ids.len()), dice.below(ids.len())));
            world.update_many(&ids, &boxes).unwrap();
            overlapping_pairs(&boxes).collect(&mut pairs).unwrap();
            pairs.sort();
            assert!(
                world.step().unwrap().pairs() == pairs.as_slice(),
                "{backend}, {layout:?}, {swaps}"
            );
        }
        let (frustum, [mut flat, mut walked]) = (view([3.0; 3]), [Classes::new(), Classes::new()]);
        lanecast::cull(&frustum, &boxes).classify(&mut flat).unwrap();
        world.cull(&frustum).classify(&mut walked).unwrap();
        assert!(flat.get(0) == walked.get(0), "{backend}, {layout:?}");
    }
}

#[test]
fn slow_crowds_with_strays_and_turnover_match_brute_force() {
    for ((seed, speed), backend) in on_every_backend((0..).zip([0.0005, 0.004, 0.02, 0.004])) {
        let (mut dice, mut world) = (Dice::plain(seed), BroadPhase::new());
        world.set_backend(backend);
        let mut balls = Layout::Even.make(600).1;
        let mut ids = Vec::from_iter((0..600).map(|i| if seed == 3 { i * 7 % 600 } else { i }));
        let volume =
            |ball: Sphere| if seed % 2 == 0 { Volume::from(cube(ball)) } else { ball.into() };
        ids.iter().zip(&balls).for_each(|(&id, &ball)| world.insert(id, volume(ball)).unwrap());
        let mut old = BTreeSet::new();
        for frame in 0..40 {
            for ball in &mut balls {
                ball.center = ball.center.map(|x| x + (dice.signed() * speed) as f32);
            }
            let [a, b] = [0; 2].map(|_| dice.below(ids.len()));
            match frame % 8 {
                3 => balls[a].center = balls[b].center,
                5 => {
                    world.remove(ids.swap_remove(a)).unwrap();
                    balls.swap_remove(a);
                }
                7 => {
                    ids.push(1000 + frame);
                    balls.push(balls[a]);
                    world.insert(1000 + frame, volume(balls[a])).unwrap();
                }
                _ => {}
            }
            ids.iter().zip(&balls).for_each(|(&id, &ball)| world.update(id, volume(ball)).unwrap());
            let all = (0..ids.len()).flat_map(|i| (0..i).map(move |j| (i, j)));
            let pairs = BTreeSet::from_iter(
                all.filter(|&(i, j)| scalar::overlaps(volume(balls[i]), volume(balls[j])))
                    .map(|(i, j)| [ids[i].min(ids[j]), ids[i].max(ids[j])]),
            );
            let step = world.step().unwrap();
            assert!(step.pairs().iter().eq(&pairs), "{backend}, {seed}, frame {frame}");
            assert!(step.began().iter().eq(pairs.difference(&old)));
            assert!(step.ended().iter().eq(old.difference(&pairs)));
            old = pairs;
        }
    }
}

#[test]
fn a_warm_frame_allocates_nothing() {
    for (moving, backend) in on_every_backend([100, 10_000]) {
        let (spheres, ids) = (Layout::Even.make(10_000).1, Vec::from_iter(0..10_000));
        let shift = |s: &Sphere| Sphere::new(s.center.map(|x| x + 0.01), s.radius);
        let shifted = Vec::from_iter(spheres.iter().map(shift));
        let (mut world, mut visible, frustum) = (BroadPhase::new(), Visible::new(), view([3.0; 3]));
        world.set_backend(backend);
        world.set_threads(1);
        world.insert_many(&ids, &spheres).unwrap();
        let mut two_frames = || {
            for places in [&shifted, &spheres] {
                world.update_many(&ids[..moving], &places[..moving]).unwrap();
                world.step().unwrap();
                world.cull(&frustum).visible(&mut visible).unwrap();
            }
        };
        (0..4).for_each(|_| two_frames());
        assert_eq!(
            allocation_counter::measure(two_frames).bytes_total,
            0,
            "{backend}, {moving} moving"
        );
    }
}

#[test]
fn volumes_at_awkward_scales_match_a_model() {
    lanecast_tests::for_all_on_every_backend(60, |dice, backend| {
        let (world, model, pairs) = Default::default();
        let mut trial = Trial { world, model, pairs, dice: Dice::plain(1), has_spheres: true };
        trial.world.set_backend(backend);
        for turn in 0..120 {
            let (id, ball) = (turn % 80, dice.sphere());
            let volume = if dice.one_in(2) { ball.into() } else { dice.aabb().into() };
            match trial.model.insert(id, Object { ball, volume, group: !0, mask: !0 }) {
                Some(_) => trial.world.update(id, volume).unwrap(),
                None => trial.world.insert(id, volume).unwrap(),
            }
            if turn > 80 && turn % 4 == 0 {
                trial.step();
                trial.query();
                trial.cull();
            }
        }
    });
}

#[test]
fn threads_query_one_broad_phase_between_its_changes() {
    let (mut phase, at) =
        (BroadPhase::new(), |x: f32| Aabb::new([x, 0.0, 0.0], [x + 0.5, 1.0, 1.0]));
    (0..5000).for_each(|id| phase.insert(id, at(id as f32)).unwrap());
    for frame in 0..20 {
        phase.update(frame, at(-1.0 - frame as f32)).unwrap();
        let query = || {
            let mut pairs = Pairs::new();
            phase.query(&[at(-1.0 - frame as f32), at(frame as f32)]).collect(&mut pairs).unwrap();
            assert_eq!(pairs.as_slice(), [[0, frame]]);
        };
        std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(query)));
    }
}

#[test]
fn one_query_that_meets_thousands_lists_them_all_up_to_the_limit() {
    let (mut dice, mut world, mut found) = (Dice::plain(5), BroadPhase::new(), Pairs::new());
    let boxes =
        Vec::from_iter((0..30_000).map(|_| cube(ball([0; 3].map(|_| dice.signed()), 0.01))));
    world.insert_many(&Vec::from_iter((0..30_000).map(|i| 2 * i)), &boxes).unwrap();
    for (half, backend) in on_every_backend([0.05, 0.6, 2.0]) {
        world.set_backend(backend);
        let query = [Aabb::new([-half; 3], [half; 3])];
        let met = (0..).zip(&boxes).filter(|(_, other)| scalar::overlaps(query[0], **other));
        let (expected, mut visited) = (Vec::from_iter(met.map(|(i, _)| [0, 2 * i])), Vec::new());
        world.query(&query).limit(expected.len()).collect(&mut found).unwrap();
        world.query(&query).limit(0).for_each(|pair| visited.push(pair)).unwrap();
        assert_eq!(found.as_slice(), visited);
        found.sort();
        assert_eq!(found.as_slice(), expected);
        let error = world.query(&query).limit(expected.len() - 1).collect(&mut found).unwrap_err();
        assert_eq!((error.kind(), found.len()), (ErrorKind::LimitExceeded, 0));
    }
}
