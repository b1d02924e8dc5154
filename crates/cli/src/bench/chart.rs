//! Reports as an SVG chart, with a panel of bars for each kind of work.

use html_escape::encode_text;

use super::report::Report;
use super::row::Row;
use super::table::threads;
use crate::session::grouped;

const COLUMNS: usize = 3;
const PANEL_WIDTH: usize = 320;
const LONGEST_BAR: f64 = 230.0;
const MARGIN: usize = 20;
/// The height of a line of text or of bars.
const PITCH: usize = 18;
/// Paul Tol's "bright" scheme, which colour-blind readers can tell apart.
const COLORS: [&str; 7] =
    ["#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377", "#bbbbbb"];

/// The rows that have one bar in each panel.
struct Series<'a> {
    report: &'a Report,
    backend: &'a str,
    threads: usize,
    color: &'static str,
}

/// One report gets bars for each back end. Several get bars for their fastest, wherever they did the first one's work.
pub fn chart(reports: &[&Report]) -> String {
    let series = series(reports);
    let mut parts = Vec::new();
    let mut top = MARGIN;
    for each in &series {
        parts.push(bar([MARGIN, top], 24.0, each));
        parts.push(text([MARGIN + 32, top], "normal", &each.label()));
        top += PITCH;
    }
    top += PITCH;

    let mut works: Vec<(&Report, &Row)> = Vec::new();
    for &report in reports {
        for row in report.scores.iter().chain(&report.rows) {
            if works.iter().all(|(_, known)| known.name != row.name) {
                works.push((report, row));
            }
        }
    }
    works.sort_by_key(|(_, row)| (row.name != "score", row.unit == "tests"));
    let height = (series.len() + 2) * PITCH;
    for (index, &work) in works.iter().enumerate() {
        let corner = [MARGIN + index % COLUMNS * PANEL_WIDTH, top + index / COLUMNS * height];
        panel(corner, work, &series, &mut parts);
    }
    let size = [2 * MARGIN + COLUMNS * PANEL_WIDTH, top + works.len().div_ceil(COLUMNS) * height];
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{0}\" height=\"{1}\" viewBox=\"0 0 {0} {1}\" \
         font-family=\"sans-serif\" font-size=\"13\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{2}\n</svg>\n",
        size[0],
        size[1],
        parts.join("\n")
    )
}

fn series<'a>(reports: &[&'a Report]) -> Vec<Series<'a>> {
    let (mut all, mut colors) = (Vec::new(), COLORS.into_iter().cycle());
    for &report in reports {
        let first = if reports.len() == 1 { 0 } else { report.backends.len().saturating_sub(1) };
        for (backend, color) in report.backends[first..].iter().zip(&mut colors) {
            all.push(Series { report, backend, threads: 1, color });
            if report.threads > 1 && report.backends.last() == Some(backend) {
                all.push(Series { report, backend, threads: report.threads, color });
            }
        }
    }
    all
}

impl Series<'_> {
    fn label(&self) -> String {
        let Report { cpu, lanecast, noisy, .. } = self.report;
        let warning = if *noisy == Some(true) { " (noisy)" } else { "" };
        format!(
            "{cpu}, lanecast {lanecast}: {} on {}{warning}",
            self.backend,
            threads(self.threads)
        )
    }

    fn row(&self, (report, work): (&Report, &Row)) -> Option<&Row> {
        let find = |rows| work.find(rows, self.backend, self.threads);
        let row = find(&self.report.scores).or_else(|| find(&self.report.rows));
        row.filter(|row| row.has_work_of(work, report.scene == self.report.scene))
    }
}

fn panel(
    [x, mut y]: [usize; 2],
    work: (&Report, &Row),
    series: &[Series<'_>],
    parts: &mut Vec<String>,
) {
    let Row { name, unit, .. } = work.1;
    let is_score = name == "score";
    let title = if is_score { name.clone() } else { format!("{name}, M {unit}/s") };
    parts.push(text([x, y], "bold", &title));
    let rates =
        Vec::from_iter(series.iter().filter_map(|each| Some((each, each.row(work)?.median))));
    let greatest = rates.iter().map(|&(_, rate)| rate).fold(f64::MIN_POSITIVE, f64::max);
    for (each, rate) in rates {
        y += PITCH;
        let length = (rate / greatest).max(0.0) * LONGEST_BAR;
        let value = if is_score {
            grouped(rate.round() as u64).to_string()
        } else {
            format!("{:.2}", rate / 1e6)
        };
        parts.push(bar([x, y], length, each));
        parts.push(text([x + length as usize + 6, y], "normal", &value));
    }
}

/// That of one thread is paler.
fn bar([x, y]: [usize; 2], length: f64, &Series { color, threads, .. }: &Series<'_>) -> String {
    let opacity = if threads == 1 { 0.55 } else { 1.0 };
    format!(
        r#"<rect x="{x}" y="{y}" width="{length:.1}" height="14" fill="{color}" opacity="{opacity}"/>"#
    )
}

fn text([x, y]: [usize; 2], weight: &str, words: &str) -> String {
    // XML has no way to write these.
    let words =
        words.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ");
    format!(r#"<text x="{x}" y="{}" font-weight="{weight}">{}</text>"#, y + 12, encode_text(&words))
}
