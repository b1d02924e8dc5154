//! The lowest pair of faces that touch, of two meshes.
//!
//! A walk down both trees would have to follow their whole line of intersection. This takes one mesh's
//! faces in order, and stops at the first that touches.

use super::Placed;
use super::part::{Against, Obstacle};
use crate::tree_pair::{PrismTest, Subtree, TreeFrame, Triangles};
use lanecast_bvh::tree::{LEAF_SIZE, Link, TreeRef};
use lanecast_bvh::walk::{Child, walk_from};
use lanecast_core::{INVALID_ID, Triangle};
use lanecast_scalar::Primitive;
use lanecast_scalar::affine::Affine;
use lanecast_scalar::narrow::{Frame, Separation, Want, triangles};
use lanecast_scalar::seams::{Contact, PairIds};
use lanecast_scalar::triangle::TriangleBody;
use lanecast_simd::{Lanes, Mask, Simd8, first_lanes, lanes_in, vectorize};

/// With more faces, the trees are quicker than taking each in turn.
const MOST_FACES: usize = 1 << 12;
/// With no more, that is as quick as asking the trees whether any touch.
const FEW_FACES: usize = 32;

impl Placed<'_> {
    /// [`clearance`](Self::clearance), for a body against one object. They may be known to be within `most`.
    pub(super) fn witness(&self, most: f32, is_within: bool) -> Option<Contact> {
        let touch = || {
            let (Against::One(other), Some(isa)) = (self.against, self.options.isa) else {
                return None;
            };
            let (tree, count) = (self.body.mesh_tree()?, other.geometry.mesh().faces.len());
            let is_suited = other.geometry.is_mesh() && (1..=MOST_FACES).contains(&count);
            if !is_suited || !(is_within || count <= FEW_FACES || self.collides(0.0)) {
                return None;
            }
            let (bounds, map) = ([tree.tree.bounds()?, other.geometry.bounds()?], self.body.map()?);
            let maps = [&map, other.map.unwrap_or(&Affine::IDENTITY)];
            let stretches = [self.body.stretch(&map), other.map.map_or(1.0, Affine::local_stretch)];
            let frames = &TreeFrame::pair([&bounds[0], &bounds[1]], maps, stretches);
            let root = Subtree { link: Link::ROOT, bounds: bounds[0] };
            let scan = Scan { placed: self, other, tree: tree.tree.view(), root, frames };
            vectorize!(isa => |s| scan.first_touch(s))
        };
        touch().or_else(|| self.clearance(most, None))
    }
}

struct Scan<'a> {
    placed: &'a Placed<'a>,
    other: Obstacle<'a>,
    /// The body's.
    tree: TreeRef<'a>,
    root: Subtree,
    frames: &'a [TreeFrame; 2],
}

impl Scan<'_> {
    #[inline(always)]
    fn first_touch<S: Simd8>(&self, s: S) -> Option<Contact> {
        let (mesh, [to, from]) = (self.other.geometry.mesh(), self.frames);
        let (bound, root) = (TreeFrame::bound(self.frames, 0.0), self.root.padded(s, to));
        let placement = Frame::of_object(self.other.map, self.placed.body.position);
        for (first, faces) in (0..).step_by(LEAF_SIZE).zip(mesh.faces.chunks(LEAF_SIZE)) {
            let mut rows = [[0.0; LEAF_SIZE]; 9];
            for (lane, face) in faces.iter().enumerate() {
                for (corner, &vertex) in face.iter().enumerate() {
                    for (axis, x) in mesh.vertices[vertex as usize].into_iter().enumerate() {
                        rows[3 * corner + axis][lane] = x;
                    }
                }
            }
            let mut fields = [s.splat(0.0); 9];
            for (field, row) in fields.iter_mut().zip(&rows) {
                *field = s.load(row);
            }
            let moved = Triangles::moved(s, &fields, from);
            let near = to.entry(s, moved.square_to_box(s, root[0], root[1])).le(s.splat(bound));
            let lanes = first_lanes(faces.len()) & near.bits();
            if lanes == 0 {
                continue;
            }
            let all = PrismTest::new(s, moved, to);
            for lane in lanes_in(lanes & all.to_boxes(s, root).le(s.splat(bound)).bits()) {
                let primitive = first + lane as u32;
                let face = || placement.triangle(&mesh.triangle(primitive).widen());
                let body_primitive = self.lowest_touched(s, &all.lane(s, lane), bound, &face);
                if body_primitive != INVALID_ID {
                    let ids = PairIds {
                        object: self.other.id,
                        primitive,
                        part: self.placed.body.index,
                        body_primitive,
                    };
                    let touched = self.placed.body.geometry.mesh().triangle(body_primitive);
                    return self
                        .touch(&touched, &face(), Want::Distance)
                        .map(|separation| Contact { ids, separation });
                }
            }
        }
        None
    }

    /// The lowest face of the body that touches one of the other.
    #[inline(always)]
    fn lowest_touched<S: Simd8>(
        &self,
        s: S,
        test: &PrismTest<'_, S>,
        bound: f32,
        face: &dyn Fn() -> TriangleBody<f64>,
    ) -> u32 {
        let mut lowest = INVALID_ID;
        walk_from(
            s,
            (self.tree, Link::ROOT),
            test,
            bound,
            #[inline(always)]
            |Child { link, .. }| {
                let room = &mut None;
                let leaf = self.tree.leaf(link, room);
                let others = Triangles::of_leaf(s, &leaf, test.frame);
                let near = test.to_triangles(s, &others).le(s.splat(bound)).bits();
                for lane in lanes_in(leaf.used() & near) {
                    if leaf.id(lane) < lowest
                        && !test.triangles.is_parted_by_edges(s, &others.lane(s, lane))
                        && self.touch(&leaf.shape(lane), &face(), Want::Flag).is_some()
                    {
                        lowest = leaf.id(lane);
                    }
                }
                bound
            },
        );
        lowest
    }

    #[inline(never)]
    fn touch(&self, own: &Triangle, other: &TriangleBody<f64>, want: Want) -> Option<Separation> {
        triangles::touching(&self.placed.body.frame().triangle(&own.widen()), other, want)
    }
}
