//! The frame loop of a particle simulation: move, find contacts, respond, and cull.
//!
//! `cargo run --release -p lanecast --example particles`

use lanecast::{BroadPhase, Frustum, Pose, Sphere, Visible};
use std::array::from_fn;

const COUNT: u32 = 50_000;
/// The walls are this far from the origin.
const WALL: f32 = 40.0;
const FRAME_SECONDS: f32 = 1.0 / 60.0;

fn main() -> Result<(), lanecast::Error> {
    let mut state = 1u32;
    let mut random = |reach: f32| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        reach * (state as i32 as f32 / i32::MAX as f32)
    };
    let ids: Vec<u32> = (0..COUNT).collect();
    let mut balls: Vec<_> =
        ids.iter().map(|_| Sphere::new([WALL; 3].map(&mut random), 0.4)).collect();
    let mut velocities: Vec<_> = ids.iter().map(|_| [5.0; 3].map(&mut random)).collect();

    let mut world = BroadPhase::new();
    world.insert_many(&ids, &balls)?;
    let pose = Pose::look_at([0.0, 0.0, WALL], [0.0; 3], [0.0, 1.0, 0.0])?;
    let frustum = Frustum::perspective(pose, 45.0, 16.0 / 9.0, 0.1, f32::INFINITY)?;
    let mut visible = Visible::new();

    for frame in 1..=120 {
        balls.iter_mut().zip(&mut velocities).for_each(|(ball, velocity)| fly(ball, velocity));
        world.update_many(&ids, &balls)?;
        let step = world.step()?;
        for pair in step.pairs() {
            bounce(pair.map(|id| id as usize), &balls, &mut velocities);
        }
        let [touching, began, ended] = [step.pairs(), step.began(), step.ended()].map(<[_]>::len);

        world.cull(&frustum).visible(&mut visible)?;
        if frame % 20 == 0 {
            let seen = visible.get(0).len();
            println!("frame {frame}: {touching} contacts (+{began}, -{ended}), {seen} in view");
        }
    }
    Ok(())
}

/// Moves a ball for one frame, and turns it back at the walls.
fn fly(ball: &mut Sphere, velocity: &mut [f32; 3]) {
    for (x, speed) in ball.center.iter_mut().zip(velocity) {
        *x += *speed * FRAME_SECONDS;
        if x.abs() > WALL {
            *speed = speed.copysign(-*x);
        }
    }
}

/// An elastic collision of equal masses, if they are closing.
fn bounce([a, b]: [usize; 2], balls: &[Sphere], velocities: &mut [[f32; 3]]) {
    let apart: [f32; 3] = from_fn(|k| balls[b].center[k] - balls[a].center[k]);
    let closing: f32 = (0..3).map(|k| (velocities[a][k] - velocities[b][k]) * apart[k]).sum();
    if closing > 0.0 {
        let push = closing / apart.iter().map(|x| x * x).sum::<f32>();
        velocities[a] = from_fn(|k| velocities[a][k] - push * apart[k]);
        velocities[b] = from_fn(|k| velocities[b][k] + push * apart[k]);
    }
}
