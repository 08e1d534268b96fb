//! What the ports of each block are for, in the few words that its sheet has room for.

/// A block's page in the manual, and a meaning for the ports whose names start in each way.
pub(super) struct Legend {
    pub(super) manual: &'static str,
    meanings: &'static [(&'static str, &'static str)],
}

impl Legend {
    /// The meaning that has the longest start of `port`'s name.
    pub(super) fn meaning(&self, port: &str) -> &'static str {
        let known = COMMON.iter().chain(self.meanings);
        let fitting = known.filter(|(start, _)| port.starts_with(start));
        let best = fitting.max_by_key(|(start, _)| start.len());
        best.map_or("", |(_, meaning)| meaning)
    }
}

#[rustfmt::skip]
const COMMON: &[(&str, &str)] = &[
    ("clk", "the clock; registers change on its rising edge"),
    ("rst", "synchronous reset, active high"),
    ("rank", "this rank, constant after reset"),
    ("ranks", "how many ranks there are, constant after reset"),
    ("memory_size", "the RAM's bytes, constant after reset"),
    ("link_in", "packets from the network, on two AXI4-Stream channels"),
    ("link_out", "packets to the network"),
    ("malformed", "a pulse for each packet that breaks the wire format"),
    ("at_rest", "nothing will change until an input does"),
];

#[rustfmt::skip]
pub(super) const MPE: Legend = Legend {
    manual: "docs/mpe.md",
    meanings: &[
        ("client_send_command", "stream: starts a send on a lane"),
        ("client_send_data", "stream: the payloads of sends"),
        ("client_send_status", "stream: ends a send, and frees its lane"),
        ("client_send_room", "the lanes that would take a word now"),
        ("client_send_drained", "a pulse for each packet that leaves a lane"),
        ("client_spill", "managed sends that are held give up their lanes; else tie low"),
        ("client_settled", "every send has been answered"),
        ("client_notice", "a Wake or a Retry came for a managed send"),
        ("client_receive_command", "stream: starts or withdraws a receive, or takes an envelope"),
        ("client_envelope", "stream: a match's envelope, before its payload"),
        ("client_receive_data", "stream: the payloads of receives"),
        ("client_receive_want", "the lanes whose words the client wants"),
        ("client_knock", "a pulse: a paused message wants to go on"),
        ("client_unexpected", "the table holds an envelope"),
        ("client_crowded", "it holds one, and is full or has refused a sender"),
    ],
};

#[rustfmt::skip]
pub(super) const MPE_DMA: Legend = Legend {
    manual: "docs/dma.md",
    meanings: &[
        ("io", "the processor's access to the registers; read data comes a cycle later"),
        ("interrupt", "an enabled bit of the status is high"),
        ("console_ready", "shown in the status bit of that name"),
        ("source", "reads the RAM for sends, by word address"),
        ("sink", "writes the RAM for receives, by word address"),
        ("mpe", "each joins the MPE's client_ port of the same name"),
    ],
};

#[rustfmt::skip]
pub(super) const MPE_AXI: Legend = Legend {
    manual: "docs/axi.md",
    meanings: &[
        ("memory_base", "the RAM's address on m_axi, a multiple of 4 KiB, constant after reset"),
        ("s_axil", "AXI4-Lite: the registers"),
        ("m_axi", "AXI4: reads and writes the RAM"),
        ("irq", "a level: an enabled bit of the status is high"),
    ],
};

#[rustfmt::skip]
pub(super) const ROUTER: Legend = Legend {
    manual: "docs/network.md",
    meanings: &[
        ("inputs", "the link from each rank, of two AXI4-Stream channels"),
        ("outputs", "the link to each rank"),
    ],
};

#[rustfmt::skip]
pub(super) const CORE: Legend = Legend {
    manual: "docs/processor.md",
    meanings: &[
        ("cycles", "what the cycle and time CSRs read"),
        ("interrupt", "the external interrupt, as a level from a register"),
        ("asleep", "it is in wfi, and nothing changes until interrupt does"),
        ("ram_fetch", "fetches by word address; the word is due in the next cycle"),
        ("ram_data", "asks for a load or a store, by word address"),
        ("ram_store", "the bytes to store; a load has no strobe set"),
        ("ram_load", "the word loaded, in the cycle after the handshake"),
        ("io", "registers in the top 2 KiB; read data is due in the next cycle"),
        ("retired", "each instruction that retires; may be left open"),
    ],
};

#[rustfmt::skip]
pub(super) const ADDER: Legend = Legend {
    manual: "docs/engines.md",
    meanings: &[
        ("inputs", "the two vectors, as AXI4-Streams with a length and a tag"),
        ("outputs", "a copy of the sum on each"),
        ("idle", "nothing will change until an input does"),
    ],
};
