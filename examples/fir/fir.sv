// A streaming FIR filter in transposed form: a sample in and a sample out in each cycle.
//
// Samples are 32-bit words, and sums wrap. Each message is a signal of its own, which starts from
// silence, and its answer has its length and its tag.
module fir #(
    parameter int TAPS = 4,
    // A file of TAPS signed 16-bit numbers, in hexadecimal.
    parameter COEFFICIENTS = ""
) (
    input  logic        clk,
    input  logic        rst,
    input  logic        inputs_0_tvalid,
    output logic        inputs_0_tready,
    input  logic [31:0] inputs_0_tdata,
    input  logic [3:0]  inputs_0_tkeep,
    input  logic        inputs_0_tlast,
    input  logic [31:0] inputs_0_length,
    input  logic [23:0] inputs_0_tag,
    output logic        outputs_0_tvalid,
    input  logic        outputs_0_tready,
    output logic [31:0] outputs_0_tdata,
    output logic [3:0]  outputs_0_tkeep,
    output logic        outputs_0_tlast,
    output logic [31:0] outputs_0_length,
    output logic [23:0] outputs_0_tag,
    output logic        idle
);

logic signed [15:0] coefficients [TAPS];
initial $readmemh(COEFFICIENTS, coefficients);

// Word k is what the samples so far add to the output k samples from now.
logic [32*TAPS-1:0] sums;

wire takes = inputs_0_tvalid && inputs_0_tready;
wire gives = outputs_0_tvalid && outputs_0_tready;
wire [32*TAPS-1:0] earlier = outputs_0_tlast ? '0 : sums >> 32;

assign inputs_0_tready = !outputs_0_tvalid || outputs_0_tready;
assign outputs_0_tdata = sums[31:0];
assign idle = !takes && !gives;

always_ff @(posedge clk) begin
    if (gives) outputs_0_tvalid <= 1'b0;
    if (takes) begin
        for (int k = 0; k < TAPS; k++) begin
            sums[32*k +: 32] <= earlier[32*k +: 32] + $unsigned(32'(coefficients[k]) * $signed(inputs_0_tdata));
        end
        outputs_0_tvalid <= 1'b1;
        outputs_0_tkeep <= inputs_0_tkeep;
        outputs_0_tlast <= inputs_0_tlast;
        outputs_0_length <= inputs_0_length;
        outputs_0_tag <= inputs_0_tag;
    end
    if (rst) begin
        outputs_0_tvalid <= 1'b0;
        outputs_0_tlast <= 1'b1;
    end
end

endmodule
