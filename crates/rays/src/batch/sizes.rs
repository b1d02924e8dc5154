//! The sizes of tiles and packets.

use lanecast_simd::MAX_WIDTH;

/// The most rows of a tile.
pub const TILE: usize = 16;
/// The most groups in a packet. A group is one vector of rays.
pub(crate) const GROUPS: usize = 16;
/// The most rays in a packet, on any back end.
pub(crate) const PACKET: usize = GROUPS * MAX_WIDTH;
