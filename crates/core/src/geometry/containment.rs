/// Where a box or sphere lies with respect to a frustum. All are closed, so touching counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Containment {
    /// No part of it is in the frustum.
    #[default]
    Outside = 0,
    /// It crosses the frustum's border, or lies near enough that the test cannot rule that out.
    Intersecting = 1,
    /// All of it is in the frustum.
    Inside = 2,
}
