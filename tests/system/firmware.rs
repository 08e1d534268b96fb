//! The firmware library on the emitted Verilog. The programs in `tests/programs` check themselves.

use rankwire::Plan;
use rankwire::firmware::Trap;
use rankwire::run::{Options, Outcome, State};
use rankwire_protocol::Rank;
use rankwire_protocol::machine::Cause;

use crate::simulate::Run;
use crate::support::checkout;

/// The systems, of four processors each.
#[derive(Clone, Copy, Debug)]
enum Hardware {
    Default,
    /// Every send is synchronous.
    Unbuffered,
    /// One lane, one envelope and one buffer. Rank 1 is an adder, for ranks 0 and 2.
    Cramped,
    /// Only rank 3 has a DMA.
    WithoutDma,
}

const EVERY: [Hardware; 4] = [
    Hardware::Default,
    Hardware::Unbuffered,
    Hardware::Cramped,
    Hardware::WithoutDma,
];

fn run(hardware: Hardware, program: &str, memory: &str, arguments: &[&str]) -> Run {
    run_with(None, hardware, (program, memory), arguments)
}

fn run_with(
    jitter: Option<u64>,
    hardware: Hardware,
    (program, memory): (&str, &str),
    arguments: &[&str],
) -> Run {
    let processors = |count, keys| {
        format!(
            "[[ranks]]\nkind = 'processor'\ncount = {count}\nprogram = '{program}.rs'\n\
             memory = '{memory}'\n{keys}\n"
        )
    };
    let ranks = match hardware {
        Hardware::Default => processors(4, ""),
        Hardware::Unbuffered => processors(4, "buffers = 0"),
        Hardware::WithoutDma => processors(3, "dma = false") + &processors(1, ""),
        Hardware::Cramped => {
            let adder = "[[ranks]]\nkind = 'vector-adder'\ninputs = [0, 2]\noutputs = [0, 2]\n";
            let keys = "lanes = 1\nenvelopes = 1\nbuffers = 1";
            processors(1, keys) + adder + &processors(3, keys)
        }
    };
    let file = checkout("tests/programs/system.toml");
    let plan = Plan::parse(&format!("name = 'test'\n{ranks}"), &file).unwrap();

    let mut options = Options::default();
    options.arguments = arguments.iter().map(ToString::to_string).collect();
    options.check = true;
    options.jitter = jitter;
    Run::of_plan(plan, options)
}

#[track_caller]
fn assert_passes(hardware: Hardware, program: &str, memory: &str, arguments: &[&str]) {
    let Run {
        report,
        stdout,
        stderr,
        ..
    } = run(hardware, program, memory, arguments);
    assert!(
        report.outcome == Outcome::Finished && stdout == "passed\n".repeat(4),
        "{arguments:?} on {hardware:?}:\n{stdout}{stderr}{report}"
    );
}

/// A test for each case of a program, on each of these systems.
macro_rules! cases {
    ($program:literal, $systems:expr, $memory:literal, { $($test:ident: $case:literal,)* }) => {$(
        #[test]
        fn $test() {
            for hardware in $systems {
                assert_passes(hardware, $program, $memory, &[$case]);
            }
        }
    )*};
}

cases!("calls", EVERY, "256KiB", {
    every_kind_of_buffer_arrives_with_its_status: "types",
    a_ring_of_send_receives_does_not_deadlock: "exchanges",
    requests_can_be_tested_and_waited_for: "requests",
    wait_any_gives_requests_as_they_complete: "any_request",
    a_scope_waits_for_forgotten_requests: "forgotten_requests",
    a_synchronous_send_waits_for_its_receive: "synchronous",
    a_probe_describes_the_message_that_a_receive_would_get: "probes",
    messages_never_overtake: "order",
    wildcards_keep_each_senders_order: "wildcards",
    receives_match_in_the_order_posted: "posting_order",
    communicators_and_barriers_keep_their_messages_apart: "contexts",
    every_length_and_alignment_writes_exactly_its_bytes: "lengths",
    truncation_is_reported_and_writes_nothing_beyond: "truncation",
    a_rank_can_send_to_itself: "itself",
    nobody_leaves_a_barrier_before_the_last_arrives: "barriers",
});

