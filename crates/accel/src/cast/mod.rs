//! Rays through a tree.
//!
//! There are three ways, with one answer: a ray on its own, a wavefront of unrelated rays, and a
//! packet of 64 close ones. The first two take the same steps, which are in `walk`. In all of
//! them, `ANY` says that any hit will do, and that only its existence is reported.

mod batch;
mod candidates;
mod every;
mod instances;
mod leaves;
mod output;
mod packet;
mod reference;
mod rows;
mod source;
mod span;
mod stack;
mod tiles;
mod walk;
mod wavefront;

pub use batch::Caster;
pub use instances::{Crowd, Instance, Upcoming};
pub(crate) use leaves::Beam;
pub use output::Output;
pub use rows::row_length;
pub use source::{Layout, Masks, Source};
pub use tiles::{Part, TILE};

use crate::Tree;
use lanecast_core::{Found, Ray};
use lanecast_simd::{Isa, Simd, slab, vectorize};
pub(crate) use stack::Stack;
use std::cell::RefCell;
use walk::Walk;

thread_local! {
    /// Clearing a new stack would take longer than many a ray does.
    static STACK: RefCell<Stack> = const { RefCell::new(Stack::NEW) };
}

/// Lends this thread's stack to a walk, which must not start another. Call it outside
/// `vectorize!`, as nothing is inlined through a thread-local's accessor.
#[inline]
pub(crate) fn with_stack<R>(walk: impl FnOnce(&mut Stack) -> R) -> R {
    STACK.with_borrow_mut(walk)
}

impl Tree {
    /// Casts one ray, without allocating. An invalid one misses. The hit's normal comes too, if it
    /// was cheap to find.
    #[inline]
    pub fn cast<const ANY: bool>(&self, isa: Option<Isa>, ray: &Ray) -> (Found, Option<[f32; 3]>) {
        let tree = self.view();
        let Some(isa) = isa else { return (reference::cast::<ANY>(tree, ray), None) };
        with_stack(|stack| {
            vectorize!(isa => |s| {
                let row = s.load(bytemuck::cast_ref(ray));
                if !slab::is_regular(s, row) {
                    return (reference::cast::<ANY>(tree, ray), None);
                }
                let mut walk = Walk::new(s, row);
                walk.finish::<_, ANY>(s, tree, stack);
                (walk.best, if ANY { None } else { walk.normal(tree) })
            })
        })
    }
}
