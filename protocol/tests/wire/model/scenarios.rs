//! The systems that are checked. Run with `--nocapture` to see how many states each has.

use super::checker::verify;
use super::paths::*;
use super::scenario::Client::{Engine, Processor};
use super::scenario::{ANY, Scenario, long, short, tag};

/// Declares each scenario with the test that verifies it.
macro_rules! scenarios {
    ($($test:ident: fn $name:ident() $body:block)*) => {$(
        pub(super) fn $name() -> Scenario $body

        #[test]
        fn $test() {
            verify([$name()]);
        }
    )*};
}

scenarios! {
    a_receive_gets_its_message_past_held_and_refused_ones: fn refusal() {
        let paths = &[FINISHED, WOKEN, RESTARTED, PASSED];
        Scenario { paths, whims: 1, ..Scenario::default() }
            .sender(Engine { lanes: 3 }, &[short(1), short(2), long(3)])
            .receiver(Engine { lanes: 2 }, &[tag(3), tag(2), ANY])
    }

    refused_messages_keep_their_order: fn refusal_in_order() {
        let paths = &[FINISHED, BUFFERED, RESTARTED];
        Scenario { paths, buffers: 1, whims: 1, ..Scenario::default() }
            .sender(Engine { lanes: 3 }, &[short(1), short(2), short(2), short(2)])
            .receiver(Engine { lanes: 2 }, &[tag(2), tag(2), ANY, ANY])
    }

    two_senders_share_one_envelope: fn two_senders() {
        let paths = &[FINISHED, BUFFERED, BOTH_CLOSED];
        Scenario { paths, buffers: 1, ..Scenario::default() }
            .sender(Engine { lanes: 2 }, &[short(1).synchronous(), short(2)])
            .sender(Engine { lanes: 2 }, &[short(2), short(1)])
            .receiver(Engine { lanes: 2 }, &[tag(2).sent_by(0), tag(1), ANY.sent_by(1), ANY])
    }

    a_lane_serves_one_rank_after_another: fn two_receivers() {
        let paths = &[FINISHED, STALE_GRANT, PAUSED, NO_ROOM];
        Scenario { paths, window: 2, ..Scenario::default() }
            .sender(Engine { lanes: 1 }, &[long(1), long(1).packets(3).to(1).stalling()])
            .receiver(Engine { lanes: 1 }, &[ANY])
            .receiver(Engine { lanes: 1 }, &[ANY])
    }

    a_handle_serves_one_message_after_another: fn handle_reuse() {
        let paths = &[FINISHED, WOKEN, PAUSED];
        Scenario { paths, window: 2, whims: 2, ..Scenario::default() }
            .sender(Engine { lanes: 1 }, &[long(1), short(1).stalling(), long(1).packets(3)])
            .receiver(Engine { lanes: 2 }, &[ANY, ANY, ANY])
    }

    a_processor_spills_held_sends: fn spilling() {
        let paths = &[FINISHED, SPILLED_MIDWAY, EARLY_WAKE, MISSED];
        Scenario { paths, envelopes: 2, lossy: true, ..Scenario::default() }
            .sender(Processor { lanes: 1 }, &[long(1), short(2)])
            .receiver(Engine { lanes: 2 }, &[tag(2), ANY])
    }

    a_processor_sends_past_a_refusal: fn managed_refusal() {
        let paths = &[FINISHED, RESTARTED, MISSED];
        Scenario { paths, lossy: true, ..Scenario::default() }
            .sender(Processor { lanes: 2 }, &[short(1), short(2), short(3)])
            .receiver(Engine { lanes: 1 }, &[tag(3), tag(2), ANY])
    }

    a_processor_reissues_refused_sends_in_order: fn managed_order() {
        let paths = &[FINISHED, RESTARTED, DEFERRED];
        Scenario { paths, buffers: 1, ..Scenario::default() }
            .sender(Processor { lanes: 1 }, &[short(1), short(2), short(2), short(2)])
            .receiver(Engine { lanes: 1 }, &[tag(2), tag(2), tag(2), ANY])
    }

    a_processor_matches_receives_that_have_no_lane: fn overflow() {
        let paths = &[FINISHED, TAKEN_BUFFER, REFUSED_IN_OVERFLOW, WITHDRAWN_WHILE_SKIPPED];
        Scenario { paths, buffers: 1, ..Scenario::default() }
            .sender(Engine { lanes: 2 }, &[short(1), short(2), short(3)])
            .receiver(Processor { lanes: 1 }, &[tag(3), tag(1), ANY])
    }

    withdrawn_receives_keep_their_order: fn withdrawal() {
        let paths = &[FINISHED, WITHDRAWN_WHILE_SKIPPED];
        Scenario { paths, buffers: 1, ..Scenario::default() }
            .sender(Engine { lanes: 1 }, &[short(1), short(2), short(2), short(2)])
            .receiver(Processor { lanes: 2 }, &[tag(2), tag(2), tag(1), ANY])
    }

    stalled_streams_cannot_hold_every_lane: fn eviction() {
        let paths = &[FINISHED, EVICTED, EARLY_KNOCK];
        Scenario { paths, ..Scenario::default() }
            .sender(Engine { lanes: 2 }, &[long(1).stalling(), long(2).stalling()])
            .receiver(Processor { lanes: 1 }, &[ANY, ANY])
    }

    spilled_sends_cannot_hold_every_lane: fn two_processors() {
        let paths = &[FINISHED, EVICTED, SPILLED_MIDWAY, MISSED];
        Scenario { paths, lossy: true, ..Scenario::default() }
            .sender(Processor { lanes: 1 }, &[long(1), long(2)])
            .receiver(Processor { lanes: 1 }, &[tag(2), ANY])
    }

    a_refusal_by_one_rank_holds_up_no_other: fn managed_fan_out() {
        let paths = &[FINISHED, RESTARTED];
        Scenario { paths, buffers: 1, ..Scenario::default() }
            .sender(Processor { lanes: 1 }, &[short(1), short(2), short(1).to(1), short(2).to(1)])
            .receiver(Engine { lanes: 1 }, &[tag(2), ANY])
            .receiver(Engine { lanes: 1 }, &[tag(2), ANY])
    }

    a_stalled_engine_holds_up_no_other_sender: fn mixed_senders() {
        let paths = &[FINISHED, EVICTED, RESTARTED];
        Scenario { paths, ..Scenario::default() }
            .sender(Engine { lanes: 1 }, &[long(1).stalling()])
            .sender(Processor { lanes: 1 }, &[short(1)])
            .receiver(Processor { lanes: 1 }, &[ANY.sent_by(0), ANY])
    }
}

