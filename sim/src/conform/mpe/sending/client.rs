//! Gives the engine commands and words, and judges what it tells its client of them.

use rankwire_protocol::codes::Outcome;
use rankwire_protocol::words::length;
use rankwire_protocol::{PACKET_WORDS, Rank};

use super::{Context, Flags, Link, PACKET, Place, Sending, Spill};
use crate::conform::{one_in, word_of};
use crate::monitor::{Fault, breach, require};

impl Sending {
    /// The next command, if one is due. New sends go in the script's order.
    pub(in super::super) fn command(&mut self, cx: &mut Context) -> Option<[u32; 9]> {
        let mut blocked = false;
        let index = self.sends.iter().position(|it| match it.place {
            Place::Spilled => it.noticed,
            Place::Queued if !blocked => {
                blocked = true;
                cx.clock.has_come(it.send.message.at) && !self.peers[&it.send.message.peer].retrying
            }
            _ => false,
        })?;
        let first = cx.rng.usize(..self.lanes.len());
        let mut lanes = (first..self.lanes.len()).chain(0..first);
        let free = lanes.find(|&lane| self.lanes[lane].is_none());
        let lane = free.or(self.sends[index].send.pushy.then_some(first))?;

        let resume = self.sends[index].place == Place::Spilled;
        let restart = !resume && std::mem::take(&mut self.peer(index).restarts);
        let it = &mut self.sends[index];
        (it.place, it.noticed, it.may_spill) = (Place::Commanding(lane), false, false);
        it.given = it.drained * PACKET_WORDS as usize;
        self.commanding = Some(index);
        let (message, managed) = (&it.send.message, it.send.managed);
        // Only a managed send has the last two flags.
        let [restart, resume] =
            [restart, resume].map(|flag| if managed { flag } else { cx.rng.bool() });
        Some([
            lane as u32,
            message.peer.get(),
            message.key.emit(),
            message
                .declared
                .unwrap_or(length::UNKNOWN.flag(true) | cx.rng.u32(..600)),
            message.handle.into(),
            message.synchronous.into(),
            managed.into(),
            restart.into(),
            resume.into(),
        ])
    }

    pub(in super::super) fn commanded(
        &mut self,
        lane: usize,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let index = self.commanding.take().expect("a command was on offer");
        let free = self.lanes[lane].replace(index).is_none();
        require!(
            cx.monitor.coverage,
            SendLanes,
            free,
            "lane {lane} takes a command while in use"
        );
        (self.sends[index].place, self.sends[index].commanded) =
            (Place::Lane(lane), cx.clock.cycle);
        Ok(())
    }

    /// The next word, of any send that has one.
    pub(in super::super) fn word(&mut self, cx: &mut Context) -> Option<[u32; 4]> {
        let mut candidates: Vec<_> = self
            .lanes
            .iter()
            .flatten()
            .copied()
            .chain(self.commanding)
            .collect();
        if one_in(&mut cx.rng, 8) {
            cx.rng.shuffle(&mut candidates);
        } else if let Some(place) = candidates.iter().position(|&index| index == self.feeding) {
            candidates.swap(0, place);
        }
        let (index, lane) = candidates.into_iter().find_map(|index| {
            let it = &self.sends[index];
            let lane = match it.place {
                Place::Lane(lane) => lane,
                // Its word must not stand in the way of those that free its lane.
                Place::Commanding(lane)
                    if self.lanes[lane].is_none_or(|other| self.sends[other].is_given()) =>
                {
                    lane
                }
                _ => return None,
            };
            let heedless =
                !it.send.managed && (it.send.pushy || it.send.message.peer.get() >= self.ranks);
            let wanted = !it.is_given() && (heedless || !it.is_brimming());
            (wanted && cx.clock.has_come(it.stalled)).then_some((index, lane))
        })?;
        let it = &mut self.sends[index];
        let message = &mut it.send.message;
        if message
            .stalls
            .pop_if(|bytes| *bytes <= 4 * it.given)
            .is_some()
        {
            it.stalled = cx.clock.after(message.delay, &mut cx.rng);
            cx.clock.timing = true;
            return None;
        }
        self.feeding = index;
        let (data, keep) = word_of(&message.bytes[4 * it.given..], cx.rng.u32(..));
        Some([
            data,
            keep.into(),
            (it.given + 1 == it.words()).into(),
            lane as u32,
        ])
    }

    pub(in super::super) fn fed(
        &mut self,
        lane: usize,
        taken: bool,
        flags: Flags,
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let (it, seen) = (&mut self.sends[self.feeding], &mut cx.monitor.coverage);
        let room = flags.room >> lane & 1 == 1;
        if !taken {
            require!(
                seen,
                SendLanes,
                !room,
                "lane {lane} has room, but takes no word"
            );
            return Ok(());
        }
        require!(
            seen,
            SendLanes,
            it.place == Place::Lane(lane),
            "lane {lane} takes a word before its command"
        );
        require!(
            seen,
            SendLanes,
            room || it.commanded == cx.clock.cycle,
            "lane {lane} takes a word without `send_room`"
        );
        (it.given, it.fed) = (it.given + 1, cx.clock.cycle);
        Ok(())
    }

