//! Casting with Embree. The loop around its calls does the least that it can: it reuses one packet,
//! sets only the fields that change, and copies results out without a branch.

use std::array::from_fn;

use lanecast::Ray;

use super::Tree;
use super::ffi::{Arguments, INVALID_ID, Packet, QUERY_COHERENT};
use super::flush::with_flush_to_zero;
use crate::answers::{Query, Slots};
use crate::peers::Caster;

/// Rays in one call.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    One = 1,
    Eight = 8,
    Sixteen = 16,
}

/// The mask that turns on every lane, aligned for the widest call.
#[repr(C, align(64))]
struct AllLanes([i32; 16]);
static ALL_LANES: AllLanes = AllLanes([-1; 16]);

struct Setting<'a> {
    tree: &'a Tree<'a>,
    width: Width,
    coherent: bool,
}

/// Each tree at each width, with and without the coherent flag.
pub fn casters<'a>(trees: &'a [Tree], widths: &[Width]) -> Vec<Box<dyn Caster + 'a>> {
    let mut casters: Vec<Box<dyn Caster>> = Vec::new();
    for tree in trees {
        for &width in widths.iter().filter(|&&width| width != Width::Sixteen || tree.native_16) {
            for coherent in [false, true] {
                casters.push(Box::new(Setting { tree, width, coherent }));
            }
        }
    }
    casters
}

impl Caster for Setting<'_> {
    fn setting(&self) -> String {
        let flag = if self.coherent { " coherent" } else { "" };
        format!("{} ×{}{flag}", self.tree.name, self.width as usize)
    }

    fn cast(&self, query: Query, rays: &[Ray], mut slots: Slots) {
        let (whole, tail) = rays.split_at(rays.len() - rays.len() % self.width as usize);
        let front = slots.take(whole.len());
        with_flush_to_zero(|| {
            match self.width {
                Width::One => self.packets::<1>(query, whole, front, &mut Packet::new()),
                Width::Eight => self.packets::<8>(query, whole, front, &mut Packet::new()),
                Width::Sixteen => self.packets::<16>(query, whole, front, &mut Packet::new()),
            }
            self.packets::<1>(query, tail, slots, &mut Packet::new());
        });
    }

    /// A program would set flush-to-zero and make its packet once, so no call pays for either.
    fn cast_in_calls(&self, rays: &[Ray], slots: Slots) {
        with_flush_to_zero(|| match self.width {
            Width::One => self.calls::<1>(rays, slots),
            Width::Eight => self.calls::<8>(rays, slots),
            Width::Sixteen => self.calls::<16>(rays, slots),
        });
    }
}

impl Setting<'_> {
    fn calls<const N: usize>(&self, rays: &[Ray], mut slots: Slots) {
        let mut packet = Packet::<N>::new();
        for call in rays.chunks(slots.t.len()) {
            assert!(call.len().is_multiple_of(N), "a call is a whole number of packets");
            self.packets(Query::Closest, call, slots.reborrow(), &mut packet);
        }
    }

    #[inline(always)]
    fn packets<const N: usize>(
        &self,
        query: Query,
        rays: &[Ray],
        slots: Slots,
        packet: &mut Packet<N>,
    ) {
        let mut arguments = Arguments::new(if self.coherent { QUERY_COHERENT } else { 0 });
        let rays = rays.as_chunks::<N>().0;
        if query == Query::Any {
            for (rays, blocked) in rays.iter().zip(slots.blocked.as_chunks_mut::<N>().0) {
                load(packet, rays);
                self.call(Query::Any, packet, &mut arguments);
                *blocked = from_fn(|i| packet.t_far[i].to_bits() == f32::NEG_INFINITY.to_bits());
            }
            return;
        }
        let (t, uv) = (slots.t.as_chunks_mut::<N>().0, slots.uv.as_chunks_mut::<N>().0);
        let ids = slots.object.as_chunks_mut().0.iter_mut().zip(slots.primitive.as_chunks_mut().0);
        for (((rays, t), uv), (object, primitive)) in rays.iter().zip(t).zip(uv).zip(ids) {
            load(packet, rays);
            packet.geometry = [INVALID_ID; N];
            self.call(Query::Closest, packet, &mut arguments);
            (*t, *object, *primitive) = (packet.t_far, packet.geometry, packet.primitive);
            *uv = from_fn(|i| [packet.u[i], packet.v[i]]);
        }
    }

    #[inline(always)]
    fn call<const N: usize>(&self, query: Query, packet: &mut Packet<N>, with: &mut Arguments) {
        let Tree { api, scene, .. } = *self.tree;
        let (lanes, packet) = (ALL_LANES.0.as_ptr(), std::ptr::from_mut(packet).cast());
        // SAFETY: the scene is committed, and the packet and mask have the layout and alignment
        // that the function of this width takes.
        unsafe {
            match (N, query) {
                (1, Query::Closest) => (api.intersect1)(scene, packet, with),
                (1, Query::Any) => (api.occluded1)(scene, packet, with),
                (8, Query::Closest) => (api.intersect8)(lanes, scene, packet, with),
                (8, Query::Any) => (api.occluded8)(lanes, scene, packet, with),
                (16, Query::Closest) => (api.intersect16)(lanes, scene, packet, with),
                (16, Query::Any) => (api.occluded16)(lanes, scene, packet, with),
                _ => unreachable!("Embree has no call for {N} rays"),
            }
        }
    }
}

#[inline(always)]
fn load<const N: usize>(packet: &mut Packet<N>, rays: &[Ray; N]) {
    for (lane, ray) in rays.iter().enumerate() {
        for axis in 0..3 {
            packet.origin[axis][lane] = ray.origin()[axis];
            packet.direction[axis][lane] = ray.direction()[axis];
        }
        (packet.t_near[lane], packet.t_far[lane]) = (ray.t_min(), ray.t_max());
    }
}
