//! The report as Markdown.

use super::{Report, chart, score, with_spread};
use crate::row::{Engine, Measurement, Row, Target, geometric_mean};

pub fn page(report: &Report) -> String {
    let mut sections = vec![
        "# Comparison".into(),
        report.notes.join(" "),
        format!("![Ratios for each kind of work]({})", chart::FILE),
        "A ratio against a baseline is above 1× if lanecast is faster. Means are geometric. \
         `embree` is the fastest of MEDIUM and HIGH quality, single and 8-ray calls, with and \
         without the coherent flag. `embree-robust` is the same in robust mode, and `embree-16` \
         with 16-ray calls."
            .into(),
    ];
    for (name, part) in report.families() {
        let scenes: Vec<_> = part.scenes.iter().map(|(name, n)| format!("{name} ({n})")).collect();
        sections.extend([
            format!("## {name}"),
            format!("Scenes, with their numbers of primitives: {}.", scenes.join(", ")),
            summary(&part),
        ]);
        let peers = "How many times better lanecast did, as the mean over the scenes.";
        let medians = "Medians, with half the range of the runs and the setting that was fastest.";
        let differing = "Answers that differ from lanecast's, over all scenes. In brackets are \
                         rays that hit another primitive at the same distance.";
        for (heading, text, table) in [
            ("Against each peer", peers, against_peers(&part)),
            ("Figures", medians, figures(&part)),
            ("Agreement", differing, agreement(&part)),
        ] {
            // The first two lines are the header.
            if table.lines().count() > 2 {
                sections.extend([format!("### {heading}"), text.into(), table]);
            }
        }
    }
    sections.join("\n\n") + "\n"
}

pub fn summary(report: &Report) -> String {
    let scenes = || report.scenes.iter().map(|(name, _)| name.as_str());
    let header = ["Work", "Against"].into_iter().chain(scenes()).chain(["Mean", "Target", "Met"]);
    let line = |row: &Row| {
        let on = |scene| report.of(row).find(|m| m.scene == scene).and_then(Measurement::score);
        let scores = report.scores(row);
        let mut cells =
            vec![row.title.into(), row.baseline.map_or(row.unit.name, Engine::name).into()];
        cells.extend(scenes().map(|scene| score(row, on(scene))));
        cells.push(score(row, geometric_mean(&scores)));
        cells.push(target(row.target));
        cells.push(match row.target.met_by(&scores) {
            Some(true) => "yes".into(),
            Some(false) => "**no**".into(),
            None if scores.is_empty() => "baseline missing".into(),
            None => String::new(),
        });
        cells
    };
    table(header, report.rows.iter().map(line))
}

fn target(target: Target) -> String {
    match target {
        Target::None => String::new(),
        Target::AtLeast(least) => format!("{least}×"),
        Target::AtLeastWithFloor { mean, floor } => format!("{mean}×, each {floor}×"),
        Target::AtMost(most) => format!("at most {most}"),
        Target::EachAtMost(most) => format!("each at most {most}"),
    }
}

fn against_peers(report: &Report) -> String {
    by_row_and_peer(report, |row, peer| {
        let ratios: Vec<f64> = report.of(row).filter_map(|m| m.ratio(peer)).collect();
        geometric_mean(&ratios).map(|mean| format!("{mean:.2}×"))
    })
}

fn agreement(report: &Report) -> String {
    by_row_and_peer(report, |row, peer| {
        let all = report.of(row).filter_map(|m| m.figure(peer)?.agreement);
        let [differing, total, ties] = all
            .map(|one| [one.differing, one.total, one.ties])
            .reduce(|a, b| [a[0] + b[0], a[1] + b[1], a[2] + b[2]])?;
        Some(format!("{differing} of {total} ({ties})"))
    })
}

/// A table with a column for each of lanecast's rivals, less the rows that would be empty.
fn by_row_and_peer(report: &Report, cell: impl Fn(&Row, Engine) -> Option<String>) -> String {
    let peers: Vec<_> = report.engines().into_iter().filter(|&e| e != Engine::Lanecast).collect();
    let line = |row: &Row| {
        let mut cells = vec![row.title.to_string()];
        cells.extend(peers.iter().map(|&peer| cell(row, peer).unwrap_or_default()));
        cells[1..].iter().any(|cell| !cell.is_empty()).then_some(cells)
    };
    let header = ["Work"].into_iter().chain(peers.iter().map(|peer| peer.name()));
    table(header, report.rows.iter().filter_map(line))
}

fn figures(report: &Report) -> String {
    let engines = report.engines();
    let names = engines.iter().map(|engine| engine.name());
    let header = ["Work", "Scene", "Unit"].into_iter().chain(names).chain(["Remark"]);
    let line = |m: &Measurement| {
        let cell =
            |&engine| m.figure(engine).map(|f| format!("{} ({})", with_spread(f), f.setting));
        let mut cells = vec![m.row.title.into(), m.scene.clone(), m.row.unit.name.into()];
        cells.extend(engines.iter().map(cell).map(Option::unwrap_or_default));
        cells.push(m.remark.clone());
        cells
    };
    table(header, report.rows.iter().flat_map(|row| report.of(row)).map(line))
}

/// A table whose columns line up, so that it reads in a terminal too.
fn table<'a>(
    header: impl Iterator<Item = &'a str>,
    body: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut lines: Vec<Vec<String>> = vec![header.map(String::from).collect()];
    lines.extend(body);
    let width = |column: usize| lines.iter().map(|l| l[column].chars().count()).fold(3, usize::max);
    let widths: Vec<usize> = (0..lines[0].len()).map(width).collect();
    lines.insert(1, widths.iter().map(|&width| "-".repeat(width)).collect());
    let render = |line: &Vec<String>| {
        let cells = line.iter().zip(&widths).map(|(cell, &width)| format!("| {cell:width$} "));
        cells.collect::<String>() + "|"
    };
    lines.iter().map(render).collect::<Vec<_>>().join("\n")
}