cases!("overflow", EVERY, "256KiB", {
    two_hundred_sends_are_received_in_reverse: "reversed_sends",
    two_hundred_receives_are_matched_in_reverse: "reversed_receives",
    two_hundred_long_messages_cross_two_hundred_receives: "reversed_long",
    a_slow_rank_survives_a_flood: "flood",
    unmatched_requests_block_no_later_one: "listeners",
    requests_progress_while_their_rank_computes: "progress",
    a_rank_that_exits_first_finishes_its_sends: "sends_outlast_exit",
});

cases!("overflow", [Hardware::Default], "256KiB", {
    time_grows_with_the_requests_and_not_their_square: "scaling",
    a_rank_that_missed_its_notices_recovers: "missed_notices",
});

cases!("overflow", [Hardware::Cramped], "256KiB", {
    a_retry_waits_until_earlier_offers_are_answered: "early_retry",
    a_receive_that_comes_as_its_send_is_spilled_gets_it: "racing_wake",
});

cases!("forms", EVERY, "256KiB", {
    detached_sends_go_round_the_ring_without_a_fence: "laps",
    detached_sends_never_wait_for_their_receiver: "unreceived",
    detached_sends_that_flood_a_slow_rank_keep_their_order: "flood",
    detached_receives_may_outnumber_the_lanes: "many_receives",
    all_forms_of_send_keep_one_order: "mixed_sends",
    all_forms_of_receive_keep_one_order: "mixed_receives",
    a_fence_reports_a_truncation_once: "truncation",
    detached_sends_and_forgotten_lists_outlast_exit: "outlasts_exit",
    a_coalesced_list_may_have_any_length: "long_lists",
    a_replayed_list_has_new_data_and_statuses_each_time: "replays",
    a_list_and_a_fence_wait_only_for_their_own: "independent_lists",
    a_chain_moves_exactly_its_pieces: "pieces",
    a_stride_moves_exactly_its_blocks: "strides",
    a_shared_chain_survives_refusals_and_spills: "crowded_chains",
    handlers_run_by_interrupt_while_the_program_computes: "handlers",
    a_handler_can_send_while_its_program_is_blocked: "answering_handler",
});

cases!("forms", [Hardware::Default], "256KiB", {
    time_grows_with_the_handlers_and_not_their_square: "many_handlers",
});

cases!("engine", [Hardware::Cramped], "256KiB", {
    processors_are_numbered_without_the_engines: "numbering",
    a_stalled_stream_lends_its_lane_and_loses_nothing: "stalled_stream",
    chains_go_on_from_where_a_stalled_stream_left_them: "stalled_chains",
});

cases!("collectives", [Hardware::Default, Hardware::Cramped], "256KiB", {
    a_broadcast_reaches_all_from_any_root: "broadcasts",
    a_gather_orders_its_blocks_by_rank: "gathers",
    a_scatter_gives_each_rank_its_block: "scatters",
    rooted_blocks_may_vary_in_length: "varying_roots",
    an_all_gather_gives_every_rank_every_block: "all_gathers",
    an_all_to_all_transposes: "all_to_alls",
    a_reduction_reaches_any_root: "reduces",
    an_all_reduce_reaches_every_rank: "all_reduces",
    a_reduce_scatter_gives_each_rank_its_part: "reduce_scatters",
    a_scan_combines_the_ranks_before: "scans",
    every_operation_combines_in_rank_order: "operations",
    both_algorithms_round_floats_alike: "same_bits",
});

cases!("communicators", [Hardware::Default, Hardware::Cramped], "256KiB", {
    a_duplicate_keeps_its_messages_apart: "duplicates",
    a_split_orders_by_key: "splits",
    a_group_becomes_a_communicator: "creations",
    a_grid_knows_its_neighbours: "grids",
});

cases!("heap", [Hardware::Default], "64KiB", {
    the_heap_keeps_its_blocks_apart_and_gets_all_back: "churn",
    the_heap_honours_large_alignments: "alignment",
    a_vector_can_grow_to_fill_the_ram: "growth",
    the_stack_may_use_what_the_heap_gave_back: "shares_with_the_stack",
});

