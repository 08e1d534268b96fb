//! The bridge: all of a link's end that follows the system's clock, but for the pins.
//!
//! Every packet that enters one end leaves the other once, whole, and in its channel's order,
//! whatever is damaged or lost between them. A frame adds two words to its packet. No combinational
//! path leads from an input signal to an output signal.

use super::admission::Admission;
use super::checker::Checker;
use super::landing::Landing;
use super::replay::Replay;
use super::sealer::Sealer;
use super::warden::Warden;
use super::{BeatIn, BeatOut, BridgeConfig};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut, PacketOut};

/// Carries a link's two channels in frames, with credit, a CRC and retransmission.
#[derive(LogicBlock)]
pub struct Bridge {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// The packets for the other device.
    pub link_in: LinkIn,
    /// Those from it.
    pub link_out: LinkOut,
    /// The frames for the other device.
    pub sent: PacketOut,
    /// Those from it.
    pub received: BeatIn,
    /// It has sent again 64 times in vain, and goes on; or the other end was reset alone.
    pub dead: Signal<Out, Bit>,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,
    admission: Admission,
    replay: Replay,
    sealer: Sealer,
    warden: Warden,
    checker: Checker,
    requests: Landing,
    replies: Landing,
}

impl Bridge {
    /// Panics unless the latency and the width are among those that `config` allows.
    pub fn new(config: &BridgeConfig) -> Self {
        assert!(BridgeConfig::LATENCY.contains(&config.latency));
        assert!(BridgeConfig::WIDTHS.contains(&config.width));
        Self {
            clock: Signal::default(),
            link_in: LinkIn::default(),
            link_out: LinkOut::default(),
            sent: PacketOut::default(),
            received: BeatIn::default(),
            dead: Signal::default(),
            at_rest: Signal::default(),
            admission: Admission::new(config),
            replay: Replay::new(config),
            sealer: Sealer::new(),
            warden: Warden::new(config),
            checker: Checker::new(),
            requests: Landing::new(config),
            replies: Landing::new(config),
        }
    }
}

impl Logic for Bridge {
    verilog_module!("bridge", "Carries a link's packets to another device.");

    #[hdl_gen]
    fn update(&mut self) {
        clock!(
            self, clock, admission, replay, sealer, warden, checker, requests, replies
        );
        LinkIn::link(&mut self.link_in, &mut self.admission.link);
        self.admission.news.next = self.warden.news.val();
        self.admission.kept.next = self.replay.kept.val();
        BeatOut::join(&mut self.admission.admitted, &mut self.replay.admitted);
        self.replay.is_reply.next = self.admission.is_reply.val();
        self.replay.expected.next = self.warden.news.val().get_value_frame_expected();
        self.replay.joined.next = self.warden.joined.val();
        self.replay.go_back.next = self.warden.go_back.val();
        self.replay.status.next = self.warden.status.val();
        self.replay.urgent.next = self.warden.urgent.val();
        PacketOut::join(&mut self.replay.frames, &mut self.sealer.frames);
        PacketOut::link(&mut self.sent, &mut self.sealer.sealed);

        BeatIn::link(&mut self.received, &mut self.checker.frames);
        BeatOut::join(&mut self.checker.packet, &mut self.requests.arriving);
        BeatOut::join(&mut self.checker.packet, &mut self.replies.arriving);
        self.requests.selected.next = !self.checker.header.val().get_value_frame_channel();
        self.replies.selected.next = self.checker.header.val().get_value_frame_channel();
        self.requests.settle.next = self.checker.ended.val();
        self.replies.settle.next = self.checker.ended.val();
        self.requests.keep.next = self.warden.accepts.val();
        self.replies.keep.next = self.warden.accepts.val();
        PacketOut::link(&mut self.link_out.request, &mut self.requests.packets);
        PacketOut::link(&mut self.link_out.reply, &mut self.replies.packets);

        self.warden.sound.next = self.checker.sound.val();
        self.warden.header.next = self.checker.header.val();
        self.warden.carried.next = self.checker.carried.val();
        self.warden.overflowed.next =
            self.requests.overflowed.val() || self.replies.overflowed.val();
        self.warden.request_credit.next = self.requests.credit.val();
        self.warden.reply_credit.next = self.replies.credit.val();
        self.warden.told.next = self.replay.told.val();
        self.warden.awaiting.next = self.replay.awaiting.val();
        self.warden.released.next = self.replay.released.val();
        self.warden.starved.next = self.admission.starved.val();
        self.dead.next = self.warden.dead.val();
        self.at_rest.next = self.admission.idle.val()
            && self.replay.kept.val() == 0
            && self.sealer.idle.val()
            && self.warden.idle.val()
            && !self.checker.ended.val()
            && self.requests.empty.val()
            && self.replies.empty.val();
    }
}
