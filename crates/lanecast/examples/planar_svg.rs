//! Prints an animated SVG: a turning ray in a rectangle, and two points that go round a polygon.

use lanecast::Error;
use lanecast::planar::{Pace, Perimeter, Ray, Rectangle};
use std::f32::consts::TAU;

const FRAMES: u16 = 120;
const BLUE: &str = "#1f6feb";
const ORANGE: &str = "#d1600a";
const OUTLINE: &str = r##"fill="none" stroke="#57606a" stroke-width="2""##;

/// Animates a pair of attributes through the points.
fn animate(names: [&str; 2], points: &[[f32; 2]]) {
    for (axis, name) in names.into_iter().enumerate() {
        let values: Vec<_> = points.iter().map(|point| format!("{:.1}", point[axis])).collect();
        let values = values.join(";");
        println!(
            r#"<animate attributeName="{name}" dur="8s" repeatCount="indefinite" values="{values}"/>"#
        );
    }
}

fn dot(color: &str, radius: u8, points: &[[f32; 2]]) {
    let [x, y] = points[0];
    println!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="{color}">"#);
    animate(["cx", "cy"], points);
    println!("</circle>");
}

fn outline(corners: &[[f32; 2]]) {
    let points: Vec<_> = corners.iter().map(|[x, y]| format!("{x},{y}")).collect();
    println!(r#"<polygon points="{}" {OUTLINE}/>"#, points.join(" "));
}

fn main() -> Result<(), Error> {
    let times = || (0..=FRAMES).map(|frame| f32::from(frame) / f32::from(FRAMES));
    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 240" font-family="sans-serif" font-size="14" text-anchor="middle">"#
    );
    println!(r#"<rect width="640" height="240" fill="white"/>"#);
    // In SVG, y runs down.
    println!(r#"<g transform="matrix(1 0 0 -1 0 240)">"#);

    let corners = [[20.0, 50.0], [300.0, 50.0], [300.0, 220.0], [20.0, 220.0]];
    let (room, origin @ [x, y]) = (Rectangle::new(corners[0], corners[2])?, [120.0, 120.0]);
    let exits = times().map(|t| Ok(room.exit(Ray::from_angle(origin, t * TAU))?.point()));
    let exits = exits.collect::<Result<Vec<_>, Error>>()?;
    let [x2, y2] = exits[0];
    outline(&corners);
    println!(r#"<line x1="{x}" y1="{y}" x2="{x2}" y2="{y2}" stroke="{BLUE}" stroke-width="2">"#);
    animate(["x2", "y2"], &exits);
    println!("</line>");
    dot(BLUE, 5, &exits);

    let corners = [[350.0, 50.0], [620.0, 50.0], [620.0, 110.0], [420.0, 220.0], [350.0, 190.0]];
    outline(&corners);
    for (pace, color, radius) in
        [(Pace::ConstantSpeed, BLUE, 7), (Pace::EqualTimePerEdge, ORANGE, 5)]
    {
        let path = Perimeter::polygon(&corners)?.with_pace(pace);
        let points = times().map(|t| Ok(path.at(t.into())?.point()));
        dot(color, radius, &points.collect::<Result<Vec<_>, Error>>()?);
    }
    println!("</g>");
    for (x, color, label) in [
        (160, BLUE, "where a ray leaves"),
        (405, BLUE, "constant speed"),
        (550, ORANGE, "equal time per edge"),
    ] {
        println!(r#"<text x="{x}" y="220" fill="{color}">{label}</text>"#);
    }
    println!("</svg>");
    Ok(())
}
