//! A simulator's hold on one stream: it reports what passes, and can delay it. Verilator only.
//!
//! Only the handshake goes through a tap, and with jitter off it goes straight through. With jitter
//! on, a gate is shut until a word is offered, opens at an edge that the simulator allows, and stays
//! open until that word is taken. So both sides keep the rules of AXI4-Stream, and an idle tap
//! holds nothing that depends on the time.

use rankwire_protocol::codes::TilePort;

use crate::prelude::*;

/// Reports a stream as its tile or its kernel sees it. A field that the stream lacks is zero.
#[derive(LogicBlock, Default)]
pub struct Tap {
    /// The stream's clock and reset. Reset asks the simulator what is switched on.
    pub clock: Signal<In, Domain>,
    /// The tile's rank.
    pub rank: Signal<In, Bits<10>>,
    /// The system's time.
    pub cycles: Signal<In, Bits<64>>,
    /// Which sort of stream it is: a [`TilePort`].
    pub port: Signal<In, Bits<3>>,
    /// Which of a kernel's streams of that sort.
    pub index: Signal<In, Bits<3>>,
    /// From the stream's source.
    pub source_tvalid: Signal<In, Bit>,
    /// To it.
    pub source_tready: Signal<Out, Bit>,
    /// To the stream's sink.
    pub sink_tvalid: Signal<Out, Bit>,
    /// From it.
    pub sink_tready: Signal<In, Bit>,
    /// A word.
    pub tdata: Signal<In, Bits<32>>,
    /// Its bytes that count.
    pub tkeep: Signal<In, Bits<4>>,
    /// It is the last of its packet or message.
    pub tlast: Signal<In, Bit>,
    /// A message's `length` word, or a receive's capacity.
    pub length: Signal<In, Bits<32>>,
    /// The tag of either.
    pub tag: Signal<In, Bits<24>>,
    /// The source or the destination of either.
    pub peer: Signal<In, Bits<10>>,
    /// A receive matches any source.
    pub any_source: Signal<In, Bit>,
    /// It matches any tag.
    pub any_tag: Signal<In, Bit>,
    /// The gate will not move until an input other than `cycles` changes.
    pub at_rest: Signal<Out, Bit>,
}

impl Logic for Tap {
    verilog_module!(
        "tap",
        "Shows a stream to the simulator, which may stall it. Not for synthesis."
    );

    fn update(&mut self) {
        panic!("a tap runs under Verilator only");
    }

    fn connect(&mut self) {
        self.source_tready.connect();
        self.sink_tvalid.connect();
        self.at_rest.connect();
    }

    fn hdl(&self) -> Verilog {
        let is = |port: TilePort| format!("port == 3'd{}", port.code());
        Verilog::Custom(format!(
            r#"import "DPI-C" function bit rankwire_tap_checks();
import "DPI-C" function bit rankwire_tap_jitters();
import "DPI-C" function bit rankwire_tap_stalls(input int rank, port, index, input longint cycle);
import "DPI-C" function void rankwire_tap_word(input int rank, port, tdata, input bit tlast);
import "DPI-C" function void rankwire_tap_sample(
    input int rank, port, index, input longint cycle, input bit tvalid, tready,
    input int tdata, tkeep, input bit tlast, input int length, tag, peer, input bit any_source, any_tag);

reg checks, jitters, shut, was_offered, was_valid;

wire from_network = {request_in} || {reply_in};
wire is_link = from_network || {request_out} || {reply_out};
wire inward = from_network || {input};
wire tvalid = inward ? sink_tvalid : source_tvalid;
wire tready = inward ? sink_tready : source_tready;

assign sink_tvalid = source_tvalid && !shut;
assign source_tready = sink_tready && !shut;
// No combinational path may cross the tile.
assign at_rest = !jitters || shut != (from_network ? was_offered : source_tvalid);

always @(posedge clk) begin
    if (rst) begin
        checks <= rankwire_tap_checks();
        jitters <= rankwire_tap_jitters();
        shut <= rankwire_tap_jitters();
        was_offered <= 1'b0;
        was_valid <= 1'b0;
    end else begin
        if (is_link && tvalid && tready) rankwire_tap_word({{22'd0, rank}}, {{29'd0, port}}, tdata, tlast);
        if (checks) begin
            was_valid <= tvalid;
            if (tvalid || was_valid)
                rankwire_tap_sample(
                    {{22'd0, rank}}, {{29'd0, port}}, {{29'd0, index}}, cycles, tvalid, tready,
                    tdata, {{28'd0, tkeep}}, tlast, length, {{8'd0, tag}}, {{22'd0, peer}}, any_source, any_tag);
        end
        if (jitters) begin
            was_offered <= source_tvalid;
            if (!source_tvalid) shut <= 1'b1;
            else if (shut || sink_tready)
                shut <= rankwire_tap_stalls({{22'd0, rank}}, {{29'd0, port}}, {{29'd0, index}}, cycles);
        end
    end
end"#,
            request_in = is(TilePort::RequestIn),
            reply_in = is(TilePort::ReplyIn),
            request_out = is(TilePort::RequestOut),
            reply_out = is(TilePort::ReplyOut),
            input = is(TilePort::Input),
        ))
    }
}
