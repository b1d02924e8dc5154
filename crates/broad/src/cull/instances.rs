//! Culling a scene's instances, through the tree over them.

use super::marks::PreparedFrustum;
use lanecast_bvh::scene::InstanceTree;
use lanecast_bvh::tree::Link;
use lanecast_core::{Aabb, Error, memory};
use lanecast_simd::overlap::RoundedLanes;
use lanecast_simd::{Floats, OCTET, Simd8, first_lanes, lanes_in};

/// How many nodes ahead one starts to load.
const AHEAD: usize = 8;

/// A list of links that takes the chosen lanes of a node without a branch.
#[derive(Clone, Default)]
struct Links {
    bits: Vec<f32>,
    len: usize,
}

impl Links {
    #[inline(always)]
    fn push<S: Simd8>(&mut self, s: S, links: S::F, lanes: u32) -> Result<(), Error> {
        if self.bits.len() < self.len + OCTET {
            memory::resize(&mut self.bits, 2 * self.len + 32 * OCTET, 0.0)?;
        }
        s.compress(links, lanes).store(&mut self.bits[self.len..]);
        self.len += lanes.count_ones() as usize;
        Ok(())
    }

    /// Past the end, this is the last.
    #[inline(always)]
    fn get(&self, index: usize) -> Link {
        Link(self.bits[index.min(self.len - 1)].to_bits())
    }
}

/// The nodes and the instances that lie in one way.
#[derive(Clone, Default)]
struct Found {
    nodes: Links,
    items: Links,
}

/// One frustum's search, whose buffers are used again.
#[derive(Clone, Default)]
pub(super) struct InstanceCuller {
    inside: Found,
    crossing: Found,
    /// A bit for each slot.
    marks: Vec<u64>,
}

impl InstanceCuller {
    /// Adds the slots of the instances that are not outside, in order.
    #[inline(always)]
    pub fn list<S: Simd8>(
        &mut self,
        s: S,
        instances: &InstanceTree,
        view: &PreparedFrustum,
        slots: &mut Vec<u32>,
    ) -> Result<(), Error> {
        self.walk(s, instances, view)?;
        let Self { inside, crossing, marks } = self;
        let records = instances.records();
        marks.clear();
        memory::resize(marks, records.len().div_ceil(64), 0)?;
        let mut mark = |link: Link| marks[link.item_id() / 64] |= 1 << (link.item_id() % 64);
        inside.items.bits[..inside.items.len].iter().for_each(|link| mark(Link(link.to_bits())));
        // The tree's boxes are padded, so the instances' own decide.
        let (items, count) = (&crossing.items, crossing.items.len);
        for first in (0..count).step_by(OCTET) {
            let mut boxes = [Aabb::new([0.0; 3], [0.0; 3]); OCTET + 1];
            for (lane, bounds) in boxes.iter_mut().enumerate() {
                s.prefetch(&records[items.get(first + 2 * OCTET + lane).item_id()]);
                *bounds = records[items.get(first + lane).item_id()].bounds;
            }
            let (lanes, used) =
                (RoundedLanes::gather(s, &boxes, 0), first_lanes(OCTET.min(count - first)));
            let [visible, _] =
                view.mark::<_, false, true>(s, &lanes, used, false, |lane| boxes[lane].into());
            lanes_in(visible).for_each(|lane| mark(items.get(first + lane)));
        }
        list_marks(marks, inside.items.len + count, slots)
    }

    /// Sorts the tree's nodes and instances into those inside and those that cross, level by level.
    #[inline(always)]
    fn walk<S: Simd8>(
        &mut self,
        s: S,
        instances: &InstanceTree,
        view: &PreparedFrustum,
    ) -> Result<(), Error> {
        let (Self { inside, crossing, .. }, tree) = (self, instances.tree.view());
        (inside.nodes.len, inside.items.len, crossing.nodes.len, crossing.items.len) = (0, 0, 0, 0);
        crossing.nodes.push(s, s.splat(f32::from_bits(Link::ROOT.0)), 1)?;
        let mut next = 0;
        while next < crossing.nodes.len {
            tree.prefetch(s, crossing.nodes.get(next + AHEAD));
            let node = tree.stored_node(crossing.nodes.get(next));
            let ([min, max], links) = (node.boxes(s), s.load(&node.links));
            let lanes = RoundedLanes { min, max, radius: s.splat(0.0) };
            let (verdict, finite) = (view.sides.filter::<_, false>(s, &lanes), lanes.valid(s));
            let within = verdict.inside & finite;
            let across = !(within | verdict.outside & finite);
            let (nodes, items) = node.nodes_and_items(s);
            inside.nodes.push(s, links, nodes & within)?;
            inside.items.push(s, links, items & within)?;
            crossing.nodes.push(s, links, nodes & across)?;
            crossing.items.push(s, links, items & across)?;
            next += 1;
        }
        next = 0;
        while next < inside.nodes.len {
            s.prefetch(&tree.stored_node(inside.nodes.get(next + 2 * AHEAD)).links);
            let node = tree.stored_node(inside.nodes.get(next));
            let ((nodes, items), links) = (node.nodes_and_items(s), s.load(&node.links));
            inside.nodes.push(s, links, nodes)?;
            inside.items.push(s, links, items)?;
            next += 1;
        }
        Ok(())
    }
}

/// Adds the indices of the set bits, of which there are at most `most`.
#[inline(always)]
fn list_marks(marks: &[u64], most: usize, list: &mut Vec<u32>) -> Result<(), Error> {
    let mut end = list.len();
    memory::resize(list, end + most + OCTET, 0)?;
    for (start, mut word) in (0..).step_by(64).zip(marks.iter().copied()) {
        let (mut place, count) = (end, word.count_ones() as usize);
        // Writing a fixed number at a time spares a branch that cannot be predicted.
        while word != 0 {
            for index in &mut list[place..place + OCTET] {
                *index = start + word.trailing_zeros();
                word &= word.wrapping_sub(1);
            }
            place += OCTET;
        }
        end += count;
    }
    list.truncate(end);
    Ok(())
}
