//! One thread's part of a batch of points. They share work if there are enough, and have one filter.

use super::options::PointOptions;
use crate::{Error, ErrorKind};
use lanecast_bvh::options::{QueryOptions, WalkOptions};
use lanecast_bvh::scene::SceneTree;
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::interrupt::Every;
use lanecast_proximity::{InsideTest, Nearest, nearest_primitive, nearest_primitives};

/// Fewer points are answered one by one.
const FEWEST_SHARING: usize = 256;

pub(super) struct Part<'a> {
    scene: &'a SceneTree,
    points: &'a [[f32; 3]],
    /// The first one's index in the batch.
    start: usize,
    options: &'a QueryOptions<'a>,
    most: f32,
    by_parity: bool,
}

impl<'a> Part<'a> {
    pub fn new(
        scene: &'a SceneTree,
        (points, start): (&'a [[f32; 3]], usize),
        options: &'a QueryOptions<'a>,
        PointOptions { within, skips_invalid, by_parity }: PointOptions,
    ) -> Result<Self, Error> {
        // A loop with no early exit runs in lanes.
        if !skips_invalid && !points.as_flattened().iter().fold(true, |all, x| all & x.is_finite())
        {
            (start..)
                .zip(points)
                .try_for_each(|(index, &point)| checked(index, point).map(drop))?;
        }
        Ok(Self { scene, points, start, options, most: within.unwrap_or(f32::INFINITY), by_parity })
    }

    pub fn point(&self, index: usize) -> Vec3<f64> {
        self.points[index].into()
    }

    fn is_valid(&self, index: usize) -> bool {
        self.points[index].iter().all(|x| x.is_finite())
    }

    fn options(&self, index: usize) -> WalkOptions<'a> {
        self.options.get(self.start + index)
    }

    fn shares(&self) -> bool {
        self.points.len() >= FEWEST_SHARING
            && self.options.isa().is_some()
            && !self.options.filters.vary()
    }

    /// Gives `answer` each point's index and nearest primitive.
    pub fn nearest(&self, mut answer: impl FnMut(usize, Option<Nearest>)) -> Result<(), Error> {
        self.each_nearest(|index, nearest| {
            answer(index, nearest);
            Ok(())
        })
    }

    fn each_nearest(
        &self,
        mut answer: impl FnMut(usize, Option<Nearest>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let shared = self
            .shares()
            .then(|| nearest_primitives(self.scene, self.points, self.options(0), self.most))
            .transpose()?;
        let mut steps = Every::<16>::default();
        for index in 0..self.points.len() {
            steps.check()?;
            let nearest = match &shared {
                Some(all) => all[index].found(),
                None if self.is_valid(index) => {
                    nearest_primitive(self.scene, self.point(index), self.options(index), self.most)
                }
                None => None,
            };
            answer(index, nearest)?;
        }
        Ok(())
    }

    /// The same, with whether each is inside.
    pub fn nearest_and_inside(
        &self,
        mut answer: impl FnMut(usize, Option<Nearest>, bool),
    ) -> Result<(), Error> {
        let mut test = InsideTest::new(self.scene, self.options(0), self.by_parity)?;
        let mut enclosed = Vec::new();
        if self.shares() {
            enclosed = memory::zeroed(self.points.len())?;
            test.encloses_each(self.points, self.options(0), &mut enclosed)?;
        }
        let has_more_rules = test.has_more_rules();
        self.each_nearest(|index, nearest| {
            let is_inside = match enclosed.get(index) {
                Some(&is_enclosed) if is_enclosed || !has_more_rules => is_enclosed,
                _ if !self.is_valid(index) => false,
                Some(_) => test.is_behind(self.point(index), self.options(index), nearest),
                None => test.holds(self.point(index), self.options(index), nearest)?,
            };
            answer(index, nearest, is_inside);
            Ok(())
        })
    }

    pub fn inside(&self, flags: &mut [bool]) -> Result<(), Error> {
        let mut test = InsideTest::new(self.scene, self.options(0), self.by_parity)?;
        let mut steps = Every::<16>::default();
        if !self.shares() {
            for (index, flag) in flags.iter_mut().enumerate() {
                steps.check()?;
                *flag = self.is_valid(index)
                    && test.holds(self.point(index), self.options(index), None)?;
            }
            return Ok(());
        }
        let options = self.options(0);
        test.encloses_each(self.points, options, flags)?;
        if !test.has_more_rules() {
            return Ok(());
        }
        let others = memory::gather(
            (0..flags.len()).filter(|&index| !flags[index] && self.is_valid(index)),
        )?;
        let points = memory::collect(others.iter().map(|&index| self.points[index]))?;
        let nearest = test
            .needs_nearest()
            .then(|| nearest_primitives(self.scene, &points, options, f32::INFINITY))
            .transpose()?;
        for (place, index) in others.into_iter().enumerate() {
            steps.check()?;
            flags[index] = test.is_behind(
                self.point(index),
                options,
                nearest.as_ref().and_then(|all| all[place].found()),
            );
        }
        Ok(())
    }
}

pub(crate) fn checked(index: usize, point: [f32; 3]) -> Result<Vec3<f64>, Error> {
    match point.iter().find(|x| !x.is_finite()) {
        Some(x) => Err(error(
            ErrorKind::InvalidArgument,
            format!("point {index}: it holds {x}; every number must be finite"),
        )),
        None => Ok(point.into()),
    }
}
