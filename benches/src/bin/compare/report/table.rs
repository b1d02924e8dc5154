//! The layout of a Markdown table.

/// A table whose columns line up, so that it reads in a terminal too.
pub fn table<'a>(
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
