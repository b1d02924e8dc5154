//! The primitive of a tree that a point is nearest to, or that a moving sphere touches first.

use crate::Tree;
use crate::cast::{Beam, Stack, with_stack};
use crate::tree::{Kind, Link, View, with_kind};
use lanecast_core::{INVALID_ID, Ray, Vec3};
use lanecast_scalar::affine::Affine;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::measure::{Distance, Measure};
use lanecast_scalar::sweep::Motion;
use lanecast_scalar::with_placed;
use lanecast_simd::body::WidenLanes;
use lanecast_simd::real::Wide;
use lanecast_simd::{
    Fields, Floats, Isa, LANES, Lanes, Portable, Simd, Vec3Floats, Vec3Lanes, lanes_in, vectorize,
};

/// The least measure so far, and the lowest id that has it.
pub type Least = (f64, u32);

/// A measure that a tree can be searched for.
pub trait Search: Measure {
    /// Calls `visit` with each leaf that may hold something within the bound, which starts at
    /// `bound` and is then what `visit` last returned. The tree is in the frame of `map`.
    fn leaves<S: Simd>(
        &self,
        s: S,
        place: (&Tree, &mut Stack),
        map: Option<&Affine>,
        bound: f64,
        visit: impl FnMut(Link) -> f64,
    );

    /// The bits of the triangles whose measure is surely over `bound`.
    #[inline(always)]
    fn ruled_out<S: Simd>(&self, _: S, _triangles: &impl Fields<S>, _bound: f64) -> u32 {
        0
    }
}

impl Tree {
    /// The least measure that is at most `bound`, with the tree placed by `map`.
    pub fn least<M: Search>(
        &self,
        isa: Option<Isa>,
        map: Option<&Affine>,
        measure: &M,
        bound: f64,
    ) -> Option<Least> {
        let (tree, mut best) = (self.view(), (bound, INVALID_ID));
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| measure.leaves(s, (self, stack), map, bound, #[inline(always)] |link| {
                let leaf = tree.leaf(link);
                let in_lanes = isa.is_some() && map.is_none();
                if in_lanes && link.kind() == Kind::Triangle && leaf.used() & !measure.ruled_out(s, &leaf, best.0) == 0 {
                    return best.0;
                }
                let values = match in_lanes {
                    true => with_kind!(link.kind(), |Shape| measure.of(&Shape::widen_lanes(s, &leaf), Wide::splat(s, 0.0)).to_array()),
                    false => one_by_one(tree, link, map, measure),
                };
                let close = Lanes::le(s.load64(&values), s.splat64(M::loosened(best.0)));
                for lane in lanes_in(leaf.used() & Lanes::bits(close)) {
                    let found = (M::reported(values[lane]), leaf.id(lane));
                    best = if found < best { found } else { best };
                }
                best.0
            }))
        });
        Some(best).filter(|best| best.1 != INVALID_ID)
    }

    /// Lists the primitives of the leaves that a search with a fixed bound visits.
    pub fn within(&self, isa: Option<Isa>, measure: &impl Search, bound: f64, ids: &mut Vec<u32>) {
        with_stack(|stack| {
            vectorize!(isa.unwrap_or(Isa::Portable(Portable)) => |s| measure.leaves(s, (self, stack), None, bound, |link| {
                ids.extend((0..link.count()).map(|lane| self.view().leaf(link).id(lane)));
                bound
            }))
        });
    }

    /// A length that covers the rounding of an `f64` formula on any primitive, in the tree's frame.
    fn rounding(&self, map: Option<&Affine>) -> f64 {
        let size =
            self.bounds.map_or(0.0, |b| Vec3::from(b.min).norm1() + Vec3::from(b.max).norm1());
        let placed = map.map_or(size, |map| {
            (map.reach(Vec3::new(size, size, size)).norm1() + Vec3::from(map.columns[3]).norm1())
                * map.local_stretch()
        });
        placed * power_of_two(-44)
    }
}

#[inline(never)]
fn one_by_one(
    tree: View<'_>,
    link: Link,
    map: Option<&Affine>,
    measure: &impl Measure,
) -> [f64; LANES] {
    let mut values = [f64::INFINITY; LANES];
    for (lane, value) in values[..link.count()].iter_mut().enumerate() {
        *value = with_kind!(link.kind(), |Shape| with_placed!(
            &tree.leaf(link).shape::<Shape>(lane),
            map,
            |body| measure.of(&body, 0.0)
        ));
    }
    values
}

