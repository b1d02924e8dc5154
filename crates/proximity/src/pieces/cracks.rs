//! Border edges that run beside each other, as at a crack, a T-junction or a cut between objects.

use lanecast_core::Vec3;

type V = Vec3<f64>;

/// Two edges may be partners if the gap between them is under this share of the shorter.
const WIDEST: f64 = 1.0 / 16.0;
/// And if the cosine between them is under this, as neighbours run opposite ways.
const OPPOSITE: f64 = -0.9;
/// Of the edges near one, only this many are looked at.
const MOST_NEIGHBOURS: usize = 16;

/// An edge that only one face has, in the direction in which that face runs along it.
#[derive(Clone, Copy, Default)]
pub(crate) struct BorderEdge {
    pub from: V,
    pub to: V,
    /// The unit direction from it into its face; zero if that has no area.
    pub inward: V,
    /// How far the face reaches that way.
    height: f64,
}

impl BorderEdge {
    /// From its ends, and then the third corner of its face.
    pub fn new([from, to, third]: [V; 3]) -> Self {
        let along = to - from;
        let rise = (third - from) - along * (along.dot(third - from) / along.dot(along));
        let height = rise.length();
        let inward = if height > 0.0 { rise * (1.0 / height) } else { V::default() };
        Self { from, to, inward, height }
    }

    pub fn length(&self) -> f64 {
        (self.to - self.from).length()
    }

    pub fn middle(&self) -> V {
        (self.from + self.to) * 0.5
    }

    /// How far from its middle a partner may be.
    pub fn reach(&self) -> f64 {
        WIDEST * self.length()
    }

    fn nearest(&self, point: V) -> V {
        let along = self.to - self.from;
        self.from + along * (along.dot(point - self.from) / along.dot(along)).clamp(0.0, 1.0)
    }

    /// How badly another continues it beside a point; none if it cannot. A gap counts most, then a fold.
    fn mismatch(&self, other: &Self, point: V) -> Option<f64> {
        let here = self.nearest(point);
        let step = other.nearest(here) - here;
        let (length, other_length) = (self.length(), other.length());
        let cosine = (self.to - self.from).dot(other.to - other.from) / (length * other_length);
        let share = step.length() / (WIDEST * length.min(other_length));
        // The far side of a narrow strip is no partner.
        let is_across = step.dot(self.inward) > 0.25 * self.height && self.height > 0.0;
        (share <= 1.0 && cosine < OPPOSITE && !is_across)
            .then(|| share + (1.0 + self.inward.dot(other.inward)) / 8.0)
    }
}

/// Another edge, with the caller's name for it.
#[derive(Clone, Copy)]
pub(crate) struct Neighbour<T> {
    pub name: T,
    pub edge: BorderEdge,
    /// From the middle of the edge that it is near.
    pub distance: f64,
}

/// Adds another edge to those that are nearest to the middle of one, in order. Returns the distance
/// within which more are wanted, which is negative if none are.
pub(crate) fn add_neighbour<T: Ord + Copy>(
    edge: &BorderEdge,
    neighbours: &mut Vec<Neighbour<T>>,
    name: T,
    other: BorderEdge,
) -> f64 {
    let distance = (other.nearest(edge.middle()) - edge.middle()).length();
    if distance <= edge.reach() && neighbours.iter().all(|neighbour| neighbour.name != name) {
        let place = neighbours
            .partition_point(|neighbour| (neighbour.distance, neighbour.name) < (distance, name));
        neighbours.insert(place, Neighbour { name, edge: other, distance });
        neighbours.truncate(MOST_NEIGHBOURS);
    }
    neighbours.get(MOST_NEIGHBOURS - 1).map_or(edge.reach(), |last| last.distance.next_down())
}

/// The neighbour that best continues an edge, among those that no other continues clearly better.
pub(crate) fn partner<'a, T>(
    edge: &BorderEdge,
    neighbours: impl Iterator<Item = &'a Neighbour<T>> + Clone,
) -> Option<&'a Neighbour<T>> {
    let point = edge.middle();
    let free = neighbours.clone().filter_map(|neighbour| {
        let mismatch = edge.mismatch(&neighbour.edge, point)?;
        let mut rivals =
            neighbours.clone().filter_map(|rival| rival.edge.mismatch(&neighbour.edge, point));
        rivals.all(|rival| rival > mismatch - 1.0 / 16.0).then_some((mismatch, neighbour))
    });
    free.min_by(|a, b| a.0.total_cmp(&b.0)).map(|best| best.1)
}
