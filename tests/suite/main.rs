//! Tests of lanecast through its public interface.

mod bad_input;
mod batches;
mod depth;
mod exact;
mod imports;
mod kernels;
mod known_cases;
mod nodes;
mod oracles;
mod rational;
mod rough;
mod settle;
mod tree;
mod watertight;

#[path = "../paths.rs"]
mod paths;
