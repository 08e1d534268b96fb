//! The rules of `docs/protocol.md` as a state machine, explored exhaustively on small tables.
//!
//! A rank's sending and receiving halves share no state, so each rank here is one half. A half is
//! an MPE whose client is either an engine's kernel or a processor's software. Payload is counted
//! in packets, and a timeout may expire at any moment.

mod checker;
mod flaws;
mod incoming;
mod network;
mod oracle;
mod paths;
mod receive_policy;
mod receiver;
mod scenario;
mod scenarios;
mod send_policy;
mod sender;
mod sweeps;
mod world;
