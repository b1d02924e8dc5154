//! Points from a table or a cloud, a block at a time.

use std::path::Path;

use anyhow::Result;
use lanecast_io::{Layout, PointReader, TableReader, is_cloud};

use super::rows::Block;
use crate::files::open_table;

pub enum Points {
    Table(Box<TableReader<3>>),
    Cloud(Box<PointReader>),
}

impl Points {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(match is_cloud(path) {
            true => Self::Cloud(Box::new(PointReader::open(path)?)),
            false => Self::Table(Box::new(open_table(path, Layout::POINTS)?)),
        })
    }

    /// How many there are, if that is known.
    pub fn total(&self) -> Option<u64> {
        match self {
            Self::Table(table) => table.total_rows(),
            Self::Cloud(cloud) => cloud.total_points(),
        }
    }

    /// Whether `f32` is known to hold them all with no rounding.
    pub fn fit_f32(&self) -> Result<bool> {
        Ok(match self {
            Self::Table(table) => table.is_f32(),
            Self::Cloud(cloud) => cloud.fits_f32()?,
        })
    }

    /// Replaces `block` with the next ones, and returns how many it has.
    pub fn read_block(&mut self, block: &mut Block<3>, most: usize) -> Result<usize> {
        match (self, &mut *block) {
            (Self::Table(table), _) => block.read(table, most),
            (Self::Cloud(cloud), Block::F64(rows)) => Ok(cloud.read_block(rows, most)?),
            (Self::Cloud(cloud), Block::F32(rows)) => {
                let mut wide = Vec::new();
                cloud.read_block(&mut wide, most)?;
                *rows = wide.iter().map(|point| point.map(|x| x as f32)).collect();
                Ok(rows.len())
            }
        }
    }
}
