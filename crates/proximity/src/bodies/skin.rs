//! The gap that a body keeps from the scene, and the push that restores it.

use lanecast_core::Vec3;
use lanecast_scalar::exact::power_of_two;
use lanecast_scalar::half_spaces::{HalfSpace, project};
use lanecast_scalar::seams::Contact;

type V = Vec3<f64>;

/// A push is at most this many times the depth that it undoes, which frees a wedge of 2°.
pub(super) const LEVERAGE: f64 = 64.0;
/// The limit on that ratio for a push that is not worth a long move. It frees the corner of a room.
const SHORT_LEVERAGE: f64 = 4.0;
/// The most halvings in the search for the widest gap that there is room for.
const MOST_HALVINGS: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Skin {
    pub width: f64,
    /// At least as far as the rounding of the body's position to `f32` moves it.
    pub rounding: f64,
}

/// A move away from some contacts.
#[derive(Clone, Copy)]
pub(super) struct Push {
    pub step: V,
    /// The least gap after it, going by the contacts' planes.
    pub gap: f64,
}

impl Skin {
    /// For a body that reaches `size` from its position. The caller will round that position, which
    /// must neither end in an overlap nor cause a push.
    pub fn new(margin: f64, position: V, size: f64) -> Self {
        let rounding = (position.norm_max() + size) * power_of_two(-23) + power_of_two(-149);
        Self { width: margin.max(3.0 * rounding), rounding }
    }

    /// The widest gap that counts as a contact.
    pub fn reach(self) -> f64 {
        self.width + 2.0 * self.rounding
    }

    /// How much the rounding of two walls may take from the room between them.
    pub fn give(self) -> f64 {
        4.0 * self.rounding
    }

    /// Whether some contact is deeper than rounding. Faces of two meshes that cross have no normal.
    pub fn is_sunk(self, contacts: &[Contact]) -> bool {
        let is_sunk = |contact: &Contact| {
            contact.separation.gap < -self.rounding || contact.separation.normal.norm1() == 0.0
        };
        contacts.iter().any(is_sunk)
    }

    /// The least move that restores it, or as much of it as there is room for. None if no move helps.
    pub fn push(self, contacts: &[Contact]) -> Option<Push> {
        let least = least_gap(contacts);
        if least >= self.width - self.rounding {
            return None;
        }
        let widen_to = |gap: f64, leverage: f64| {
            let planes = contacts.iter().map(|contact| HalfSpace {
                normal: contact.separation.normal,
                offset: gap - contact.separation.gap,
            });
            let step = project(V::default(), planes, self.rounding / 64.0)?.point;
            (step.length() <= leverage * (gap - least).max(0.0)).then_some(Push { step, gap })
        };
        let widest = || {
            let mut best = Push { step: V::default(), gap: least };
            let mut too_wide = self.width;
            for _ in 0..MOST_HALVINGS {
                if too_wide - best.gap < 0.25 * self.rounding {
                    break;
                }
                let middle = 0.5 * (best.gap + too_wide);
                match widen_to(middle, SHORT_LEVERAGE) {
                    Some(push) => best = push,
                    None => too_wide = middle,
                }
            }
            best
        };
        let nearly_all = (self.width - 0.5 * self.give()).max(2.0 * self.rounding);
        let push = widen_to(self.width, SHORT_LEVERAGE)
            .or_else(|| widen_to(nearly_all, LEVERAGE))
            .unwrap_or_else(widest);
        (push.step.length() > self.rounding).then_some(push)
    }
}

/// Infinite if there are no contacts.
pub(super) fn least_gap(contacts: &[Contact]) -> f64 {
    contacts.iter().fold(f64::INFINITY, |least, contact| least.min(contact.separation.gap))
}

/// The nearest position that a caller can hold.
pub(super) fn representable(position: V) -> V {
    position.rounded().map(|x| x.clamp(f32::MIN, f32::MAX)).into()
}
