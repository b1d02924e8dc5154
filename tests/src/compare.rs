//! The engine's answers held against brute force, bit for bit.

use crate::{Dice, QUALITIES, World};
use lanecast::{AnyHits, Backend, Batch, Columns, Hit, Hits, INVALID_ID, Ray, Scene, scalar};

/// Every field as bits, so that `-0.0` and NaN cannot hide. A miss reads as it does in columns.
pub fn bits(hit: Option<Hit>) -> [u32; 9] {
    let Some(hit) = hit else {
        return [f32::INFINITY.to_bits(), INVALID_ID, INVALID_ID, 0, 0, 0, 0, 0, 0];
    };
    let ([u, v], [x, y, z]) = (hit.uv().map(f32::to_bits), hit.normal().map(f32::to_bits));
    [hit.t().to_bits(), hit.object(), hit.primitive(), u, v, x, y, z, hit.front().into()]
}

/// The scene built on each back end at each quality, with a label for messages.
pub fn scenes(world: &World) -> impl Iterator<Item = (String, Scene)> {
    let options = Backend::available().into_iter().flat_map(|b| QUALITIES.map(|q| (b, q)));
    options.map(|(backend, quality)| {
        let scene = world.builder().backend(backend).quality(quality).build().unwrap();
        (format!("{backend}, {quality}"), scene)
    })
}

/// The same scene with each back end as its default, which single queries use too.
pub fn on_every_backend(scene: &Scene) -> Vec<Scene> {
    let with = |backend| scene.edit().backend(backend).build().unwrap();
    Backend::available().into_iter().map(with).collect()
}

/// Rays, and what brute force finds for them.
pub struct Answers<'a> {
    world: &'a World,
    /// The rays.
    pub rays: Vec<Ray>,
    /// The closest hit of each.
    pub hits: Vec<Option<Hit>>,
}

impl<'a> Answers<'a> {
    /// Tests every ray against every primitive.
    pub fn new(world: &'a World, rays: &[Ray]) -> Self {
        let scene = world.scene();
        let hits = rays.iter().map(|&ray| scalar::cast(&scene, ray)).collect();
        Self { world, rays: rays.to_vec(), hits }
    }

    /// The same rays and answers in another order.
    pub fn shuffled(&self, dice: &mut Dice) -> Self {
        let mut order: Vec<_> = (0..self.rays.len()).collect();
        dice.shuffle(&mut order);
        let (rays, hits) = order.iter().map(|&i| (self.rays[i], self.hits[i])).unzip();
        Self { world: self.world, rays, hits }
    }

    /// Checks every back end and quality in a batch that is in order and one that is shuffled, one
    /// of them on several threads, and with some of the rays cast singly.
    pub fn check_everywhere(&self, dice: &mut Dice) {
        let (shuffled, mut sample) = (self.shuffled(dice), self.shuffled(dice));
        sample.rays.truncate(256);
        sample.hits.truncate(256);
        for (label, scene) in scenes(self.world) {
            sample.check_singly(&scene, &label);
            let orders = [("in order", self), ("shuffled", &shuffled)];
            for ((order, answers), threads) in orders.into_iter().zip(dice.pick(&[[1, 3], [3, 1]]))
            {
                let label = format!("{label}, {order}, {threads} threads");
                answers.check_batch(scene.batch(&answers.rays).threads(threads), &label);
            }
        }
    }

    /// Checks each ray on its own, for closest hit and any hit.
    pub fn check_singly(&self, scene: &Scene, label: &str) {
        for (i, (&ray, &hit)) in self.rays.iter().zip(&self.hits).enumerate() {
            let found = scene.cast(ray);
            assert!(bits(found) == bits(hit), "{label}, singly: {}", self.describe(i, found));
            let any = scene.cast_any(ray);
            assert!(any == hit.is_some(), "{label}, any is {any}: {}", self.describe(i, found));
        }
    }

    /// Checks a batch of these rays, for closest hit and any hit.
    pub fn check_batch(&self, batch: Batch<'_>, label: &str) {
        let (mut hits, mut any) = (Hits::new(), AnyHits::new());
        batch.clone().closest(&mut hits).unwrap();
        self.check_closest(&hits, Columns::ALL, label);
        batch.any(&mut any).unwrap();
        self.check_any(&any, label);
    }

    /// Checks that the given columns are right and the others empty.
    pub fn check_closest(&self, hits: &Hits, columns: Columns, label: &str) {
        let length = |column| if columns.contains(column) { self.rays.len() } else { 0 };
        let [all, ids, uv, normal] =
            [Columns::T, Columns::IDS, Columns::UV, Columns::NORMAL].map(length);
        assert_eq!([hits.t().len(), hits.object().len(), hits.primitive().len()], [all, ids, ids]);
        assert_eq!(
            [hits.uv().len(), hits.normal().len(), hits.front().len()],
            [uv, normal, normal]
        );
        for (i, &hit) in self.hits.iter().enumerate() {
            let [t, object, primitive, u, v, x, y, z, front] = bits(hit);
            let is_right = hits.t()[i].to_bits() == t
                && (ids == 0 || [hits.object()[i], hits.primitive()[i]] == [object, primitive])
                && (uv == 0 || hits.uv()[i].map(f32::to_bits) == [u, v])
                && (normal == 0 || hits.normal()[i].map(f32::to_bits) == [x, y, z])
                && (normal == 0 || u32::from(hits.front()[i]) == front)
                && (columns != Columns::ALL || hits.get(i) == hit);
            assert!(is_right, "{label}, {columns:?}: {}", self.describe(i, hits.get(i)));
        }
        assert_eq!(hits.invalid_rays(), self.invalid_rays(), "{label}: invalid rays");
    }

    /// Checks the results of an any-hit query.
    pub fn check_any(&self, any: &AnyHits, label: &str) {
        assert_eq!(any.len(), self.rays.len(), "{label}");
        for (i, (&any, hit)) in any.hit().iter().zip(&self.hits).enumerate() {
            assert!(any == hit.is_some(), "{label}, any is {any}: {}", self.describe(i, None));
        }
        assert_eq!(any.invalid_rays(), self.invalid_rays(), "{label}: invalid rays");
    }

    fn invalid_rays(&self) -> usize {
        self.rays.iter().filter(|ray| !ray.is_valid()).count()
    }

    /// All that is needed to write a small test of one wrong answer.
    fn describe(&self, index: usize, found: Option<Hit>) -> String {
        let [expected, found] = [self.hits[index], found]
            .map(|hit| format!("{hit:?} on {:?}", hit.and_then(|hit| self.world.shape(&hit))));
        let (count, ray) = (self.rays.len(), self.rays[index]);
        format!("ray {index} of {count}\n{ray:?}\nexpected {expected}\nfound {found}")
    }
}
