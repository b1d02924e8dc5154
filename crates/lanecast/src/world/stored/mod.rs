//! The stored form of a world.
//!
//! Numbers are little-endian. A list is its `u64` length, and then its entries.
//!
//! | Part | Holds |
//! |---|---|
//! | Start | `LANECAST`, and the `u32` version |
//! | Settings | `u32` quality, `u32` next id, `u32` kind of home; its `f64` origin and radius |
//! | Geometries | A list of: `u32` kind, `f64` origin, and lists of `f32` numbers, `u32` indices and `f64` numbers. A height field has three lists of `f32`: its x, its y and its heights. |
//! | Parts | A list of lists of: a list of UTF-8 bytes, and the `u32` first and end primitive |
//! | Objects | A list of `u32` rows: id, geometry, parts, mask, group and flags. Then a list of `f64` matrices, by column |
//! | Trees, if any | A list of bytes that names their form. A reader that has another passes over the rest. |
//! | End | The `u32` CRC-32 of all before it |
//!
//! A change to a released form raises the version, unless only the trees change. Versions 1 and 2 were
//! Python's, which migrates them.

mod calls;
mod objects;
mod robot;
mod stream;
mod trees;
