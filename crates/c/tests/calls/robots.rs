//! A robot from a file, in a world that is far from zero.

use crate::world::*;
use lanecast_c::*;
use std::ffi::CString;
use std::ptr::{null, null_mut};

const SLIDER: &str = r#"<robot><link name="rail"><collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="cart"><collision><geometry><sphere radius="0.25"/></geometry></collision></link>
<joint name="x" type="prismatic"><parent link="rail"/><child link="cart"/><limit upper="9"/></joint></robot>"#;

#[test]
fn a_robot_is_placed_moved_and_measured() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("slider.urdf"), SLIDER).unwrap();
    let path = CString::new(folder.path().join("slider.urdf").to_str().unwrap()).unwrap();
    let (base, wall) = ([5e5, 4e6, 0.0], [5e5 + 2.0, 4e6 - 1.0, -1.0, 5e5 + 2.001, 4e6 + 1.0, 1.0]);
    unsafe {
        let packages = [c"parts".as_ptr(), c"/nowhere".as_ptr()];
        let loaded =
            made(|out| lanecast_robot_load(path.as_ptr(), null(), packages.as_ptr(), 1, out));
        let placed = made(|out| lanecast_robot_at(Some(&loaded), base.as_ptr(), 3, out));
        let mut world = made(|out| lanecast_world_new(null(), out));
        ok(lanecast_world_add_shapes(Some(&mut world), LANECAST_BOXES, wall.as_ptr(), 1, None));
        let (robot, world) = (Some(&*placed), Some(&*world));

        let (mut name, mut length, mut limits) = (null(), 0, [1.0; 2]);
        ok(lanecast_robot_link_name(robot, 1, Some(&mut name), Some(&mut length)));
        ok(lanecast_robot_joint_limits(robot, limits.as_mut_ptr()));
        assert_eq!(
            (std::slice::from_raw_parts(name.cast(), length), limits),
            (&b"cart"[..], [0.0, 9.0])
        );
        assert_eq!([lanecast_robot_joint_count(robot), lanecast_robot_link_count(robot)], [1, 2]);
        assert_ne!(
            lanecast_robot_joint_name(robot, 1, Some(&mut name), Some(&mut length)),
            LANECAST_OK
        );

        let (values, mut flags, mut matrices) = ([0.0, 1.875, 3.0], [true; 3], [[0.0; 16]; 2]);
        ok(lanecast_robot_link_poses(robot, values[2..].as_ptr(), 1, matrices.as_mut_ptr().cast()));
        assert_eq!(matrices[1][12..], [5e5 + 3.0, 4e6, 0.0, 1.0]);
        ok(lanecast_robot_collisions(
            robot,
            world,
            values.as_ptr(),
            3,
            0.0,
            null(),
            flags.as_mut_ptr(),
        ));
        assert_eq!(flags, [false, true, false]);
        ok(lanecast_robot_motions(
            robot,
            world,
            [0.0; 3].as_ptr(),
            [1.0, -9.0, 9.0].as_ptr(),
            3,
            0.0,
            1e-3,
            null(),
            flags.as_mut_ptr(),
        ));
        assert_eq!(flags, [false, false, true]);

        columns!(results: lanecast_link_clearances[6] { distance: f32, object: u32, point: [f64; 3], body_point: [f64; 3], gradient: f32 });
        ok(lanecast_robot_link_clearances(robot, world, values.as_ptr(), 3, null(), &results));
        assert_eq!(
            (&distance[..4], &gradient[..]),
            (&[1.9, 1.75, 1.9, -0.125][..], &[0.0, -1.0, 0.0, -1.0, 0.0, 1.0][..])
        );
        assert_eq!((object[1], point[1][0], body_point[1][0]), (0, 5e5 + 2.0, 5e5 + 0.25));

        let ball = made(|out| lanecast_geometry_spheres([0.0, 0.0, 0.0, 0.1].as_ptr(), 1, 0, out));
        let holding = made(|out| {
            lanecast_robot_attach(
                robot,
                Some(&ball),
                c"cart".as_ptr(),
                [-3.0, 0.0, 0.0].as_ptr(),
                3,
                null(),
                0,
                out,
            )
        });
        let allowed = made(|out| {
            lanecast_robot_allow(Some(&holding), c"cart".as_ptr(), c"rail".as_ptr(), out)
        });
        for (robot, expected) in [(holding, [false, false, true]), (allowed, [false; 3])] {
            ok(lanecast_robot_collisions(
                Some(&robot),
                None,
                values.as_ptr(),
                3,
                0.0,
                null(),
                flags.as_mut_ptr(),
            ));
            assert_eq!(flags, expected);
        }
        assert_ne!(
            lanecast_robot_load(c"missing.urdf".as_ptr(), null(), null(), 0, &mut null_mut()),
            LANECAST_OK
        );
        assert!(message().contains("missing.urdf"), "{}", message());
    }
}
