//! The MPE's two halves, joined to its link and its client.

use super::MpeConfig;
use super::ports::{
    EnvelopeOut, MpeServer, ReceiveCommandIn, ReceiveDataOut, SendCommandIn, SendDataIn,
    SendStatusOut,
};
use super::receive::Receiver;
use super::send::Sender;
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut, PacketIn, PacketOut};

/// The message-passing engine: packetises, matches and does flow control for one rank.
///
/// No output of its link depends on an input in the same cycle.
#[derive(LogicBlock, Default)]
pub struct Mpe {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// This rank, constant after reset.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are, constant after reset.
    pub ranks: Signal<In, Bits<11>>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// To a DMA, or a kernel's shell.
    pub client: MpeServer,
    /// Nothing will change until an input does.
    pub at_rest: Signal<Out, Bit>,
    /// Pulses for each packet that breaks the format.
    pub malformed: Signal<Out, Bit>,
    sender: Sender,
    receiver: Receiver,
    busy: Signal<Local, Bit>,
    /// Which of the last cycles were busy. A reply takes that long to become a packet.
    stirred: Reg<Bits<4>>,
    offended: Reg<Bit>,
}

impl Mpe {
    /// An MPE with tables of these sizes.
    pub fn new(config: &MpeConfig) -> Self {
        assert!(config.is_valid(), "{config:?} is out of range");
        Self {
            sender: Sender::new(config.lanes),
            receiver: Receiver::new(config),
            ..Self::default()
        }
    }
}

impl Logic for Mpe {
    verilog_module!(
        "mpe",
        "The message-passing engine: packetises, matches and does flow control for one rank."
    );

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, stirred, offended);
        clock!(self, clock, sender, receiver);

        self.sender.rank.next = self.rank.val();
        self.sender.ranks.next = self.ranks.val();
        PacketOut::link(&mut self.link_out.request, &mut self.sender.requests);
        PacketIn::link(&mut self.link_in.reply, &mut self.sender.replies);
        SendCommandIn::link(&mut self.client.send_command, &mut self.sender.command);
        SendDataIn::link(&mut self.client.send_data, &mut self.sender.data);
        SendStatusOut::link(&mut self.client.send_status, &mut self.sender.status);
        self.sender.spill.next = self.client.spill.val();
        self.client.send_room.next = self.sender.room.val();
        self.client.send_drained.next = self.sender.drained.val();
        self.client.settled.next = self.sender.settled.val();
        self.client.notice_wake.next = self.sender.notice_wake.val();
        self.client.notice_retry.next = self.sender.notice_retry.val();
        self.client.notice_subject.next = self.sender.notice_subject.val();

        self.receiver.rank.next = self.rank.val();
        self.receiver.ranks.next = self.ranks.val();
        PacketIn::link(&mut self.link_in.request, &mut self.receiver.requests);
        PacketOut::link(&mut self.link_out.reply, &mut self.receiver.replies);
        ReceiveCommandIn::link(&mut self.client.receive_command, &mut self.receiver.command);
        EnvelopeOut::link(&mut self.client.envelope, &mut self.receiver.envelope);
        ReceiveDataOut::link(&mut self.client.receive_data, &mut self.receiver.data);
        self.receiver.want.next = self.client.receive_want.val();
        self.client.knock.next = self.receiver.knock.val();
        self.client.unexpected.next = self.receiver.unexpected.val();
        self.client.crowded.next = self.receiver.crowded.val();

        self.offended.d.next = self.sender.malformed.val() || self.receiver.malformed.val();
        self.malformed.next = self.offended.q.val();

        self.busy.next = self.sender.busy.val() || self.receiver.busy.val();
        self.stirred.d.next = (self.stirred.q.val() << 1).replace_bit(
            0,
            self.busy.val() || self.link_in.request.tvalid.val() || self.link_in.reply.tvalid.val(),
        );
        self.at_rest.next = !self.busy.val() && !self.stirred.q.val().any();
    }
}
