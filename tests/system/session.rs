//! Kernels on the emitted Verilog, with the test playing their peers. tests/kernels has the system.

use std::path::Path;
use std::sync::LazyLock;

use rankwire::plan::Pattern;
use rankwire::run::{
    Cache, Cycles, Error, Fault, Options, Outcome, Report, Session, State, System, Transcript,
};
use rankwire::{Plan, Rank, Tag};

use crate::support::{Project, checkout};

const HOST: Rank = Rank::from_bits(0);
const SCALE: Rank = Rank::from_bits(1);
const FAST: Rank = Rank::from_bits(2);
const SLOW_AND_STORING: Rank = Rank::from_bits(3);
const FIXED: Rank = Rank::from_bits(4);
const ANY: Pattern = Pattern {
    source: None,
    tag: None,
};

pub(crate) fn build(plan: Plan) -> System {
    jittered(plan, None)
}

fn jittered(plan: Plan, jitter: Option<u64>) -> System {
    let mut options = Options::default();
    (options.check, options.jitter) = (true, jitter);
    options.max_cycles = Some(Cycles(2_000_000));
    let system = System::build(plan, options, &Cache::open().unwrap(), |_| {});
    system.unwrap_or_else(|error| panic!("{error}"))
}

static ZOO: LazyLock<System> =
    LazyLock::new(|| build(Plan::load(checkout("tests/kernels/system.toml")).unwrap()));

fn tag(number: u32) -> Tag {
    Tag::new(number).unwrap()
}

fn from(source: Rank, number: u32) -> Pattern {
    Pattern {
        source: Some(source),
        tag: Some(tag(number)),
    }
}

