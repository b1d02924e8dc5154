//! Clashes as one web page, which has no script and loads nothing.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use glam::Vec3;
use html_escape::encode_text;
use lanecast::ClashKind;

use super::Findings;
use super::picture::{self, COLORS};
use crate::files;
use crate::input::scene::SceneFiles;
use crate::session::{Session, grouped};

/// A browser slows down with more rows, and the table that the command writes has them all.
const MOST_ROWS: usize = 10_000;
const MOST_PICTURES: usize = 30;

/// The files that were checked.
pub struct Title<'a> {
    pub scene: &'a SceneFiles,
    pub between: &'a [PathBuf],
}

impl Title<'_> {
    fn text(&self) -> String {
        fn joined<'a>(paths: impl Iterator<Item = &'a Path>) -> String {
            Vec::from_iter(paths.map(files::name)).join(", ")
        }
        match joined(self.between.iter().map(PathBuf::as_path)) {
            others if others.is_empty() => joined(self.scene.paths()),
            others => format!("{} against {others}", joined(self.scene.paths())),
        }
    }
}

impl Findings<'_> {
    pub fn page(&self, title: &Title, up: Option<Vec3>, session: &mut Session) -> Result<String> {
        let title = title.text();
        let mut page = format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">\n\
             <title>Clashes: {title}</title>\n<style>\n{style}</style>\n<h1>Clashes</h1>\n\
             <p>{title}<br>Parts: {parts}. Tolerance: {}. Margin: {}. Lengths are in the model's units.</p>\n",
            self.tolerance,
            self.margin,
            title = encode_text(&title),
            style = include_str!("page.css"),
            parts = grouped(self.parts.split.world().len() as u64),
        );
        self.write_counts(&mut page)?;
        self.write_rows(&mut page, up, session)?;
        writeln!(page, "<p><small>lanecast {}</small></p>\n</html>", env!("CARGO_PKG_VERSION"))?;
        Ok(page)
    }

    fn write_counts(&self, page: &mut String) -> Result<()> {
        writeln!(page, r#"<table id="counts"><tr><th>Kind<th class="number">Count<th>Meaning"#)?;
        for (kind, count) in self.counts() {
            let unlisted = if self.lists(kind) { "" } else { " <small>Not listed below.</small>" };
            let (count, meaning) = (grouped(count), meaning(kind));
            writeln!(
                page,
                r#"<tr><td class="kind {kind}">{kind}<td class="number">{count}<td>{meaning}{unlisted}"#
            )?;
        }
        Ok(writeln!(page, "</table>")?)
    }

    fn write_rows(&self, page: &mut String, up: Option<Vec3>, session: &mut Session) -> Result<()> {
        let clashes = self.clashes;
        let mut rows = Vec::from_iter(self.rows());
        rows.sort_by(|&a, &b| clashes.depth[b].total_cmp(&clashes.depth[a]));
        if rows.is_empty() {
            return Ok(writeln!(page, "<h2>No clashes to list</h2>")?);
        }
        writeln!(
            page,
            "<h2>The deepest first</h2>\n<p>In each picture, the larger part is see-through."
        )?;
        if rows.len() > MOST_ROWS {
            writeln!(
                page,
                "This lists the first {} of {}.",
                grouped(MOST_ROWS as u64),
                grouped(rows.len() as u64)
            )?;
        }
        let [a, b] = COLORS.map(|color| format!(r#"<span style="color: #{color:06x}">■</span>"#));
        writeln!(
            page,
            r#"<table id="clashes"><thead><tr><th class="number">No.<th>Kind<th class="number">Depth<th>{a} Part A<th>{b} Part B<th>At x, y, z<th>Picture<tbody>"#
        )?;
        session.stage("Drawing the report", Some(rows.len().min(MOST_PICTURES) as u64));
        for (number, &row) in (1..).zip(rows.iter().take(MOST_ROWS)) {
            let (kind, depth, point) =
                (clashes.kind[row], short(clashes.depth[row]), self.point(row));
            write!(
                page,
                r#"<tr><td class="number">{number}<td class="kind {kind}">{kind}<td class="number">{depth}"#
            )?;
            for part in clashes.objects[row] {
                write!(
                    page,
                    "<td><bdi>{}</bdi> <small>part {part}</small>",
                    encode_text(&self.parts.name(part))
                )?;
            }
            let [x, y, z] = point.map(|x| (1e4 * x).round() / 1e4 + 0.0);
            write!(page, "<td><small>{x}, {y}, {z}</small><td>")?;
            if number <= MOST_PICTURES {
                let (png, rays) = picture::draw(
                    self.parts.split.world(),
                    clashes.objects[row],
                    (point, clashes.depth[row]),
                    up,
                )?;
                write!(
                    page,
                    r#"<img alt="Clash {number}" src="data:image/png;base64,{}">"#,
                    BASE64_STANDARD.encode(png)
                )?;
                session.stats.rays += rays;
                session.progress.inc(1);
            }
            page.push('\n');
        }
        Ok(writeln!(page, "</table>")?)
    }
}

fn meaning(kind: ClashKind) -> &'static str {
    match kind {
        ClashKind::Duplicate => "Two parts have the same surface, within the tolerance.",
        ClashKind::Inside => "One part lies wholly in the other.",
        ClashKind::Overlap => "One part reaches into the other by more than the tolerance.",
        ClashKind::Touch => "Two parts meet, and no more.",
        _ => "Two parts are apart, and within the margin. The depth is minus the gap.",
    }
}

/// With four significant digits.
fn short(length: f32) -> f32 {
    format!("{length:.3e}").parse().unwrap_or(length)
}
