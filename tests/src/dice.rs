//! Random numbers and points at awkward scales, and the loop that runs a property.

use lanecast::Backend;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use std::array::from_fn;

/// Where the points of one case lie.
#[derive(Clone, Copy, Debug)]
pub struct Frame {
    /// Half the side of the cube that holds them.
    pub scale: f64,
    /// The cube's distance from the origin, in units of `scale`.
    pub distance: f64,
    /// Whether they snap to a coarse lattice, where exact ties and touches are common.
    pub lattice: bool,
    /// Whether some coordinates are of a wholly different size.
    pub wild: bool,
}

fn frames() -> impl Strategy<Value = Frame> {
    let scale = prop_oneof![
        4 => Just(1.0),
        4 => (-15..=15).prop_map(|power| 10f64.powi(power)),
        2 => (-44..=44).prop_map(|power| 2f64.powi(power)),
        2 => select(vec![1e-43, 1e-38, 1e-30, 1e-20, 1e20, 1e29, 5e37, 3.4e38]),
    ];
    let distance = select(vec![0.0, 0.0, 0.0, 0.0, 3.0, 1024.0, 65536.0, 1e6]);
    (scale, distance, prop::bool::weighted(0.4), prop::bool::weighted(0.15)).prop_map(
        |(scale, distance, lattice, wild)| {
            let distance = if scale * distance > 1e38 { 0.0 } else { distance };
            Frame { scale, distance, lattice, wild }
        },
    )
}

/// A number from the environment, or 1.
fn setting(name: &str) -> u32 {
    std::env::var(name).map_or(1, |text| text.parse().expect(name))
}

/// Runs a property, which panics to fail, in `cases` frames.
pub fn for_all(cases: u32, property: impl Fn(&mut Dice)) {
    let mut runner = TestRunner::new(Config {
        cases: cases * setting("LANECAST_TEST_EFFORT"),
        rng_seed: RngSeed::Fixed(u64::from(setting("LANECAST_TEST_SEED")) << 32 | u64::from(cases)),
        failure_persistence: None,
        max_shrink_iters: 12,
        ..Config::default()
    });
    let outcome = runner.run(&(frames(), any::<u64>().no_shrink()), |(frame, seed)| {
        // The runner drew this seed from the one in the environment.
        property(&mut Dice { frame, rng: fastrand::Rng::with_seed(seed) });
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
}

/// [`for_all`], with each case run on every back end that this CPU has.
pub fn for_all_on_every_backend(cases: u32, property: impl Fn(&mut Dice, Backend)) {
    for_all(cases, |dice| {
        for backend in Backend::available() {
            property(&mut dice.clone(), backend);
        }
    });
}

/// The source of one case's random choices.
#[derive(Clone)]
pub struct Dice {
    /// Where its points lie.
    pub frame: Frame,
    rng: fastrand::Rng,
}

impl Dice {
    /// Choices that depend only on the arguments and `LANECAST_TEST_SEED`.
    pub fn new(frame: Frame, stream: u64) -> Self {
        let seed = u64::from(setting("LANECAST_TEST_SEED") ^ 1) << 32 ^ stream;
        Self { frame, rng: fastrand::Rng::with_seed(seed) }
    }

    /// Choices in the cube from -1 to 1.
    pub fn plain(stream: u64) -> Self {
        Self::new(Frame { scale: 1.0, distance: 0.0, lattice: false, wild: false }, stream)
    }

    /// A number from 0 to `count - 1`.
    pub fn below(&mut self, count: usize) -> usize {
        self.rng.u32(..count as u32) as usize
    }

    /// True once in `count` times.
    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    /// One of the options.
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.below(options.len())]
    }

    /// Puts the values in a random order.
    pub fn shuffle<T>(&mut self, values: &mut [T]) {
        (1..values.len()).for_each(|i| values.swap(i, self.below(i + 1)));
    }

    /// A number from -1 to 1.
    pub fn signed(&mut self) -> f64 {
        let x = 2.0 * self.rng.f64() - 1.0;
        if self.frame.lattice { (x * 8.0).round() / 8.0 } else { x }
    }

    /// A zero, a subnormal, an extreme, or any finite number.
    pub fn awkward(&mut self) -> f32 {
        let any = f32::from_bits(self.rng.u32(..f32::INFINITY.to_bits()));
        let size = self.pick(&[0.0, 0.0, 1e-45, 1e-40, f32::MIN_POSITIVE, f32::MAX, any, any]);
        size * self.pick(&[1.0, -1.0])
    }

    /// The frame's point with these coordinates, which run from -1 to 1.
    pub fn place(&self, local: [f64; 3]) -> [f32; 3] {
        let Frame { scale, distance, .. } = self.frame;
        from_fn(|i| finite((local[i] + distance * [1.0, -0.5, 0.25][i]) * scale))
    }

    /// A point of the frame.
    pub fn point(&mut self) -> [f32; 3] {
        self.near(self.place([0.0; 3]), 1.0)
    }

    /// A point within `reach` times the frame's scale of another, on each axis.
    pub fn near(&mut self, point: [f32; 3], reach: f64) -> [f32; 3] {
        point.map(|x| match finite(f64::from(x) + self.signed() * reach * self.frame.scale) {
            _ if self.frame.wild && self.one_in(12) => self.awkward(),
            0.0 => self.pick(&[0.0, -0.0]),
            moved => moved,
        })
    }

    /// Moves each component by at most one `f32` step.
    pub fn nudge(&mut self, point: [f32; 3]) -> [f32; 3] {
        point.map(|x| finite(self.pick(&[x, x, x.next_up(), x.next_down()]).into()))
    }
}

/// The nearest finite `f32`.
pub(crate) fn finite(x: f64) -> f32 {
    (x as f32).clamp(f32::MIN, f32::MAX)
}

/// `a + share (b - a)`.
pub(crate) fn mix(a: [f32; 3], b: [f32; 3], share: f64) -> [f32; 3] {
    from_fn(|i| finite(f64::from(a[i]) * (1.0 - share) + f64::from(b[i]) * share))
}

/// `factor (to - from)`.
pub(crate) fn step(from: [f32; 3], to: [f32; 3], factor: f64) -> [f32; 3] {
    from_fn(|i| finite((f64::from(to[i]) - f64::from(from[i])) * factor))
}
