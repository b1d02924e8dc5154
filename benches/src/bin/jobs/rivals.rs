//! Each job with the native peers, in each of their settings.

use std::cell::OnceCell;

use anyhow::Result;
use glam::{Quat, Vec3};
use lanecast::Ray;
use lanecast_benches::Shapes;
use lanecast_benches::answers::{Answers, Query};
use lanecast_benches::boxes::Cuboid;
use lanecast_benches::peers::embree::{self, Device, Input, Instances, Mode, Quality, Width};
use lanecast_benches::peers::parry::{Cuboids, Parry};
use lanecast_benches::peers::parry_broad::{Refit, STRATEGIES, Tree, Walk};
use lanecast_benches::peers::plain;
use lanecast_benches::peers::rapier::{Body, Rapier, Update};
use lanecast_benches::scenes::Instance;

use crate::contestant::{Entry, count_set, counting, filling, uncounted};
use crate::stage::{self, REACH, SLIDE_MARGIN, Stage, first_mesh};
use crate::terrain;

/// Where a peer's ray starts, to leave a surface.
const EPSILON: f32 = 1e-3;

/// A peer's name and setting, and its way to do a job.
pub type Rival<'a> = (String, Entry<'a>);

/// What Embree is given: the whole of a static scene, or the one mesh that is instanced.
pub fn embree_shapes(stage: &Stage) -> Option<Shapes> {
    let instanced =
        || first_mesh(&stage.layout).filter(|_| stage.layout.models.len() == 1).cloned();
    stage.layout.merged().or_else(instanced).map(Shapes::Mesh)
}

/// The peers' forms of one stage.
pub struct Rivals<'a> {
    stage: &'a Stage,
    embree: Option<(&'a Device<'a>, &'a Input<'a>)>,
    /// The trees of the mesh, at each quality.
    meshes: &'a [embree::Tree<'a>],
    /// Those over its instances, if it has any.
    instanced: Vec<embree::Tree<'a>>,
    rapier: OnceCell<Rapier>,
}

