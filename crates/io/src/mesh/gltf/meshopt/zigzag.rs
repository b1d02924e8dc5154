//! Zigzag coding, which stores 0, -1, 1, -2 as 0, 1, 2, 3.

pub(super) fn unzigzag(code: u32) -> u32 {
    (code >> 1) ^ (code & 1).wrapping_neg()
}
