#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| lanecast_fuzz::mesh("input.3mf", bytes));
