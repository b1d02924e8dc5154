//! Working in the default floating-point mode, whatever mode the host left the thread in.
//!
//! Game engines and audio hosts flush subnormals to zero, and interval arithmetic changes the
//! rounding. Our error bounds, and the step from zero to the next `f32`, need the default.

use std::hint::black_box;

/// Runs `work` in the default mode, and then puts the thread's own back.
#[inline]
pub fn in_default<R>(work: impl FnOnce() -> R) -> R {
    if is_current(register::DEFAULT) { work() } else { switched(work) }
}

/// [`in_default`] for work of a few nanoseconds, as some CPUs are slow to read the register. It
/// asks the arithmetic instead, and so overlooks traps, and a mode that flushes only results.
#[inline(always)]
pub fn in_default_briefly<R>(work: impl FnOnce() -> R) -> R {
    static PROBES: [f32; 3] = [f32::from_bits(1), 0.25 * f32::EPSILON, 0.75 * f32::EPSILON];
    let &[subnormal, less, more] = black_box(&PROBES);
    // Only rounding to the nearest takes one sum down and the other up.
    if (subnormal > 0.0) & (1.0 + less < 1.0 + more) { work() } else { switched(work) }
}

#[inline]
fn is_current(mode: register::Bits) -> bool {
    register::read() & !register::STATUS == mode
}

#[cold]
#[inline(never)]
fn switched<R>(work: impl FnOnce() -> R) -> R {
    struct Restore(register::Bits);

    impl Drop for Restore {
        fn drop(&mut self) {
            register::write(self.0);
        }
    }

    let _host = Restore(register::read());
    register::write(register::DEFAULT);
    // The compiler does not know that arithmetic depends on the mode. This pins it between the writes.
    black_box(black_box(work)())
}

/// Runs `work` in each mode that a host may set, for tests.
pub fn in_each_other(mut work: impl FnMut()) {
    let own = register::read();
    for &mode in register::OTHERS {
        register::write(mode);
        black_box(&mut work)();
        let is_kept = is_current(mode);
        register::write(own);
        assert!(is_kept, "the mode {mode:#x} was not put back");
    }
}

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// MXCSR.
    pub type Bits = u32;
    /// Every exception is masked, and nothing else is set.
    pub const DEFAULT: Bits = 0x1f80;
    /// Flush to zero, denormals are zero, both, and the three directed roundings.
    pub const OTHERS: &[Bits] = &[0x9f80, 0x1fc0, 0x9fc0, 0x3f80, 0x5f80, 0x7f80];
    /// The bits that only record which exceptions have occurred.
    pub const STATUS: Bits = 0x3f;

    #[inline]
    pub fn read() -> Bits {
        let mut bits = 0;
        // SAFETY: every x86-64 CPU has the instruction, and it writes only the four bytes of `bits`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut bits, options(nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: `bits` is one of the constants or was read from the register, so no reserved bit is
        // set. It affects this thread alone, and each caller puts back the mode that it found.
        unsafe { asm!("ldmxcsr [{}]", in(reg) &raw const bits, options(nostack)) };
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    /// FPCR.
    pub type Bits = u64;
    pub const DEFAULT: Bits = 0;
    /// Flush to zero, and the three directed roundings.
    pub const OTHERS: &[Bits] = &[1 << 24, 1 << 22, 2 << 22, 3 << 22];
    /// Exceptions are recorded in another register.
    pub const STATUS: Bits = 0;

    #[inline]
    pub fn read() -> Bits {
        let bits;
        // SAFETY: any program may read this register, and doing so changes nothing.
        unsafe { asm!("mrs {}, fpcr", out(reg) bits, options(nomem, nostack, preserves_flags)) };
        bits
    }

    pub fn write(bits: Bits) {
        // SAFETY: `bits` is one of the constants or was read from the register, so no reserved bit is
        // set. It affects this thread alone, and each caller puts back the mode that it found.
        unsafe { asm!("msr fpcr, {}", in(reg) bits, options(nostack)) };
    }
}

/// Other CPUs are taken to be in the default mode.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub type Bits = u32;
    pub const DEFAULT: Bits = 0;
    pub const OTHERS: &[Bits] = &[];
    pub const STATUS: Bits = 0;

    pub fn read() -> Bits {
        DEFAULT
    }

    pub fn write(_: Bits) {}
}
