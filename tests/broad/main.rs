//! Tests of overlapping pairs, culling and the persistent broad phase.

mod frusta;
mod layouts;
mod overlap;
mod pairs;
mod persistent;
