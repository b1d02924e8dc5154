//! The pairs of objects whose boxes meet, a bounded number at a time.

use crate::{Aabb, Error, ErrorKind, Pairs, Scene, overlapping_pairs, overlapping_pairs_between};
use lanecast_bvh::options::QueryOptions;
use lanecast_core::{Vec3, error, memory};
use lanecast_dispatch::float_mode::in_default;
use lanecast_proximity::bodies::{Obstacle, Rounding};
use lanecast_scalar::exact::power_of_two;
use std::ops::Range;

/// A batch may have this many pairs, or so many for each object. The first is a few megabytes, and the
/// second keeps the work of starting each batch small beside that of its pairs.
const BATCH: usize = 1 << 19;
const FOR_EACH: usize = 16;

/// Objects are named by their indices in a list of them.
pub(super) struct Candidates {
    firsts: Set,
    /// None for the pairs within the first.
    seconds: Option<Set>,
    options: QueryOptions<'static>,
}

struct Set {
    /// In order.
    indices: Vec<u32>,
    boxes: Vec<Aabb>,
}

impl Candidates {
    /// `between` has two lists of ids. An id of the scene need not be among the objects.
    pub fn new(
        (scene, objects): (&Scene, &[Obstacle<'_>]),
        between: Option<[&[u32]; 2]>,
        margin: f32,
        options: QueryOptions<'_>,
    ) -> Result<Self, Error> {
        let set = |indices: Vec<u32>| {
            let widened = |&index: &u32| {
                let object = &objects[index as usize];
                let bounds = scene.object_bounds(object.id());
                let whole = Aabb::new([f32::MIN; 3], [f32::MAX; 3]);
                bounds.map_or(whole, |bounds| widened(bounds, margin, Rounding::of(object).share()))
            };
            Ok::<_, Error>(Set {
                boxes: in_default(|| memory::collect(indices.iter().map(widened)))?,
                indices,
            })
        };
        let listed = |ids: &[u32]| {
            if let Some(id) = ids.iter().find(|&&id| scene.geometry(id).is_none()) {
                return Err(error(
                    ErrorKind::InvalidArgument,
                    format!("no object has the id {id}"),
                ));
            }
            let found =
                ids.iter().filter_map(|id| objects.binary_search_by_key(id, Obstacle::id).ok());
            let mut indices = memory::gather(found.map(|index| index as u32))?;
            indices.sort_unstable();
            indices.dedup();
            set(indices)
        };
        let (firsts, seconds) = match between {
            Some([firsts, seconds]) => (listed(firsts)?, Some(listed(seconds)?)),
            None => (set(memory::collect(0..objects.len() as u32)?)?, None),
        };
        Ok(Self { firsts, seconds, options: options.unfiltered() })
    }

    /// Gives `work` each pair once, with its lower index first. A batch is in order, and comes with the
    /// shares of all the work that lie before and after it. Within one set, the batches are in order too.
    pub fn for_each_batch(
        &self,
        mut work: impl FnMut(&[[u32; 2]], Range<f64>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let count = self.firsts.indices.len();
        let most = BATCH
            .max(FOR_EACH * self.seconds.as_ref().map_or(count, |set| count + set.indices.len()));
        let (mut start, mut length) = (0, count);
        while start < count {
            let range = start..count.min(start + length);
            let pairs = match self.batch(range.clone(), most) {
                Err(cause) if cause.kind() == ErrorKind::LimitExceeded && range.len() > 1 => {
                    length = range.len().div_ceil(4);
                    continue;
                }
                pairs => pairs?,
            };
            work(&pairs, range.start as f64 / count as f64..range.end as f64 / count as f64)?;
            start = range.end;
            length = range.len() * if 4 * pairs.len() < most { 2 } else { 1 };
        }
        Ok(())
    }

    /// The pairs of some of the first set.
    fn batch(&self, range: Range<usize>, most: usize) -> Result<Vec<[u32; 2]>, Error> {
        let (firsts, start) = (&self.firsts, range.start);
        let search = match &self.seconds {
            Some(seconds) => overlapping_pairs_between(&firsts.boxes[range], &seconds.boxes),
            None if range.end == firsts.boxes.len() => overlapping_pairs(&firsts.boxes[range]),
            None => overlapping_pairs_between(&firsts.boxes[range], &firsts.boxes[start..]),
        };
        let mut pairs = Pairs::new();
        search.with_options(self.options).limit(most).collect(&mut pairs)?;
        pairs.sort();
        let mut pairs = pairs.into_vec();
        pairs.retain_mut(|pair| {
            let first = firsts.indices[start + pair[0] as usize];
            let (second, comes_twice) = match &self.seconds {
                Some(seconds) => {
                    let second = seconds.indices[pair[1] as usize];
                    (second, firsts.has(second) && seconds.has(first))
                }
                None => (firsts.indices[start + pair[1] as usize], true),
            };
            *pair = [first.min(second), first.max(second)];
            first < second || !comes_twice
        });
        Ok(pairs)
    }
}

impl Set {
    fn has(&self, index: u32) -> bool {
        self.indices.binary_search(&index).is_ok()
    }
}

/// By half a margin, by its rounding, and by what covers the tolerances of the narrow phase.
fn widened(Aabb { min, max }: Aabb, margin: f32, rounding: f64) -> Aabb {
    let (min, max, margin) = (Vec3::from(min), Vec3::from(max), f64::from(margin));
    let room = ((max - min).norm1() + margin) * power_of_two(-16) + min.norm1() * power_of_two(-30);
    let reach = min.map(|_| 0.5 * margin + rounding + room);
    let min = (min - reach).rounded().map(|x| x.next_down().max(f32::MIN));
    Aabb::new(min, (max + reach).rounded().map(|x| x.next_up().min(f32::MAX)))
}
