//! The trace and the timeline, which are written as a run goes on.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use rankwire_sim::trace::{Event, Op, Timeline};

use super::calls::Call;
use super::ledger::Ledger;
use crate::Plan;
use crate::run::written::{abandon, unwritable};
use crate::run::{Cycles, Error, Options};

type Writer = BufWriter<File>;

pub(super) struct Files<'a> {
    trace: Option<(&'a Path, Writer)>,
    timeline: Option<(&'a Path, Timeline<Writer>)>,
}

impl<'a> Files<'a> {
    pub(super) fn create(options: &'a Options, plan: &Plan) -> Result<Self, Error> {
        let create = |path: &'a Path| {
            let file = File::create(path).map_err(unwritable(path))?;
            Ok::<_, Error>((path, BufWriter::new(file)))
        };
        let timeline = options.timeline.as_deref().map(|path| {
            let kinds = plan.ranks().map(|(_, tile)| tile.kind().name());
            let timeline = Timeline::new(create(path)?.1, kinds).map_err(abandon(path))?;
            Ok::<_, Error>((path, timeline))
        });
        Ok(Self {
            trace: options.trace.as_deref().map(create).transpose()?,
            timeline: timeline.transpose()?,
        })
    }

    /// Adds a call that lasted until `end`.
    pub(super) fn write(&mut self, call: &Call, end: Cycles, ledger: &Ledger) -> Result<(), Error> {
        if let Some((path, trace)) = &mut self.trace {
            call.event.write(trace).map_err(abandon(path))?;
        }
        if let Some((path, timeline)) = &mut self.timeline {
            draw(timeline, call, end, ledger).map_err(abandon(path))?;
        }
        Ok(())
    }

    pub(super) fn finish(&mut self) -> Result<(), Error> {
        if let Some((path, mut trace)) = self.trace.take() {
            trace.flush().map_err(abandon(path))?;
        }
        if let Some((path, timeline)) = self.timeline.take() {
            timeline.finish().map_err(abandon(path))?;
        }
        Ok(())
    }
}

/// A run that breaks off still leaves files that open.
impl Drop for Files<'_> {
    fn drop(&mut self) {
        while self.finish().is_err() {}
    }
}

/// A rank whose calls are not seen gets a mark for each message, at the time of its peer's call.
fn draw(
    timeline: &mut Timeline<Writer>,
    call: &Call,
    end: Cycles,
    ledger: &Ledger,
) -> io::Result<()> {
    let (event, start) = (&call.event, call.start.cycles);
    timeline.call(event, start, end)?;
    let (rank, last) = (event.rank, Cycles(end.0.saturating_sub(1)).max(start));
    let mark = |timeline: &mut Timeline<Writer>, unseen, op, time| {
        let mut mark = Event::new(unseen, op);
        mark.peer = Some(rank);
        timeline.call(&mark, time, time)
    };
    let sends = matches!(event.op, Op::Send | Op::Isend | Op::Sendrecv) && !event.unfinished;
    if let Some(peer) = event.peer.filter(|&peer| sends && !ledger.sees(peer)) {
        mark(timeline, peer, Op::Recv, start)?;
        timeline.arrow((rank, start), (peer, start))?;
    }
    if let Some((source, sent)) = call.arrival {
        if sent.is_none() {
            mark(timeline, source, Op::Send, last)?;
        }
        timeline.arrow((source, sent.unwrap_or(last)), (rank, last))?;
    }
    Ok(())
}
