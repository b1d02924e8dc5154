//! Input as its file holds it, until an origin has been picked for all of it.

use std::path::Path;

use anyhow::Result;
use lanecast::Origin;
use lanecast_io::Layout;

use crate::files::open_table;

/// One origin for all the points. One that is past `f32` has no say, and so stays an error.
pub fn origin(points: impl Iterator<Item = [f64; 3]>) -> Origin {
    Origin::for_points(points.filter(|point| point.iter().all(|&x| (x as f32).is_finite())))
}

/// Whether `f32` holds all the numbers with no rounding.
pub fn fits_f32(numbers: &[f64]) -> bool {
    numbers.iter().all(|&x| f64::from(x as f32) == x)
}

/// Runs a check in the scene's frame. If it fails, the message has the user's own numbers.
pub fn checked<T, E>(origin: Origin, make: impl Fn(Origin) -> Result<T, E>) -> Result<T, E> {
    make(origin).map_err(|error| make(Origin::ZERO).err().unwrap_or(error))
}

/// Spheres if `N` is 4, and boxes if it is 6.
pub enum Rows<const N: usize> {
    Narrow(Vec<[f32; N]>),
    Wide(Vec<[f64; N]>),
}

impl<const N: usize> Rows<N> {
    pub fn read(path: &Path, layout: Layout<N>) -> Result<Self> {
        let mut table = open_table(path, layout)?;
        if table.is_f32() {
            return Ok(Self::Narrow(table.read_all()?));
        }
        let mut rows = Vec::new();
        table.read_precise_block(&mut rows, usize::MAX)?;
        Ok(Self::Wide(rows))
    }

    fn iter(&self) -> impl Iterator<Item = [f64; N]> {
        let (narrow, wide): (&[[f32; N]], &[[f64; N]]) = match self {
            Self::Narrow(rows) => (rows, &[]),
            Self::Wide(rows) => (&[], rows),
        };
        narrow.iter().map(|row| row.map(f64::from)).chain(wide.iter().copied())
    }

    pub fn fits_f32(&self) -> bool {
        self.iter().all(|row| fits_f32(&row))
    }

    /// Two opposite corners of each row's bounds.
    pub fn corners(&self) -> impl Iterator<Item = [f64; 3]> {
        self.iter().flat_map(|row| match N {
            4 => [-row[3], row[3]].map(|radius| [0, 1, 2].map(|i| row[i] + radius)),
            _ => [0, 3].map(|start| [0, 1, 2].map(|i| row[start + i])),
        })
    }

    pub fn to_scene(&self, origin: Origin) -> Vec<[f32; N]> {
        let convert = |row: [f64; N]| {
            let mut moved = row.map(|x| x as f32);
            for (to, &from) in moved.as_chunks_mut().0.iter_mut().zip(row.as_chunks::<3>().0) {
                *to = origin.to_scene(from);
            }
            moved
        };
        self.iter().map(convert).collect()
    }
}
