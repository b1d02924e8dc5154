//! Which objects share a tree. Only rays that go among instances take the paths for those.

use crate::common::{Mesh, masked};
use crate::filters::check_batch;
use lanecast::{Filter, Hits, Ray, Scene, SceneBuilder, Transform};
use lanecast_core::paths::Path;
use lanecast_tests::compare::on_every_backend;

fn fan() -> Vec<Ray> {
    (0..256).map(|i| Ray::new([0.1, 0.0, 0.0], [i as f32 / 1e4, 0.0, 1.0])).collect()
}

/// Sheets at z = 1, 2 and 3, in the shared tree.
fn sheets() -> SceneBuilder {
    let mut builder = Scene::builder();
    for z in [1.0, 2.0, 3.0] {
        builder.add(&Mesh::sheets([z].into_iter()).geometry());
    }
    builder
}

fn has_instances(scene: &Scene) -> bool {
    let cast = || scene.batch(&fan()).threads(1).closest(&mut Hits::new()).unwrap();
    Path::InstancePacket.uses(cast) + Path::InstanceWavefront.uses(cast) > 0
}

#[test]
fn add_instance_makes_an_instance_even_at_the_identity() {
    let mut builder = sheets();
    assert!(!has_instances(&builder.build().unwrap()));
    let id = builder.add_instance(&Mesh::sheets([0.5].into_iter()).geometry(), Transform::IDENTITY);
    let scene = builder.build().unwrap();
    assert!(has_instances(&scene));
    assert_eq!(scene.cast(fan()[0]).map(|hit| (hit.object(), hit.t())), Some((id, 0.5)));
}

#[test]
fn masks_and_groups_leave_scenery_in_the_shared_tree() {
    for mut builder in [sheets(), sheets().build().unwrap().edit()] {
        builder.set_mask(0, 0).unwrap();
        builder.set_mask(1, 2).unwrap();
        builder.set_group(1, 7).unwrap();
        let scene = builder.build().unwrap();
        assert!(!has_instances(&scene));
        let first = |view: &Scene| view.cast(fan()[0]).unwrap().object();
        assert_eq!(first(&scene), 1);
        assert_eq!(first(&masked(&scene, 1)), 2);
        assert_eq!(first(&scene.filtered(Filter::new().ignore(7))), 2);

        let mut edit = scene.edit();
        edit.set_mask(0, 1).unwrap();
        let shown = edit.build().unwrap();
        assert!(!has_instances(&shown));
        assert_eq!([first(&shown), first(&scene)], [0, 1]);
    }
}

#[test]
fn a_mask_uncovers_the_copy_of_a_face() {
    let sheet = Mesh::sheets([1.0].into_iter());
    let mut builder = Scene::builder();
    for mask in [1, 2] {
        let id = builder.add(&sheet.geometry());
        builder.set_mask(id, mask).unwrap();
    }
    let mut hits = Hits::new();
    for scene in on_every_backend(&builder.build().unwrap()) {
        masked(&scene, 2).batch(&fan()).closest(&mut hits).unwrap();
        assert_eq!(hits.object(), [1; 256]);
    }
}

#[test]
fn rays_that_see_none_of_the_shared_tree_miss_and_the_invalid_ones_are_counted() {
    let mut builder = sheets();
    (0..3).for_each(|id| builder.set_mask(id, 1).unwrap());
    let mut rays = fan();
    rays[1] = Ray::new([f32::NAN; 3], [1.0; 3]);
    let masks: Vec<_> = (0..256).map(|i| if i < 100 || i % 3 == 0 { 2 } else { 3 }).collect();
    let mut hits = Hits::new();
    for scene in on_every_backend(&builder.build().unwrap()) {
        let cast = |(&ray, &mask): (&Ray, &u32)| scene.cast(ray).filter(|_| mask == 3);
        let expected: Vec<_> = rays.iter().zip(&masks).map(cast).collect();
        check_batch(scene.batch(&rays).masks(&masks), &expected, "blind rays");
        masked(&scene, 2).batch(&rays).closest(&mut hits).unwrap();
        assert_eq!((hits.t(), hits.invalid_rays()), (&[f32::INFINITY; 256][..], 1));
    }
}
