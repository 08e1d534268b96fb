//! Memories with one write port and one read port, of a depth chosen at run time.
//!
//! The depth is a power of two, and only the address bits that it needs are used. Contents are
//! unknown until written, and reset leaves them alone.

use super::domain::Edge;
use crate::prelude::*;

/// A block RAM: `read_data` shows the word one cycle after `read_enable`, and holds it.
///
/// Reading a word in the cycle in which it is written gives an unknown value.
#[derive(LogicBlock)]
pub struct Ram<const WIDTH: usize, const ADDRESS: usize> {
    /// Clock; the reset is not used.
    pub clock: Signal<In, Domain>,
    /// Writes on this edge.
    pub write_enable: Signal<In, Bit>,
    /// Where to write.
    pub write_address: Signal<In, Bits<ADDRESS>>,
    /// What to write.
    pub write_data: Signal<In, Bits<WIDTH>>,
    /// Reads on this edge.
    pub read_enable: Signal<In, Bit>,
    /// Where to read.
    pub read_address: Signal<In, Bits<ADDRESS>>,
    /// The word last read.
    pub read_data: Signal<Out, Bits<WIDTH>>,
    _words: Words<WIDTH>,
    _edge: Edge,
}

impl<const WIDTH: usize, const ADDRESS: usize> Ram<WIDTH, ADDRESS> {
    /// A RAM of at least `depth` words.
    pub fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            write_enable: Signal::default(),
            write_address: Signal::default(),
            write_data: Signal::default(),
            read_enable: Signal::default(),
            read_address: Signal::default(),
            read_data: Signal::default(),
            _words: Words::new(depth, ADDRESS),
            _edge: Edge::default(),
        }
    }
}

/// A word for every address.
impl<const WIDTH: usize, const ADDRESS: usize> Default for Ram<WIDTH, ADDRESS> {
    fn default() -> Self {
        Self::new(1 << ADDRESS)
    }
}

impl<const WIDTH: usize, const ADDRESS: usize> Logic for Ram<WIDTH, ADDRESS> {
    verilog_module!("ram", "Block RAM with a registered read port.", |ram| ram
        ._words
        .shape());

    fn update(&mut self) {
        if self._edge.rose(self.clock.val()) {
            if self.read_enable.val() {
                self.read_data.next = *self._words.at(self.read_address.val());
            }
            if self.write_enable.val() {
                *self._words.at(self.write_address.val()) = self.write_data.val();
            }
        }
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let (storage, index) = self._words.verilog("no_rw_check, ram_style = \"block\"");
        Verilog::Custom(format!(
            "{storage}
reg [{top}:0] word;
always @(posedge clk) if (read_enable) word <= words[read_address{index}];
assign read_data = word;",
            top = WIDTH - 1
        ))
    }
}

/// A small RAM in logic cells: `read_data` follows `read_address` within the cycle.
#[derive(LogicBlock)]
pub struct LutRam<const WIDTH: usize, const ADDRESS: usize> {
    /// Clock; the reset is not used.
    pub clock: Signal<In, Domain>,
    /// Writes on this edge.
    pub write_enable: Signal<In, Bit>,
    /// Where to write.
    pub write_address: Signal<In, Bits<ADDRESS>>,
    /// What to write.
    pub write_data: Signal<In, Bits<WIDTH>>,
    /// Where to read.
    pub read_address: Signal<In, Bits<ADDRESS>>,
    /// The word there.
    pub read_data: Signal<Out, Bits<WIDTH>>,
    _words: Words<WIDTH>,
    _edge: Edge,
}

impl<const WIDTH: usize, const ADDRESS: usize> LutRam<WIDTH, ADDRESS> {
    /// A RAM of at least `depth` words.
    pub fn new(depth: usize) -> Self {
        Self {
            clock: Signal::default(),
            write_enable: Signal::default(),
            write_address: Signal::default(),
            write_data: Signal::default(),
            read_address: Signal::default(),
            read_data: Signal::default(),
            _words: Words::new(depth, ADDRESS),
            _edge: Edge::default(),
        }
    }
}

/// A word for every address.
impl<const WIDTH: usize, const ADDRESS: usize> Default for LutRam<WIDTH, ADDRESS> {
    fn default() -> Self {
        Self::new(1 << ADDRESS)
    }
}

impl<const WIDTH: usize, const ADDRESS: usize> Logic for LutRam<WIDTH, ADDRESS> {
    verilog_module!(
        "lut_ram",
        "Distributed RAM with a combinational read port.",
        |ram| ram._words.shape()
    );

    fn update(&mut self) {
        if self._edge.rose(self.clock.val()) && self.write_enable.val() {
            *self._words.at(self.write_address.val()) = self.write_data.val();
        }
        self.read_data.next = *self._words.at(self.read_address.val());
    }

    fn connect(&mut self) {
        self.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        let (storage, index) = self._words.verilog("ram_style = \"distributed\"");
        Verilog::Custom(format!(
            "{storage}\nassign read_data = words[read_address{index}];"
        ))
    }
}

/// The contents of a memory in rust-hdl's simulation.
struct Words<const WIDTH: usize> {
    words: Vec<Bits<WIDTH>>,
    port_bits: usize,
}

impl<const WIDTH: usize> Words<WIDTH> {
    fn new(depth: usize, port_bits: usize) -> Self {
        let depth = depth.max(2).next_power_of_two();
        assert!(
            clog2(depth) <= port_bits,
            "the address is too narrow for {depth} words"
        );
        Self {
            words: vec![Bits::default(); depth],
            port_bits,
        }
    }

    fn shape(&self) -> String {
        format!("{}x{WIDTH}", self.words.len())
    }

    fn at<const ADDRESS: usize>(&mut self, address: Bits<ADDRESS>) -> &mut Bits<WIDTH> {
        let index = address.index() % self.words.len();
        &mut self.words[index]
    }

    /// The array with its write port, and the part-select that makes an address an index.
    fn verilog(&self, attributes: &str) -> (String, String) {
        let used = clog2(self.words.len());
        let (index, spare) = match self.port_bits - used {
            0 => (String::new(), String::new()),
            _ => {
                let high = format!("[{}:{used}]", self.port_bits - 1);
                (
                    format!("[{}:0]", used - 1),
                    format!(", write_address{high}, read_address{high}"),
                )
            }
        };
        let storage = format!(
            "(* {attributes} *) reg [{top}:0] words [0:{last}];
wire unused = &{{1'b0, rst{spare}}};
always @(posedge clk) if (write_enable) words[write_address{index}] <= write_data;",
            top = WIDTH - 1,
            last = self.words.len() - 1
        );
        (storage, index)
    }
}
