//! Flush-to-zero, which Embree asks its callers for and which must not reach lanecast's arithmetic.

/// Whether [`with_flush_to_zero`] has an effect on this architecture.
pub const SUPPORTED: bool = cfg!(target_arch = "x86_64");

/// Runs `work` with flush-to-zero and denormals-are-zero on this thread. Rust assumes that both are
/// off, so `work` may move floats about and call Embree, but must not compute with them.
#[cfg(target_arch = "x86_64")]
pub fn with_flush_to_zero<T>(work: impl FnOnce() -> T) -> T {
    use std::arch::asm;

    const FLUSH_TO_ZERO: u32 = 1 << 15;
    const DENORMALS_ARE_ZERO: u32 = 1 << 6;
    // SAFETY: this loads the control register with its own value, at most two defined bits changed.
    let set = |control: u32| unsafe { asm!("ldmxcsr [{}]", in(reg) &control, options(nostack)) };

    let mut before = 0_u32;
    // SAFETY: this stores four bytes in `before`.
    unsafe { asm!("stmxcsr [{}]", in(reg) &mut before, options(nostack)) };
    set(before | FLUSH_TO_ZERO | DENORMALS_ARE_ZERO);
    let result = work();
    set(before);
    result
}

#[cfg(not(target_arch = "x86_64"))]
pub fn with_flush_to_zero<T>(work: impl FnOnce() -> T) -> T {
    work()
}

#[cfg(test)]
mod tests {
    use std::hint::black_box;

    use super::*;

    #[test]
    fn denormals_vanish_only_during_the_work() {
        let vanishes = || black_box(black_box(f32::MIN_POSITIVE) / 2.0).to_bits() == 0;
        assert_eq!(with_flush_to_zero(vanishes), SUPPORTED);
        assert!(!vanishes());
    }
}
