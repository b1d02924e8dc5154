//! Finding the convex shapes of a scene that each placed part may meet.

use super::block::{BLOCK, Block, PartShape, apart, padded};
use super::convex::{Convex, SLACK};
use super::gjk::{Check, Owner, Pairs};
use super::part_box::PartBox;
use super::proxy::{Proxy, UnitShapes};
use lanecast_bvh::boxes::{unclamped, union};
use lanecast_bvh::filter::Filter;
use lanecast_bvh::scene::{Instance, PlacedTree, SceneTree};
use lanecast_bvh::tree::{ARITY, Link, TreeRef};
use lanecast_bvh::walk::{Child, walk_from};
use lanecast_core::{Aabb, Error, Vec3, memory};
use lanecast_scalar::narrow::{Basis, Core, Frame};
use lanecast_scalar::{Primitive, with_kind, with_primitive};
use lanecast_simd::{
    Fields, Floats, Lanes, MAX_WIDTH, Mask, Simd, Simd8, first_lanes, lanes_in, set_bits,
};

type V = Vec3<f64>;

/// The most subtrees that a block's parts are tested against in lanes.
const MOST_SUBTREES: usize = 64;
/// A shared tree of no more objects may be replaced by their proxies.
const FEW_OBJECTS: usize = 32;

/// The bits of each configuration's index.
const INDICES: [f32; BLOCK] = {
    let (mut all, mut index) = ([0.0; BLOCK], 0);
    while index < BLOCK {
        (all[index], index) = (f32::from_bits(index as u32), index + 1);
    }
    all
};

/// What a part is tested against.
#[derive(Clone, Copy)]
pub(super) enum Obstacle<'a> {
    Convex(Convex<'a>, u32),
    Shared(Link),
    Instances(Link),
}

/// A check, and the index of an obstacle whose box it meets.
pub(super) type Task = (Check, u32);

/// What a scene has near the parts of one block.
pub(super) struct Obstacles<'a, 't> {
    scene: &'a SceneTree,
    units: &'a UnitShapes,
    shared: Option<PlacedTree<'t>>,
    all: Vec<(Obstacle<'a>, Aabb)>,
}

impl<'a, 't> Obstacles<'a, 't> {
    /// Those within some bounds that `filter` passes. `shared` is the tree under that. They serve so many checks.
    pub fn new(
        (scene, units): (&'a SceneTree, &'a UnitShapes),
        (filter, shared): (Filter<'_>, Option<PlacedTree<'t>>),
        bounds: &Aabb,
        checks: usize,
    ) -> Result<Self, Error> {
        let mut obstacles =
            Self { scene, units, shared, all: memory::with_capacity(MOST_SUBTREES + ARITY)? };
        if let Some(whole) =
            scene.shared.tree.bounds().filter(|whole| shared.is_some() && meet(whole, bounds))
            && !obstacles.add_shared_objects(filter, bounds, checks)?
        {
            memory::push(&mut obstacles.all, (Obstacle::Shared(Link::ROOT), unclamped(&whole)))?;
        }
        if let Some(whole) = scene.instances.tree.bounds() {
            memory::push(&mut obstacles.all, (Obstacle::Instances(Link::ROOT), unclamped(&whole)))?;
        }
        obstacles.open_subtrees(bounds, MOST_SUBTREES.min(checks / 4))?;
        obstacles.place_instances(filter, checks)?;
        for (id, object) in scene.plane_objects().filter(|(_, object)| filter.sees(object)) {
            let frame = Frame::of_object(object.map.as_ref(), V::default());
            for index in 0..object.primitives().count() {
                let shape =
                    with_primitive!(object.primitives(), index, |plane| plane.to_shape(&frame));
                if let Core::Plane { point, normal } = shape.core {
                    let square = square_across(point, normal, bounds);
                    let mut convex = Convex::of_basis(&units.cube, &square, 0.0);
                    convex.slack += 1e-12 * point.norm1() as f32;
                    memory::push(
                        &mut obstacles.all,
                        (Obstacle::Convex(convex, id), box_around(&square, convex.slack)),
                    )?;
                }
            }
        }
        Ok(obstacles)
    }

