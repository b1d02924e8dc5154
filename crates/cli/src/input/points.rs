//! Points from a table, which is read a block at a time, or from a PLY cloud.

use std::path::Path;

use anyhow::Result;
use lanecast_io::{Layout, TableReader, read_points};

use super::rows::Block;
use crate::files::open_table;

pub enum Points {
    Table(Box<TableReader<3>>),
    /// Those that are left.
    Cloud(std::vec::IntoIter<[f64; 3]>),
}

impl Points {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(match path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ply")) {
            true => Self::Cloud(read_points(path)?.into_iter()),
            false => Self::Table(Box::new(open_table(path, Layout::POINTS)?)),
        })
    }

    /// How many there are, if that is known. Ask before reading any.
    pub fn total(&self) -> Option<u64> {
        match self {
            Self::Table(table) => table.total_rows(),
            Self::Cloud(points) => Some(points.len() as u64),
        }
    }

    /// Whether `f32` is known to hold them all with no rounding.
    pub fn fit_f32(&self) -> bool {
        match self {
            Self::Table(table) => table.is_f32(),
            Self::Cloud(points) => points
                .as_slice()
                .as_flattened()
                .iter()
                .all(|&x| x.is_nan() || f64::from(x as f32) == x),
        }
    }

    /// Replaces `block` with the next ones, and returns how many it has.
    pub fn read_block(&mut self, block: &mut Block<3>, most: usize) -> Result<usize> {
        match (self, &mut *block) {
            (Self::Table(table), _) => return block.read(table, most),
            (Self::Cloud(points), Block::F32(rows)) => {
                *rows = points.take(most).map(|point| point.map(|x| x as f32)).collect();
            }
            (Self::Cloud(points), Block::F64(rows)) => *rows = points.take(most).collect(),
        }
        Ok(block.rows().len())
    }
}
