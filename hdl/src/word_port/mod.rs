//! What a tile has in place of a DMA: the MPE's client ports as registers, through which the
//! processor moves each word. `docs/word-port.md` is its manual.

mod endings;
mod notices;
mod port;
mod run;

pub(crate) use port::WordPort;