impl<'a> Rivals<'a> {
    pub fn new(
        stage: &'a Stage,
        embree: Option<(&'a Device<'a>, &'a Input<'a>)>,
        meshes: &'a [embree::Tree<'a>],
    ) -> Result<Self> {
        let matrices = Vec::from_iter(stage.layout.instances().map(Instance::matrix));
        let mut instanced = Vec::new();
        if let Some((device, _)) = embree.filter(|_| !matrices.is_empty()) {
            for (mesh, quality) in meshes.iter().zip([Quality::Medium, Quality::High]) {
                for layout in [embree::Layout::Separate, embree::Layout::Array] {
                    instanced.push(
                        Instances::new(device, mesh, &matrices, (layout, quality, false))?.tree,
                    );
                }
            }
        }
        Ok(Self { stage, embree, meshes, instanced, rapier: OnceCell::new() })
    }

    fn rapier(&self) -> Result<&Rapier> {
        if let Some(built) = self.rapier.get() {
            return Ok(built);
        }
        let built = Rapier::new(&self.stage.layout)?;
        Ok(self.rapier.get_or_init(|| built))
    }

    /// Every peer that has the job.
    pub fn enter(&self, job: &str, count: usize) -> Result<Vec<Rival<'_>>> {
        let mut all = self.rays(job, count)?;
        if let Some(heights) = self.stage.layout.heights() {
            let rays = self.rays_of(job, count)?.unwrap_or((Query::Any, Vec::new())).1;
            let parry = terrain::with_parry(job, (self.stage, heights), count, &rays);
            all.extend(parry.map(|entry| ("parry's HeightField".into(), entry)));
        }
        all.extend(self.placed(job, count)?.map(|entry| ("rapier".into(), entry)));
        all.extend(self.scenes(job)?);
        all.extend(volumes(job, self.stage, count));
        Ok(all)
    }

    fn rays_of(&self, job: &str, count: usize) -> Result<Option<(Query, Vec<Ray>)>> {
        let stage = self.stage;
        Ok(Some(match job {
            "closest" | "closest-one" => (Query::Closest, stage.rays[..count].into()),
            "any" | "any-one" => (Query::Any, stage.short_rays[..count].into()),
            "leaving" => (
                Query::Any,
                stage.bounces[..count].iter().map(|ray| ray.with_range(EPSILON, REACH)).collect(),
            ),
            "camera" => (Query::Closest, stage.camera(count)?.rays().collect()),
            "lidar" => {
                let (lidar, pose) = stage.lidar(count)?;
                (Query::Closest, lidar.frames(&[pose])?.rays().collect())
            }
            "grid" => (Query::Closest, stage.grid_rays[..count].into()),
            "visibility" => {
                let from =
                    |&point| stage.sky().iter().map(move |&direction| Ray::new(point, direction));
                (Query::Any, stage.points[..count].iter().flat_map(from).collect())
            }
            "ground" => (Query::Closest, stage.ground_rays(count)),
            _ => return Ok(None),
        }))
    }

    fn rays(&self, job: &str, count: usize) -> Result<Vec<Rival<'_>>> {
        let (stage, Some((query, rays))) = (self.stage, self.rays_of(job, count)?) else {
            return Ok(Vec::new());
        };
        let trees = if self.instanced.is_empty() { self.meshes } else { &self.instanced };
        if trees.is_empty() {
            // Its rays have no `t_min`, and it counts hits.
            let rapier = self.rapier()?;
            let entry = counting(move || Ok(rapier.cast_rays(&rays)));
            let has_job = !matches!(job, "leaving" | "visibility");
            return Ok(Vec::from_iter(has_job.then(|| ("rapier".into(), entry))));
        }
        let widths = [Width::One, Width::Eight, Width::Sixteen];
        let widths = if job.ends_with("-one") { &widths[..1] } else { &widths };
        let (rays, total, counts_misses) = (std::rc::Rc::new(rays), count, job == "visibility");
        let total = if counts_misses { total * stage.sky().len() } else { rays.len() };
        let found = move |answers: &Answers| {
            let hits = (answers.hit_share(query) * total as f64).round() as usize;
            if counts_misses { total - hits } else { hits }
        };
        let mut all = Vec::new();
        for caster in embree::casters(trees, widths) {
            let (name, rays) = (format!("Embree, {}", caster.setting()), rays.clone());
            let cast = move |answers: &mut Answers| {
                caster.cast(query, &rays, answers.slots());
                anyhow::Ok(())
            };
            all.push((name, filling(Answers::new(total), cast, found)));
        }
        Ok(all)
    }

    /// rapier's queries with points and shapes.
    fn placed(&self, job: &str, count: usize) -> Result<Option<Entry<'_>>> {
        let Stage { points, poses, free_poses, motions, .. } = self.stage;
        let body = Body::new(&stage::body(job))?;
        let ask: Box<dyn Fn(&Rapier) -> usize> = match job {
            "closest-points" | "closest-point-one" | "distances" => {
                Box::new(move |scene| scene.project(&points[..count]))
            }
            "collisions" | "collisions-mesh" => {
                Box::new(move |scene| scene.overlaps(&body, &poses[..count], 1))
            }
            "overlaps" | "overlaps-ball" | "overlaps-box" | "overlaps-one" => {
                Box::new(move |scene| scene.overlaps(&body, &poses[..count], usize::MAX))
            }
            "contacts" => Box::new(move |scene| scene.contacts(&body, &poses[..count])),
            "casts" | "sweeps" => {
                Box::new(move |scene| scene.casts(&body, &free_poses[..count], motions))
            }
            "slides" => Box::new(move |scene| {
                scene.slides(&body, &free_poses[..count], motions, SLIDE_MARGIN)
            }),
            _ => return Ok(None),
        };
        let rapier = self.rapier()?;
        Ok(Some(counting(move || Ok(ask(rapier)))))
    }

    fn scenes(&self, job: &str) -> Result<Vec<Rival<'_>>> {
        let (stage, mut all) = (self.stage, Vec::new());
        match (job, first_mesh(&stage.layout)) {
            ("build", _) => {
                all.push((
                    "rapier".into(),
                    uncounted(move || Rapier::new(&stage.layout).map(drop)),
                ));
                if let Some((device, input)) = self.embree {
                    let build = move || {
                        let mesh = device.build(input, Quality::Medium, Mode::Plain)?;
                        let matrices =
                            Vec::from_iter(stage.layout.instances().map(Instance::matrix));
                        let setting = (embree::Layout::Array, Quality::Medium, false);
                        if matrices.is_empty() {
                            Ok(())
                        } else {
                            Instances::new(device, &mesh, &matrices, setting).map(drop)
                        }
                    };
                    all.push(("Embree, MEDIUM".into(), uncounted(build)));
                }
            }
            ("move-few" | "move-all", _) => {
                for update in [Update::Step, Update::Boxes] {
                    let moves = stage.moves(if job == "move-few" { 1 } else { 100 });
                    let mut rapier = Rapier::new(&stage.layout)?;
                    let play = move || {
                        moves
                            .frames
                            .iter()
                            .for_each(|poses| rapier.set_poses(&moves.ids, poses, update));
                        Ok(())
                    };
                    all.push((format!("rapier, {update:?}"), uncounted(play)));
                }
            }
            ("refit", Some(mesh)) => {
                let (mut parry, frames) = (Parry::build(mesh)?, stage.waves());
                let play = move || {
                    frames.iter().for_each(|vertices| parry.set_vertices(vertices));
                    Ok(())
                };
                all.push(("parry".into(), uncounted(play)));
            }
            _ => {}
        }
        Ok(all)
    }
}

