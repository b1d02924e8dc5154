//! The report as Markdown.

use super::summary::{by_scene, mean_and_worst, summary};
use super::table::table;
use super::{Report, chart, with_spread};
use crate::row::{Engine, Family, Measurement, Row};

pub fn page(report: &Report) -> String {
    let mut sections = vec![
        "# Comparison".into(),
        report.notes.join(" "),
        format!("![Ratios for each kind of work]({})", chart::FILE),
        "A ratio against a baseline is above 1× if lanecast is faster. Means are geometric. \
         `embree` is the fastest of MEDIUM and HIGH quality, single, 8-ray and 16-ray calls, with \
         and without the coherent flag. `embree-robust` is the same in robust mode. `physx` is \
         the ABP broad phase of PhysX 5."
            .into(),
    ];
    for (family, part) in report.families() {
        let scenes: Vec<_> = part.scenes.iter().map(|(name, n)| format!("{name} ({n})")).collect();
        sections.extend([
            format!("## {}", family.heading()),
            format!("Scenes, with their numbers of primitives: {}.", scenes.join(", ")),
            summary(&part),
        ]);
        // The small calls have so many rows that their details are folded away.
        let is_folded = family == Family::SmallCalls;
        if is_folded {
            sections.push("<details><summary>Scene by scene</summary>".into());
            sections.extend([part.caption(), by_scene(&part)]);
        }
        let peers = "How many times better lanecast did: the mean, and the worst scene.";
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
                sections.extend([
                    format!("### {heading}"),
                    format!("{text} {}", part.caption()),
                    table,
                ]);
            }
        }
        sections.extend(is_folded.then(|| "</details>".into()));
    }
    sections.join("\n\n") + "\n"
}

fn against_peers(report: &Report) -> String {
    by_row_and_peer(report, |row, peer| mean_and_worst(report, row, peer))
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
        let mut cells = vec![row.label()];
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
        let mut cells = vec![m.row.label(), m.scene.clone(), m.row.unit.name.into()];
        cells.extend(engines.iter().map(cell).map(Option::unwrap_or_default));
        cells.push(m.remark.clone());
        cells
    };
    table(header, report.rows.iter().flat_map(|row| report.of(row)).map(line))
}
