// Doubles each 32-bit word of a message. Its ports are AXI4-Stream.
module doubler (
    input  wire        clk,
    input  wire        rst,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    input  wire [3:0]  inputs_0_tkeep,
    input  wire        inputs_0_tlast,
    output reg         outputs_0_tvalid,
    input  wire        outputs_0_tready,
    output reg  [31:0] outputs_0_tdata,
    output reg  [3:0]  outputs_0_tkeep,
    output reg         outputs_0_tlast,
    // Nothing changes until an input does. It lets a deadlock be reported.
    output wire        idle
);

wire takes = inputs_0_tvalid && inputs_0_tready;
wire gives = outputs_0_tvalid && outputs_0_tready;

assign inputs_0_tready = !outputs_0_tvalid || outputs_0_tready;
assign idle = !takes && !gives;

always @(posedge clk) begin
    if (gives) outputs_0_tvalid <= 1'b0;
    if (takes) begin
        outputs_0_tvalid <= 1'b1;
        outputs_0_tdata <= inputs_0_tdata << 1;
        outputs_0_tkeep <= inputs_0_tkeep;
        outputs_0_tlast <= inputs_0_tlast;
    end
    if (rst) outputs_0_tvalid <= 1'b0;
end

endmodule
