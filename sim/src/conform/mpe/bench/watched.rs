//! A stream out of the engine, whose every word the monitor sees.

use super::Checked;
use crate::conform::mpe::Context;
use crate::conform::streams::{Offered, Sink, report};
use crate::monitor::{Breach, Fault, PortId, Word};
use crate::verilated::Model;

pub(super) struct Watched<const N: usize> {
    pub(super) sink: Sink<N>,
    pub(super) id: PortId,
    pub(super) word: fn([u32; N]) -> Word,
}

impl<const N: usize> Watched<N> {
    pub(super) fn sample(
        &mut self,
        model: &Model,
        cx: &mut Context,
    ) -> Checked<Option<Offered<N>>> {
        let waited = self.sink.waiting;
        let offered = self.sink.sample(model, [0; N], &mut cx.rng);
        if waited || offered.is_some() {
            let word = (self.word)(offered.map_or([0; N], |it| it.value));
            report(&mut cx.monitor, self.id, cx.clock.cycle, offered, word)?;
        }
        Ok(offered)
    }

    pub(super) fn blame(&self, value: [u32; N], cx: &Context) -> impl Fn(Fault) -> Box<Breach> {
        move |fault| {
            cx.monitor
                .locate(fault, self.id, cx.clock.cycle, Some((self.word)(value)))
        }
    }
}
