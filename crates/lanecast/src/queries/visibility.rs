use crate::setters::{filter_setters, options_setter, run_setters};
use crate::{AnyHits, Bulk, Error, ErrorKind, Ray, Scene};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Vec3, error};
use lanecast_dispatch::interrupt;
use lanecast_rays::{SurfaceOrigin, leave, prepare_origin};
use std::ops::Range;

/// Rays that one thread holds at a time.
const BLOCK: usize = 4096;

/// For each point, a sum over the directions in which nothing blocks its view: sun hours, sky view
/// or ambient occlusion. Chain the options, then call [`collect`](Self::collect).
///
/// Points may lie on surfaces, as for [`Scene::spawn`]. Memory does not grow with the number of rays.
///
/// ```
/// use lanecast::{Geometry, Scene};
///
/// let mut builder = Scene::builder();
/// builder.add(&Geometry::planes(&[[0.0, 1.0, 0.0, 0.0]])?);
/// builder.add(&Geometry::boxes(&[[1.0, 0.0, -1.0, 2.0, 5.0, 1.0]])?);
/// let scene = builder.build()?;
///
/// let (suns, hours) = ([[1.0, 1.0, 0.0], [0.0, 1.0, 0.0], [-1.0, 1.0, 0.0]], [3.0, 4.0, 3.0]);
/// let mut sunlit = Vec::new();
/// scene.visibility(&[[0.0; 3], [-9.0, 0.0, 0.0]], &suns).weights(&hours).collect(&mut sunlit)?;
/// assert_eq!(sunlit, [7.0, 10.0]);
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a query does nothing until it is collected"]
pub struct Visibility<'a> {
    scene: &'a Scene,
    points: &'a [[f32; 3]],
    directions: &'a [[f32; 3]],
    normals: Option<&'a [[f32; 3]]>,
    weights: Option<&'a [f32]>,
    by_cosine: bool,
    t_max: f32,
    skips_invalid: bool,
    options: QueryOptions<'a>,
}

impl Scene {
    /// Starts to sum, for each point, the directions that are unblocked. See [`Visibility`].
    pub fn visibility<'a>(
        &'a self,
        points: &'a [[f32; 3]],
        directions: &'a [[f32; 3]],
    ) -> Visibility<'a> {
        Visibility {
            scene: self,
            points,
            directions,
            normals: None,
            weights: None,
            by_cosine: false,
            t_max: f32::INFINITY,
            skips_invalid: false,
            options: self.options(),
        }
    }
}