/// `make soak` runs it for many seeds.
#[test]
fn random_traffic_has_the_result_that_mpi_prescribes_and_loses_nothing_under_jitter() {
    let (mut messages, mut bytes, mut cycles) = (0, 0, 0);
    for seed in 0..rankwire_mutator::seeds() {
        for (turn, hardware) in (0..).zip(EVERY) {
            for (case, jitter) in [("shuffled", Some(seed)), ("in_turn", Some(!seed))] {
                let arguments = [case, &(4 * seed + turn).to_string()];
                let Run {
                    report,
                    stdout,
                    stderr,
                    ..
                } = run_with(jitter, hardware, ("random", "256KiB"), &arguments);
                let what =
                    format!("{arguments:?} on {hardware:?}, jitter {jitter:?}:\n{stderr}{report}");
                assert!(
                    report.outcome == Outcome::Finished && stdout == "passed\n".repeat(4),
                    "{what}"
                );
                let ranks = || report.ranks.iter().map(|it| it.rank);
                let sent = ranks().map(|rank| report.traffic.sent_by(rank));
                let received = ranks().map(|rank| report.traffic.received_by(rank).messages);
                let count: u64 = sent
                    .map(|it| {
                        bytes += it.bytes;
                        it.messages
                    })
                    .sum();
                assert_eq!(count, received.sum::<u64>(), "{what}");
                messages += count;
                cycles += report.cycles.0;
            }
        }
    }
    println!("{messages} messages of {bytes} bytes in all, in {cycles} cycles");
}

#[test]
fn running_out_of_ram_for_requests_is_a_panic_that_says_so() {
    for (case, what) in [
        ("endless_receives", "receives outstanding"),
        ("endless_sends", "sends outstanding"),
        ("endless_unexpected", "unexpected messages"),
    ] {
        let Run { report, stderr, .. } = run(Hardware::Default, "overflow", "256KiB", &[case]);
        assert_eq!(report.ranks[0].state, State::Panicked, "{stderr}{report}");
        let (_, rest) = stderr.split_once("out of memory with ").expect(&stderr);
        let (count, rest) = rest.split_once(' ').unwrap();
        assert!(
            count.parse::<u32>().unwrap() > 250 && rest.starts_with(what),
            "{stderr}"
        );
    }
}

/// Rank 1 ends in the way that `arguments` name, and the others at once.
fn end(arguments: &[&str]) -> (State, Run) {
    let run = run(Hardware::Default, "endings", "128KiB", arguments);
    (run.report.ranks[1].state.clone(), run)
}

#[test]
fn arguments_arrive_and_each_stream_gets_its_own_text() {
    let (state, run) = end(&["print", "two words", "", "é"]);
    assert_eq!(
        (state, run.report.outcome),
        (State::Exited(0), Outcome::Finished)
    );
    assert_eq!(
        run.stdout,
        "[\"two words\", \"\", \"é\"]\n  1.50 0xffffffffffffffff é\n"
    );
    assert_eq!(run.stderr, "to standard error\n\n");
}

#[test]
fn a_program_that_starts_again_has_its_first_values() {
    assert_eq!(end(&["restart"]).1.stdout, "(5, 6) [0, 0, 0]\n".repeat(2));
}

#[test]
fn the_status_comes_from_main_or_from_exit() {
    for (ending, status, stderr) in [
        ("status", 7, ""),
        ("exit", 9, ""),
        ("error", 1, "Error: \"no luck\"\n"),
    ] {
        let (state, run) = end(&[ending]);
        assert_eq!((state, &*run.stderr), (State::Exited(status), stderr));
        assert_eq!(run.report.outcome, Outcome::Failed(Rank::from_bits(1)));
    }
}

#[test]
fn a_panic_gives_its_message_and_the_programs_line() {
    for (ending, message) in [
        ("panic", "42 is wrong\n"),
        ("nested panic", "before "),
        ("bad rank", "there is no rank 4 in a communicator of 4"),
        ("negative rank", "there is no rank -1 "),
        ("bad tag", "the tag 16777216 is not between 0 and 16777215"),
        ("negative tag", "the tag -1 "),
        (
            "truncation",
            "from rank 1 with tag 0 was truncated to its buffer's 1 bytes",
        ),
        (
            "unwaited truncation",
            "with tag 5 was truncated to its buffer's 2 bytes",
        ),
        ("short value", "has 4 bytes, too few for a value of 8"),
        ("short stride", "a stride of 2 is too short for blocks of 3"),
        ("second start", "a list was started again before its `wait`"),
        ("ragged vector", "cannot make a vector of 2-byte values"),
    ] {
        let (state, Run { stderr, .. }) = end(&[ending]);
        assert_eq!(state, State::Panicked, "{ending}");
        assert!(
            stderr.starts_with("rank 1 panicked at endings.rs:"),
            "{stderr}"
        );
        assert!(stderr.contains(message), "{stderr}");
    }
}

