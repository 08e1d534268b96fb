//! A plan, and its file.

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::script::Call;

const VERSION: u32 = 1;

/// Buffers and barriers for one program. Each list has an entry for each rank. It serialises as its file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Plan {
    #[serde(default)]
    pub(crate) version: u32,
    /// It is proved that the program cannot deadlock even with no buffer.
    #[serde(default)]
    pub safe_without_buffers: bool,
    /// The most messages that any schedule can leave waiting.
    #[serde(default)]
    pub delay_free: Vec<u32>,
    /// The buffers to give.
    pub buffers: Vec<u32>,
    /// The bytes that each must hold. If this is empty, the system's own limits stay.
    #[serde(default)]
    pub eager: Vec<u32>,
    /// How many of the rank's events come before each barrier.
    #[serde(default)]
    pub barriers: Vec<Vec<u32>>,
    /// It is proved that the program cannot deadlock under this plan.
    #[serde(default)]
    pub guaranteed: bool,
    /// Otherwise, why not.
    #[serde(default)]
    pub caveats: Vec<String>,
    /// What each event starts.
    #[serde(default)]
    pub(crate) calls: Option<Vec<Vec<Vec<Call>>>>,
}

impl Plan {
    pub(crate) fn new(
        delay_free: Vec<u32>,
        buffers: Vec<u32>,
        eager: Vec<u32>,
        barriers: Vec<Vec<u32>>,
    ) -> Self {
        Self {
            version: VERSION,
            safe_without_buffers: false,
            delay_free,
            buffers,
            eager,
            barriers,
            guaranteed: false,
            caveats: Vec::new(),
            calls: None,
        }
    }

    /// Reads a plan's file, and checks that its parts agree.
    pub fn parse(text: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<u32>,
        }
        let text = text.trim_start_matches('\u{feff}');
        let malformed =
            |error: serde_json::Error| Error::new(None, format!("this is no plan: {error}"));
        let Versioned { version } = serde_json::from_str(text).map_err(malformed)?;
        if let Some(newer) = version.filter(|&version| version > VERSION) {
            let cause =
                format!("the plan is of version {newer}, and this release reads up to {VERSION}");
            return Err(Error::new(None, cause));
        }
        let mut plan: Self = serde_json::from_str(text).map_err(malformed)?;
        if plan.barriers.is_empty() {
            plan.barriers = vec![Vec::new(); plan.buffers.len()];
        }
        plan.fault()
            .map_or(Ok(plan), |cause| Err(Error::new(None, cause)))
    }

    fn fault(&self) -> Option<&'static str> {
        let ranks = self.buffers.len();
        let eager = Some(self.eager.len()).filter(|&length| length > 0);
        let lengths = [
            Some(self.barriers.len()),
            eager,
            self.calls.as_ref().map(Vec::len),
        ];
        let is_beyond = |(barriers, events): (&Vec<u32>, &Vec<_>)| {
            barriers
                .last()
                .is_some_and(|&last| last as usize > events.len())
        };
        let mut calls = self.calls.iter().flatten().flatten().flatten();
        if lengths.into_iter().flatten().any(|length| length != ranks) {
            Some("its lists must have one entry for each rank")
        } else if self
            .barriers
            .array_windows()
            .any(|[one, next]| one.len() != next.len())
        {
            Some("every rank must have the same number of `barriers`")
        } else if !self.barriers.iter().all(|barriers| barriers.is_sorted()) {
            Some("a rank's `barriers` must be in order")
        } else if self
            .barriers
            .iter()
            .zip(self.calls.iter().flatten())
            .any(is_beyond)
        {
            Some("a barrier comes after more events than its rank has")
        } else if calls.any(|call| call.peer().is_some_and(|peer| peer >= ranks)) {
            Some("one of its `calls` names a rank that it does not have")
        } else {
            None
        }
    }
}
