//! The convex shapes that stand for a geometry: one around it, and perhaps one within it.

use super::cube_map::CubeMap;
use super::inner::inner_hull;
use lanecast_bvh::geometry::{Mesh, SharedGeometry};
use lanecast_core::{Error, Vec3, memory};
use lanecast_scalar::hull::Hull;
use lanecast_scalar::narrow::{Basis, Core, Frame, Shape};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_scalar::{Primitive, with_primitive};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{LazyLock, OnceLock};

type V = Vec3<f64>;

/// A proxy takes as long to make as so many exact tests do, and as so many more for each primitive.
const FIRST_USES: usize = 1000;
const USES_FOR_EACH: usize = 2;
/// A geometry with more has only its box.
const MOST_FACES: usize = 1 << 18;
const MOST_SOLIDS: usize = 64;
/// Objects of a scene get no proxies while so many are alive. Each takes up to half a megabyte.
const MOST_FOR_SCENES: usize = 128;
/// As shares of the size, the mean excess of an inner shape that serves as the outer one too, and of one that
/// stands in for a mesh's triangles.
const SAME: f32 = 0.002;
const TIGHT: f32 = 0.03;

static ALIVE: AtomicUsize = AtomicUsize::new(0);

pub(super) struct Proxy {
    /// The excesses of both maps are those of the geometry's hull.
    pub outer: CubeMap,
    inner: Inner,
    /// A point of the inner shape or, if there is none, of the outer one.
    pub anchor: [f32; 3],
    /// Otherwise it is a surface, which touches nothing that it holds.
    pub is_solid: bool,
    /// It is nearly convex.
    pub is_tight: bool,
}

enum Inner {
    None,
    Same,
    Other(CubeMap),
}

/// The cube from -1 to 1, the cylinder in it, the triangle on the x and y axes, and a box around something.
pub(super) struct UnitShapes {
    pub cube: Proxy,
    pub cylinder: Proxy,
    pub triangle: Proxy,
    pub bounds: Proxy,
}

/// What a geometry keeps.
#[derive(Default)]
struct Cached {
    uses: AtomicUsize,
    proxy: OnceLock<Option<Proxy>>,
}

impl Drop for Cached {
    fn drop(&mut self) {
        if let Some(Some(_)) = self.proxy.get() {
            ALIVE.fetch_sub(1, Relaxed);
        }
    }
}

impl Proxy {
    /// A map whose points are all in the geometry, or are enclosed by it.
    #[inline(always)]
    pub fn inner(&self) -> Option<&CubeMap> {
        match &self.inner {
            Inner::None => None,
            Inner::Same => Some(&self.outer),
            Inner::Other(map) => Some(map),
        }
    }

    /// That of a part, once it has been wanted often enough to repay its making.
    pub fn of_part(geometry: &SharedGeometry, uses: usize) -> Result<Option<&Self>, Error> {
        Self::cached(geometry, uses, usize::MAX)
    }

    /// The same for an object of a scene.
    #[inline]
    pub fn of_obstacle(geometry: &SharedGeometry, uses: usize) -> Result<Option<&Self>, Error> {
        Self::cached(geometry, uses, MOST_FOR_SCENES)
    }

    #[inline]
    fn cached(
        geometry: &SharedGeometry,
        uses: usize,
        most_alive: usize,
    ) -> Result<Option<&Self>, Error> {
        let cached: &Cached = geometry.proxy.get_or_make(|| Ok(Cached::default()))?;
        if cached.proxy.get().is_none() && ALIVE.load(Relaxed) < most_alive {
            let cost = FIRST_USES + USES_FOR_EACH * geometry.primitives.count();
            if cached.uses.fetch_add(uses, Relaxed).saturating_add(uses) >= cost {
                let proxy = Self::new(geometry)?;
                let count = usize::from(proxy.is_some());
                // Another thread may have been first.
                ALIVE.fetch_add(if cached.proxy.set(proxy).is_ok() { count } else { 0 }, Relaxed);
            }
        }
        Ok(cached.proxy.get().and_then(Option::as_ref))
    }

