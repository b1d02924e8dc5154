//! Rows that list the boxes in view.

use lanecast::{Frustum, Visible, cull};
use lanecast_benches::boxes::tenth_view;

use super::pairs::settled;
use super::{Outcome, Trial};
use crate::answers::Agreement;
use crate::measure::{Runner, alternate, keep_fastest};
use crate::peers::parry_broad::{STRATEGIES, Tree, Walk};
use crate::peers::plain;
use crate::row::{Engine, Figure};

/// One call is too short to time.
pub const CULL_CALLS: u32 = 16;

pub fn stateless(&Trial { row, rounds, backend, boxes, .. }: &Trial) -> Outcome {
    let planes = std::hint::black_box(tenth_view(boxes.len()));
    let frustum = Frustum::from_planes(planes)?;
    let (mut ours, mut theirs) = (Visible::new(), Vec::new());
    let runners = vec![
        Runner::warmed(Engine::Lanecast, "stateless", CULL_CALLS, || {
            Ok(cull(&frustum, boxes).backend(backend).threads(1).visible(&mut ours)?)
        })?,
        Runner::warmed(Engine::PlainLoop, "early exit", CULL_CALLS, || {
            plain::cull(&planes, boxes, &mut theirs);
            Ok(())
        })?,
    ];
    let figures = alternate(row, rounds, runners)?;
    Ok(checked(figures, &ours, &theirs, boxes.len()))
}

pub fn persistent(&Trial { row, rounds, with_parry, backend, boxes }: &Trial) -> Outcome {
    let planes = std::hint::black_box(tenth_view(boxes.len()));
    let (frustum, world) = (Frustum::from_planes(planes)?, settled(boxes, backend)?);
    let (mut ours, mut theirs) = (Visible::new(), Vec::new());
    let trees = with_parry.then(|| STRATEGIES.map(|s| (s, Tree::settled(s, boxes))));

    let mut runners = vec![Runner::warmed(Engine::Lanecast, "persistent", CULL_CALLS, || {
        Ok(world.cull(&frustum).threads(1).visible(&mut ours)?)
    })?];
    let walks = |tree| [(tree, Walk::Traverse), (tree, Walk::Leaves)];
    let mut candidates: Vec<_> = trees.iter().flatten().flat_map(walks).collect();
    keep_fastest(&mut candidates, 1, |((_, tree), walk)| {
        (0..CULL_CALLS).for_each(|_| tree.cull(*walk, &planes, &mut theirs));
    });
    if let Some(&((strategy, tree), walk)) = candidates.first() {
        let (setting, theirs) = (format!("{strategy:?}, {walk:?}"), &mut theirs);
        runners.push(Runner::warmed(Engine::Parry, setting, CULL_CALLS, move || {
            tree.cull(walk, &planes, theirs);
            Ok(())
        })?);
    }
    let figures = alternate(row, rounds, runners)?;
    Ok(checked(figures, &ours, &theirs, boxes.len()))
}

fn checked(
    mut figures: Vec<Figure>,
    ours: &Visible,
    theirs: &[u32],
    count: usize,
) -> (Vec<Figure>, String) {
    if let Some(figure) = figures.get_mut(1) {
        figure.agreement = Some(Agreement::of_sets(ours.get(0), theirs));
    }
    (figures, format!("{:.1}% visible", 100.0 * ours.get(0).len() as f64 / count as f64))
}
