//! Rules broken on purpose. Each shows that its rule is needed, and that the checker can fail.

use super::checker::*;
use super::scenario::Scenario;
use super::scenarios::*;

/// Declares each flaw with a test: in this scenario, it breaks this property.
macro_rules! flaws {
    ($($(#[$doc:meta])* $flaw:ident: $test:ident, $scenario:ident, $property:ident;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Flaw {
            $($(#[$doc])* $flaw,)*
        }

        $(
            #[test]
            fn $test() {
                let flawed = Scenario { flaw: Some(Flaw::$flaw), paths: &[], ..$scenario() };
                let found = explore(&flawed).expect_err("the flaw went unnoticed");
                assert_eq!(found.property, $property, "{:?}", found.steps);
            }
        )*
    };
}

flaws! {
    /// A refusal closes the source at once, and no `Retry` is owed.
    NoSkippedState: a_refusal_must_skip_its_source, refusal, NO_DEADLOCK;
    /// `Retry` opens the source.
    NoClosing: a_retry_must_close_its_source, refusal_in_order, NO_OVERTAKING;
    NoRetryOnPost: a_post_must_bring_a_retry, refusal, NO_DEADLOCK;
    NoRetryOnFree: a_freed_envelope_must_bring_a_retry, overflow, NO_DEADLOCK;
    /// Every refusal is followed by `Retry`, which amounts to polling.
    RetryAtOnce: a_retry_must_wait_for_a_change, refusal, NO_LIVELOCK;
    RestartBeforeAnswers: a_restart_must_wait_for_all_answers, refusal_in_order, NO_DEADLOCK;
    /// Offers stay in the network while the table is full.
    WaitForAnEnvelope: a_full_table_must_refuse, refusal, DRAINS;
    /// `Go` takes no account of packets that the client has yet to read.
    CreditBeyondRoom: credit_must_count_the_packets_in_the_lane, handle_reuse, ROOM;
    NoWake: a_held_message_must_be_woken, refusal, NO_DEADLOCK;
    BufferSynchronous: a_synchronous_message_must_not_be_buffered, two_senders, SYNCHRONOUS;
    GrantFromAnyone: a_grant_must_come_from_the_lanes_peer, two_receivers, ROOM;
    /// `Resume` finds a lane that still delivers an earlier message with the same handle.
    ResumeAnEndingLane: a_resume_must_pass_over_an_ending_lane, handle_reuse, SYNCHRONOUS;
    NoPause: a_stalled_stream_must_pause, eviction, NO_DEADLOCK;
    /// `Pause` may follow `Go` although a packet is ready.
    PauseAtOnce: a_ready_packet_must_leave_before_a_pause, handle_reuse, NO_LIVELOCK;
    /// A send that is resumed starts from its first packet.
    ResumeFromTheStart: a_spilled_send_must_go_on_where_it_stopped, spilling, INTACT;
    /// A `Claim` never gives its buffer back.
    KeepBuffer: a_claim_must_free_its_buffer, overflow, NO_LEAK;
    NoSpill: a_held_send_must_give_up_its_lane, spilling, NO_DEADLOCK;
    /// New sends wait in software from the refusal on, instead of from the `Retry`.
    WaitBehindRefusal: a_refusal_must_not_hold_up_newer_sends, managed_refusal, NO_DEADLOCK;
    ForgetEarlyWake: an_early_wake_must_be_remembered, spilling, NO_DEADLOCK;
    ForgetEarlyRetry: an_early_retry_must_be_remembered, managed_refusal, NO_DEADLOCK;
    /// `settled` looks only at the lanes.
    SettledIgnoresQueue: a_reissue_must_wait_for_queued_sends, managed_order, NO_OVERTAKING;
    WithdrawWhileWaking: a_waking_lane_must_not_be_withdrawn, eviction, NO_DEADLOCK;
    ForgetEarlyKnock: an_early_knock_must_be_remembered, eviction, NO_DEADLOCK;
    WithdrawOldest: only_the_newest_receive_may_be_withdrawn, withdrawal, POSTED_ORDER;
    TakeWhileWithdrawing: a_take_must_wait_for_a_withdrawal, withdrawal, POSTED_ORDER;
    PostWhileTaking: a_post_must_wait_for_a_take, overflow, POSTED_ORDER;
    PostWhileWithdrawing: a_post_must_wait_for_a_withdrawal, withdrawal, POSTED_ORDER;
    /// A receive may return to the lane that was emptied for a claim.
    PromoteBeforeClaim: a_claim_must_come_before_a_promotion, overflow, NO_LIVELOCK;
}
