//! The monitor, on literal packets and words.

use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::{Rank, words::terms};
use rankwire_sim::monitor::{
    BOUNDED_CYCLES, Breach, LinkPorts, Monitor, PortId, Rule, Sample, Word,
};

type Verdict = Result<(), Box<Breach>>;

/// The link of rank 1, whose peer is rank 2.
struct Wire {
    monitor: Monitor,
    ports: LinkPorts,
    cycle: u64,
}

#[derive(Clone, Copy)]
enum Step {
    Out(u8, Body),
    In(u8, Body),
}
use Step::{In, Out};

impl Wire {
    fn new() -> Self {
        let mut monitor = Monitor::default();
        let ports = monitor.link("rank 1 ", Rank::from_bits(1), 3);
        Self {
            monitor,
            ports,
            cycle: 0,
        }
    }

    fn show(&mut self, port: PortId, ready: bool, word: Word) -> Verdict {
        self.cycle += 1;
        self.monitor.sample(
            port,
            &Sample {
                cycle: self.cycle,
                valid: true,
                ready,
                word,
            },
        )
    }

    fn words(&mut self, port: PortId, words: &[u32]) -> Verdict {
        let word = |k| Word::new(words[k], k + 1 == words.len());
        (0..words.len()).try_for_each(|k| self.show(port, true, word(k)))
    }

    fn play(&mut self, step: Step) -> Verdict {
        let (Out(lane, body) | In(lane, body)) = step;
        let request = body.kind().code() < 32;
        let (port, source, destination) = match (step, request) {
            (Out(..), true) => (self.ports.requests_out, 1, 2),
            (Out(..), false) => (self.ports.replies_out, 1, 2),
            (In(..), true) => (self.ports.requests_in, 2, 1),
            (In(..), false) => (self.ports.replies_in, 2, 1),
        };
        let [source, destination] = [source, destination].map(Rank::from_bits);
        let mut words: Vec<_> = Header {
            destination,
            source,
            lane,
            body,
        }
        .emit()
        .collect();
        words.extend((0..body.payload_bytes()).step_by(4));
        self.words(port, &words)
    }
}

fn offer(handle: u16, restart: bool) -> Body {
    Body::Offer(Offer {
        handle,
        restart,
        bytes: Some(600),
        ..Offer::default()
    })
}

fn rule(verdict: Verdict) -> Option<Rule> {
    verdict.err().map(|breach| breach.rule)
}

const GO: Body = Body::Go {
    lane: 5,
    packets: 1,
};

#[test]
fn the_manual_numbers_exactly_the_rules_of_the_code() {
    let page = include_str!("../../../docs/protocol.md");
    let page = page.split_once("## Streams").unwrap().1;
    let numbered = |text: &&str| text.len() <= 3 && text.ends_with(|c: char| c.is_ascii_digit());
    let manual: Vec<_> = page
        .split("**")
        .skip(1)
        .step_by(2)
        .filter(numbered)
        .collect();
    let code: Vec<_> = Rule::ALL.iter().map(|rule| rule.number()).collect();
    assert_eq!(manual, code);
    let bound = format!("a bounded time is at most {BOUNDED_CYCLES} cycles");
    assert!(page.replace(',', "").contains(&bound));
}

#[test]
fn each_wrong_step_of_a_message_breaks_its_own_rule() {
    let (first, second) = (offer(7, false), offer(8, false));
    let refused = [
        Out(0, first),
        Out(1, second),
        In(0, Body::Refused),
        In(1, Body::Refused),
    ];
    let skipped = [In(0, first), Out(0, Body::Refused), In(0, second)];
    let closed = [&skipped[..], &[Out(0, Body::Retry)]].concat();
    let stories: &[(&[Step], Step, Rule)] = &[
        (&[Out(0, first)], Out(0, second), Rule::Reserved),
        (
            &[Out(0, first), In(0, Body::Held)],
            Out(1, first),
            Rule::Reserved,
        ),
        (&[Out(0, first)], Out(5, Body::Data), Rule::Credit),
        (
            &[Out(0, first), In(0, GO), Out(5, Body::Data)],
            Out(5, Body::Data),
            Rule::Credit,
        ),
        (
            &[Out(0, first), In(0, GO), Out(5, Body::Pause)],
            Out(5, Body::Pause),
            Rule::Pausing,
        ),
        (
            &[Out(0, first)],
            Out(1, Body::Resume { handle: 7 }),
            Rule::Resuming,
        ),
        (&refused, Out(0, first), Rule::Restarting),
        (&refused, Out(0, offer(8, true)), Rule::Restarting),
        (&refused[..3], Out(0, offer(7, true)), Rule::Restarting),
        (
            &[In(0, first), Out(0, Body::Held)],
            Out(0, Body::Held),
            Rule::OneAnswer,
        ),
        (
            &[In(0, first), In(1, second)],
            Out(1, Body::Held),
            Rule::OneAnswer,
        ),
        (&[In(0, first)], Out(0, Body::Done), Rule::RightAnswer),
        (
            &[In(0, Body::Resume { handle: 7 })],
            Out(0, Body::Refused),
            Rule::ResumeAnswer,
        ),
        (
            &[In(0, first)],
            Out(
                0,
                Body::Go {
                    lane: 0,
                    packets: 0,
                },
            ),
            Rule::Window,
        ),
        (
            &[In(0, first), In(1, second), Out(0, GO)],
            Out(1, GO),
            Rule::Window,
        ),
        (
            &[In(0, first), Out(0, GO)],
            Out(1, Body::Grant),
            Rule::Granting,
        ),
        (&skipped, Out(0, Body::Held), Rule::SourceStates),
        (&closed, Out(0, GO), Rule::SourceStates),
        (&closed, Out(0, Body::Retry), Rule::Retrying),
    ];
    for (number, &(sound, wrong, broken)) in stories.iter().enumerate() {
        let mut wire = Wire::new();
        sound.iter().for_each(|step| wire.play(*step).unwrap());
        assert_eq!(rule(wire.play(wrong)), Some(broken), "story {number}");
    }
}

