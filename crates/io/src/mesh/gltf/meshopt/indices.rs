//! Index data, as triangles that refer to recent edges and vertices, or as a plain sequence.

use super::zigzag::unzigzag;

/// The last 16 things seen, the newest at age 0.
#[derive(Default)]
struct Recent<T> {
    items: [T; 16],
    newest: usize,
}

impl<T: Copy> Recent<T> {
    fn get(&self, age: u8) -> T {
        self.items[(self.newest + usize::from(age)) % 16]
    }

    fn push(&mut self, item: T) {
        self.newest = (self.newest + 15) % 16;
        self.items[self.newest] = item;
    }
}

#[derive(Default)]
struct Triangles<'a> {
    data: &'a [u8],
    edges: Recent<[u32; 2]>,
    vertices: Recent<u32>,
    /// The lowest vertex that is yet to be used.
    next: u32,
    /// The last vertex that was spelled out.
    last: u32,
}

pub(super) fn triangles(
    mut data: &[u8],
    count: usize,
    size: usize,
    mut output: Vec<u8>,
) -> Option<Vec<u8>> {
    if *data.split_off_first()? != 0xe1 || !count.is_multiple_of(3) {
        return None;
    }
    let codes = data.split_off(..count / 3)?;
    let (data, table) = data.split_last_chunk()?;
    let mut state = Triangles { data, ..Triangles::default() };
    for &code in codes {
        let corners = match (code >> 4, code & 15) {
            (15, kind) => state.apart(kind, table)?,
            (edge, third) => state.on_edge(edge, third)?,
        };
        corners.iter().for_each(|index| output.extend(&index.to_le_bytes()[..size]));
    }
    state.data.is_empty().then_some(output)
}

impl Triangles<'_> {
    fn fresh(&mut self) -> u32 {
        self.next = self.next.wrapping_add(1);
        self.next.wrapping_sub(1)
    }

    fn moved(&mut self, by: u32) -> u32 {
        self.last = self.last.wrapping_add(by);
        self.last
    }

    fn spelled(&mut self) -> Option<u32> {
        varint(&mut self.data).map(|code| self.moved(unzigzag(code)))
    }

    fn on_edge(&mut self, edge: u8, third: u8) -> Option<[u32; 3]> {
        let [a, b] = self.edges.get(edge);
        let c = match third {
            0 => self.fresh(),
            1..13 => self.vertices.get(third),
            13 => self.moved(u32::MAX),
            14 => self.moved(1),
            _ => self.spelled()?,
        };
        if !(1..13).contains(&third) {
            self.vertices.push(c);
        }
        self.edges.push([c, b]);
        self.edges.push([a, c]);
        Some([a, b, c])
    }

    fn apart(&mut self, kind: u8, table: &[u8; 16]) -> Option<[u32; 3]> {
        let pair =
            if kind < 14 { table[usize::from(kind)] } else { *self.data.split_off_first()? };
        if kind >= 14 && pair == 0 {
            self.next = 0;
        }
        let sources = [if kind == 15 { 15 } else { 0 }, pair >> 4, pair & 15];
        let mut corners = [0; 3];
        for (corner, source) in corners.iter_mut().zip(sources) {
            *corner = match source {
                0 => self.fresh(),
                15 => self.spelled()?,
                _ => self.vertices.get(source - 1),
            };
        }
        for k in 0..3 {
            if matches!(sources[k], 0 | 15) {
                self.vertices.push(corners[k]);
            }
            self.edges.push([corners[(k + 1) % 3], corners[k]]);
        }
        Some(corners)
    }
}

pub(super) fn sequence(
    mut data: &[u8],
    count: usize,
    size: usize,
    mut output: Vec<u8>,
) -> Option<Vec<u8>> {
    const TAIL: usize = 4;
    if *data.split_off_first()? != 0xd1 {
        return None;
    }
    let mut baselines = [0u32; 2];
    for _ in 0..count {
        let code = varint(&mut data)?;
        let index = &mut baselines[code as usize & 1];
        *index = index.wrapping_add(unzigzag(code >> 1));
        output.extend(&index.to_le_bytes()[..size]);
    }
    (data.len() == TAIL).then_some(output)
}

fn varint(data: &mut &[u8]) -> Option<u32> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = data.split_off_first()?;
        number |= u32::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}
