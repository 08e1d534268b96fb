//! Tests of the whole toolkit.

mod compile;
