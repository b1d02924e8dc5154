//! Vertex attributes: blocks of elements, stored as one plane of differences for each byte.

use super::zigzag::unzigzag;

const GROUP: usize = 16;
const MAX_BLOCK: usize = 256;
const MAX_BLOCK_BYTES: usize = 8192;

type Plane = [u8; MAX_BLOCK];

/// `stride` is a multiple of 4, up to 256. `output` is empty, with room for the result.
pub(super) fn decode(
    mut data: &[u8],
    count: usize,
    stride: usize,
    mut output: Vec<u8>,
) -> Option<Vec<u8>> {
    // Version 1 adds, for each four bytes, a control byte to each block and a mode to the tail.
    let (extra, least_tail) = match data.split_off_first()? {
        0xa0 => (0, 32),
        0xa1 => (stride / 4, 24),
        _ => return None,
    };
    let tail = data.split_off(data.len().checked_sub(least_tail.max(stride + extra))?..)?;
    let (first, modes) = tail[tail.len() - stride - extra..].split_at(stride);
    let mut previous: Vec<_> = first.as_chunks().0.iter().map(|&b| u32::from_le_bytes(b)).collect();

    let block = (MAX_BLOCK_BYTES / stride / GROUP * GROUP).min(MAX_BLOCK);
    for start in (0..count).step_by(block) {
        let length = block.min(count - start);
        output.resize((start + length) * stride, 0);
        let controls = data.split_off(..extra)?;
        for (channel, value) in previous.iter_mut().enumerate() {
            let mut planes = [[0; MAX_BLOCK]; 4];
            for (byte, plane) in planes.iter_mut().enumerate() {
                let control = controls.get(channel).map(|all| all >> (2 * byte) & 3);
                read_plane(&mut data, control, length, plane)?;
            }
            let mode = modes.get(channel).copied().unwrap_or(0);
            for (i, element) in output[start * stride..].chunks_exact_mut(stride).enumerate() {
                *value = step(*value, planes.each_ref().map(|plane| plane[i]), mode)?;
                element[4 * channel..][..4].copy_from_slice(&value.to_le_bytes());
            }
        }
    }
    data.is_empty().then_some(output)
}

fn read_plane(
    data: &mut &[u8],
    control: Option<u8>,
    length: usize,
    plane: &mut Plane,
) -> Option<()> {
    let widths = match control {
        None => [0, 2, 4, 8],
        Some(0) => [0, 1, 2, 4],
        Some(1) => [1, 2, 4, 8],
        Some(2) => return Some(()),
        Some(_) => return data.split_off(..length).map(|raw| plane[..length].copy_from_slice(raw)),
    };
    let groups = length.div_ceil(GROUP);
    let header = data.split_off(..groups.div_ceil(4))?;
    for (g, group) in plane.as_chunks_mut::<GROUP>().0[..groups].iter_mut().enumerate() {
        let bits: usize = widths[usize::from(header[g / 4] >> (g % 4 * 2) & 3)];
        let packed = data.split_off(..bits * GROUP / 8)?;
        match bits {
            0 => {}
            8 => group.copy_from_slice(packed),
            _ => {
                // A field of all ones says that a whole byte follows the group.
                let escape = (1 << bits) - 1;
                for (i, delta) in group.iter_mut().enumerate() {
                    let shift = if bits == 1 { i % 8 } else { 8 - bits - i * bits % 8 };
                    let field = packed[i * bits / 8] >> shift & escape;
                    *delta = if field == escape { *data.split_off_first()? } else { field };
                }
            }
        }
    }
    Some(())
}

/// Applies differences of single bytes, or of pairs, or a rotated exclusive or of all four.
fn step(previous: u32, delta: [u8; 4], mode: u8) -> Option<u32> {
    let delta = u32::from_le_bytes(delta);
    let lane = |shift: u32, mask: u32| {
        ((previous >> shift).wrapping_add(unzigzag(delta >> shift & mask)) & mask) << shift
    };
    match mode & 3 {
        0 => Some(lane(0, 0xff) | lane(8, 0xff) | lane(16, 0xff) | lane(24, 0xff)),
        1 => Some(lane(0, 0xffff) | lane(16, 0xffff)),
        2 => Some(previous ^ delta.rotate_right(u32::from(mode >> 4))),
        _ => None,
    }
}
