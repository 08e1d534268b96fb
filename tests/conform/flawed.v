// Passes messages on through a register. Each value of `flaw` but 0 breaks one rule.
module flawed (
    input  wire        clk, rst,
    input  wire [3:0]  flaw,
    input  wire        inputs_0_tvalid, inputs_0_tlast,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata, inputs_0_length,
    input  wire [3:0]  inputs_0_tkeep,
    output wire        outputs_0_tvalid,
    input  wire        outputs_0_tready,
    output reg         outputs_0_tlast,
    output reg  [31:0] outputs_0_tdata, outputs_0_length,
    output reg  [3:0]  outputs_0_tkeep,
    output wire        idle, error
);

localparam FICKLE = 1, RESTLESS = 2, SHY = 3, HOLEY = 4, BOASTFUL = 5, FAILING = 6, SLY = 7,
    UNFORGETTING = 8, LOSSY = 9, JAMMING = 10;

reg        full, jammed;
reg [3:0]  delay;
reg [31:0] count = 0;

wire takes = inputs_0_tvalid && inputs_0_tready;
wire gives = outputs_0_tvalid && outputs_0_tready;
wire stalled = outputs_0_tvalid && !outputs_0_tready;

assign inputs_0_tready = !jammed && (!full || gives || (flaw == LOSSY && !inputs_0_tlast));
assign outputs_0_tvalid = full && delay == 0 && (flaw != SHY || outputs_0_tready);
assign idle = !takes && !gives && !(flaw == JAMMING && stalled) && flaw != FICKLE;
assign error = flaw == FAILING;

always @(posedge clk) begin
    if (gives || flaw == FICKLE) full <= 0;
    if (stalled && flaw == RESTLESS) outputs_0_tdata <= outputs_0_tdata + 1;
    if (stalled && flaw == JAMMING) jammed <= 1;
    if (delay != 0) delay <= delay - 1;
    if (takes && (!full || gives)) begin
        full <= 1;
        count <= count + 1;
        delay <= flaw == SLY ? 9 : 0;
        outputs_0_tdata <= inputs_0_tdata + count;
        outputs_0_tkeep <= flaw == HOLEY ? 4'b1101 : inputs_0_tkeep;
        outputs_0_tlast <= inputs_0_tlast;
        outputs_0_length <= flaw == LOSSY ? 1 << 31 : inputs_0_length + (flaw == BOASTFUL);
    end
    if (rst) {full, jammed, delay} <= 0;
    if (rst && flaw != UNFORGETTING) count <= 0;
end

endmodule
