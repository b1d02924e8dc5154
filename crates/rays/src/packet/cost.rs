//! What a packet has cost so far, against what its rays would have cost in the wavefront.

use crate::batch::Outcome;
use lanecast_dispatch::interrupt::Every;

/// Both costs are in rough nanoseconds. Only their ratio matters.
#[derive(Clone, Copy)]
pub(crate) struct PacketCost {
    packet: u32,
    wavefront: u32,
    /// The nodes that it has opened, in all trees.
    pub nodes: Every<64>,
}

impl PacketCost {
    #[inline(always)]
    pub fn new(rays: usize) -> Self {
        Self { packet: 0, wavefront: 7 * rays as u32, nodes: Every::default() }
    }

    /// Adds the cost of starting a traversal with `groups` ray groups.
    #[inline(always)]
    pub fn add_tree(&mut self, groups: usize) {
        self.add(60 + 10 * groups as u32, 0);
    }

    /// Adds the cost of testing the rays of `groups` groups against a box.
    #[inline(always)]
    pub fn add_box_test(&mut self, groups: u32) {
        self.add(2 * groups, 0);
    }

    /// Adds the cost of a node whose box `rays` rays meet.
    #[inline(always)]
    pub fn add_node(&mut self, rays: u32) {
        self.add(if rays == 0 { 10 } else { 30 }, 4 * rays);
    }

    /// Adds the cost of a leaf whose box `rays` rays meet.
    #[inline(always)]
    pub fn add_leaf(&mut self, rays: u32) {
        self.add(if rays == 0 { 10 } else { 70 }, 9 * rays);
    }

    /// Adds the cost of transforming `rays` rays to an instance's frame.
    #[inline(always)]
    pub fn add_instance(&mut self, rays: u32) {
        self.add(60, 30 * rays);
    }

    #[inline(always)]
    fn add(&mut self, packet: u32, wavefront: u32) {
        self.packet = self.packet.saturating_add(packet);
        self.wavefront = self.wavefront.saturating_add(wavefront);
    }

    /// Whether it is quicker to start again in the wavefront than to go on.
    #[inline(always)]
    pub fn should_give_up(self) -> bool {
        self.packet / 2 > self.wavefront
    }

    /// Whether a packet that finished was cheaper than the wavefront.
    #[inline(always)]
    pub fn outcome(self) -> Outcome {
        if self.packet > self.wavefront { Outcome::Costly } else { Outcome::Cheap }
    }
}
