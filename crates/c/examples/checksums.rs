//! Does the work of `rays.c` and then `frames.cpp` in Rust, and prints the checksums that they must.

use lanecast::{AnyHits, Contacts, Error, Geometry, Hits, Pose, Ray, Scene};

fn main() -> Result<(), Error> {
    for words in [rays()?, frames()?] {
        println!(
            "checksum {}",
            words.iter().fold(0u32, |sum, &word| sum.wrapping_mul(31).wrapping_add(word))
        );
    }
    Ok(())
}

fn rays() -> Result<Vec<u32>, Error> {
    let corners = [[-8.0, 0.0, -8.0], [-8.0, 0.0, 8.0], [8.0, 0.0, 8.0], [8.0, 0.0, -8.0]];
    let mut builder = Scene::builder();
    builder.add(&Geometry::triangles(&corners, &[[0, 1, 2], [0, 2, 3]])?);
    builder.add(&Geometry::spheres(&[[0.0, 1.5, 0.0, 1.25]])?);
    let (scene, mut hits, mut points, mut shaded) =
        (builder.build()?, Hits::new(), Vec::new(), AnyHits::new());

    let ray =
        |i: i16| Ray::new([0.0, 3.0, 6.0], [i % 64 - 32, 4 - 2 * (i / 64), -48].map(f32::from));
    let rays: Vec<_> = (0..64 * 24).map(ray).collect();
    scene.batch(&rays).closest(&mut hits)?;
    scene.hit_points(&rays, &hits).collect(&mut points)?;
    let rays: Vec<_> = points.iter().map(|&point| Ray::new(point, [-1.0, 1.0, 0.0])).collect();
    scene.batch(&rays).leaving().any(&mut shaded)?;
    Ok(hits
        .t()
        .iter()
        .zip(shaded.hit())
        .flat_map(|(t, &flag)| [t.to_bits(), flag.into()])
        .collect())
}

fn frames() -> Result<Vec<u32>, Error> {
    let walker = Geometry::capsules(&[[0.0, 0.5, 0.0, 0.0, 1.5, 0.0, 0.5]])?;
    let mut builder = Scene::builder();
    builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]])?);
    let id = builder.add(&Geometry::boxes(&[[-1.0, 0.0, -2.0, 1.0, 2.0, 2.0]])?);

    let poses = (0..16u8).map(|i| Pose::from_position([0.0, 0.25, 0.5 * f32::from(i) - 4.0]));
    let mut poses = poses.collect::<Result<Vec<_>, _>>()?;
    let (mut slides, mut contacts, mut words) = (Vec::new(), Contacts::new(), Vec::new());
    for frame in 0..40u8 {
        builder
            .set_transform(id, Pose::from_position([5.0 - f32::from(frame) / 32.0, 0.0, 0.0])?)?;
        let scene = builder.build()?;
        scene
            .place(&walker, &poses)
            .margin(0.0625)
            .slides(&[[0.125, -0.25, 0.03125]; 16], &mut slides)?;
        for (pose, slide) in poses.iter_mut().zip(&slides) {
            *pose = Pose::from_position(slide.position())?;
            words.extend(slide.position().map(f32::to_bits));
        }
        scene.place(&walker, &poses).margin(0.125).contacts(&mut contacts)?;
        words.extend(contacts.as_slice().iter().map(|own| own.depth().to_bits()));
    }
    Ok(words)
}
