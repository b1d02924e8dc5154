//! The vector traits, their implementations, and the choice among those.

#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx2;
#[cfg(target_arch = "x86_64")]
#[allow(unsafe_code)]
mod avx512;
#[cfg(any(target_arch = "x86_64", feature = "testing"))]
mod bit_mask;
pub mod bits;
#[cfg(test)]
mod contract;
pub mod isa;
mod mask;
#[cfg(feature = "testing")]
mod model;
pub mod portable;
pub mod real;
pub mod traits;
pub mod vector;
