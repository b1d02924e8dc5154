//! Splits a simple polygon in one upward sweep, in O(n log n) time.
//!
//! The sweep line cuts the inside into regions. Below it, each has a chain of corners that are still
//! open, from the foot of its left edge to the foot of its right. Each triangle that is cut has a
//! positive area, so if every chain closes they cover the polygon exactly.

/// Regions are kept in blocks of up to this many, so that an insertion moves few of them.
const BLOCK: usize = 256;

/// A corner's place in a chain.
#[derive(Clone, Copy)]
struct Link {
    corner: usize,
    left: usize,
    right: usize,
}

/// The links at the ends of a chain, and its highest.
#[derive(Clone, Copy)]
struct Region {
    first: usize,
    last: usize,
    top: usize,
}

/// Where a region is stored.
#[derive(Clone, Copy)]
struct Place {
    block: usize,
    index: usize,
}

struct SweepLine<'a> {
    points: &'a [[f64; 2]],
    links: Vec<Link>,
    /// From left to right. No block is empty.
    regions: Vec<Vec<Region>>,
    triangles: Vec<[usize; 3]>,
}

/// The triangles of an anticlockwise polygon, as indices, without corners that repeat the one
/// before. It may give `None` if the polygon touches or crosses itself.
pub(super) fn triangulate(points: impl Iterator<Item = [f64; 2]>) -> Option<Vec<u32>> {
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let mut ring: Vec<_> = (0u32..).zip(points.map(|p| p.map(|x| x + 0.0))).collect();
    ring.dedup_by_key(|corner| corner.1);
    if ring.first()?.1 == ring.last()?.1 {
        ring.pop();
    }
    let (numbers, points): (Vec<_>, Vec<_>) = ring.into_iter().unzip();
    let mut order: Vec<_> = (0..points.len()).collect();
    order.sort_by(|&a, &b| {
        points[a][1].total_cmp(&points[b][1]).then(points[a][0].total_cmp(&points[b][0]))
    });
    let (links, regions, triangles) = Default::default();
    let mut sweep = SweepLine { points: &points, links, regions, triangles };
    let mut passed = vec![false; points.len()];
    for corner in order {
        sweep.pass(corner, passed[sweep.before(corner)], passed[sweep.after(corner)])?;
        passed[corner] = true;
    }
    (sweep.triangles.len() + 2 == points.len())
        .then(|| sweep.triangles.as_flattened().iter().map(|&corner| numbers[corner]).collect())
}

