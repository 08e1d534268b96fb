//! Storage in the simulator's memory, with the ports and timing of `Banks`. Verilator only.

use super::storage_port::StorageServer;
use crate::prelude::*;

/// The C++ that a Verilator model with [`Storage::Host`](super::Storage::Host) must carry.
///
/// It gives the model four functions to call:
///
/// | function | arguments | does |
/// | --- | --- | --- |
/// | `ram_create` | bytes | returns the `handle` of a new RAM of zeros, freed with the model |
/// | `ram_load` | handle, address | copies the call's bytes into the RAM |
/// | `ram_dump` | handle, address | fills the call's bytes from the RAM |
/// | `ram_peak` | handle | returns its bytes, less the longest run of words never loaded or written |
///
/// A tile whose `handle` is zero reads zeros and writes nothing. Any other value must have come
/// from `ram_create` in the same model. The tap on the tile's core comes with it, and has that handle too.
pub const HOST_RAM_CPP: &str = concat!(
    include_str!("host_ram.cpp"),
    include_str!("../tile/core_tap.cpp")
);

#[derive(LogicBlock, Default)]
pub(super) struct HostRam {
    pub(super) clock: Signal<In, Domain>,
    pub(super) handle: Signal<In, Bits<64>>,
    pub(super) port: StorageServer,
}

impl Logic for HostRam {
    verilog_module!(
        "host_ram",
        "A tile's RAM in the simulator's memory. Not for synthesis."
    );

    fn update(&mut self) {
        panic!("`Storage::Host` runs under Verilator only; use `Storage::Block` here");
    }

    fn connect(&mut self) {
        self.port.fetch_data.connect();
        self.port.load_data.connect();
        self.port.read_data.connect();
    }

    fn hdl(&self) -> Verilog {
        Verilog::Custom(
            r#"import "DPI-C" function int rankwire_ram_read(input longint ram, input int word);
import "DPI-C" function void rankwire_ram_write(
    input longint ram, input int word, input int data, input int strobe);

reg [31:0] fetched;
reg [31:0] loaded;
reg [31:0] streamed;

always @(posedge clk) begin
    if (port_fetch_enable) fetched <= rankwire_ram_read(handle, {2'd0, port_fetch_address});
    if (port_read_enable) streamed <= rankwire_ram_read(handle, {2'd0, port_read_address});
    if (port_data_enable) begin
        if (port_store_strobe == 4'd0)
            loaded <= rankwire_ram_read(handle, {2'd0, port_data_address});
        else if (!rst)
            rankwire_ram_write(
                handle, {2'd0, port_data_address}, port_store_data, {28'd0, port_store_strobe});
    end
    if (port_write_enable && !rst)
        rankwire_ram_write(
            handle, {2'd0, port_write_address}, port_write_data, {28'd0, port_write_strobe});
end

assign port_fetch_data = fetched;
assign port_load_data = loaded;
assign port_read_data = streamed;"#
                .into(),
        )
    }
}
