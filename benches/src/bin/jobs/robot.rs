//! The robot of the jobs: an arm of six cylinders, on three rails that take it anywhere in a scene.

use std::path::PathBuf;

use anyhow::Result;

use crate::files::Files;
use crate::stage::Stage;

const RAILS: usize = 3;
const JOINTS: usize = RAILS + 6;
/// A motion changes each value by up to about this share of a body's step.
const STRIDE: f32 = 0.2;

/// Writes robot.urdf.
pub fn write(files: &Files) -> Result<PathBuf> {
    let mut text = String::from(r#"<robot name="arm"><link name="0"/>"#);
    for joint in 0..JOINTS {
        let (link, axis) = (joint + 1, ["1 0 0", "0 1 0", "0 0 1"][joint % 3]);
        let kind = if joint < RAILS { "prismatic" } else { "revolute" };
        let height = if joint > RAILS { 0.4 } else { 0.0 };
        let rod = r#"<collision><origin xyz="0 0 0.2"/>
            <geometry><cylinder radius="0.05" length="0.28"/></geometry></collision>"#;
        text += &format!(
            r#"<link name="{link}">{}</link>
            <joint name="{link}" type="{kind}"><parent link="{joint}"/><child link="{link}"/>
            <origin xyz="0 0 {height}"/><axis xyz="{axis}"/>
            <limit lower="-2" upper="2" effort="1" velocity="1"/></joint>"#,
            if joint < RAILS { "" } else { rod }
        );
    }
    files.write("robot.urdf", &[text.as_bytes(), b"</robot>"])
}

/// The starts and the ends of some motions.
pub fn configurations(stage: &Stage, count: usize) -> [Vec<[f32; JOINTS]>; 2] {
    let each = || stage.poses.iter().zip(&stage.motions).take(count);
    [0.0, STRIDE].map(|stride| {
        Vec::from_iter(each().map(|(pose, step)| {
            let start = |i: usize| if i < RAILS { pose[i] } else { 2.0 * pose[RAILS + i % 4] };
            std::array::from_fn(|i| start(i) + stride * step[i % 3])
        }))
    })
}

/// The same, as Rust and C take them.
pub fn values(stage: &Stage, count: usize) -> [Vec<f64>; 2] {
    configurations(stage, count).map(|all| all.as_flattened().iter().map(|&x| x.into()).collect())
}
