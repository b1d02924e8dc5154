//! One ray's closest or any hit in one tree.

use crate::fallback::cast_irregular;
use crate::reference;
use crate::state::RayState;
use lanecast_bvh::tree::{ARITY, LeafFilter, Link, Node, Tree, TreeRef};
use lanecast_bvh::walk::{Children, Octant, StackMemory};
use lanecast_core::{Ray, TreeHit};
use lanecast_scalar::Primitive;
use lanecast_scalar::triangle::clear_hit;
use lanecast_simd::node::FusedSlabs;
use lanecast_simd::slab::{BoxTest, Reciprocals, Slabs};
use lanecast_simd::vectorize;
use lanecast_simd::{Floats, Isa, Mask, RayLanes, Simd8, direction_signs, is_regular};

/// Casts one ray, without allocating. An invalid one misses. The hit's normal comes too, if it
/// was cheap to find.
#[inline]
pub(crate) fn cast_in_tree<const ANY: bool>(
    tree: &Tree,
    leaf_filter: LeafFilter<'_>,
    isa: Option<Isa>,
    ray: &Ray,
) -> (TreeHit, Option<[f32; 3]>) {
    let Some(isa) = isa else {
        return (reference::cast(tree.view().through(leaf_filter), ray, ANY), None);
    };
    if tree.height_field().is_some() {
        return vectorize!(isa => |s| cast::<_, ANY>(s, tree.view().through(leaf_filter), ray));
    }
    vectorize!(isa => |s| cast::<_, ANY>(s, tree.view().without_patches().through(leaf_filter), ray))
}

#[inline(always)]
fn cast<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
) -> (TreeHit, Option<[f32; 3]>) {
    let row = s.load(bytemuck::cast_ref(ray));
    if !is_regular(s, row) {
        return (cast_irregular::<S, ANY>(s, tree, ray), None);
    }
    let octant = Octant::new(direction_signs(row));
    match FusedSlabs::new(s, row) {
        Some(slabs) => descend::<S, ANY>(
            s,
            tree,
            ray,
            octant,
            #[inline(always)]
            |node, t_max| {
                let [near, far] = octant.face_lanes(s, node);
                slabs.test(near, far, t_max)
            },
        ),
        None => cast_along_faces::<S, ANY>(s, tree, ray),
    }
}

/// Casts with the slower slab test, which takes any regular ray.
#[inline(always)]
fn cast_along_faces<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
) -> (TreeHit, Option<[f32; 3]>) {
    vectorize!(s, {
        let (octant, rays) = (
            Octant::new(direction_signs(s.load(bytemuck::cast_ref(ray)))),
            RayLanes::splat(s, ray),
        );
        let slabs = Slabs::new(&rays, &Reciprocals::new(s, rays.direction));
        descend::<S, ANY>(
            s,
            tree,
            ray,
            octant,
            #[inline(always)]
            |node, t_max| {
                let test = octant.test(s, node, &Slabs { t_max, ..slabs });
                (test.meets.bits(), test.entries)
            },
        )
    })
}

/// Alone, a ray gains from branches: the CPU runs ahead on its guess.
#[inline(always)]
fn descend<S: Simd8, const ANY: bool>(
    s: S,
    tree: TreeRef<'_>,
    ray: &Ray,
    octant: &Octant,
    test: impl Fn(&Node, S::F) -> (u32, S::F),
) -> (TreeHit, Option<[f32; 3]>) {
    let (mut state, mut memory) = (RayState::new(*ray), StackMemory::new());
    let (mut stack, mut link, mut t_max) = (memory.stack(), Link::ROOT, ray.t_max() + 0.0);
    loop {
        if link.is_node() {
            let room = &mut None;
            let node = tree.node(link, room);
            let (bits, entries) = test(node, s.splat(t_max));
            let first = bits.trailing_zeros() as usize % ARITY;
            let last = (bits | 1).ilog2() as usize % ARITY;
            // Ahead of the branches, these go on while the CPU recovers from a wrong guess.
            tree.prefetch(s, node.link(first));
            tree.prefetch(s, node.link(last));
            let rest = bits & bits.wrapping_sub(1);
            if bits == 0 {
            } else if ANY {
                // The lanes are in the order that suits this query. The last is visited at once.
                let links = s.compress(s.load(&node.links), bits);
                let count = rest.count_ones() as usize;
                stack.push_all(Children { links, entries: s.splat(0.0), count });
                link = node.link(last);
                continue;
            } else if rest == 0 {
                link = node.link(first);
                continue;
            } else if rest & (rest - 1) == 0 {
                let entries = entries.to_array();
                let (near, far) =
                    if entries[first] <= entries[last] { (first, last) } else { (last, first) };
                stack.push(node.link(far), entries[far]);
                link = node.link(near);
                continue;
            } else {
                stack.push_all(octant.sorted(s, node, BoxTest { meets: s.mask(bits), entries }));
            }
        } else if let Some(open) = state.filter_with_early_exit(s, tree, link) {
            if ANY && open.sure != 0 {
                return (TreeHit { id: 0, ..TreeHit::MISS }, None);
            } else if open.lanes != 0 {
                state.update::<S, ANY>(s, tree, link, &open);
                if ANY && state.best.is_hit() {
                    return (state.best, None);
                }
                t_max = state.ray.t_max() + 0.0;
            }
        }
        let Some(next) = stack.pop(if ANY { f32::INFINITY } else { t_max }) else { break };
        link = next.link;
    }
    let Some((triangle, id)) = (if ANY { None } else { state.candidate(tree) }) else {
        return (state.best, None);
    };
    (TreeHit { crossing: clear_hit(ray, &triangle), id }, Some(triangle.normal(ray, true)))
}
