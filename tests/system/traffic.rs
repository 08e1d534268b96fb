//! The counts of a run's traffic.

use rankwire::run::{Amount, Cycles, Link, Options, Transcript};
use rankwire::{Plan, Rank};
use serde_json::json;

use crate::session::build;
use crate::simulate::{Run, processors, program};
use crate::support::Project;

const RANKS: [Rank; 2] = [Rank::from_bits(0), Rank::from_bits(1)];

fn counts(amount: Amount) -> [u64; 3] {
    [amount.messages, amount.bytes, amount.words]
}

#[test]
fn a_message_counts_once_however_often_it_is_held_or_refused() {
    let lengths = [0_u64, 1, 5, 200, 256, 257, 1000].repeat(4);
    let source = program(&format!(
        "let (lengths, peer) = ({lengths:?}, world.process_at_rank(1 - rank));
        let mut data = [0_u8; 1000];
        if rank == 1 {{
            while cycles() < 20_000 {{}}
            return (0..28).rev().for_each(|tag| _ = peer.receive_into_with_tag(&mut data, tag));
        }}
        scope(|scope| for (tag, length) in (0..).zip(lengths) {{
            peer.immediate_send_with_tag(scope, &data[..length], tag);
        }});"
    ));
    let words = lengths.iter().map(|length| length.div_ceil(4)).sum();
    let expected = [28, lengths.iter().sum(), words];
    for jitter in [None, Some(3)] {
        let mut options = Options::default();
        options.jitter = jitter;
        let traffic = Run::with(&processors(2, ""), &source, options)
            .report
            .traffic;
        let sent = RANKS.map(|rank| counts(traffic.sent_by(rank)));
        let received = RANKS.map(|rank| counts(traffic.received_by(rank)));
        assert_eq!((sent, received), ([expected, [0; 3]], [[0; 3], expected]));
        // The link carried some payload twice.
        let (link, carried) = traffic.links()[0];
        assert!(
            link == Link::From(RANKS[0]) && carried > words + 28 * 8,
            "{traffic:?}"
        );
    }
}

/// From cycle 10,000 rank 0 sends 10 bytes to rank 1, and from 20,000 it sends 8 to itself.
const TIMED: &str = "while cycles() < 10_000 {}
    if rank == 0 {
        world.process_at_rank(1).send(&[0_u8; 10]);
        while cycles() < 20_000 {}
        world.process_at_rank(0).send(&0_u64);
    }
    world.any_process().receive_into(&mut [0_u8; 10]);";

#[test]
fn a_host_takes_the_counts_of_a_stretch() {
    let project = Project::new();
    project.write("main.rs", program(TIMED));
    let system = build(Plan::processors(2, project.path("main.rs"), None, None).unwrap());
    let mut transcript = Transcript::default();
    let mut session = system.session(&mut transcript).unwrap();
    let mut earlier = session.traffic().unwrap();
    let stretches = [(); 3].map(|()| {
        session.advance(Cycles(10_000)).unwrap();
        let now = session.traffic().unwrap();
        let stretch = now.since(&earlier);
        earlier = now;
        (
            counts(stretch.sent_by(RANKS[0])),
            stretch.between_ranks().words,
        )
    });
    assert_eq!(stretches, [([0; 3], 0), ([1, 10, 3], 3), ([1, 8, 2], 0)]);
}

#[test]
fn the_summary_and_the_report_give_each_ranks_traffic_and_the_busiest_links() {
    let project = Project::new();
    project.write("main.rs", program(TIMED));
    // Two offers of 4 words with their payload, and the reply to one of them.
    let ran = project
        .rankwire(&["run", "-n", "2", "main.rs", "--report", "r.json"])
        .ends(0, &["busiest links: from rank 0 (14 words"]);
    let words: Vec<_> = ran.stderr.split_whitespace().collect();
    assert!(
        words.join(" ").contains("rank 0 2 18 1 8 rank 1 0 0 1 10"),
        "{}",
        ran.stderr
    );
    let report: serde_json::Value = serde_json::from_str(&project.read("r.json")).unwrap();
    let received = json!({ "messages": 1, "bytes": 10, "words": 3 });
    assert_eq!(report["ranks"][1]["received"], received);
    assert_eq!(
        report["links"][0],
        json!({ "from": 0, "to": null, "words": 14 })
    );
}
