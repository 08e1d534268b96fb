// The DMA writes no byte that no receive has named, whatever its MPE and its RAM do.
module proof (input wire clk);
`include "dut.vh"

assign {ranks, memory_size} = {11'd2, 32'd1024};

// The processor may read any register, and write any but those of the ring and the completion queue.
// Its addresses and sizes have `BITS` bits, and it makes no chain.
(* anyseq *) wire [31:0] written;
localparam [31:0] SMALL = (1 << `BITS) - 1;
wire is_number = io_address == `REGISTER_Address || io_address == `REGISTER_Size;
assign io_write_data = is_number ? written & SMALL : written;

reg [31:0]     head;
reg [`BITS-1:0] address, size;
always @(posedge clk) begin
    if (io_write && io_address == `REGISTER_Head) head <= io_write_data;
    if (io_write && io_address == `REGISTER_Address) address <= io_write_data;
    if (io_write && io_address == `REGISTER_Size) size <= io_write_data;
    if (rst) {head, address, size} <= 0;
end

// Any byte, which no receive names.
(* anyconst *) wire [`BITS:0] spared;
wire [2:0] operation = head[`HEAD_OPERATION];
wire receives = io_write && io_address == `REGISTER_Key
    && (operation == `OPERATION_Receive || operation == `OPERATION_Claim);
wire writes_its_word = sink_write_valid && sink_write_address == spared[`BITS:2];

always @* if (!rst) begin
    if (io_write) assume (io_address != `REGISTER_RingNext && io_address != `REGISTER_RingStop
        && io_address != `REGISTER_CompletionQueue);
    if (receives) assume (spared < address || spared >= {1'b0, address} + size);

    the_byte_is_spared: assert (!(writes_its_word && sink_write_strobe[spared[1:0]]));
    so_is_all_beyond: assert (!sink_write_valid || sink_write_address >> (`BITS - 1) == 0);
    a_buffer_starts_just_above: cover (writes_its_word && spared == 9 && sink_write_strobe == 4'b1100);
    a_buffer_ends_just_below: cover (writes_its_word && spared == 7 && sink_write_strobe == 4'b0111);
end

endmodule
