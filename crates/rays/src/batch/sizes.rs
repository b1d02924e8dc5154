//! The sizes of tiles and packets.

use lanecast_simd::MAX_WIDTH;

/// The most columns and rows of a tile. A packet has half as many rows.
pub(crate) const TILE: usize = 32;
/// The most groups in a packet. A group is one vector of rays.
pub(crate) const GROUPS: usize = 16;
/// The most rays in a packet, on any back end.
pub(crate) const PACKET: usize = GROUPS * MAX_WIDTH;
