//! Families of rows. Each has a table of rows, with what it needs to run them, and a `run`.

mod broad;
mod build;
mod cast;
mod memory;
mod scenes;
mod shapes;

use anyhow::Result;

use crate::options::Options;
use crate::peers::Peers;
use crate::report::Report;
use crate::row::Row;
use crate::stage::Stage;

/// Every row, in the report's order.
pub fn rows() -> Vec<Row> {
    fn of<Work>(table: Vec<(Row, Work)>) -> Vec<Row> {
        table.into_iter().map(|(row, _)| row).collect()
    }
    [
        of(cast::table()),
        of(build::table()),
        of(memory::table()),
        of(broad::table()),
        of(shapes::table()),
        of(scenes::table()),
    ]
    .concat()
}

/// What the families share.
pub struct Session<'a> {
    pub options: &'a Options,
    pub peers: Peers,
    pub report: Report,
}

impl Session<'_> {
    /// Measures the chosen rows that suit `stage`.
    pub fn run(&mut self, stage: &Stage) -> Result<()> {
        self.report.begin(&stage.name, stage.shapes.count());
        self.run_family(stage, cast::table(), cast::run)?;
        self.run_family(stage, build::table(), build::run)?;
        self.run_family(stage, memory::table(), memory::run)?;
        self.run_family(stage, shapes::table(), shapes::run_sweeps)?;
        self.run_family(stage, scenes::table(), scenes::run)
    }

    /// Measures the chosen rows that generate their own boxes.
    pub fn run_boxes(&mut self) -> Result<()> {
        broad::run(self)?;
        shapes::run_cuboids(self)
    }

    /// Measures the chosen rows that generate their own instances.
    pub fn run_instances(&mut self) -> Result<()> {
        scenes::run_instances(self)
    }

    fn run_family<Work>(
        &mut self,
        stage: &Stage,
        mut table: Vec<(Row, Work)>,
        run: impl Fn(&mut Self, &Stage, &[(Row, Work)]) -> Result<()>,
    ) -> Result<()> {
        table.retain(|(row, _)| row.subject == stage.subject && self.report.includes(row));
        if table.is_empty() { Ok(()) } else { run(self, stage, &table) }
    }
}