    /// Adds the objects of the shared tree, if they are few and all nearly convex.
    fn add_shared_objects(
        &mut self,
        filter: Filter<'_>,
        bounds: &Aabb,
        checks: usize,
    ) -> Result<bool, Error> {
        if self.scene.shared.objects.count() > FEW_OBJECTS {
            return Ok(false);
        }
        let (ids, boxes) = self.scene.shared.object_bounds();
        let mut are_all_tight = true;
        for (&id, whole) in ids.iter().zip(boxes).filter(|(_, whole)| meet(whole, bounds)) {
            let Some(object) = self.scene.get(id).filter(|object| filter.sees(object)) else {
                continue;
            };
            let convex = match Convex::of_solid(self.units, &object.geometry, None) {
                None if object.geometry.is_mesh() => {
                    Proxy::of_obstacle(&object.geometry, checks / 4)?
                        .filter(|proxy| proxy.is_tight)
                        .map(|proxy| Convex::of_geometry(self.units, Some(proxy), whole, None))
                }
                solid => solid,
            };
            match convex {
                Some(convex) => self.all.push((Obstacle::Convex(convex, id), unclamped(whole))),
                None => are_all_tight = false,
            }
        }
        self.all.truncate(if are_all_tight { FEW_OBJECTS } else { 0 });
        Ok(are_all_tight)
    }