#[test]
#[ignore = "takes minutes"]
fn larger_systems_keep_every_promise() {
    let tables = |envelopes, buffers| Scenario {
        envelopes,
        buffers,
        paths: &[FINISHED],
        ..Scenario::default()
    };
    let stalled = short(1).stalling();
    verify([tables(1, 1)
        .sender(
            Engine { lanes: 2 },
            &[short(1), short(2), short(2), short(2)],
        )
        .receiver(Processor { lanes: 2 }, &[tag(2), tag(2), tag(1), ANY])]);
    verify([tables(2, 0)
        .sender(Engine { lanes: 3 }, &[stalled, stalled, stalled])
        .receiver(Processor { lanes: 2 }, &[ANY, ANY, ANY])]);
    verify([Scenario {
        lossy: true,
        ..tables(1, 1)
    }
    .sender(Processor { lanes: 2 }, &[short(1), long(2), short(2)])
    .receiver(Processor { lanes: 1 }, &[tag(2), tag(2), ANY])]);
    verify([tables(1, 0)
        .sender(Engine { lanes: 1 }, &[stalled])
        .sender(Processor { lanes: 1 }, &[long(1), short(2)])
        .receiver(Processor { lanes: 1 }, &[ANY.sent_by(0), tag(2), ANY])]);
    verify([tables(1, 1)
        .sender(Processor { lanes: 1 }, &[short(1), short(2)])
        .sender(Processor { lanes: 1 }, &[short(2), short(1)])
        .receiver(
            Processor { lanes: 1 },
            &[tag(2).sent_by(0), tag(1).sent_by(1), ANY, ANY],
        )]);
}
