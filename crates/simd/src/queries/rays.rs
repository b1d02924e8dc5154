//! Many rays against one shape, and one ray against many shapes.

use crate::soa::Soa;
use crate::{
    Crossings, Fields, Floats, Isa, Kernel, Mask, OCTET, RAY_FIELDS, RayLanes, Simd8, Splat,
    first_lanes, is_regular, lanes_in, vectorize,
};
use lanecast_core::{Crossing, Ray};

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
        let mut classes = vec![Classes::default(); rays.len().div_ceil(OCTET)];
        for (i, ray) in rays.iter().enumerate() {
            let block = &mut classes[i / OCTET];
            block.valid |= u32::from(ray.is_valid()) << (i % OCTET);
            block.regular |=
                u32::from(is_regular(crate::Portable, bytemuck::cast(*ray))) << (i % OCTET);
        }
        Self { rays: Soa::new(rays), classes }
    }

    /// How many rays there are.
    pub fn count(&self) -> usize {
        self.rays.count()
    }
}

/// Crossings as columns, padded to whole blocks.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs, reason = "the fields are those of a crossing")]
pub struct CrossingSoa {
    pub t: Vec<[f32; OCTET]>,
    pub u: Vec<[f32; OCTET]>,
    pub v: Vec<[f32; OCTET]>,
    pub front: Vec<[bool; OCTET]>,
    pub count: usize,
}

/// The columns of a [`CrossingSoa`], borrowed so that a loop keeps them in registers.
struct Columns<'a> {
    t: &'a mut [[f32; OCTET]],
    u: &'a mut [[f32; OCTET]],
    v: &'a mut [[f32; OCTET]],
    front: &'a mut [[bool; OCTET]],
}

impl CrossingSoa {
    #[inline(always)]
    fn columns(&mut self, count: usize) -> Columns<'_> {
        let blocks = count.div_ceil(OCTET);
        self.count = count;
        for column in [&mut self.t, &mut self.u, &mut self.v] {
            column.resize(blocks, [0.0; OCTET]);
        }
        self.front.resize(blocks, [false; OCTET]);
        let (t, u, v) = (&mut self.t[..blocks], &mut self.u[..blocks], &mut self.v[..blocks]);
        Columns { t, u, v, front: &mut self.front[..blocks] }
    }
}

impl Columns<'_> {
    #[inline(always)]
    fn set_block<S: Simd8>(&mut self, block: usize, crossings: &Crossings<S>) {
        self.t[block] = crossings.t.to_array();
        self.u[block] = crossings.u.to_array();
        self.v[block] = crossings.v.to_array();
        self.front[block] = crate::flags(crossings.front);
    }

    /// Sets one result with the scalar code.
    #[inline(always)]
    fn intersect(&mut self, index: usize, ray: &Ray, shape: &impl Kernel) {
        let crossing = scalar(ray, shape);
        let (block, lane) = (index / OCTET, index % OCTET);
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
        let blocks = rays.rays.words.as_chunks::<OCTET>().0.as_chunks::<RAY_FIELDS>().0;
        for (block, (fields, &classes)) in blocks.iter().zip(&rays.classes).enumerate() {
            let lanes = RayLanes::load(s, fields);
            let unsure = test_block::<_, K>(s, &lanes, classes, &Splat(&shape), block, &mut out);
            for index in lanes_in(unsure).map(|lane| block * OCTET + lane) {
                out.intersect(index, &rays.rays.get(index), &shape);
            }
        }
    })
}

/// Tests one ray against each valid shape.
pub fn ray_against<K: Kernel>(isa: Option<Isa>, ray: &Ray, shapes: &Soa<K>, out: &mut CrossingSoa) {
    let Some(isa) = isa else {
        let mut out = out.columns(shapes.count());
        return (0..shapes.count()).for_each(|i| out.intersect(i, ray, &shapes.get(i)));
    };
    vectorize!(isa => |s| {
        let (mut out, lanes) = (out.columns(shapes.count()), RayLanes::splat(s, ray));
        let all_if = |holds: bool| first_lanes(OCTET) * u32::from(holds);
        let regular = all_if(is_regular(s, s.load(bytemuck::cast_ref(ray))));
        let classes = Classes { valid: all_if(ray.is_valid()), regular };
        for block in 0..shapes.count().div_ceil(OCTET) {
            let fields = shapes.block(block);
            let unsure = test_block::<_, K>(s, &lanes, classes, &fields, block, &mut out);
            for index in lanes_in(unsure).map(|lane| block * OCTET + lane) {
                out.intersect(index, ray, &shapes.get(index));
            }
        }
    })
}

/// Writes one block of results, and returns the bits of those that need the scalar code.
#[inline(always)]
fn test_block<S: Simd8, K: Kernel>(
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
