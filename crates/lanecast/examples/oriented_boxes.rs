//! Finds the contacts among 100,000 oriented boxes: the broad phase, then the separating axis test.

use lanecast::{Convex, Error, Pairs, Pose, overlapping_pairs};
use std::array::from_fn;

const BOXES: usize = 100_000;

fn main() -> Result<(), Error> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut boxes = Vec::with_capacity(BOXES);
    for _ in 0..BOXES {
        let pose = Pose::new(from_fn(|_| 100.0 * rng.f32()), from_fn(|_| rng.f32() - 0.5))?;
        boxes.push(Convex::cuboid(from_fn(|_| 0.25 + 0.5 * rng.f32()))?.with_pose(pose));
    }

    let bounds: Vec<_> = boxes.iter().map(Convex::bounds).collect();
    let mut candidates = Pairs::new();
    overlapping_pairs(&bounds).collect(&mut candidates)?;
    println!("{BOXES} boxes, {} pairs whose bounds overlap", candidates.len());

    // A yes or no costs less than a depth, so only the pairs that touch are measured.
    let mut touches = Vec::new();
    Convex::overlaps(&boxes, candidates.as_slice()).collect(&mut touches)?;
    let mut pairs = candidates.into_vec();
    let mut touches = touches.into_iter();
    pairs.retain(|_| touches.next() == Some(true));
    let mut contacts = Vec::new();
    Convex::separations(&boxes, &pairs).collect(&mut contacts)?;
    println!("{} pairs in contact", contacts.len());

    let deepest = pairs.iter().zip(&contacts).max_by(|a, b| a.1.depth().total_cmp(&b.1.depth()));
    if let Some(([a, b], contact)) = deepest {
        println!("deepest: {a} and {b}, by {:.3} along {:.3?}", contact.depth(), contact.normal());
    }
    Ok(())
}
