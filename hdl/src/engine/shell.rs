//! All that makes a kernel a rank: an MPE, and the client that drives it.
//!
//! Without a store, a word from the kernel reaches the MPE in the same cycle, and one from the MPE
//! reaches the kernel in the next. The inputs together move a word a cycle, and so do the outputs.

use super::receiver::Receiver;
use super::sender::Sender;
use super::{MAX_KERNEL_PORTS, MessageIn, MessageOut, ReceiveIn, ReceiveStatus, Store};
use crate::mpe::ports::{
    EnvelopeOut, Lanes, ReceiveCommandOut, ReceiveDataOut, SendCommandOut, SendDataOut,
    SendStatusOut,
};
use crate::mpe::{Mpe, MpeConfig};
use crate::prelude::*;
use crate::stream::{LinkIn, LinkOut};

/// The shape of a [`Shell`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ShellConfig {
    /// The kernel's inputs, at most [`MAX_KERNEL_PORTS`].
    pub inputs: usize,
    /// Its outputs, at most as many.
    pub outputs: usize,
    /// The bytes of the [`Store`] on each input and each output, if they have one.
    pub store: Option<usize>,
    /// The MPE. It gets more lanes if the kernel's ports need them.
    pub mpe: MpeConfig,
}

/// An engine tile without its kernel.
///
/// In a [steered](Self::steered) one, each message has its own pattern or destination. Its
/// `input_peers` and `output_peers` then say only which ports take turns: those of equal numbers.
#[derive(LogicBlock)]
pub struct Shell {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// This rank.
    pub rank: Signal<In, Bits<10>>,
    /// How many ranks there are.
    pub ranks: Signal<In, Bits<11>>,
    /// The rank from which each input receives. Like `rank`, it is constant after reset.
    pub input_peers: Vec<Signal<In, Bits<10>>>,
    /// The rank to which each output sends.
    pub output_peers: Vec<Signal<In, Bits<10>>>,
    /// If steered: each input's receives.
    pub receives: Vec<ReceiveIn>,
    /// If steered: the latest of them.
    pub statuses: Vec<ReceiveStatus>,
    /// If steered: where each output's message goes. It is read with the first word.
    pub destinations: Vec<Signal<In, Bits<10>>>,
    /// If steered: where each output's latest send went.
    pub latest: Vec<Signal<Out, Bits<10>>>,
    /// From the network.
    pub link_in: LinkIn,
    /// To the network.
    pub link_out: LinkOut,
    /// The kernel's inputs.
    pub to_kernel: Vec<MessageOut>,
    /// The kernel's outputs.
    pub from_kernel: Vec<MessageIn>,
    /// The inputs that have no word for the kernel.
    pub waiting_to_receive: Signal<Out, Lanes>,
    /// The outputs that need their peer before they can go on.
    pub waiting_to_send: Signal<Out, Lanes>,
    /// It is part way through a message, in either direction.
    pub busy: Signal<Out, Bit>,
    /// Nothing changes until an input does.
    pub at_rest: Signal<Out, Bit>,
    /// A pulse for each packet that breaks the wire format.
    pub malformed: Signal<Out, Bit>,
    /// A pulse: the kernel took the last word of a message at the last edge.
    pub delivered: Signal<Out, Bit>,
    /// Since reset, a send or a receive has named a rank that does not exist.
    pub bad_rank: Signal<Out, Bit>,
    mpe: Mpe,
    receiver: Receiver,
    sender: Sender,
    /// Each has a store for every port, or none.
    input_stores: Vec<Store>,
    output_stores: Vec<Store>,
    /// The destination of the message in each output's store, if steered.
    stored_for: Vec<Reg<Bits<10>>>,
    finished: Signal<Local, Lanes>,
    has_delivered: Reg<Bit>,
    has_strayed: Reg<Bit>,
    outcome: Outcomes,
}

impl Shell {
    /// A shell whose ports have fixed peers, and take any tag.
    pub fn new(config: &ShellConfig) -> Self {
        Self::of(config, false)
    }

    /// A shell that is told what to receive, and where to send.
    pub fn steered(config: &ShellConfig) -> Self {
        Self::of(config, true)
    }

    fn of(config: &ShellConfig, steered: bool) -> Self {
        let ShellConfig {
            inputs,
            outputs,
            store,
            ..
        } = *config;
        assert!(inputs.max(outputs) <= MAX_KERNEL_PORTS);
        let stores = |ports| (0..ports).filter_map(|_| store.map(Store::new)).collect();
        let [receives, sends] = [inputs, outputs].map(|ports| if steered { ports } else { 0 });
        Self {
            receives: vec![ReceiveIn::default(); receives],
            statuses: vec![ReceiveStatus::default(); receives],
            destinations: vec![Signal::default(); sends],
            latest: vec![Signal::default(); sends],
            stored_for: (0..sends)
                .filter_map(|_| store.map(|_| Reg::data()))
                .collect(),
            delivered: Signal::default(),
            bad_rank: Signal::default(),
            has_delivered: Reg::default(),
            has_strayed: Reg::default(),
            outcome: Outcomes::default(),
            clock: Signal::default(),
            rank: Signal::default(),
            ranks: Signal::default(),
            input_peers: vec![Signal::default(); inputs],
            output_peers: vec![Signal::default(); outputs],
            link_in: LinkIn::default(),
            link_out: LinkOut::default(),
            to_kernel: vec![MessageOut::default(); inputs],
            from_kernel: vec![MessageIn::default(); outputs],
            waiting_to_receive: Signal::default(),
            waiting_to_send: Signal::default(),
            busy: Signal::default(),
            at_rest: Signal::default(),
            malformed: Signal::default(),
            mpe: Mpe::new(&MpeConfig {
                lanes: config.mpe.lanes.max(inputs).max(outputs),
                ..config.mpe
            }),
            receiver: Receiver::new(inputs, steered),
            sender: Sender::new(outputs, steered),
            input_stores: stores(inputs),
            output_stores: stores(outputs),
            finished: Signal::default(),
        }
    }
}

