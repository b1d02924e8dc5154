//! Struct-of-arrays storage for any number of rays or shapes, and the loops over it.

use crate::{
    ALL, Crossings, Fields, Floats, Isa, Kernel, LANES, Lanes, RayLanes, Rows, Simd, Splat,
};
use crate::{lanes_in, slab, vectorize};
use lanecast_core::{Crossing, Ray};
use std::marker::PhantomData;

/// Values in blocks of eight, with a row for each field. The last block repeats its last value.
#[derive(Clone, Debug)]
pub struct Soa<T> {
    words: Vec<f32>,
    count: usize,
    marker: PhantomData<T>,
}

impl<T: bytemuck::Pod> Soa<T> {
    const BLOCK: usize = size_of::<T>() / size_of::<f32>() * LANES;

    /// Stores the values.
    pub fn new(values: &[T]) -> Self {
        let mut words = vec![0.0; values.len().div_ceil(LANES) * Self::BLOCK];
        for (block, values) in words.chunks_exact_mut(Self::BLOCK).zip(values.chunks(LANES)) {
            for lane in 0..LANES {
                Rows::write(block, LANES, lane, &values[lane.min(values.len() - 1)]);
            }
        }
        Self { words, count: values.len(), marker: PhantomData }
    }

    /// How many values there are.
    pub fn count(&self) -> usize {
        self.count
    }

    #[inline(always)]
    pub(crate) fn block(&self, index: usize) -> Rows<'_> {
        Rows { words: &self.words[index * Self::BLOCK..][..Self::BLOCK], count: LANES }
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> T {
        self.block(index / LANES).shape(index % LANES)
    }
}

/// Rays, with what is known of each before any shape is seen.
#[derive(Clone, Debug)]
pub struct RaySoa {
    rays: Soa<Ray>,
    classes: Vec<Classes>,
}

/// The bits of a block's valid rays, and of those that a filter can take.
#[derive(Clone, Copy, Debug, Default)]
struct Classes {
    valid: u32,
    regular: u32,
}

impl RaySoa {
    /// Stores the rays.
    pub fn new(rays: &[Ray]) -> Self {
        let mut classes = vec![Classes::default(); rays.len().div_ceil(LANES)];
        for (i, ray) in rays.iter().enumerate() {
            let block = &mut classes[i / LANES];
            block.valid |= u32::from(ray.is_valid()) << (i % LANES);
            block.regular |=
                u32::from(slab::is_regular(crate::Portable, bytemuck::cast(*ray))) << (i % LANES);
        }
        Self { rays: Soa::new(rays), classes }
    }

    /// How many rays there are.
    pub fn count(&self) -> usize {
        self.rays.count
    }
}

/// Crossings as columns, padded to whole blocks.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are those of a crossing")]
pub struct CrossingSoa {
    pub t: Vec<[f32; LANES]>,
    pub u: Vec<[f32; LANES]>,
    pub v: Vec<[f32; LANES]>,
    pub front: Vec<[bool; LANES]>,
    pub count: usize,
}

/// The columns of a [`CrossingSoa`], borrowed so that a loop keeps them in registers.
struct Columns<'a> {
    t: &'a mut [[f32; LANES]],
    u: &'a mut [[f32; LANES]],
    v: &'a mut [[f32; LANES]],
    front: &'a mut [[bool; LANES]],
}

impl CrossingSoa {
    #[inline(always)]
    fn columns(&mut self, count: usize) -> Columns<'_> {
        let blocks = count.div_ceil(LANES);
        self.count = count;
        for column in [&mut self.t, &mut self.u, &mut self.v] {
            column.resize(blocks, [0.0; LANES]);
        }
        self.front.resize(blocks, [false; LANES]);
        let (t, u, v) = (&mut self.t[..blocks], &mut self.u[..blocks], &mut self.v[..blocks]);
        Columns { t, u, v, front: &mut self.front[..blocks] }
    }
}

