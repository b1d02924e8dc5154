//! Tests of lanecast through its public interface.

mod tree;