    /// Replaces the largest nodes with those of their children that meet some bounds, until there are enough.
    fn open_subtrees(&mut self, bounds: &Aabb, most: usize) -> Result<(), Error> {
        while self.all.len() < most {
            let size = |index: usize| match self.all[index] {
                (Obstacle::Shared(link) | Obstacle::Instances(link), Aabb { min, max })
                    if link.is_node() =>
                {
                    Some((
                        index,
                        (0..3)
                            .map(|i| max[i].min(bounds.max[i]) - min[i].max(bounds.min[i]))
                            .sum::<f32>(),
                    ))
                }
                _ => None,
            };
            let Some((index, _)) =
                (0..self.all.len()).filter_map(size).max_by(|a, b| a.1.total_cmp(&b.1))
            else {
                break;
            };
            let (tree, link, child): (_, _, fn(Link) -> Obstacle<'a>) =
                match self.all.swap_remove(index).0 {
                    Obstacle::Shared(link) => {
                        (self.scene.shared.tree.view(), link, Obstacle::Shared)
                    }
                    Obstacle::Instances(link) => {
                        (self.scene.instances.tree.view(), link, Obstacle::Instances)
                    }
                    Obstacle::Convex(..) => continue,
                };
            let room = &mut None;
            let node = tree.node(link, room);
            for lane in (0..ARITY)
                .filter(|&lane| node.link(lane) != Link::END && meet(&node.bounds(lane), bounds))
            {
                memory::push(&mut self.all, (child(node.link(lane)), node.bounds(lane)))?;
            }
        }
        Ok(())
    }

    /// Replaces the instances that are one convex shape each with those, so that each task need not.
    fn place_instances(&mut self, filter: Filter<'_>, checks: usize) -> Result<(), Error> {
        for index in 0..self.all.len() {
            if let Obstacle::Instances(link) = self.all[index].0
                && !link.is_node()
                && let Some(instance) =
                    self.scene.instance_at(link).filter(|instance| filter.sees(instance.object))
                && let Some(convex) = self.whole_instance(instance, checks / MOST_SUBTREES)?
            {
                self.all[index].0 = Obstacle::Convex(convex, instance.id);
            }
        }
        Ok(())
    }

    /// Adds a task for each obstacle that one part's boxes come within reach of. A negative reach wants none.
    #[inline(always)]
    pub fn list_tasks<S: Simd>(
        &self,
        s: S,
        block: &Block,
        check: Check,
        (reaches, bounds): (&[f32; BLOCK], &Aabb),
        tasks: &mut Vec<Task>,
    ) -> Result<(), Error> {
        let near = self.all.iter().enumerate().filter(|(_, entry)| meet(&entry.1, bounds));
        let Some(whole) = near.clone().map(|(_, entry)| entry.1).reduce(|a, b| union(&a, &b))
        else {
            return Ok(());
        };
        // Often few of them come near any, so those are packed into full vectors first.
        let mut packed = [[0.0; BLOCK + MAX_WIDTH]; 7];
        let mut count = 0;
        for first in (0..block.count).step_by(S::WIDTH) {
            let reach = s.load_from(&reaches[first..]);
            let growth = reach * s.splat(padded(1.0));
            let [center, half] = block.boxes(s, first, check.test as usize);
            let half = half + Vec3::new(growth, growth, growth);
            let lanes = s
                .splat(0.0)
                .le(reach)
                .and_not(apart(&[center, half], &centered(s, &whole), s.splat(0.0)))
                .bits();
            let fields = [
                center.x,
                center.y,
                center.z,
                half.x,
                half.y,
                half.z,
                s.load_from(&INDICES[first..]),
            ];
            for (row, field) in packed.iter_mut().zip(fields) {
                s.compress_into(field, lanes, &mut row[count..]);
            }
            count += lanes.count_ones() as usize;
        }
        for (index, (_, bounds)) in near.take_while(|_| count > 0) {
            let obstacle = centered(s, bounds);
            memory::reserve(tasks, count)?;
            for first in (0..count).step_by(S::WIDTH) {
                let mut fields = [s.splat(0.0); 6];
                for (field, row) in fields.iter_mut().zip(&packed) {
                    *field = s.load_from(&row[first..]);
                }
                let is_apart =
                    apart(&[fields.vector(s, 0), fields.vector(s, 3)], &obstacle, s.splat(0.0));
                for lane in set_bits::<MAX_WIDTH>(
                    first_lanes(S::WIDTH.min(count - first)) & !is_apart.bits(),
                ) {
                    let configuration = packed[6][first + lane].to_bits();
                    let reach = reaches[configuration as usize % BLOCK];
                    tasks.push((Check { configuration, reach, ..check }, index as u32));
                }
            }
        }
        Ok(())
    }

    /// Adds the pairs of a task, from the nearest on: those after the first `wanted.start`, and up to its end.
    /// Says whether there are more.
    #[inline(always)]
    pub fn list_pairs<S: Simd8>(
        &self,
        s: S,
        (block, shape): (&Block, &PartShape<'a>),
        ((check, index), filter): (Task, Filter<'_>),
        wanted: std::ops::Range<usize>,
        pairs: &mut Pairs<'a, '_>,
    ) -> Result<bool, Error> {
        let part = block.convex::<S::Wide>(check.configuration, check.test as usize, shape);
        if let Obstacle::Convex(convex, id) = &self.all[index as usize].0 {
            pairs.add(check, &part, convex, Owner::Object(*id));
            return Ok(false);
        }
        let mut search = Search { units: self.units, part, check, wanted, found: 0, pairs };
        let pose = block.pose::<S::Wide>(check.configuration, check.test as usize, shape);
        match (&self.all[index as usize].0, &self.shared) {
            (&Obstacle::Shared(link), Some(shared)) => {
                search.walk(s, (shared, link), &PartBox::new(shape, &pose, check.reach, None));
            }
            (Obstacle::Convex(..), _) | (Obstacle::Shared(_), None) => {}
            (&Obstacle::Instances(link), _) => {
                let tree: TreeRef<'_> = self.scene.instances.tree.view().without_patches();
                let test = PartBox::new(shape, &pose, check.reach, None);
                let mut outcome = Ok(());
                walk_from(
                    s,
                    (tree, link),
                    &test,
                    f32::INFINITY,
                    #[inline(always)]
                    |Child { link, .. }| {
                        if let Some(instance) = self
                            .scene
                            .instance_at(link)
                            .filter(|instance| filter.sees(instance.object))
                        {
                            match self.whole_instance(instance, 1) {
                                Ok(Some(convex)) => search.add(&convex, Owner::Object(instance.id)),
                                Ok(None) => {
                                    let placed = instance.placed(filter.side);
                                    search.walk(
                                        s,
                                        (&placed, Link::ROOT),
                                        &PartBox::new(shape, &pose, check.reach, placed.map),
                                    );
                                }
                                Err(error) => outcome = Err(error),
                            }
                        }
                        search.bound()
                    },
                );
                outcome?;
            }
        }
        Ok(search.found > search.wanted.end)
    }

    /// None if its primitives must be tested one by one.
    #[inline(always)]
    fn whole_instance(
        &self,
        instance: Instance<'a>,
        uses: usize,
    ) -> Result<Option<Convex<'a>>, Error> {
        let (geometry, map) = (&*instance.object.geometry, instance.object.map.as_ref());
        if geometry.mesh().is_empty() {
            return Ok(Convex::of_solid(self.units, geometry, map));
        }
        let proxy = Proxy::of_obstacle(geometry, uses)?.filter(|proxy| proxy.is_tight);
        let bounds = geometry.bounds().filter(|_| proxy.is_some() || geometry.hull.is_some());
        Ok(bounds.map(|bounds| Convex::of_geometry(self.units, proxy, &bounds, map)))
    }
}

/// One task's search for pairs.
struct Search<'a, 'p, 'r> {
    units: &'a UnitShapes,
    part: Convex<'a>,
    check: Check,
    wanted: std::ops::Range<usize>,
    found: usize,
    pairs: &'p mut Pairs<'a, 'r>,
}

impl<'a> Search<'a, '_, '_> {
    /// That of a walk, which ends once there are too many.
    #[inline(always)]
    fn bound(&self) -> f32 {
        if self.found > self.wanted.end { -1.0 } else { f32::INFINITY }
    }