impl Columns<'_> {
    #[inline(always)]
    fn set_block<S: Simd>(&mut self, block: usize, crossings: &Crossings<S>) {
        self.t[block] = crossings.t.to_array();
        self.u[block] = crossings.u.to_array();
        self.v[block] = crossings.v.to_array();
        self.front[block] = crate::flags(crossings.front);
    }

    /// Sets one result with the scalar code.
    #[inline(always)]
    fn intersect(&mut self, index: usize, ray: &Ray, shape: &impl Kernel) {
        let crossing = scalar(ray, shape);
        let (block, lane) = (index / LANES, index % LANES);
        self.t[block][lane] = crossing.t;
        [self.u[block][lane], self.v[block][lane]] = crossing.uv;
        self.front[block][lane] = crossing.front;
    }
}

#[cold]
#[inline(never)]
fn scalar(ray: &Ray, shape: &impl Kernel) -> Crossing {
    if ray.is_valid() { shape.intersect(ray).unwrap_or(Crossing::MISS) } else { Crossing::MISS }
}

/// Tests each ray against one valid shape.
pub fn rays_against<K: Kernel>(isa: Option<Isa>, rays: &RaySoa, shape: &K, out: &mut CrossingSoa) {
    let Some(isa) = isa else {
        let mut out = out.columns(rays.count());
        return (0..rays.count()).for_each(|i| out.intersect(i, &rays.rays.get(i), shape));
    };
    vectorize!(isa => |s| {
        let (mut out, shape) = (out.columns(rays.count()), *shape);
        let blocks = rays.rays.words.as_chunks::<LANES>().0.as_chunks::<8>().0;
        for (block, (fields, &classes)) in blocks.iter().zip(&rays.classes).enumerate() {
            let lanes = RayLanes::load(s, fields);
            let unsure = test_block::<_, K>(s, &lanes, classes, &Splat(&shape), block, &mut out);
            for index in lanes_in(unsure).map(|lane| block * LANES + lane) {
                out.intersect(index, &rays.rays.get(index), &shape);
            }
        }
    })
}

/// Tests one ray against each valid shape.
pub fn ray_against<K: Kernel>(isa: Option<Isa>, ray: &Ray, shapes: &Soa<K>, out: &mut CrossingSoa) {
    let Some(isa) = isa else {
        let mut out = out.columns(shapes.count);
        return (0..shapes.count).for_each(|i| out.intersect(i, ray, &shapes.get(i)));
    };
    vectorize!(isa => |s| {
        let (mut out, lanes) = (out.columns(shapes.count), RayLanes::splat(s, ray));
        let (valid, regular) = (ray.is_valid(), slab::is_regular(s, s.load(bytemuck::cast_ref(ray))));
        let classes = Classes { valid: ALL * u32::from(valid), regular: ALL * u32::from(regular) };
        for block in 0..shapes.count.div_ceil(LANES) {
            let unsure = test_block::<_, K>(s, &lanes, classes, &shapes.block(block), block, &mut out);
            for index in lanes_in(unsure).map(|lane| block * LANES + lane) {
                out.intersect(index, ray, &shapes.get(index));
            }
        }
    })
}

/// Writes one block of results, and returns the bits of those that need the scalar code.
#[inline(always)]
fn test_block<S: Simd, K: Kernel>(
    s: S,
    rays: &RayLanes<S>,
    classes: Classes,
    shapes: &impl Fields<S>,
    block: usize,
    out: &mut Columns<'_>,
) -> u32 {
    let filtered = K::filter(s, rays, shapes);
    let open = classes.valid & !(filtered.miss.bits() & classes.regular);
    if open == 0 {
        out.set_block(block, &Crossings::misses(s));
        return 0;
    } else if open == filtered.hit.bits() & classes.regular {
        out.set_block(block, &K::decide_sure(s, rays, shapes).only(s, open));
        return 0;
    }
    let crossings = K::decide(s, rays, shapes).only(s, open);
    out.set_block(block, &crossings);
    crossings.unsure & open
}