#[test]
fn a_full_heap_or_a_receive_into_code_is_a_panic() {
    for (ending, message) in [
        ("full heap", "memory allocation of 1048576 bytes failed"),
        ("receive into code", "not in usable RAM"),
    ] {
        let (state, Run { stderr, .. }) = end(&[ending]);
        assert!(
            state == State::Panicked && stderr.contains(message),
            "{stderr}"
        );
    }
}

#[test]
fn an_error_that_no_fence_reported_is_a_panic_at_exit() {
    let (state, Run { stderr, .. }) = end(&["unfenced truncation"]);
    let message = "truncated the message from rank 1 with tag 5 to 2 bytes";
    assert!(
        state == State::Panicked && stderr.contains(message),
        "{stderr}"
    );
}

fn trap(ending: &str) -> (Trap, Option<String>, String) {
    match end(&[ending]) {
        (State::Trapped(trap, function), run) => (trap, function, run.stdout),
        (_, run) => panic!("{ending}: {}{}", run.stderr, run.report),
    }
}

#[test]
fn each_trap_gives_its_cause_place_and_address() {
    for (ending, cause, address) in [
        ("illegal", Cause::IllegalInstruction, None),
        ("breakpoint", Cause::Breakpoint, None),
        ("call", Cause::EnvironmentCall, None),
        ("null load", Cause::LoadFault, Some(8)),
        ("far load", Cause::LoadFault, Some(0x1234_5678)),
        ("odd load", Cause::MisalignedLoad, Some(1026)),
        ("code store", Cause::StoreFault, Some(1024)),
        ("far store", Cause::StoreFault, Some(128 << 10)),
        ("odd store", Cause::MisalignedStore, Some(0x1_F001)),
        ("odd jump", Cause::MisalignedFetch, Some(1026)),
    ] {
        let (trap, function, _) = trap(ending);
        assert_eq!((trap.cause, trap.address), (cause, address), "{ending}");
        assert_eq!(function.as_deref(), Some("program::trap"), "{ending}");
    }
    let (far, function, _) = trap("far jump");
    assert_eq!(
        (far.cause, far.pc, function),
        (Cause::FetchFault, 0x2_0000, None)
    );
}

#[test]
fn a_stack_overflow_traps_before_it_reaches_variables_or_heap() {
    for (ending, place) in [("recursion", "recurse"), ("large frame", "large_frame")] {
        let (trap, function, _) = trap(ending);
        assert_eq!(trap.cause, Cause::StackOverflow);
        assert_eq!(function, Some(format!("program::{place}")));
    }
    let (trap, _, stdout) = trap("recursion into the heap");
    let heap_top: u32 = stdout.trim().parse().unwrap();
    assert_eq!(trap.cause, Cause::StackOverflow);
    assert!(
        (heap_top - 16..heap_top + 64).contains(&trap.address.unwrap()),
        "{trap}"
    );
}

#[test]
fn a_blocked_rank_sleeps_and_says_what_it_waits_for() {
    for (ending, waits) in [
        (
            "send",
            "in send for rank 0 to receive its message with tag 3",
        ),
        (
            "synchronous send",
            "in synchronous_send for rank 0 to receive its message with tag 0",
        ),
        (
            "receive",
            "in receive for a message from any rank with tag 4",
        ),
        ("probe", "in probe for a message from rank 0 with any tag"),
        (
            "send-receive",
            "in send_receive for a message from rank 1 with tag 2",
        ),
        ("wait", "in wait for a message from rank 0 with any tag"),
        (
            "wait any",
            "in wait_any for rank 0 to receive its message with tag 0",
        ),
        (
            "scope",
            "in the end of a scope for rank 0 to receive its message with tag 6",
        ),
        ("fence", "in fence for its sends to be received"),
        (
            "detached receive",
            "in exit for a message from rank 0 with any tag",
        ),
        ("barrier", "in barrier for rank 0"),
        (
            "unsent",
            "in exit for rank 0 to receive its message with tag 0",
        ),
    ] {
        let (State::Blocked(wait), Run { report, .. }) = end(&[ending]) else {
            panic!("{ending} does not block");
        };
        assert_eq!(
            (report.outcome, &*wait.to_string()),
            (Outcome::Deadlock, waits)
        );
    }
}
