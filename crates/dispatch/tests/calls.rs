//! What a call's threads share: its error, its interrupt and the default floating-point mode.

use lanecast_core::{ErrorKind, error};
use lanecast_dispatch::{float_mode, install, interrupt, run, try_run};
use std::hint::black_box;
use std::sync::Barrier;
use std::thread;

/// Sums that each mode but the default gets wrong.
fn is_default_arithmetic() -> bool {
    let [tiny, step] = black_box([f32::from_bits(1), f32::EPSILON]);
    let sums = [tiny + tiny, 1.0 + 0.25 * step, 1.0 + 0.75 * step];
    black_box(sums).map(f32::to_bits) == [2, 1f32.to_bits(), 1f32.to_bits() + 1]
}

fn until_interrupted() {
    while interrupt::check().is_ok() {
        thread::yield_now();
    }
}

#[test]
fn the_earliest_part_that_fails_gives_the_error() {
    for threads in [1, 2, 7] {
        let work = |(): &mut (), part: usize| match part {
            0..500 => Ok(1),
            _ => Err(error(ErrorKind::InvalidArgument, format!("part {part}"))),
        };
        assert_eq!(try_run(threads, 0..999, || (), work).unwrap_err().to_string(), "part 500");
        assert_eq!(try_run(threads, 0..500, || (), work), Ok(500));
    }
}

#[test]
fn an_interrupt_reaches_the_others_while_the_caller_waits() {
    let (caller, both) = (thread::current().id(), Barrier::new(2));
    let work = |(): &mut (), _| {
        both.wait();
        if thread::current().id() != caller {
            until_interrupted();
        }
        0
    };
    assert!(interrupt::watch(|| true, || run(2, 0..2, || (), work)).is_err());
    assert_eq!(interrupt::watch(|| true, || install(2, until_interrupted)), Ok(()));
    // Neither this thread nor the pool keeps it.
    assert_eq!(run(2, 0..100, || (), |(), _| 1), Ok(100));
    assert_eq!(install(2, interrupt::check), Ok(Ok(())));
}

#[test]
fn work_runs_in_the_default_mode_and_the_callers_is_put_back() {
    float_mode::in_each_other(|| {
        assert!(!is_default_arithmetic());
        assert!(float_mode::in_default(is_default_arithmetic));
        for threads in [0, 1, 3] {
            assert_eq!(run(threads, 0..99, || (), |(), _| is_default_arithmetic().into()), Ok(99));
            assert_eq!(install(threads, is_default_arithmetic), Ok(true));
        }
        // The global pool may have been started above.
        assert!(!rayon::broadcast(|_| is_default_arithmetic()).contains(&false));
    });
}

#[test]
fn a_hosts_pool_may_be_in_any_mode() {
    float_mode::in_each_other(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        let both = Barrier::new(2);
        let work = |(): &mut (), _| {
            both.wait();
            is_default_arithmetic().into()
        };
        assert_eq!(pool.install(|| run(0, 0..2, || (), work)), Ok(2));
    });
}
