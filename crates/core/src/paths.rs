//! Which fast paths ran. Every path gives the same answer, so a test cannot tell them apart by that.
//!
//! Without the `testing` feature, nothing is counted and this costs nothing.

/// A way to an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Path {
    /// The inside test summed over the triangles, as rays and borders left it in doubt.
    TriangleSum,
    /// A tile was rasterised in the shared tree.
    Raster,
    /// A tile was rasterised among the instances.
    InstanceRaster,
    /// The raster decided a triangle that was not its ray's proven candidate.
    SecondPass,
    /// Occluders were drawn with depth alone.
    DepthRaster,
    /// Occlusion culling cast the rays of a whole patch of pixels.
    DepthPatch,
    /// A tile went through a tree as a packet.
    Packet,
    /// A packet's rays shared an origin, and a leaf was set up once for them all.
    Fan,
    /// A tile took the columns of a batch for its rows.
    TransposedTile,
    /// A ray joined the wavefront.
    Wavefront,
    /// Steep rays were cast at the one cell of a height field that each is over.
    SteepRays,
    /// A tile went through the instances as a packet.
    InstancePacket,
    /// A ray joined the wavefront through the instances.
    InstanceWavefront,
    /// Triangles that the filter left open were settled in lanes.
    Settle,
    /// The few rays of a packet that met a leaf took it one by one.
    Sparse,
    /// Triangles that the filter left open were gathered from several groups of a packet, and settled together.
    Gather,
    /// A ray that lies in the plane of a triangle was cast again, past all flat boxes.
    InPlane,
    /// A leaf was filtered for a ray that reaches behind its origin.
    BothWays,
    /// A ray of a batch was cast behind its origin.
    Behind,
    /// A group of rays met planes in lanes.
    Planes,
    /// A hit's point was found in lanes, with nothing else near it.
    LonePoint,
    /// A ray was shown in lanes to leave at most one triangle.
    LoneOrigin,
    /// Lanes proved that a pose collides.
    PoseHit,
    /// Lanes left a test of a pose to the exact engine.
    PoseDoubt,
    /// Points shared a list of triangles.
    SharedList,
    /// Points of one row shared an inside test.
    SharedRow,
    /// The points in a box shared one inside test.
    SharedBox,
    /// A sum was taken in exact arithmetic.
    Exact,
}

#[cfg(feature = "testing")]
thread_local! {
    static COUNTS: [std::cell::Cell<usize>; Path::Exact as usize + 1] = Default::default();
}

impl Path {
    /// Counts one use.
    #[inline(always)]
    pub fn count(self) {
        #[cfg(feature = "testing")]
        COUNTS.with(|counts| counts[self as usize].update(|count| count + 1));
    }

    /// How often this thread takes the path during `work`.
    #[cfg(feature = "testing")]
    pub fn uses(self, work: impl FnOnce()) -> usize {
        let total = || COUNTS.with(|counts| counts[self as usize].get());
        let before = total();
        work();
        total() - before
    }
}
