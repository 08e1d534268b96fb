// Answers a word N with the words 1 to N. The question's tag chooses a rule to break.
module sloppy (
    input  wire        clk, rst,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    input  wire [23:0] inputs_0_tag,
    output wire        outputs_0_tvalid, outputs_0_tlast,
    input  wire        outputs_0_tready,
    output reg  [31:0] outputs_0_tdata,
    output wire [3:0]  outputs_0_tkeep,
    output wire [31:0] outputs_0_length,
    output wire        idle
);
localparam [23:0] HASTY = 1, FICKLE = 2, RAGGED = 3, BOASTFUL = 4;

reg        busy, sulking;
reg [23:0] flaw;
reg [31:0] words;
wire gives = outputs_0_tvalid && outputs_0_tready;

assign inputs_0_tready = !busy;
assign outputs_0_tvalid = busy && !sulking;
assign outputs_0_tlast = outputs_0_tdata == words;
assign outputs_0_tkeep = flaw == RAGGED && outputs_0_tdata == 7 ? 4'b0011 : 4'b1111;
assign outputs_0_length = 4 * words + (flaw == BOASTFUL ? 4 : 0);
assign idle = !busy;

always @(posedge clk) begin
    sulking <= flaw == FICKLE && outputs_0_tvalid && !outputs_0_tready;
    if (gives || (flaw == HASTY && !outputs_0_tlast)) outputs_0_tdata <= outputs_0_tdata + 1;
    if (gives && outputs_0_tlast) busy <= 1'b0;
    if (inputs_0_tvalid && !busy) {busy, flaw, words, outputs_0_tdata} <= {1'b1, inputs_0_tag, inputs_0_tdata, 32'd1};
    if (rst) {busy, sulking} <= 2'b00;
end
endmodule
