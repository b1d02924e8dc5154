//! Internal to lanecast: work spread over threads.
