//! Clashes as CSV or NPY.

use std::path::Path;

use anyhow::Result;
use lanecast_io::{TableWriter, Value, ValueType};

use super::Findings;
use crate::files;

pub struct ClashTable {
    writer: TableWriter,
    is_f32: bool,
    /// NPY has no text, so it has no names, and a number for each kind.
    is_npy: bool,
}

impl ClashTable {
    pub fn create(path: &Path, is_f32: bool) -> Result<Self> {
        use ValueType::{Bool, F32, Text, U32};
        let is_npy = files::is_npy(path);
        let mut columns = vec![("a", U32), ("b", U32), ("distance", F32), ("nested", Bool)];
        columns.extend(files::position_columns(is_f32));
        match is_npy {
            true => columns.push(("kind", U32)),
            false => columns.extend(["name_a", "name_b", "kind"].map(|name| (name, Text))),
        }
        columns.push(("depth", F32));
        Ok(Self { writer: files::create_table(path, &columns)?, is_f32, is_npy })
    }

    pub fn write(&mut self, findings: &Findings) -> Result<()> {
        let clashes = findings.clashes;
        for row in findings.rows() {
            let [a, b] = clashes.objects[row].map(Value::U32);
            let [x, y, z] = files::position(findings.point(row), self.is_f32);
            let [distance, depth] = [clashes.distance[row], clashes.depth[row]].map(Value::F32);
            let (nested, kind) = (Value::Bool(clashes.is_nested[row]), clashes.kind[row]);
            if self.is_npy {
                self.writer.write_row(&[
                    a,
                    b,
                    distance,
                    nested,
                    x,
                    y,
                    z,
                    Value::U32(kind as u32),
                    depth,
                ])?;
            } else {
                let [first, second] = clashes.objects[row].map(|part| findings.parts.name(part));
                let texts = [&*first, &second, kind.name()];
                self.writer
                    .write_row_with_text(&[a, b, distance, nested, x, y, z, depth], &texts)?;
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Result<()> {
        Ok(self.writer.finish()?)
    }
}
