//! What the inside test keeps for a scene.

use super::border::Border;

/// What the first inside test learns about a scene.
pub(crate) struct Interior {
    /// Of the plain meshes.
    pub border: Border,
    /// The other meshes.
    pub placed: Vec<u32>,
}
