//! What the host and the ranks agree on. Both compile this file.
//!
//! A rank reads a mode and its threads; its rows' starts, columns, values and places in y; its part of
//! x; and the length of its part of y. For an exchange there follow the elements that it sends, in
//! order, and how many it sends and receives for each rank. It writes its part of y, its `Counts`,
//! and its samples: the end of a stretch of time, and the sum of its threads over its cycles.

/// One rank has everything, and columns are indices.
pub(crate) const PLAIN: u32 = 0;
/// Columns are indices into the rank's part of x, which goes on with the others' elements.
pub(crate) const EXCHANGE: u32 = 1;
/// Columns are places.
pub(crate) const MIGRATE: u32 = 2;

/// A place is a rank, above this many bits of an index into its part of a vector.
pub(crate) const INDEX_BITS: u32 = 26;

/// The multiplications, the threads that left, and the remote writes.
pub(crate) type Counts = [u32; 3];
