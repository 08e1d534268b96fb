// Expects, round after round, an empty message, then three words, then four words, with any tags.
// Word k of a round's seven is 256 * rank + k. Anything else raises `error`, which fails the run.
module rbm_checker (
    input  wire        clk,
    input  wire        rst,
    input  wire [9:0]  rank,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    input  wire [3:0]  inputs_0_tkeep,
    input  wire        inputs_0_tlast,
    output wire        idle,
    output wire        error
);

// 0 for the empty message, then 1 to 7 for the words.
reg [2:0] step;

wire        empty = step == 3'd0;
wire        last = empty || step == 3'd3 || step == 3'd7;
wire [31:0] word = {14'd0, rank, 5'd0, step - 3'd1};
wire        right = inputs_0_tlast == last
    && (empty ? inputs_0_tkeep == 4'h0 : inputs_0_tkeep == 4'hf && inputs_0_tdata == word);

assign inputs_0_tready = 1'b1;
assign idle = !inputs_0_tvalid;
assign error = inputs_0_tvalid && !right;

always @(posedge clk) begin
    if (inputs_0_tvalid) step <= step + 3'd1;
    if (rst) step <= 3'd0;
end

endmodule