impl Logic for Shell {
    verilog_module!("shell", "Makes a kernel a rank.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, has_delivered, has_strayed);
        clock!(self, clock, mpe, receiver, sender);
        self.mpe.rank.next = self.rank.val();
        self.mpe.ranks.next = self.ranks.val();
        LinkIn::link(&mut self.link_in, &mut self.mpe.link_in);
        LinkOut::link(&mut self.link_out, &mut self.mpe.link_out);
        self.malformed.next = self.mpe.malformed.val();
        self.busy.next = self.receiver.busy.val() || self.sender.busy.val();
        self.at_rest.next =
            self.mpe.at_rest.val() && self.receiver.at_rest.val() && self.sender.at_rest.val();

        ReceiveCommandOut::join(
            &mut self.receiver.command,
            &mut self.mpe.client.receive_command,
        );
        EnvelopeOut::join(&mut self.mpe.client.envelope, &mut self.receiver.envelope);
        ReceiveDataOut::join(&mut self.mpe.client.receive_data, &mut self.receiver.data);
        self.mpe.client.receive_want.next = self.receiver.want.val();
        for k in 0..self.input_stores.len() {
            self.input_stores[k].clock.next = self.clock.val();
            MessageOut::join(
                &mut self.receiver.messages[k],
                &mut self.input_stores[k].arriving,
            );
            MessageOut::link(&mut self.to_kernel[k], &mut self.input_stores[k].leaving);
            self.at_rest.next = self.at_rest.val() && self.input_stores[k].at_rest.val();
        }
        for k in self.input_stores.len()..self.to_kernel.len() {
            MessageOut::link(&mut self.to_kernel[k], &mut self.receiver.messages[k]);
        }
        self.finished.next = 0.into();
        self.waiting_to_receive.next = 0.into();
        for k in 0..self.to_kernel.len() {
            self.receiver.peers[k].next = self.input_peers[k].val();
            self.finished.next = self.finished.val().replace_bit(
                k,
                self.to_kernel[k].tvalid.val()
                    && self.to_kernel[k].tready.val()
                    && self.to_kernel[k].tlast.val(),
            );
            self.waiting_to_receive.next = self
                .waiting_to_receive
                .val()
                .replace_bit(k, !self.to_kernel[k].tvalid.val());
        }
        self.receiver.finished.next = self.finished.val();
        for k in 0..self.receives.len() {
            ReceiveIn::link(&mut self.receives[k], &mut self.receiver.receives[k]);
            ReceiveStatus::link(&mut self.statuses[k], &mut self.receiver.statuses[k]);
        }
        self.has_delivered.d.next = self.finished.val().any();
        self.delivered.next = self.has_delivered.q.val();
        self.at_rest.next = self.at_rest.val() && !self.has_delivered.q.val();

        SendCommandOut::join(&mut self.sender.command, &mut self.mpe.client.send_command);
        SendDataOut::join(&mut self.sender.data, &mut self.mpe.client.send_data);
        SendStatusOut::join(&mut self.mpe.client.send_status, &mut self.sender.status);
        self.sender.room.next = self.mpe.client.send_room.val();
        self.mpe.client.spill.next = false;
        self.waiting_to_send.next = self.sender.waiting.val();
        for k in 0..self.output_stores.len() {
            self.output_stores[k].clock.next = self.clock.val();
            MessageIn::link(
                &mut self.from_kernel[k],
                &mut self.output_stores[k].arriving,
            );
            MessageOut::join(
                &mut self.output_stores[k].leaving,
                &mut self.sender.messages[k],
            );
            self.busy.next = self.busy.val() || self.output_stores[k].busy.val();
            self.at_rest.next = self.at_rest.val() && self.output_stores[k].at_rest.val();
        }
        for k in self.output_stores.len()..self.from_kernel.len() {
            MessageIn::link(&mut self.from_kernel[k], &mut self.sender.messages[k]);
        }
        for k in 0..self.from_kernel.len() {
            self.sender.peers[k].next = self.output_peers[k].val();
        }
        for k in 0..self.destinations.len() {
            self.sender.destinations[k].next = self.destinations[k].val();
            self.latest[k].next = self.sender.latest[k].val();
        }
        for k in 0..self.stored_for.len() {
            self.stored_for[k].clock.next = self.clock.val();
            self.stored_for[k].d.next = self.stored_for[k].q.val();
            if self.from_kernel[k].tvalid.val() && !self.output_stores[k].busy.val() {
                self.stored_for[k].d.next = self.destinations[k].val();
            }
            self.sender.destinations[k].next = self.stored_for[k].q.val();
        }

        if (self.mpe.client.send_status.tvalid.val()
            && self.mpe.client.send_status.outcome.val() == self.outcome.bad_rank.val())
            || (self.mpe.client.receive_data.tvalid.val()
                && self.mpe.client.receive_data.tlast.val()
                && self.mpe.client.receive_data.outcome.val() == self.outcome.bad_rank.val())
        {
            self.has_strayed.d.next = true;
        }
        self.bad_rank.next = self.has_strayed.q.val();
    }
}
