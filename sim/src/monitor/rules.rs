//! The numbered rules of `docs/protocol.md`, and a count of how often each was exercised.

use std::fmt;

macro_rules! rules {
    ($($name:ident $number:literal $summary:literal)*) => {
        /// A rule of the protocol manual. It prints as its number there.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum Rule {
            $(#[doc = $summary] $name,)*
        }

        impl Rule {
            /// Every rule, in the manual's order.
            pub const ALL: &[Self] = &[$(Self::$name),*];

            /// Its number in the manual, such as `M4`.
            pub const fn number(self) -> &'static str {
                match self {
                    $(Self::$name => $number,)*
                }
            }

            /// What it says, in a line.
            pub const fn summary(self) -> &'static str {
                match self {
                    $(Self::$name => $summary,)*
                }
            }
        }
    };
}

rules! {
    ValidHolds "S1" "a word is offered until it is taken"
    WordHolds "S2" "a word does not change while it waits"
    ValidFirst "S3" "a word is offered without waiting for tready"
    WholePackets "L1" "a packet starts only when it can finish"
    TakesReplies "L2" "every reply is consumed"
    TakesRequests "L3" "every request is consumed"
    KnownKind "P1" "a packet has this version, and a kind of its channel"
    PacketLength "P2" "a packet is as long as its header says"
    SpareBits "P3" "other bits are zero"
    Addressed "P4" "a packet names its maker, and a rank that exists"
    OfferOrder "M1" "messages are offered as sent, and in that order"
    Eager "M2" "a whole message that fits a packet is eager"
    Reserved "M3" "a lane and a handle serve one message at a time"
    OneAnswer "M4" "each offer and resume gets one answer, in order"
    RightAnswer "M5" "an offer's answer is the first that applies"
    Matching "M6" "the oldest receive and the oldest envelope match"
    Window "M7" "Go gives a free lane, and credit stays within 1 to 15"
    Credit "M8" "payload is the message's, and spends credit"
    Granting "M9" "grants go to the stream's lane, as room comes free"
    Pausing "M10" "a stalled stream pauses, and only a stalled one"
    Resuming "M11" "only a held or paused message resumes, when it has a packet or a Wake"
    ResumeAnswer "M12" "a resume gets Go if its lane has room, and else Held and then Wake"
    SourceStates "M13" "a skipped source's offers are not kept, and a closed one's are refused"
    Retrying "M14" "Retry goes to every skipped source, and to no other"
    Restarting "M15" "refused messages are offered again in order, the first with RESTART"
    Ignored "X1" "a malformed packet is consumed and ignored"
    Misshapen "X2" "excess is dropped, and a short packet ends its message"
    RmaLength "R1" "a put or a get moves what its offsets say"
    RmaAnswer "R2" "each put and get has one answer, at its lane"
    RmaLane "R3" "a lane has one unanswered put or get"
    SendLanes "C1" "a send lane takes one command, and words while it has room"
    SendStatus "C2" "a send ends with one true status"
    Managed "C3" "a managed send is handed back, and notices are passed on"
    Envelopes "C4" "a match's envelope is offered before its payload"
    Delivery "C5" "a receive gets its message's bytes, up to its capacity"
    Wanted "C6" "words come from the lanes that are wanted"
    Spilling "C7" "Take, Claim and Withdraw move messages out and back"
    Flags "C8" "settled, unexpected, crowded and malformed tell the truth"
    Rest "C9" "at rest, nothing changes until an input does"
    Reset "C10" "one cycle of reset forgets everything"
    Keep "K1" "only a last word lacks bytes, and it has the lowest"
    Declared "K2" "an output's declared length is its message's"
    Labelled "K3" "an input shows one length, tag and source throughout a message"
    Sound "K4" "a kernel names ranks that exist, and raises no error"
    Idle "K5" "while idle, nothing changes until an input does"
    KernelReset "K6" "after one cycle of reset, a kernel acts as a new one"
    Patient "K7" "gaps and back-pressure do not stop a kernel for good"
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.number())
    }
}

/// How often each rule has been put to the test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Coverage([u64; Rule::ALL.len()]);

impl Default for Coverage {
    fn default() -> Self {
        Self([0; Rule::ALL.len()])
    }
}

impl Coverage {
    /// How often `rule` was.
    pub fn of(&self, rule: Rule) -> u64 {
        self.0[rule as usize]
    }

    /// Adds another's counts.
    pub fn add(&mut self, other: &Self) {
        for (count, more) in self.0.iter_mut().zip(other.0) {
            *count += more;
        }
    }

    /// Counts one test of `rule`.
    #[inline]
    pub(crate) fn note(&mut self, rule: Rule) {
        self.0[rule as usize] += 1;
    }
}

/// A broken rule, before it is known where and when.
#[derive(Debug)]
pub(crate) struct Fault {
    pub(crate) rule: Rule,
    pub(crate) what: String,
}

/// Counts a test of a rule, and returns a [`Fault`] with the formatted text unless it holds.
macro_rules! require {
    ($coverage:expr, $rule:ident, $holds:expr, $($what:tt)+) => {{
        let holds: bool = $holds;
        $coverage.note($crate::monitor::Rule::$rule);
        if !holds {
            $crate::monitor::breach!($rule, $($what)+);
        }
    }};
}
pub(crate) use require;

/// Returns a [`Fault`] with the formatted text.
macro_rules! breach {
    ($rule:ident, $($what:tt)+) => {
        return Err($crate::monitor::Fault {
            rule: $crate::monitor::Rule::$rule,
            what: format!($($what)+),
        })
    };
}
pub(crate) use breach;
