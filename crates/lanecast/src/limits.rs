//! Limits that a front end needs before it makes a call.

/// The most threads that a build or a query may ask for. A later release may raise it.
pub const MAX_THREADS: usize = lanecast_dispatch::MAX_THREADS;

/// The most pairs that a search stores, unless [`PairQuery::limit`](crate::PairQuery::limit) or
/// [`BroadPhase::set_limit`](crate::BroadPhase::set_limit) sets another number. They take 1 GiB.
pub const DEFAULT_PAIR_LIMIT: usize = lanecast_broad::DEFAULT_LIMIT;

/// The default limit on contacts, overlaps, clashes and self-intersections.
pub(crate) const DEFAULT_CONTACT_LIMIT: usize = DEFAULT_PAIR_LIMIT / 4;
