//! Why a plan may not hold.

use std::collections::HashMap;

use rankwire_protocol::{MAX_BUFFERS, PACKET_BYTES};

use crate::Analysis;
use crate::graph::{Kind, Message};
use crate::walk::Walk;

pub(crate) fn all(analysis: &Analysis) -> Vec<String> {
    let mut caveats = of_trace(analysis, analysis.needs_buffers());
    let mut buffers = analysis.plan.buffers.iter().enumerate();
    caveats.extend(
        buffers
            .find(|&(_, &count)| count > MAX_BUFFERS)
            .map(|(rank, count)| {
                format!(
                    "rank {rank} needs {count} buffers, and the hardware has at most {MAX_BUFFERS}"
                )
            }),
    );
    caveats.extend(too_long(analysis));
    caveats
}

/// What the trace does not show. Some of that matters only to a program that `needs_buffers`.
pub(crate) fn of_trace(analysis: &Analysis, needs_buffers: bool) -> Vec<String> {
    let trace = &analysis.graph.trace;
    let engine = trace.engine.map(|line| {
        format!(
            "an engine takes part, first at {}: the trace does not show what it waits for, and it \
             can join no barrier",
            trace.place(line)
        )
    });
    let access = trace.access.map(|line| {
        format!(
            "there is a `{}` at {}: the trace does not show whether a rank waits for it",
            line.op,
            trace.place(line)
        )
    });
    let race = trace.race.filter(|_| needs_buffers).map(|line| {
        format!(
            "timing decides the outcome of the `{}` at {}, and the plan counts on the one in the trace",
            line.op,
            trace.place(line)
        )
    });
    [wildcard(analysis), engine, access, race]
        .into_iter()
        .flatten()
        .collect()
}

/// A receive from any source could get another's message, if that can be sent before it has ended.
fn wildcard(
    Analysis {
        graph, openings, ..
    }: &Analysis,
) -> Option<String> {
    if !graph.messages.iter().any(|message| message.any_source) {
        return None;
    }
    let mut first = None;
    // For each receiver and pattern, of the messages for later receives: the two that can come
    // soonest from different senders.
    let mut rivals = HashMap::<_, Vec<(u32, u16)>>::new();
    for step in graph
        .steps
        .iter()
        .rev()
        .filter(|step| step.kind == Kind::Post)
    {
        let message @ &Message {
            from,
            to,
            context,
            tag,
            ..
        } = graph.message(*step);
        let asked = rivals.get(&(to, context, (!message.any_tag).then_some(tag)));
        let mut asked = asked.filter(|_| message.any_source).into_iter().flatten();
        let rival = asked.find(|&&(opening, sender)| sender != from && opening <= message.received);
        first = rival.map(|&(_, sender)| (message, sender)).or(first);
        for tag in [Some(tag), None] {
            let known = rivals.entry((to, context, tag)).or_default();
            known.push((openings[step.unit as usize], from));
            known.sort_unstable();
            known.dedup_by_key(|&mut (_, sender)| sender);
            known.truncate(2);
        }
    }
    first.map(|(message, rival)| {
        format!(
            "a wildcard could match otherwise: rank {}'s receive at {} got rank {}'s message, and might get rank {rival}'s",
            message.to,
            graph.trace.place(graph.line(message.post)),
            message.from
        )
    })
}

/// A message that no buffer holds waits for its receive, which does no harm unless that closes a cycle.
fn too_long(analysis @ Analysis { graph, .. }: &Analysis) -> Option<String> {
    let is_long = |message: &Message| message.bytes > PACKET_BYTES;
    if !analysis.needs_buffers() || !graph.messages.iter().any(is_long) {
        return None;
    }
    let cycle = Walk::whole(graph, |it| !it.is_synchronous && !is_long(it)).err()?;
    let mut sends = cycle
        .into_iter()
        .filter(|&step| graph.step(step).kind == Kind::Sent);
    let step = sends.find(|&step| is_long(graph.message(graph.step(step))))?;
    Some(format!(
        "it needs a buffer of {} bytes, and the hardware's hold {PACKET_BYTES}, so it hangs while {}",
        graph.message(graph.step(step)).bytes,
        graph.describe(step)
    ))
}