    #[inline(always)]
    fn add(&mut self, other: &Convex<'a>, owner: Owner) {
        if self.wanted.contains(&self.found) {
            self.pairs.add(self.check, &self.part, other, owner);
        }
        self.found += 1;
    }

    #[inline(always)]
    fn walk<S: Simd8>(&mut self, s: S, (placed, link): (&PlacedTree<'_>, Link), test: &PartBox) {
        let tree = placed.view();
        walk_from(
            s,
            (tree, link),
            test,
            f32::INFINITY,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = tree.leaf(link, room);
                for lane in lanes_in(test.primitives(s, &leaf)) {
                    if !self.wanted.contains(&self.found) {
                        self.found += 1;
                        continue;
                    }
                    let frame = Frame::of_object(placed.map, V::default());
                    let shape =
                        with_kind!(leaf.kind(), |Shape| leaf.shape::<Shape>(lane).to_shape(&frame));
                    let owner =
                        placed.object.map_or(Owner::Primitive(leaf.id(lane)), Owner::Object);
                    self.add(&Convex::of_shape(self.units, &shape), owner);
                }
                self.bound()
            },
        );
    }
}

/// The bounds of one part's boxes, each grown by its reach. Those with a negative one are left out.
#[inline(always)]
pub(super) fn bounds_of_part<S: Simd>(
    s: S,
    block: &Block,
    part: usize,
    reaches: &[f32; BLOCK],
) -> Aabb {
    let far = s.splat(f32::INFINITY);
    let (mut least, mut most) = ([far; 3], [-far; 3]);
    for first in (0..block.count).step_by(S::WIDTH) {
        let [center, half] = block.boxes(s, first, part);
        let reach = s.load_from(&reaches[first..]) * s.splat(padded(1.0));
        let is_wanted = s.splat(0.0).le(reach);
        for (axis, (center, half)) in center.to_array().into_iter().zip(half.to_array()).enumerate()
        {
            // A NaN may be anywhere.
            least[axis] = is_wanted.select((center - half - reach).max(-far), far).min(least[axis]);
            most[axis] = is_wanted.select((center + half + reach).min(far), -far).max(most[axis]);
        }
    }
    Aabb::new(
        [least[0].least(), least[1].least(), least[2].least()],
        [most[0].greatest(), most[1].greatest(), most[2].greatest()],
    )
}

#[inline(always)]
fn meet(a: &Aabb, b: &Aabb) -> bool {
    (0..3).all(|i| a.min[i] <= b.max[i] && b.min[i] <= a.max[i])
}

/// The centre and the half sides of a box, in every lane.
#[inline(always)]
fn centered<S: Simd>(s: S, bounds: &Aabb) -> [Vec3<S::F>; 2] {
    let low = s.splat3(bounds.min) * s.splat(0.5);
    let high = s.splat3(bounds.max) * s.splat(0.5);
    [low + high, (high - low) * s.splat(1.0 + SLACK)]
}

/// A square in a plane that has the nearest point of that plane to each point in some bounds.
fn square_across(point: V, normal: V, bounds: &Aabb) -> Basis {
    let (low, high) = (V::from(bounds.min), V::from(bounds.max));
    let middle = (low + high) * 0.5;
    let other =
        if normal.x.abs() < 0.6 { Vec3::new(1.0, 0.0, 0.0) } else { Vec3::new(0.0, 1.0, 0.0) };
    let across = normal.cross(other).normalized() * (0.51 * (high - low).length());
    Basis {
        center: middle - normal * normal.dot(middle - point),
        axes: [across, normal.cross(across), V::default()],
    }
}

/// If it is not finite, the box is all of space.
fn box_around(basis: &Basis, slack: f32) -> Aabb {
    let half = basis.half_extents().map(|side| side + f64::from(slack));
    let [low, high] = [basis.center - half, basis.center + half].map(|corner| corner.rounded());
    Aabb::new(low.map(|x| x.max(f32::NEG_INFINITY)), high.map(|x| x.min(f32::INFINITY)))
}