impl SweepLine<'_> {
    fn pass(&mut self, corner: usize, ends_right_edge: bool, ends_left_edge: bool) -> Option<()> {
        let (before, after) = (self.before(corner), self.after(corner));
        let convex = self.signed_area([before, corner, after]) > 0.0;
        let place = self.locate(corner);
        if convex && !ends_left_edge && !ends_right_edge {
            let link = self.link(corner);
            self.insert_after(place, Region { first: link, last: link, top: link });
            return Some(());
        }
        let Place { block, index } = place?;
        let region = self.regions[block][index];
        if ends_left_edge && self.links[region.first].corner != after {
            return None;
        }
        match (ends_left_edge, ends_right_edge) {
            (true, false) => self.regions[block][index] = self.extend_left(region, corner),
            (false, true) if self.links[region.last].corner == before => {
                self.regions[block][index] = self.extend_right(region, corner);
            }
            (false, true) => return None,
            // A notch from above divides the region at its highest corner.
            (false, false) => {
                let twin = self.link(self.links[region.top].corner);
                let mut last = twin;
                if region.top != region.last {
                    self.join(twin, self.links[region.top].right);
                    last = region.last;
                }
                let right = self.extend_left(Region { first: twin, last, top: twin }, corner);
                self.regions[block][index] =
                    self.extend_right(Region { last: region.top, ..region }, corner);
                self.insert_after(place, right);
            }
            (true, true) if convex => {
                let closed = self.extend_left(region, corner);
                let next = self.links[closed.first].right;
                (next == closed.last && self.links[next].corner == before).then_some(())?;
                self.remove(Place { block, index });
            }
            // A notch from below ends, and the regions beside it become one.
            (true, true) => {
                let (left_block, left_index) = match index {
                    0 => (block.checked_sub(1)?, self.regions[block - 1].len() - 1),
                    _ => (block, index - 1),
                };
                let left = self.regions[left_block][left_index];
                (self.links[left.last].corner == before).then_some(())?;
                let left = self.extend_right(left, corner);
                let right = self.extend_left(region, corner);
                self.join(left.last, self.links[right.first].right);
                self.regions[left_block][left_index] = Region { last: right.last, ..left };
                self.remove(Place { block, index });
            }
        }
        Some(())
    }

    /// Puts a corner at the left end of a chain, and cuts off the triangles that it sees.
    fn extend_left(&mut self, Region { mut first, last, .. }: Region, corner: usize) -> Region {
        while first != last {
            let next = self.links[first].right;
            if !self.cut([corner, self.links[first].corner, self.links[next].corner]) {
                break;
            }
            first = next;
        }
        let top = self.link(corner);
        self.join(top, first);
        Region { first: top, last, top }
    }

    fn extend_right(&mut self, Region { first, mut last, .. }: Region, corner: usize) -> Region {
        while first != last {
            let next = self.links[last].left;
            if !self.cut([self.links[next].corner, self.links[last].corner, corner]) {
                break;
            }
            last = next;
        }
        let top = self.link(corner);
        self.join(last, top);
        Region { first, last: top, top }
    }

    fn cut(&mut self, triangle: [usize; 3]) -> bool {
        let has_area = self.signed_area(triangle) > 0.0;
        self.triangles.extend(has_area.then_some(triangle));
        has_area
    }

    fn link(&mut self, corner: usize) -> usize {
        let link = self.links.len();
        self.links.push(Link { corner, left: link, right: link });
        link
    }

    fn join(&mut self, left: usize, right: usize) {
        (self.links[left].right, self.links[right].left) = (right, left);
    }

    /// The last region whose left edge ends at a corner or is to the left of it.
    fn locate(&self, corner: usize) -> Option<Place> {
        let reached = |region: &Region| {
            let foot = self.links[region.first].corner;
            self.signed_area([foot, self.before(foot), corner]) <= 0.0
        };
        let block = self.regions.partition_point(|block| reached(&block[0])).checked_sub(1)?;
        Some(Place { block, index: self.regions[block].partition_point(reached).checked_sub(1)? })
    }

    fn insert_after(&mut self, place: Option<Place>, region: Region) {
        let (block, index) = place.map_or((0, 0), |place| (place.block, place.index + 1));
        let Some(regions) = self.regions.get_mut(block) else {
            return self.regions.push(vec![region]);
        };
        regions.insert(index, region);
        if regions.len() > BLOCK {
            let half = regions.split_off(BLOCK / 2);
            self.regions.insert(block + 1, half);
        }
    }

    fn remove(&mut self, Place { block, index }: Place) {
        self.regions[block].remove(index);
        if self.regions[block].is_empty() {
            self.regions.remove(block);
        }
    }

    fn before(&self, corner: usize) -> usize {
        corner.checked_sub(1).unwrap_or(self.points.len() - 1)
    }

    fn after(&self, corner: usize) -> usize {
        (corner + 1) % self.points.len()
    }

    /// Twice the area of a triangle, which is positive if it is anticlockwise.
    fn signed_area(&self, triangle: [usize; 3]) -> f64 {
        let [a, b, c] = triangle.map(|corner| self.points[corner]);
        (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Corners on a small grid are often level, in line or the same, and their areas are exact.
    #[test]
    fn simple_polygons_are_split_and_no_others_are_split_wrongly() {
        let turn = |a: [f64; 2], b: [f64; 2], c: [f64; 2]| {
            (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        };
        let lies_on = |p: [f64; 2], [a, b]: [[f64; 2]; 2]| {
            turn(a, b, p) == 0.0 && (0..2).all(|k| (p[k] - a[k]) * (p[k] - b[k]) <= 0.0)
        };
        let parts =
            |[a, b]: [[f64; 2]; 2], [c, d]: [[f64; 2]; 2]| turn(a, b, c) * turn(a, b, d) < 0.0;
        let mut state = 1u64;
        let mut below = |bound: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % bound
        };
        for _ in 0..1000 {
            let mut simple = vec![[0.0, 0.0], [8.0, 3.0], [4.0, 8.0]];
            for _ in 0..200 {
                let mut ring = simple.clone();
                ring.insert(below(simple.len() + 1), [below(9) as f64, below(9) as f64]);
                let n = ring.len();
                let edge = |i: usize| [ring[i], ring[(i + 1) % n]];
                let area: f64 = (0..n).map(|i| turn([0.0; 2], edge(i)[0], edge(i)[1])).sum();
                let meets = |i: usize, j: usize| {
                    i != j && i != (j + 1) % n && lies_on(ring[i], edge(j))
                        || parts(edge(i), edge(j)) && parts(edge(j), edge(i))
                };
                let is_simple = area > 0.0 && !(0..n).any(|i| (0..n).any(|j| meets(i, j)));
                let Some(corners) = triangulate(ring.iter().copied()) else {
                    assert!(!is_simple, "{ring:?}");
                    continue;
                };
                let mut covered = 0.0;
                for mut triangle in corners.as_chunks::<3>().0.iter().copied() {
                    triangle.sort_unstable();
                    let [a, b, c] = triangle.map(|corner| ring[corner as usize]);
                    assert!(turn(a, b, c) > 0.0, "{ring:?}");
                    covered += turn(a, b, c);
                }
                assert_eq!(covered, area, "{ring:?}");
                if is_simple {
                    simple = ring;
                }
            }
        }
    }
}
