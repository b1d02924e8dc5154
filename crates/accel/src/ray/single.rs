//! One ray by itself, through one tree.

use super::reference;
use super::state::RayState;
use crate::bvh::layout::{ARITY, Link, Tree, TreeRef};
use crate::walk::stack::{Children, StackMemory};
use lanecast_core::{Ray, TreeHit};
use lanecast_simd::{Floats, Isa, Mask, Simd8, is_regular, vectorize};

impl Tree {
    /// Casts one ray, without allocating. An invalid one misses. The hit's normal comes too, if it
    /// was cheap to find.
    #[inline]
    pub(crate) fn cast<const ANY: bool>(
        &self,
        isa: Option<Isa>,
        ray: &Ray,
    ) -> (TreeHit, Option<[f32; 3]>) {
        let tree = self.view();
        let Some(isa) = isa else { return (reference::cast::<ANY>(tree, ray), None) };
        vectorize!(isa => |s| cast::<_, ANY>(s, tree, ray))
    }
}

/// Alone, a ray gains from branches: the CPU runs ahead on its guess.
#[inline(always)]
fn cast<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
) -> (TreeHit, Option<[f32; 3]>) {
    let row = s.load(bytemuck::cast_ref(ray));
    if !is_regular(s, row) {
        return (reference::cast::<ANY>(tree, ray), None);
    }
    let (mut state, mut memory) = (RayState::new(s, row), StackMemory::new());
    let (mut stack, mut link) = (memory.stack(), Link::ROOT);
    loop {
        if link.is_node() {
            let (test, node) = (state.test(s, tree, link), tree.node(link));
            let bits = test.meets.bits();
            let (first, rest) =
                (bits.trailing_zeros() as usize % ARITY, bits & bits.wrapping_sub(1));
            if bits == 0 {
            } else if rest == 0 {
                link = node.link(first);
                continue;
            } else if rest & (rest - 1) == 0 {
                let (second, entries) =
                    (rest.trailing_zeros() as usize % ARITY, test.entries.to_array());
                tree.prefetch(s, node.link(first));
                tree.prefetch(s, node.link(second));
                let (near, far) = if entries[first] <= entries[second] {
                    (first, second)
                } else {
                    (second, first)
                };
                stack.push(node.link(far), entries[far]);
                link = node.link(near);
                continue;
            } else if ANY {
                // The lanes are in the order that suits this query.
                let (links, count) =
                    (s.load(&node.links).compress(bits), bits.count_ones() as usize);
                stack.push_all(Children { links, entries: s.splat(0.0), count });
            } else {
                stack.push_all(state.octant.sorted(s, node, test));
            }
        } else {
            let open = state.filter(s, tree, link);
            if ANY && open.sure != 0 {
                return (TreeHit { id: 0, ..TreeHit::MISS }, None);
            } else if open.lanes != 0 {
                state.decide(tree, link, open);
                if ANY && state.best.is_hit() {
                    return (state.best, None);
                }
            }
        }
        match stack.pop(if ANY { f32::INFINITY } else { state.t_max() }) {
            Some(next) => link = next.link,
            None => return (state.best, if ANY { None } else { state.normal(tree) }),
        }
    }
}
