//! Tests of the wire protocol.

mod fields;
mod manual;
mod model;
mod packets;