pub(crate) fn bytes(words: &[i32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Lets `host` play, and finishes the run.
fn play(
    system: &System,
    host: impl FnOnce(&mut Session) -> Result<(), Error>,
) -> (Report, Transcript) {
    let mut transcript = Transcript::default();
    let mut session = system.session(&mut transcript).unwrap();
    match host(&mut session) {
        Ok(()) | Err(Error::Ended(_)) => (session.finish().unwrap(), transcript),
        Err(error) => panic!("{error}"),
    }
}

#[track_caller]
fn finishes(system: &System, host: impl FnOnce(&mut Session) -> Result<(), Error>) -> Transcript {
    let (report, transcript) = play(system, host);
    assert_eq!(report.outcome, Outcome::Finished, "\n{report}");
    assert!(
        report.ranks.iter().all(|rank| rank.state == State::Idle),
        "\n{report}"
    );
    transcript
}

fn listen(session: &mut Session, relay: Rank, capacity: u64) -> Result<(), Error> {
    session.set(relay, "capacity", capacity)?;
    session.set(relay, "listen", 1)
}

/// What rank 1 makes of three words, which come in two messages with an empty one between.
fn scaled(system: &System) -> Vec<u8> {
    let mut answer = Vec::new();
    let transcript = finishes(system, |session| {
        // Its input takes tag 1 alone.
        session.send(HOST, SCALE, tag(0), &bytes(&[666]))?;
        for words in [&[1][..], &[], &[13, 3]] {
            session.send(HOST, SCALE, tag(1), &bytes(words))?;
        }
        answer = session.receive(HOST, from(SCALE, 2))?.bytes;
        Ok(())
    });
    assert_eq!(transcript.stderr, b"unlucky\n");
    let deliveries = transcript.deliveries.iter();
    assert_eq!(deliveries.filter(|(rank, _)| *rank == SCALE).count(), 3);
    answer
}

#[test]
fn a_kernel_from_elsewhere_is_mapped_tied_and_framed() {
    assert_eq!(scaled(&ZOO), bytes(&[1003, 1039, 1009])[..10]);
    assert_eq!(scaled(&jittered(ZOO.plan().clone(), Some(2))), scaled(&ZOO));
}

#[test]
fn a_copy_in_another_folder_reads_its_own_memory_file_and_fails_without_it() {
    let project = Project::new();
    for file in [
        "system.toml",
        "scale.v",
        "relay.sv",
        "multiplier_model.sv",
        "include/word.vh",
    ] {
        let original = checkout("tests/kernels").join(Path::new(file));
        project.write(file, std::fs::read(original).unwrap());
    }
    project
        .rankwire(&["run", "system.toml"])
        .ends(1, &["factor.hex", "not found"]);
    project.write("factor.hex", "05\r\n");
    let system = build(Plan::load(project.path("system.toml")).unwrap());
    assert_eq!(scaled(&system), bytes(&[1005, 1065, 1015])[..10]);
}

#[test]
fn messages_of_every_length_cross_to_faster_and_slower_clocks_and_back() {
    let mut random = fastrand::Rng::with_seed(1);
    let restless = jittered(ZOO.plan().clone(), Some(1));
    for (system, relay) in [&ZOO, &restless]
        .into_iter()
        .flat_map(|it| [(it, FAST), (it, SLOW_AND_STORING)])
    {
        finishes(system, |session| {
            listen(session, relay, 1 << 20)?;
            let lengths = [
                0, 1, 3, 4, 5, 63, 64, 255, 256, 257, 512, 2048, 2049, 5000, 0,
            ];
            let messages = lengths.map(|length| {
                (
                    tag(random.u32(..1 << 24)),
                    (0..length).map(|_| random.u8(..)).collect::<Vec<_>>(),
                )
            });
            for (tag, bytes) in &messages {
                session.send(HOST, relay, *tag, bytes)?;
            }
            for (tag, bytes) in messages {
                // Every queue on the way fills meanwhile.
                session.advance(Cycles(random.u64(..700)))?;
                let answer = session.receive(HOST, ANY)?;
                assert_eq!(
                    (answer.source, answer.tag, answer.bytes),
                    (relay, tag, bytes)
                );
            }
            assert_eq!(session.get(relay, "truncations")?, 0);
            Ok(())
        });
    }
}

#[test]
fn own_clocks_run_at_their_stated_ratios() {
    finishes(&ZOO, |session| {
        let mut edges = || {
            session.advance(Cycles(1500))?;
            Ok::<_, Error>([
                session.get(FAST, "edges")?,
                session.get(SLOW_AND_STORING, "edges")?,
            ])
        };
        let (before, after) = (edges()?, edges()?);
        assert_eq!([after[0] - before[0], after[1] - before[1]], [3500, 300]);
        Ok(())
    });
}

#[test]
fn a_kernels_own_receive_picks_its_message_and_reports_truncation() {
    finishes(&ZOO, |session| {
        session.send(FIXED, FAST, tag(5), b"another sender")?;
        session.send(HOST, FAST, tag(4), b"another tag")?;
        session.send(HOST, FAST, tag(5), b"far too long for it")?;
        session.advance(Cycles(500))?;
        session.set(FAST, "exact", 1)?;
        session.set(FAST, "tag", 5)?;
        listen(session, FAST, 7)?;
        assert_eq!(session.receive(HOST, ANY)?.bytes, b"far too");
        assert_eq!(session.get(FAST, "truncations")?, 1);

        // The next receive is posted already, with the same capacity.
        for (length, truncations) in [(7, 1), (6, 1), (8, 2), (1000, 3), (0, 3)] {
            let message: Vec<_> = (0..length).map(|byte| byte as u8).collect();
            session.send(HOST, FAST, tag(5), &message)?;
            assert_eq!(session.receive(HOST, ANY)?.bytes, message[..length.min(7)]);
            assert_eq!(session.get(FAST, "truncations")?, truncations);
        }
        Ok(())
    });
}

#[test]
fn fixed_ports_keep_to_their_tags_and_equal_ones_take_turns() {
    finishes(&ZOO, |session| {
        session.send(HOST, FIXED, tag(8), b"eight")?;
        session.send(HOST, FIXED, tag(9), b"nine")?;
        assert_eq!(session.receive(FIXED, from(HOST, 9))?.bytes, b"nine");
        assert_eq!(session.receive(FIXED, from(HOST, 8))?.bytes, b"eight");

        session.set(FAST, "detour", 1024 - u64::from(FIXED.get()))?;
        listen(session, FAST, 1000)?;
        let messages = [600, 1, 2, 300, 3].map(|length| vec![7; length]);
        for message in &messages {
            session.send(FIXED, FAST, tag(5), message)?;
        }
        for message in messages {
            assert_eq!(session.receive(HOST, from(FAST, 5))?.bytes, message);
        }
        Ok(())
    });
}

#[test]
fn a_port_that_does_not_exist_is_an_error_and_the_session_goes_on() {
    finishes(&ZOO, |session| {
        let refusals = [
            session.send(FAST, HOST, tag(0), b""),
            session.send(FIXED, FAST, tag(6), b""),
            session.receive(FIXED, ANY).map(drop),
            session.set(FAST, "edges", 0),
            session.get(SCALE, "ap_start").map(drop),
        ];
        assert!(
            refusals
                .iter()
                .all(|result| matches!(result, Err(Error::NoPort(_))))
        );
        Ok(())
    });
}

#[test]
fn a_store_lets_a_long_send_complete_before_its_answer_is_received() {
    let answers = |relay| {
        let (report, _) = play(&ZOO, |session| {
            listen(session, relay, 2048)?;
            session.send(HOST, relay, tag(0), &[1; 2048])?;
            // This one leaves only once that is complete.
            session.send(HOST, FIXED, tag(8), b"")?;
            session.receive(FIXED, from(HOST, 8))?;
            session.receive(HOST, ANY).map(drop)
        });
        report.outcome
    };
    assert_eq!(
        [FAST, SLOW_AND_STORING].map(answers),
        [Outcome::Deadlock, Outcome::Finished]
    );
}

#[test]
fn a_deadlock_report_says_what_each_engine_waits_for() {
    let (report, _) = play(&ZOO, |session| {
        session.set(FAST, "exact", 1)?;
        session.set(FAST, "source", 3)?;
        session.set(FAST, "tag", 77)?;
        listen(session, FAST, 4)?;
        listen(session, SLOW_AND_STORING, 1000)?;
        session.set(SLOW_AND_STORING, "detour", 4)?;
        session.send(HOST, SLOW_AND_STORING, tag(1), &[0; 1000])?;
        session.send(HOST, FIXED, tag(9), b"unread")?;
        session
            .receive(
                HOST,
                Pattern {
                    source: None,
                    tag: Some(tag(3)),
                },
            )
            .map(drop)
    });
    assert_eq!(report.outcome, Outcome::Deadlock);
    let states: Vec<_> = report
        .ranks
        .iter()
        .map(|rank| rank.state.to_string())
        .collect();
    assert_eq!(
        states,
        [
            "waits for data from any rank with tag 3",
            "waits for data from rank 0 with tag 1",
            "waits for data from rank 3 with tag 77",
            "waits for data from any rank and waits for rank 4 to receive its message",
            "waits for data from rank 0 with tag 8 and does not take its data from rank 0 with tag 9",
        ]
    );
}

#[test]
fn a_kernel_fails_the_run_by_its_error_by_fatal_or_by_a_bad_rank() {
    let fault = |rank: Rank, host: &dyn Fn(&mut Session) -> Result<(), Error>| {
        let (report, _) = play(&ZOO, host);
        assert_eq!(report.outcome, Outcome::Failed(rank), "\n{report}");
        report.ranks[rank.get() as usize].state.clone()
    };
    let raised = fault(SLOW_AND_STORING, &|session| {
        session.set(SLOW_AND_STORING, "complain", 1)
    });
    assert_eq!(raised, State::Faulted(Fault::Error));

    let fatal = fault(SCALE, &|session| {
        session.send(HOST, SCALE, tag(1), &bytes(&[666]))
    });
    assert!(
        fatal.to_string().ends_with("scale.v:20: cannot scale 666"),
        "{fatal}"
    );

    let nobody = Rank::from_bits(5);
    let sent = fault(HOST, &|session| session.send(HOST, nobody, tag(0), b""));
    let received = fault(HOST, &|session| {
        session.receive(HOST, from(nobody, 0)).map(drop)
    });
    assert_eq!(
        [sent, received],
        [Fault::BadRank, Fault::BadRank].map(State::Faulted)
    );
}
