//! A table at its file's precision.

use std::path::Path;

use anyhow::Result;
use lanecast::world::Rows;
use lanecast_io::{Layout, TableReader};

use crate::files::open_table;

pub enum Table {
    F32(Vec<f32>, usize),
    F64(Vec<f64>, usize),
}

impl Table {
    pub fn read<const N: usize>(path: &Path, layout: Layout<N>) -> Result<Self> {
        let mut reader = open_table(path, layout)?;
        if reader.is_f32() {
            return Ok(Self::F32(reader.read_all()?.into_flattened(), N));
        }
        let mut rows = Vec::new();
        reader.read_precise_block(&mut rows, usize::MAX)?;
        Ok(Self::F64(rows.into_flattened(), N))
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::F32(numbers, width) => Rows::flat(numbers, *width),
            Self::F64(numbers, width) => Rows::flat(numbers, *width),
        }
    }
}

/// Some rows of a table that is read a block at a time.
pub enum Block<const N: usize> {
    F32(Vec<[f32; N]>),
    F64(Vec<[f64; N]>),
}

impl<const N: usize> Block<N> {
    pub fn new(is_f32: bool) -> Self {
        if is_f32 { Self::F32(Vec::new()) } else { Self::F64(Vec::new()) }
    }

    /// Replaces it with the next rows, and returns how many it has.
    pub fn read(&mut self, reader: &mut TableReader<N>, most: usize) -> Result<usize> {
        Ok(match self {
            Self::F32(rows) => reader.read_block(rows, most)?,
            Self::F64(rows) => reader.read_precise_block(rows, most)?,
        })
    }

    pub fn rows(&self) -> Rows<'_> {
        match self {
            Self::F32(rows) => rows.into(),
            Self::F64(rows) => rows.into(),
        }
    }

    pub fn get(&self, index: usize) -> [f64; N] {
        match self {
            Self::F32(rows) => rows[index].map(f64::from),
            Self::F64(rows) => rows[index],
        }
    }

    /// How many rows pass a test, as they are in `f32`.
    pub fn count(&self, test: impl Fn([f32; N]) -> bool) -> usize {
        match self {
            Self::F32(rows) => rows.iter().filter(|&&row| test(row)).count(),
            Self::F64(rows) => rows.iter().filter(|row| test(row.map(|x| x as f32))).count(),
        }
    }
}
