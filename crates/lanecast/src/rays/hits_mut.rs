use crate::{Error, ErrorKind, Hits};
use lanecast_core::error;
use std::ops::Range;

/// Columns in the caller's own memory, for [`Batch::closest_into`](crate::Batch::closest_into). Only
/// those that are given are computed. They hold what those of [`Hits`](crate::Hits) do.
///
/// ```
/// # use lanecast::{Geometry, HitsMut, Ray, Scene};
/// # let mut builder = Scene::builder();
/// # builder.add(&Geometry::spheres(&[[0.0, 0.0, 5.0, 1.0]])?);
/// # let scene = builder.build()?;
/// let (mut t, mut normal) = ([0.0], [[0.0; 3]]);
/// let rays = [Ray::new([0.0; 3], [0.0, 0.0, 1.0])];
/// scene.batch(&rays).closest_into(HitsMut::new(&mut t).normal(&mut normal))?;
/// assert_eq!((t, normal), ([4.0], [[0.0, 0.0, -1.0]]));
/// # Ok::<(), lanecast::Error>(())
/// ```
#[derive(Debug, Default)]
pub struct HitsMut<'a> {
    pub(crate) t: &'a mut [f32],
    pub(crate) object: &'a mut [u32],
    pub(crate) primitive: &'a mut [u32],
    pub(crate) uv: &'a mut [[f32; 2]],
    pub(crate) normal: &'a mut [[f32; 3]],
    pub(crate) front: &'a mut [bool],
}

impl<'a> HitsMut<'a> {
    /// The column of `t` alone.
    pub fn new(t: &'a mut [f32]) -> Self {
        Self { t, ..Self::default() }
    }

    /// Adds the columns of objects and primitives.
    #[must_use]
    pub fn ids(self, object: &'a mut [u32], primitive: &'a mut [u32]) -> Self {
        Self { object, primitive, ..self }
    }

    /// Adds the column of weights.
    #[must_use]
    pub fn uv(self, uv: &'a mut [[f32; 2]]) -> Self {
        Self { uv, ..self }
    }

    /// Adds the column of normals.
    #[must_use]
    pub fn normal(self, normal: &'a mut [[f32; 3]]) -> Self {
        Self { normal, ..self }
    }

    /// Adds the column of sides.
    #[must_use]
    pub fn front(self, front: &'a mut [bool]) -> Self {
        Self { front, ..self }
    }

    /// Some of its rows. A column that is not wanted stays empty.
    pub(crate) fn rows(&mut self, rows: Range<usize>) -> HitsMut<'_> {
        fn part<'c, T>(column: &'c mut [T], rows: &Range<usize>) -> &'c mut [T] {
            column.get_mut(rows.clone()).unwrap_or_default()
        }
        HitsMut {
            t: part(self.t, &rows),
            object: part(self.object, &rows),
            primitive: part(self.primitive, &rows),
            uv: part(self.uv, &rows),
            normal: part(self.normal, &rows),
            front: part(self.front, &rows),
        }
    }

    /// Writes each of some hits to its own row.
    pub(crate) fn scatter(&mut self, hits: &Hits, rows: impl Iterator<Item = usize> + Clone) {
        fn write<T: Copy>(column: &mut [T], values: &[T], rows: impl Iterator<Item = usize>) {
            if !column.is_empty() {
                let mut values = values.iter();
                rows.for_each(|row| column[row] = values.next().copied().unwrap_or(column[row]));
            }
        }
        write(self.t, hits.t(), rows.clone());
        write(self.object, hits.object(), rows.clone());
        write(self.primitive, hits.primitive(), rows.clone());
        write(self.uv, hits.uv(), rows.clone());
        write(self.normal, hits.normal(), rows.clone());
        write(self.front, hits.front(), rows);
    }

    /// Checks that each column that is in use has a row for each ray.
    pub(crate) fn check(&self, rays: usize) -> Result<(), Error> {
        let has_ids = !self.object.is_empty() || !self.primitive.is_empty();
        let columns = [
            ("t", self.t.len(), true),
            ("object", self.object.len(), has_ids),
            ("primitive", self.primitive.len(), has_ids),
            ("uv", self.uv.len(), false),
            ("normal", self.normal.len(), false),
            ("front", self.front.len(), false),
        ];
        match columns
            .into_iter()
            .find(|&(_, rows, is_needed)| rows != rays && (is_needed || rows > 0))
        {
            Some((name, rows, _)) => Err(error(
                ErrorKind::InvalidArgument,
                format!("the {name} column has {rows} rows, but there are {rays} rays"),
            )),
            None => Ok(()),
        }
    }
}