    #[cold]
    fn new(geometry: &SharedGeometry) -> Result<Option<Self>, Error> {
        let (mesh, count) = (geometry.mesh(), geometry.primitives.count());
        if let Some(hull) = &geometry.hull {
            Self::solid(&Shape::hull(&Frame::of_object(None, V::default()), hull)).map(Some)
        } else if (1..=MOST_FACES).contains(&mesh.faces.len()) {
            Self::of_mesh(mesh).map(Some)
        } else if !geometry.is_mesh() && (1..=MOST_SOLIDS).contains(&count) {
            let frame = Frame::of_object(None, V::default());
            let shape = |index| {
                with_primitive!(&*geometry.primitives, index, |shape| shape.to_shape(&frame))
            };
            let shapes = memory::collect((0..count).map(shape))?;
            Self::around(|way| {
                let points = shapes
                    .iter()
                    .map(|shape| shape.support(way) + way * (shape.radius / way.length()));
                points.max_by(|a, b| a.dot(way).total_cmp(&b.dot(way))).unwrap_or_default()
            })
            .map(Some)
        } else {
            Ok(None)
        }
    }

    fn around(farthest: impl Fn(V) -> V) -> Result<Self, Error> {
        let ways = Frame::of_object(None, V::default())
            .cuboid(-Vec3::new(1.0, 1.0, 1.0), Vec3::new(1.0, 1.0, 1.0))
            .axes;
        let sum =
            ways.into_iter().fold(V::default(), |sum, way| sum + farthest(way) + farthest(-way));
        let anchor = (sum * (1.0 / 6.0)).rounded();
        Ok(Self {
            outer: CubeMap::of(farthest)?,
            inner: Inner::None,
            anchor,
            is_solid: false,
            is_tight: false,
        })
    }

    fn solid(shape: &Shape<'_>) -> Result<Self, Error> {
        Ok(Self {
            inner: Inner::Same,
            is_solid: true,
            is_tight: true,
            ..Self::around(|way| shape.support(way))?
        })
    }

    fn of_mesh(mesh: Mesh<'_>) -> Result<Self, Error> {
        let mut used = memory::copy(mesh.faces.as_flattened())?;
        used.sort_unstable();
        used.dedup();
        let (hull, surface) =
            Hull::new(&memory::collect(used.iter().map(|&vertex| mesh.vertex(vertex)))?)?;
        let mut proxy = Self::around(|way| hull.support(way))?;
        if let Some((inner, center)) = inner_hull(mesh, &hull, &surface)? {
            let map = CubeMap::new(|way| inner.support(way), |way| way.dot(hull.support(way)))?;
            let size = (hull.bounds[1] - hull.bounds[0]).length() as f32;
            let loss = (map.mean_excess() - proxy.outer.mean_excess()) / size;
            (proxy.anchor, proxy.is_tight) = (center.rounded(), loss < TIGHT);
            match loss < SAME {
                true => (proxy.outer, proxy.inner) = (map, Inner::Same),
                false => proxy.inner = Inner::Other(map),
            }
        }
        Ok(proxy)
    }
}

impl UnitShapes {
    /// None if there was no memory for them.
    pub fn get() -> Option<&'static Self> {
        static ALL: LazyLock<Option<UnitShapes>> = LazyLock::new(|| UnitShapes::new().ok());
        ALL.as_ref()
    }

    fn new() -> Result<Self, Error> {
        let [a, b, c] =
            [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];
        let basis = Basis { center: V::default(), axes: [a, b, c] };
        let centered =
            |core: Core<'_>| Ok(Proxy { anchor: [0.0; 3], ..Proxy::solid(&core.into())? });
        let cube: Shape<'_> = Core::Box(basis).into();
        Ok(Self {
            cube: centered(cube.core)?,
            cylinder: centered(Core::Cylinder(basis))?,
            triangle: Proxy {
                anchor: [0.3, 0.3, 0.0],
                ..Proxy::solid(&Core::Triangle(TriangleBody { a, b, c: V::default() }).into())?
            },
            bounds: Proxy { anchor: [0.0; 3], ..Proxy::around(|way| cube.support(way))? },
        })
    }
}
