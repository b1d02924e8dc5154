//! Internal to lanecast: value types and the error.
