//! Internal to lanecast: lanes and kernels.
