//! What lies between two devices in a simulation. Verilator only.

use super::{BeatIn, BeatOut};
use crate::prelude::*;

/// Gives each beat back after `latency` cycles.
#[derive(LogicBlock, Default)]
pub struct Cable {
    /// Clock and reset.
    pub clock: Signal<In, Domain>,
    /// From 1 to 1,023, and constant.
    pub latency: Signal<In, Bits<10>>,
    /// The beats that are sent.
    pub near: BeatIn,
    /// The same, later.
    pub far: BeatOut,
    /// It holds no beat.
    pub at_rest: Signal<Out, Bit>,
    beats: LutRam<34, 10>,
    place: Reg<Bits<10>>,
    /// The cycles until the last beat has left.
    busy: Reg<Bits<10>>,
    oldest: Signal<Local, Bits<34>>,
}

impl Logic for Cable {
    verilog_module!("cable", "Delays a link's beats. Not for synthesis.");

    #[hdl_gen]
    fn update(&mut self) {
        dff_setup!(self, clock, place, busy);
        clock!(self, clock, beats);
        self.beats.write_enable.next = true;
        self.beats.write_address.next = self.place.q.val();
        self.beats.write_data.next = bit_cast::<34, 32>(self.near.tdata.val())
            .replace_bit(32, self.near.tlast.val())
            .replace_bit(33, self.near.tvalid.val());
        self.place.d.next = self.place.q.val() + 1;
        self.beats.read_address.next = self.place.q.val() - self.latency.val();
        self.at_rest.next = self.busy.q.val() == 0;
        self.oldest.next = 0.into();
        if !self.at_rest.val() {
            self.oldest.next = self.beats.read_data.val();
            self.busy.d.next = self.busy.q.val() - 1;
        }
        if self.near.tvalid.val() {
            self.busy.d.next = self.latency.val();
        }
        self.far.tdata.next = self.oldest.val().get_bits::<32>(0);
        self.far.tlast.next = self.oldest.val().get_bit(32);
        self.far.tvalid.next = self.oldest.val().get_bit(33);
    }
}

/// Damages or drops the beats that the simulator chooses. Combinational.
#[derive(LogicBlock, Default)]
pub struct Noise {
    /// The link's number, twice, and one more at its second end.
    pub place: Signal<In, Bits<10>>,
    /// The system's time.
    pub cycles: Signal<In, Bits<64>>,
    /// The bits of `tdata` that are used.
    pub width: Signal<In, Bits<6>>,
    /// What has arrived.
    pub clean: BeatIn,
    /// What is received.
    pub noisy: BeatOut,
}

impl Logic for Noise {
    verilog_module!(
        "noise",
        "Lets the simulator damage a link's beats. Not for synthesis."
    );

    fn update(&mut self) {
        panic!("noise is made under Verilator only");
    }

    fn connect(&mut self) {
        self.noisy.tvalid.connect();
        self.noisy.tlast.connect();
        self.noisy.tdata.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(
            r#"import "DPI-C" pure function longint rankwire_noise(input int place, width, input longint cycle);

reg [63:0] flips;
always @* begin
    flips = 64'd0;
    if (clean_tvalid) flips = rankwire_noise({22'd0, place}, {26'd0, width}, cycles);
end
wire unused = &{1'b0, flips[63:34]};
assign {noisy_tvalid, noisy_tlast, noisy_tdata} = {clean_tvalid, clean_tlast, clean_tdata} ^ flips[33:0];"#
                .into(),
        )
    }
}