fn volumes<'a>(job: &str, stage: &'a Stage, count: usize) -> Vec<Rival<'a>> {
    let (boxes, queries, planes) = (&stage.boxes, &stage.query_boxes[..count], &stage.frustum);
    let query_each = move |tree: &Tree, found: &mut Vec<u32>| {
        found.clear();
        queries.iter().for_each(|aabb| tree.query(aabb, found));
        found.len()
    };
    let (mut all, mut found) = (Vec::new(), Vec::new());
    match job {
        "cull" => {
            let cull = move || {
                plain::cull(std::hint::black_box(planes), boxes, &mut found);
                Ok(found.len())
            };
            return vec![("a plain loop".into(), counting(cull))];
        }
        "convex-overlaps" => {
            let cube = |row: [f32; 7]| Cuboid {
                position: Vec3::from_slice(&row),
                rotation: Quat::from_slice(&row[3..]),
                half_extents: Vec3::ONE,
            };
            let cubes =
                Cuboids::new(&Vec::from_iter(stage.crowded_poses(count).into_iter().map(cube)));
            let pairs = stage::neighbouring_pairs(count);
            let test = move |flags: &mut Vec<bool>| {
                cubes.overlaps(&pairs, flags);
                anyhow::Ok(())
            };
            return vec![("parry".into(), filling(Vec::new(), test, |flags| count_set(flags)))];
        }
        _ => {}
    }
    for strategy in STRATEGIES {
        let mut add =
            |setting: &str, entry| all.push((format!("parry, {strategy:?}{setting}"), entry));
        let (mut tree, mut found) = (Tree::default(), Vec::new());
        match job {
            "pairs" => add(
                "",
                counting(move || {
                    tree.build(strategy, boxes);
                    tree.find_pairs::<false>();
                    Ok(tree.pairs.len())
                }),
            ),
            "pairs-between" => add(
                "",
                counting(move || {
                    tree.build(strategy, boxes);
                    Ok(query_each(&tree, &mut found))
                }),
            ),
            "query" | "query-one" => {
                let tree = Tree::settled(strategy, boxes);
                add("", counting(move || Ok(query_each(&tree, &mut found))));
            }
            "step" => {
                for refit in [Refit::Full, Refit::InPlace, Refit::Partial] {
                    let (mut tree, moves) = (Tree::settled(strategy, boxes), stage.moves(1));
                    let frames = stage.moved_boxes(&moves);
                    add(
                        &format!(", {refit:?}"),
                        uncounted(move || {
                            frames
                                .iter()
                                .for_each(|boxes| tree.frame(&moves.ids, boxes, refit, true));
                            Ok(())
                        }),
                    );
                }
            }
            "cull-broad-phase" | "cull-scene" => {
                for walk in [Walk::Traverse, Walk::Leaves] {
                    let (tree, mut found) = (Tree::settled(strategy, boxes), Vec::new());
                    add(
                        &format!(", {walk:?}"),
                        counting(move || {
                            tree.cull(walk, planes, &mut found);
                            Ok(found.len())
                        }),
                    );
                }
            }
            _ => {}
        }
    }
    all
}
