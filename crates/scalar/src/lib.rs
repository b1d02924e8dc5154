//! Internal to lanecast: the scalar reference.