impl Search for Motion<f64> {
    #[inline(always)]
    fn leaves<S: Simd>(
        &self,
        s: S,
        (tree, stack): (&Tree, &mut Stack),
        map: Option<&Affine>,
        bound: f64,
        mut visit: impl FnMut(Link) -> f64,
    ) {
        let Motion { start, step, radius } = map.map_or(*self, |map| Motion {
            start: map.local_point(self.start),
            step: map.local_step(self.step),
            radius: self.radius * map.local_stretch(),
        });
        // Room for the rounding of the ray, and of the formula.
        let margin = radius
            + (start.norm1() + step.norm1() + radius) * power_of_two(-20)
            + tree.rounding(map);
        let ray = Ray::new(start.rounded(), step.rounded()).with_range(0.0, bound as f32);
        let beam = Beam { ray, margin: (margin as f32).next_up() };
        beam.walk(
            s,
            tree.view(),
            stack,
            #[inline(always)]
            |link| visit(link) as f32,
        );
    }
}

impl Search for Distance {
    #[inline(always)]
    fn leaves<S: Simd>(
        &self,
        s: S,
        (tree, stack): (&Tree, &mut Stack),
        map: Option<&Affine>,
        bound: f64,
        mut visit: impl FnMut(Link) -> f64,
    ) {
        let (point, stretch) =
            map.map_or((self.0, 1.0), |map| (map.local_point(self.0), map.local_stretch()));
        let slack = point.abs() * power_of_two(-22)
            + point.map(|_| tree.rounding(map) + f64::from(f32::MIN_POSITIVE));
        let (low, high) =
            (s.splat3((point - slack).rounded()), s.splat3((point + slack).rounded()));
        // A squared distance to a box is rounded 5 times.
        let local = |square: f64| {
            (square * (stretch * stretch * (1.0 + power_of_two(-20)))) as f32 + f32::MIN_POSITIVE
        };
        let (tree, mut bound) = (tree.view(), local(bound));
        let (mut link, mut top) = (Link::ROOT, 0);
        while link != Link::END {
            if link.is_node() {
                let node = tree.node(link);
                let [x, y, z] = &node.faces;
                let (min, max) = (
                    Vec3::new(s.load(&x[0]), s.load(&y[0]), s.load(&z[0])),
                    Vec3::new(s.load(&x[1]), s.load(&y[1]), s.load(&z[1])),
                );
                let (before, after, zero) = (min - high, low - max, s.splat(0.0));
                let gap = Vec3::new(
                    before.x.max(after.x.max(zero)),
                    before.y.max(after.y.max(zero)),
                    before.z.max(after.z.max(zero)),
                );
                let squares = gap.fast_dot(gap);
                let near = (squares.le(s.splat(bound)) & min.x.le(max.x)).bits();
                if near != 0 {
                    // The nearest child is next, and the others wait in any order.
                    let nearest = (squares.eq(s.splat(squares.least())).bits() & near)
                        .trailing_zeros() as usize
                        % LANES;
                    let others = near & !(1 << nearest);
                    stack.write_links(top, s.load(&node.links).compress(others));
                    stack.write_entries(top, squares.compress(others));
                    (link, top) = (node.link(nearest), top + others.count_ones() as usize);
                    continue;
                }
            } else {
                bound = local(visit(link));
            }
            while top > 0 && stack.entry(top) > bound {
                top -= 1;
            }
            (link, top) = (stack.link(top), top.saturating_sub(1));
        }
    }

    /// A triangle is no nearer than its nearest vertex is along the line to its middle.
    #[inline(always)]
    fn ruled_out<S: Simd>(&self, s: S, triangles: &impl Fields<S>, bound: f64) -> u32 {
        let (point, tiny) = (s.splat3(self.0.rounded()), s.splat(f32::MIN_POSITIVE));
        let (a, b, c) = (
            triangles.vector(s, 0) - point,
            triangles.vector(s, 3) - point,
            triangles.vector(s, 6) - point,
        );
        let line = a + b + c;
        // Any line gives a bound. Its use is rounded 4 times, and the quotient 6 more.
        let error = (line.norm1() * (a.norm1() + b.norm1() + c.norm1()))
            .mul_add(s.splat(8.0 * f32::EPSILON), tiny);
        let along = a.fast_dot(line).min(b.fast_dot(line)).min(c.fast_dot(line));
        s.splat((bound.sqrt() as f32).next_up())
            .lt((along - error) / (line.fast_dot(line) + tiny).sqrt())
            .bits()
    }
}
