//! The rules of a rank's answers, as far as its link shows them.
//!
//! Replies to one rank leave in the order of their decisions, so a source's state is followed by
//! the replies, however long those wait.

use std::collections::{BTreeMap, VecDeque};

use rankwire_protocol::Rank;
use rankwire_protocol::packet::{Body, Header, Offer};
use rankwire_protocol::words::window;

use super::{Coverage, Fault, LANES, breach, require};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum State {
    #[default]
    Open,
    Skipped,
    Closed,
}

#[derive(Debug, Default)]
struct Source {
    state: State,
    /// The lanes that await an answer, each with its offer unless it resumes.
    asking: VecDeque<(u8, Option<Offer>)>,
    /// Which of its lanes were last answered with `Go`.
    going: [bool; LANES],
}

#[derive(Clone, Copy, Debug)]
struct Stream {
    source: Rank,
    remote: u8,
    credit: u32,
}

#[derive(Debug, Default)]
pub(super) struct Receiver {
    sources: BTreeMap<Rank, Source>,
    lanes: [Option<Stream>; LANES],
}

impl Receiver {
    /// The rank takes this request's header.
    pub(super) fn hears(&mut self, header: Header) {
        let offer = match header.body {
            Body::Offer(offer) => Some(offer),
            Body::Resume { .. } => None,
            body => {
                let lane = &mut self.lanes[usize::from(header.lane)];
                match lane.as_mut().filter(|it| it.source == header.source) {
                    Some(_) if body == Body::Pause => *lane = None,
                    Some(stream) if stream.credit == 0 => {}
                    Some(stream) if body == Body::Data => stream.credit -= 1,
                    Some(_) => *lane = None,
                    None => {}
                }
                return;
            }
        };
        let source = self.sources.entry(header.source).or_default();
        source.asking.push_back((header.lane, offer));
    }

    /// That `Data` was short, which ends its message.
    pub(super) fn cut(&mut self, header: Header) {
        self.lanes[usize::from(header.lane)].take_if(|it| it.source == header.source);
    }

    /// The rank sends this reply.
    pub(super) fn replies(&mut self, header: Header, seen: &mut Coverage) -> Result<(), Fault> {
        let (peer, remote) = (header.destination, header.lane);
        let source = self.sources.entry(peer).or_default();
        match header.body {
            Body::Wake { .. } => {}
            Body::Retry => {
                let state = std::mem::replace(&mut source.state, State::Closed);
                require!(
                    seen,
                    Retrying,
                    state == State::Skipped,
                    "that source is not skipped"
                );
            }
            Body::Grant => {
                let going = source.going[usize::from(remote)];
                require!(
                    seen,
                    Granting,
                    going,
                    "that lane's latest answer was not Go"
                );
                let mut streams = self.lanes.iter_mut().flatten();
                if let Some(stream) = streams.find(|it| (it.source, it.remote) == (peer, remote)) {
                    stream.credit += 1;
                    let credit = stream.credit;
                    require!(
                        seen,
                        Window,
                        credit <= window::PACKETS.max(),
                        "it makes {credit} packets of credit"
                    );
                }
            }
            answer => {
                source.answer(remote, answer, seen)?;
                if let Body::Go { lane, packets } = answer {
                    let stream = Stream {
                        source: peer,
                        remote,
                        credit: packets.into(),
                    };
                    let earlier = self.lanes[usize::from(lane)].replace(stream);
                    require!(
                        seen,
                        Window,
                        earlier.is_none(),
                        "that receive lane is streaming"
                    );
                    require!(seen, Window, packets > 0, "it gives no credit");
                }
            }
        }
        Ok(())
    }

    pub(super) fn rests(&self) -> Result<(), Fault> {
        for (rank, source) in &self.sources {
            if let Some((lane, _)) = source.asking.front() {
                breach!(OneAnswer, "rank {rank}'s lane {lane} is never answered");
            }
        }
        Ok(())
    }
}

impl Source {
    fn answer(&mut self, remote: u8, answer: Body, seen: &mut Coverage) -> Result<(), Fault> {
        let Some((lane, offer)) = self.asking.pop_front() else {
            breach!(OneAnswer, "that rank awaits no answer");
        };
        require!(
            seen,
            OneAnswer,
            lane == remote,
            "the answer that is due is lane {lane}'s"
        );
        let go = matches!(answer, Body::Go { .. });
        self.going[usize::from(lane)] = go;
        let Some(offer) = offer else {
            require!(
                seen,
                ResumeAnswer,
                go || answer == Body::Held,
                "it answers a Resume"
            );
            return Ok(());
        };
        if offer.eager {
            require!(seen, RightAnswer, !go, "the offer was eager");
        } else {
            require!(
                seen,
                RightAnswer,
                answer != Body::Done,
                "the offer was not eager"
            );
        }
        if offer.restart {
            self.state = State::Open;
        }
        match self.state {
            State::Closed => require!(
                seen,
                SourceStates,
                answer == Body::Refused,
                "the source is closed"
            ),
            State::Skipped => require!(
                seen,
                SourceStates,
                answer != Body::Held,
                "the source is skipped"
            ),
            State::Open if answer == Body::Refused => self.state = State::Skipped,
            State::Open => {}
        }
        Ok(())
    }
}
