//! The vector traits, their implementations, and the choice among those.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
pub mod bits;
#[cfg(test)]
mod contract;
pub mod isa;
mod mask;
pub mod portable;
pub mod real;
pub mod traits;
pub mod vector;