impl<'a> Visibility<'a> {
    /// Gives each point a normal. Only the directions on its side count.
    pub fn normals(self, normals: &'a [[f32; 3]]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Gives each direction a weight, in place of 1.
    pub fn weights(self, weights: &'a [f32]) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Multiplies each weight by the cosine between direction and normal, as for irradiance.
    pub fn by_cosine(self) -> Self {
        Self { by_cosine: true, ..self }
    }

    /// Ignores what lies past this `t`, in units of each direction.
    pub fn t_max(self, t_max: f32) -> Self {
        Self { t_max, ..self }
    }

    /// Lets a point that is not finite see nothing, whatever its normal, in place of an error.
    pub fn skip_invalid(self) -> Self {
        Self { skips_invalid: true, ..self }
    }

    run_setters!(options);
    filter_setters!('a, "point", options);
    options_setter!('a, options);

    /// Replaces the contents of `sums`, with one for each point.
    ///
    /// # Errors
    /// A number that is not finite, a zero direction or normal, too few or too many normals or
    /// weights, cosines without normals, over 1,024 threads, or a back end that this CPU lacks.
    pub fn collect(self, sums: &mut Vec<f32>) -> Result<(), Error> {
        self.check()?;
        let smallest_part = BLOCK.div_ceil(self.directions.len().max(1));
        let bulk = Bulk::new(self.points.len(), smallest_part, |_, start, sums: &mut [f32]| {
            let mut totals = vec![0.0; sums.len()];
            let all = start * self.directions.len()..(start + sums.len()) * self.directions.len();
            self.each_unblocked(all, |point, _, weight| totals[point - start] += weight)?;
            sums.iter_mut().zip(totals).for_each(|(sum, total)| *sum = total as f32);
            Ok(())
        });
        bulk.zeroed().with_options(self.options.unfiltered()).collect(sums)
    }

    /// Replaces the contents of `flags`, with a row for each point and a column for each direction.
    /// A flag is set if the direction is unblocked, and on the side of the point's normal if it has one.
    ///
    /// # Errors
    /// As for [`collect`](Self::collect), or weights or cosines, which a flag cannot hold.
    pub fn flags(self, flags: &mut Vec<bool>) -> Result<(), Error> {
        self.check()?;
        if self.weights.is_some() || self.by_cosine {
            return Err(error(ErrorKind::InvalidArgument, "flags take no weights or cosines"));
        }
        let width = self.directions.len();
        let bulk = Bulk::new(
            self.points.len().saturating_mul(width),
            BLOCK,
            |_, start, flags: &mut [bool]| {
                flags.fill(false);
                self.each_unblocked(start..start + flags.len(), |i, j, _| {
                    flags[i * width + j - start] = true
                })
            },
        );
        bulk.zeroed().with_options(self.options.unfiltered()).collect(flags)
    }

    fn check(&self) -> Result<(), Error> {
        self.options.filters.check(self.points.len(), "points")?;
        let refuse = |message: String| Err(error(ErrorKind::InvalidArgument, message));
        let (normals, weights) =
            (self.normals.unwrap_or_default(), self.weights.unwrap_or_default());
        let directions = self.directions.iter().enumerate().map(|own| ("direction", own));
        let needed = normals.iter().enumerate().filter(|&(index, _)| !self.skips(index));
        for (name, (index, &vector)) in directions.chain(needed.map(|own| ("normal", own))) {
            if !Ray::new([0.0; 3], vector).is_valid() {
                return refuse(format!("{name} {index}: {vector:?} must be finite and not zero"));
            }
        }
        if self.normals.is_some() && normals.len() != self.points.len() {
            refuse(format!("there are {} normals but {} points", normals.len(), self.points.len()))
        } else if self.weights.is_some() && weights.len() != self.directions.len() {
            refuse(format!(
                "there are {} weights but {} directions",
                weights.len(),
                self.directions.len()
            ))
        } else if let Some(index) = weights.iter().position(|weight| !weight.is_finite()) {
            refuse(format!("weight {index}: {} is not finite", weights[index]))
        } else if self.by_cosine && self.normals.is_none() {
            refuse("weighting by cosine needs normals".into())
        } else if self.t_max.is_nan() {
            refuse("t_max is NaN".into())
        } else {
            (0..self.points.len())
                .filter(|&index| !self.skips(index))
                .try_for_each(|index| super::points::checked(index, self.points[index]).map(drop))
        }
    }

    fn skips(&self, point: usize) -> bool {
        self.skips_invalid
            && self.points.get(point).is_some_and(|own| !own.iter().all(|x| x.is_finite()))
    }

    /// What a direction adds to a point's sum if it is unblocked.
    fn weight(&self, point: usize, direction: usize) -> f64 {
        let weight = self.weights.map_or(1.0, |weights| weights[direction].into());
        let Some(normals) = self.normals else { return weight };
        let (n, d) = (Vec3::from(normals[point]), Vec3::from(self.directions[direction]));
        match n.dot(d) {
            ..=0.0 => 0.0,
            along if self.by_cosine => weight * along / (n.dot(n) * d.dot(d)).sqrt(),
            _ => weight,
        }
    }

    /// Calls `found` with the point, direction and weight of each unblocked view that has a weight,
    /// in order. `views` counts them point by point.
    fn each_unblocked(
        &self,
        views: Range<usize>,
        mut found: impl FnMut(usize, usize, f64),
    ) -> Result<(), Error> {
        let (tree, width) = (&self.scene.tree, self.directions.len().max(1));
        let (mut surface_origin, mut block) = (SurfaceOrigin::default(), Block::default());
        for i in (views.start / width..views.end.div_ceil(width)).filter(|&i| !self.skips(i)) {
            interrupt::check()?;
            let (point, options, first) = (self.points[i], self.options.get(i), i * width);
            prepare_origin(tree, point, options, &mut surface_origin);
            for j in views.start.saturating_sub(first)..width.min(views.end - first) {
                let weight = self.weight(i, j);
                if weight != 0.0 {
                    let ray = Ray::new(point, self.directions[j]).with_range(0.0, self.t_max);
                    block.rays.push(leave(tree, &surface_origin, ray, options));
                    block.views.push((i, j, weight));
                }
                if block.rays.len() == BLOCK {
                    self.cast(&mut block, &mut found)?;
                }
            }
        }
        self.cast(&mut block, &mut found)
    }

    /// Empties a block.
    fn cast(
        &self,
        block: &mut Block,
        found: &mut impl FnMut(usize, usize, f64),
    ) -> Result<(), Error> {
        let Block { rays, views, hits } = block;
        let of_points = |all: &[u32]| Vec::from_iter(views.iter().map(|view| all[view.0]));
        let masks = self.options.filters.masks().map(of_points);
        let ignored = self.options.filters.ignored().map(of_points);
        let mut batch = self.scene.batch(&*rays).with_options(self.options).threads(1);
        if let Some(masks) = &masks {
            batch = batch.masks(masks);
        }
        if let Some(groups) = &ignored {
            batch = batch.ignore_each(groups);
        }
        batch.any(hits)?;
        for ((i, j, weight), _) in views.drain(..).zip(hits.hit()).filter(|own| !own.1) {
            found(i, j, weight);
        }
        rays.clear();
        Ok(())
    }
}

/// Rays that wait to be cast, each with its point, direction and weight.
#[derive(Default)]
struct Block {
    rays: Vec<Ray>,
    views: Vec<(usize, usize, f64)>,
    hits: AnyHits,
}
