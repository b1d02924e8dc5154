//! The exact engine, for the checks that lanes leave open.

use super::batch::{Batch, Configurations, Tests};
use super::chain::Frame;
use super::gjk::Check;
use crate::bodies::{Part, Placed};
use lanecast_core::paths::Path;
use lanecast_core::{Error, memory};
use lanecast_dispatch::interrupt;

/// It takes the poses that define the answers.
pub(super) struct Exact<'b> {
    tests: &'b Tests<'b>,
    batch: &'b Batch<'b>,
    /// Those of the joints in one configuration.
    frames: &'b mut Vec<Frame>,
    known: Option<u32>,
}

impl<'b> Exact<'b> {
    pub fn new(
        tests: &'b Tests<'b>,
        batch: &'b Batch<'b>,
        frames: &'b mut Vec<Frame>,
    ) -> Result<Self, Error> {
        if let Configurations::Joints(chain, ..) = batch.configurations {
            frames.clear();
            memory::reserve(frames, chain.joints.len())?;
        }
        Ok(Self { tests, batch, frames, known: None })
    }

    fn part(&mut self, configuration: u32, part: u32, is_in_scene: bool) -> Part<'b> {
        let [x, y, z, position] = match self.batch.configurations {
            Configurations::Poses(pose) => {
                pose(configuration as usize * self.tests.parts.len() + part as usize)
            }
            Configurations::Joints(chain, base, values) => {
                if self.known.replace(configuration) != Some(configuration) {
                    chain
                        .frames(&values[configuration as usize * chain.value_count..], self.frames);
                }
                let frame = chain.parts[part as usize].frame(self.frames);
                if is_in_scene { base.after(&frame) } else { frame }.rounded()
            }
        };
        Part::new(part, self.tests.parts[part as usize], [x, y, z], position)
    }

    /// Whether the two sides of a check are within a distance.
    pub fn is_within(&mut self, check: &Check, distance: f32) -> Result<bool, Error> {
        Path::PoseDoubt.count();
        self.ask(check, distance, &|placed| Ok(placed.collides(distance)))
    }

    /// Asks about the two sides of a check. Those that are surely farther apart than `reach` give false.
    pub fn ask(
        &mut self,
        &Check { configuration, test, .. }: &Check,
        reach: f32,
        question: &dyn Fn(&Placed<'_>) -> Result<bool, Error>,
    ) -> Result<bool, Error> {
        interrupt::check()?;
        let options = self.tests.options.get(self.batch.filters[configuration as usize]);
        let Some(pair) = (test as usize).checked_sub(self.tests.parts.len()) else {
            let part = self.part(configuration, test, true);
            return self
                .tests
                .scene
                .map_or(Ok(false), |scene| question(&Placed::in_scene(part, scene, options)));
        };
        let [lower, higher] =
            self.tests.pairs[pair].map(|part| self.part(configuration, part, false));
        Placed::between([higher, lower], options, reach, question).unwrap_or(Ok(false))
    }
}
