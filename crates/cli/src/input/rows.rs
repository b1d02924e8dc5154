//! Shapes at their file's precision, held until an origin has been chosen.

use std::path::Path;

use anyhow::{Context, Result};
use lanecast::Origin;
use lanecast_io::Layout;

use super::origin::fits_f32;
use crate::files::open_table;

/// Spheres if `N` is 4, boxes if it is 6, and capsules or cylinders if it is 7.
pub enum Rows<const N: usize> {
    F32(Vec<[f32; N]>),
    F64(Vec<[f64; N]>),
}

impl<const N: usize> Rows<N> {
    pub fn read(path: &Path, layout: Layout<N>) -> Result<Self> {
        let mut table = open_table(path, layout)?;
        if table.is_f32() {
            return Ok(Self::F32(table.read_all()?));
        }
        let mut rows = Vec::new();
        table.read_precise_block(&mut rows, usize::MAX)?;
        Ok(Self::F64(rows))
    }

    fn iter(&self) -> impl Iterator<Item = [f64; N]> {
        let (narrow, wide): (&[[f32; N]], &[[f64; N]]) = match self {
            Self::F32(rows) => (rows, &[]),
            Self::F64(rows) => (&[], rows),
        };
        narrow.iter().map(|row| row.map(f64::from)).chain(wide.iter().copied())
    }

    pub fn fits_f32(&self) -> bool {
        self.iter().all(|row| fits_f32(&row))
    }

    /// Two opposite corners of each row's bounds. A cylinder gets those of a capsule.
    pub fn corners(&self) -> impl Iterator<Item = [f64; 3]> {
        self.iter().flat_map(|row| match N {
            4 => [-row[3], row[3]].map(|radius| [0, 1, 2].map(|i| row[i] + radius)),
            7 => [
                [0, 1, 2].map(|i| row[i].min(row[3 + i]) - row[6]),
                [0, 1, 2].map(|i| row[i].max(row[3 + i]) + row[6]),
            ],
            _ => [0, 3].map(|start| [0, 1, 2].map(|i| row[start + i])),
        })
    }

    pub fn to_scene(&self, origin: Origin) -> Result<Vec<[f32; N]>> {
        let convert = |row: [f64; N]| {
            let mut moved = row.map(|x| x as f32);
            for (to, &from) in moved.as_chunks_mut().0.iter_mut().zip(row.as_chunks::<3>().0) {
                *to = origin.to_scene(from);
            }
            moved
        };
        let mut rows = Vec::new();
        rows.try_reserve_exact(self.iter().size_hint().0).context("out of memory")?;
        rows.extend(self.iter().map(convert));
        Ok(rows)
    }
}
