//! SIMD-batched ray casting and collision queries, with one exact answer on every CPU.
