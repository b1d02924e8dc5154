//! Sets of lanes, as the bits of an integer.

/// The width of the vectors that trees are laid out for: a node's children, a leaf's primitives or
/// the numbers of one ray. Every back end has such vectors, and some have wider ones too.
pub const OCTET: usize = 8;

/// The most lanes in any vector.
pub const MAX_WIDTH: usize = 2 * OCTET;

/// The bits of the first `count` lanes.
#[inline(always)]
pub const fn first_lanes(count: usize) -> u32 {
    (1 << count) - 1
}

/// The positions of the set bits, lowest first. All must be below `N`, which spares bounds checks.
#[inline(always)]
pub fn set_bits<const N: usize>(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let position = (bits != 0).then_some(bits.trailing_zeros() as usize % N);
        bits &= bits.wrapping_sub(1);
        position
    })
}

/// The lanes of an octet that some bits name, lowest first.
#[inline(always)]
pub fn lanes_in(bits: u32) -> impl Iterator<Item = usize> {
    set_bits::<OCTET>(bits)
}

/// Each of the low eight bits as a flag, lowest first.
#[inline(always)]
pub fn flags(bits: u32) -> [bool; OCTET] {
    static FLAGS: [[bool; OCTET]; 1 << OCTET] = {
        let mut table = [[false; OCTET]; 1 << OCTET];
        let mut i = 0;
        while i < OCTET << OCTET {
            table[i / OCTET][i % OCTET] = (i / OCTET) >> (i % OCTET) & 1 != 0;
            i += 1;
        }
        table
    };
    FLAGS[usize::from(bits as u8)]
}

/// For each set of bits, their positions.
pub static SET_BITS: [[u8; OCTET]; 1 << OCTET] = {
    let mut table = [[0; OCTET]; 1 << OCTET];
    let mut bits = 0;
    while bits < table.len() {
        let (mut rest, mut count) = (bits, 0);
        while rest != 0 {
            table[bits][count] = rest.trailing_zeros() as u8;
            (rest, count) = (rest & (rest - 1), count + 1);
        }
        bits += 1;
    }
    table
};