    /// A status is first offered.
    pub(in super::super) fn status(
        &mut self,
        [lane, code]: [u32; 2],
        cx: &mut Context,
    ) -> Result<(), Fault> {
        let Some(&Some(index)) = self.lanes.get(lane as usize) else {
            breach!(SendStatus, "lane {lane} has no send");
        };
        let (it, seen) = (&self.sends[index], &mut cx.monitor.coverage);
        let (link, managed) = (it.link, it.send.managed);
        let outcome = Outcome::from_code(code).unwrap_or(Outcome::None);
        let wrong = || {
            format!(
                "lane {lane} says {outcome:?} of a send that is {link:?}, after {} of its {} words",
                it.given,
                it.words()
            )
        };
        match outcome {
            Outcome::Refused => require!(
                seen,
                Managed,
                managed && link == Link::Refused && it.is_brimming(),
                "{}",
                wrong()
            ),
            Outcome::Spilled => {
                let held = matches!(link, Link::Held(_)) && it.may_spill;
                require!(
                    seen,
                    Managed,
                    managed && held && it.is_brimming(),
                    "{}",
                    wrong()
                );
            }
            Outcome::BadRank => {
                let ended = it.is_given() || (managed && it.is_brimming());
                require!(
                    seen,
                    SendStatus,
                    it.send.message.peer.get() >= self.ranks && ended,
                    "{}",
                    wrong()
                );
            }
            _ => {
                // Its `Last` may still be on the way out.
                let complete = matches!(link, Link::Complete | Link::Streaming { .. });
                require!(
                    seen,
                    SendStatus,
                    outcome == Outcome::Sent && complete && it.is_given(),
                    "{}",
                    wrong()
                );
            }
        }
        Ok(())
    }

    /// That status is taken.
    pub(in super::super) fn retire(&mut self, [lane, code]: [u32; 2]) {
        if let Some(index) = self.lanes[lane as usize].take() {
            self.sends[index].place = match Outcome::from_code(code) {
                Some(Outcome::Refused) => Place::Refused,
                Some(Outcome::Spilled) => Place::Spilled,
                _ => Place::Finished,
            };
        }
    }

    /// Takes one cycle's flags, before its transfers.
    pub(in super::super) fn watch(&mut self, flags: Flags, cx: &mut Context) -> Result<(), Fault> {
        let (mut used, mut asking) = (0, false);
        for (lane, index) in self.lanes.iter().enumerate() {
            let Some(it) = index.map(|index| &mut self.sends[index]) else {
                continue;
            };
            used |= 1 << lane;
            asking |= matches!(it.link, Link::New | Link::Offered { .. })
                && it.send.message.peer.get() < self.ranks;
            it.may_spill |= self.spill;
            if flags.drained >> lane & 1 == 1 {
                it.drained += 1;
                let fits =
                    it.drained * PACKET <= 4 * it.given && it.drained <= it.delivered / PACKET + 2;
                require!(
                    cx.monitor.coverage,
                    SendLanes,
                    fits,
                    "`send_drained` pulses for lane {lane}, which no packet leaves"
                );
            }
        }
        if (flags.room | flags.drained) & !used != 0 {
            breach!(SendLanes, "`send_room` or `send_drained` names a free lane");
        }
        if asking {
            require!(
                cx.monitor.coverage,
                Flags,
                !flags.settled,
                "`settled` is high, but a send is unanswered"
            );
        }
        self.take_notices(flags, cx)?;
        if flags.settled && flags.retry.is_none() && self.commanding.is_none() {
            for (rank, peer) in self.peers.iter_mut().filter(|(_, peer)| peer.retrying) {
                (peer.retrying, peer.restarts) = (false, true);
                let own = self
                    .sends
                    .iter_mut()
                    .filter(|it| it.send.message.peer == *rank);
                own.filter(|it| it.place == Place::Refused)
                    .for_each(|it| it.place = Place::Queued);
                cx.clock.timing = true;
            }
        }
        if self.spilling == Spill::Sometimes && !flags.at_rest && one_in(&mut cx.rng, 12) {
            self.spill = !self.spill;
        }
        Ok(())
    }

    fn take_notices(&mut self, flags: Flags, cx: &mut Context) -> Result<(), Fault> {
        if let Some(subject) = flags.wake {
            let Some(place) = self
                .wakes
                .iter()
                .position(|wake| u32::from(wake.0) == subject)
            else {
                breach!(
                    Managed,
                    "`notice_wake` names handle {subject}, for which no `Wake` came"
                );
            };
            self.wakes.remove(place);
            let named = self
                .sends
                .iter_mut()
                .filter(|it| u32::from(it.send.message.handle) == subject);
            named.for_each(|it| it.noticed = true);
        }
        if let Some(subject) = flags.retry {
            let peer = Rank::new(subject).and_then(|rank| self.peers.get_mut(&rank));
            let Some(peer) = peer.filter(|peer| peer.notices > 0) else {
                breach!(
                    Managed,
                    "`notice_retry` names rank {subject}, from which no `Retry` came"
                );
            };
            peer.notices -= 1;
            peer.retrying = self
                .sends
                .iter()
                .any(|it| it.send.managed && it.send.message.peer.get() == subject);
        }
        cx.clock.timing |= flags.wake.or(flags.retry).is_some();
        Ok(())
    }
}
