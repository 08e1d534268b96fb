// Sends its switches to itself, a word at a time, and counts on its lamps the odd words of the past.
module echo #(
    // The bits of an address in its table, through which each word passes.
    parameter BITS = 9
) (
    input  wire        clk,
    input  wire        rst,
    input  wire [1:0]  switches,
    input  wire        spare,
    output reg  [2:0]  lamps,
    inout  wire        line,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    output wire        outputs_0_tvalid,
    input  wire        outputs_0_tready,
    output reg  [31:0] outputs_0_tdata
);

reg [31:0]     history [0:(1 << BITS) - 1];
reg [31:0]     recalled;
reg [BITS-1:0] position;

assign inputs_0_tready = 1'b1;
assign outputs_0_tvalid = 1'b1;
assign line = lamps[2] ? 1'b0 : 1'bz;

always @(posedge clk) begin
    if (outputs_0_tready) outputs_0_tdata <= {outputs_0_tdata[28:0], line ^ spare, switches};
    if (inputs_0_tvalid) begin
        history[position] <= inputs_0_tdata;
        position <= position + 1'b1;
        lamps <= lamps + {2'd0, ^recalled};
    end
    recalled <= history[~position];
    if (rst) {lamps, position} <= 0;
end

endmodule