#[test]
fn a_packet_of_the_wrong_form_breaks_its_own_rule() {
    let packets: &[(&[u32], Rule)] = &[
        (&[0x8130_0402], Rule::KnownKind),
        (&[0x6030_0402], Rule::KnownKind),
        (&[0x4130_0402, 7], Rule::PacketLength),
        (&[0x4130_0402, 7, 0x1_0009, 5, 1], Rule::PacketLength),
        (&[0x4130_0402, 7, 9, 5, 1], Rule::PacketLength),
        (
            &[0x4130_0402, 7, terms::RESTART.flag(true) << 1, 5],
            Rule::SpareBits,
        ),
        (&[0x4130_0403, 7, 9, 5], Rule::Addressed),
        (&[0x4130_0002, 7, 9, 5], Rule::Addressed),
        (&[0x4830_0402, 0xa0, 12, 7, 1], Rule::RmaLength),
    ];
    for &(words, broken) in packets {
        let mut wire = Wire::new();
        assert_eq!(
            rule(wire.words(wire.ports.requests_out, words)),
            Some(broken),
            "{words:x?}"
        );
    }
}

#[test]
fn puts_and_gets_have_one_answer_for_each_lane() {
    let mut wire = Wire::new();
    let LinkPorts {
        requests_in,
        requests_out,
        replies_out,
        ..
    } = wire.ports;
    wire.words(requests_in, &[0x4930_0801, 0xa0, 12, 7])
        .unwrap();
    assert_eq!(rule(wire.monitor.at_rest(9)), Some(Rule::RmaAnswer));
    wire.words(replies_out, &[0x6930_0402, 1, 2]).unwrap();
    assert_eq!(
        rule(wire.words(replies_out, &[0x6930_0402])),
        Some(Rule::RmaAnswer)
    );
    let get = [0x4930_0402, 0xa0, 12, 7];
    wire.words(requests_out, &get).unwrap();
    assert_eq!(rule(wire.words(requests_out, &get)), Some(Rule::RmaLane));
}

#[test]
fn a_link_that_does_not_drain_is_a_breach_unless_replies_are_held_up() {
    let mut wire = Wire::new();
    let (
        LinkPorts {
            requests_in,
            replies_in,
            replies_out,
            ..
        },
        word,
    ) = (wire.ports, Word::new(0, false));
    let wait =
        |wire: &mut Wire, port| (0..BOUNDED_CYCLES).try_for_each(|_| wire.show(port, false, word));
    wait(&mut wire, requests_in).unwrap();
    wire.show(replies_out, false, word).unwrap();
    wait(&mut wire, requests_in).unwrap();
    assert_eq!(
        rule(wait(&mut wire, requests_in)),
        Some(Rule::TakesRequests)
    );
    wait(&mut wire, replies_in).unwrap();
    assert_eq!(rule(wait(&mut wire, replies_in)), Some(Rule::TakesReplies));
    wire.show(wire.ports.requests_out, true, Word::new(0x4130_0402, false))
        .unwrap();
    assert_eq!(rule(wire.monitor.at_rest(0)), Some(Rule::WholePackets));
}

#[test]
fn a_breach_gives_the_rule_cycle_port_and_packet() {
    let mut wire = Wire::new();
    wire.play(Out(3, offer(9, false))).unwrap();
    assert_eq!(
        wire.play(Out(3, offer(8, false))).unwrap_err().to_string(),
        "rule M3 (a lane and a handle serve one message at a time) is broken in cycle 8 at \
         rank 1 link_out_request: its lane is still asking or streaming\n  \
         Offer from rank 1 to rank 2, lane 3: context 0, tag 0, handle 8, 600 bytes \
         [41300402 00000000 00000008 00000258]"
    );
    assert_eq!(wire.monitor.coverage().of(Rule::KnownKind), 2);
}

#[test]
fn each_wrong_word_of_a_kernel_breaks_its_own_rule() {
    let (word, last) = (Word::new(1, false), Word::new(1, true));
    let of = |length| Word { length, ..word };
    let stories = [
        (true, (word, false), last, Some(Rule::WordHolds)),
        (
            true,
            (word, true),
            Word { keep: 1, ..word },
            Some(Rule::Keep),
        ),
        (
            true,
            (word, true),
            Word { keep: 2, ..last },
            Some(Rule::Keep),
        ),
        (true, (of(12), true), last, Some(Rule::Declared)),
        (true, (of(4), true), word, Some(Rule::Declared)),
        (
            true,
            (of(4), true),
            Word {
                keep: 0,
                tag: 5,
                ..last
            },
            None,
        ),
        (
            false,
            (word, true),
            Word { tag: 5, ..last },
            Some(Rule::Labelled),
        ),
    ];
    for (output, (first, ready), second, broken) in stories {
        let mut wire = Wire::new();
        let port = if output {
            wire.monitor.kernel_output("out")
        } else {
            wire.monitor.kernel_input("in")
        };
        wire.show(port, ready, first).unwrap();
        assert_eq!(
            rule(wire.show(port, true, second)),
            broken,
            "{first} then {second}"
        );
    }
}
