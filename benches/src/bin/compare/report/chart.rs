//! The ratios as an SVG bar chart. The scale is logarithmic and bars start at 1×, so a loss is as
//! long as the matching win.

use super::Report;
use crate::row::{Engine, Row, geometric_mean};

pub const FILE: &str = "comparison.svg";

const WIDTH: f64 = 960.0;
/// Where the plot begins and ends, leaving room for titles and for values.
const LEFT: f64 = 470.0;
const RIGHT: f64 = WIDTH - 70.0;
const TOP: f64 = 64.0;
const PITCH: f64 = 24.0;
const WIN: &str = "#4c8fd1";
const LOSS: &str = "#e58a3c";

pub fn svg(report: &Report) -> String {
    let bar = |row| {
        let scores = report.scores(row);
        Some((row, row.baseline?, geometric_mean(&scores)?, scores))
    };
    let bars: Vec<(&Row, Engine, f64, Vec<f64>)> = report.rows.iter().filter_map(bar).collect();
    // The axis runs between powers of two, and always takes in 0.5× and 4×.
    let octaves = || bars.iter().flat_map(|bar| &bar.3).map(|score| score.log2());
    let low = octaves().fold(-1.0, f64::min).floor();
    let high = octaves().fold(2.0, f64::max).ceil();
    let x = |ratio: f64| (LEFT + (RIGHT - LEFT) * (ratio.log2() - low) / (high - low)).round();
    let bottom = TOP + PITCH * bars.len() as f64;

    let mut parts = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{}" font-family="sans-serif" font-size="13">"#,
            bottom + 32.0
        ),
        r#"<rect width="100%" height="100%" fill="white"/>"#.into(),
        text(WIDTH / 2.0, 24.0, "middle", "The speed of lanecast as a multiple of the baseline's"),
        text(
            WIDTH / 2.0,
            44.0,
            "middle",
            &format!("bar: geometric mean · dots: scenes · {}", report.cpu),
        ),
    ];
    for ratio in (low as i32..=high as i32).map(|octave| 2_f64.powi(octave)) {
        parts.push(stroke(x(ratio), TOP, bottom, if ratio == 1.0 { "#555" } else { "#ddd" }));
        parts.push(text(x(ratio), bottom + 18.0, "middle", &format!("{ratio}×")));
    }
    for (index, (row, baseline, mean, scores)) in bars.iter().enumerate() {
        let y = TOP + PITCH * (index as f64 + 0.5);
        parts.push(text(
            LEFT - 12.0,
            y + 4.0,
            "end",
            &format!("{} ({})", row.label(), baseline.name()),
        ));
        parts.push(format!(
            r#"<rect x="{}" y="{}" width="{}" height="14" fill="{}"/>"#,
            x(mean.min(1.0)),
            y - 7.0,
            (x(*mean) - x(1.0)).abs(),
            if *mean < 1.0 { LOSS } else { WIN },
        ));
        let dot = |&score| format!(r##"<circle cx="{}" cy="{y}" r="2.5" fill="#222"/>"##, x(score));
        parts.extend(scores.iter().map(dot));
        parts.push(text(WIDTH - 14.0, y + 4.0, "end", &format!("{mean:.2}×")));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    format!(r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}

fn stroke(x: f64, top: f64, bottom: f64, color: &str) -> String {
    format!(r#"<path d="M{x} {top}V{bottom}" stroke="{color}" />"#)
}
