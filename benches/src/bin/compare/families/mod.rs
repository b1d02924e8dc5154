//! Families of rows. Each has a table of rows, with what it needs to run them, and a `run`.

mod backends;
mod broad;
mod build;
mod cast;
mod frame;
mod hulls;
mod memory;
mod scenes;
mod shapes;
mod walkers;

use anyhow::Result;

use crate::dataset::Dataset;
use crate::options::Options;
use crate::peers::Peers;
use crate::report::Report;
use crate::row::Row;

/// Every row, in the report's order.
pub fn rows() -> Vec<Row> {
    fn of<Work>(table: Vec<(Row, Work)>) -> Vec<Row> {
        table.into_iter().map(|(row, _)| row).collect()
    }
    let mut rows = [
        of(cast::table()),
        of(build::table()),
        of(memory::table()),
        of(broad::table()),
        of(broad::physx::table()),
        vec![broad::steps::ROW],
        of(shapes::table()),
        of(walkers::table()),
        of(hulls::table()),
        of(scenes::table()),
        frame::table(),
        of(backends::mesh_table()),
        of(backends::box_table()),
    ]
    .concat();
    rows.sort_by_key(|row| row.family);
    rows
}

/// What the families share.
pub struct Session<'a> {
    pub options: &'a Options,
    pub peers: Peers,
    pub report: Report,
}

impl Session<'_> {
    /// Measures the chosen rows that suit `dataset`.
    pub fn run(&mut self, dataset: &Dataset) -> Result<()> {
        self.report.begin(&dataset.name, dataset.shapes.count());
        self.run_family(dataset, cast::table(), cast::run)?;
        self.run_family(dataset, build::table(), build::run)?;
        self.run_family(dataset, memory::table(), memory::run)?;
        self.run_family(dataset, shapes::table(), shapes::run_sweeps)?;
        self.run_family(dataset, walkers::table(), walkers::run)?;
        self.run_family(dataset, scenes::table(), scenes::run)?;
        self.run_family(dataset, backends::mesh_table(), backends::run)
    }

    /// Measures the chosen rows that generate their own boxes.
    pub fn run_boxes(&mut self) -> Result<()> {
        broad::run(self)?;
        broad::physx::run(self)?;
        broad::steps::run(self)?;
        backends::run_boxes(self)?;
        hulls::run(self)?;
        shapes::run_cuboids(self)
    }

    /// Measures the chosen rows that generate their own instances.
    pub fn run_instances(&mut self) -> Result<()> {
        scenes::run_instances(self)?;
        frame::run(self)
    }

    fn run_family<Work>(
        &mut self,
        dataset: &Dataset,
        mut table: Vec<(Row, Work)>,
        run: impl Fn(&mut Self, &Dataset, &[(Row, Work)]) -> Result<()>,
    ) -> Result<()> {
        table.retain(|(row, _)| dataset.suits(row) && self.report.includes(row));
        if table.is_empty() { Ok(()) } else { run(self, dataset, &table) }
    }
}
