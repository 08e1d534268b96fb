// Receives a count from any rank, with any tag, and answers under that tag with so many readings of
// the ADC. Each word has the reading's number in its upper half.
module sampler (
    input  wire        clk,
    input  wire        rst,
    input  wire [15:0] adc,
    output wire        receives_0_tvalid,
    input  wire        receives_0_tready,
    output wire [9:0]  receives_0_source,
    output wire [23:0] receives_0_tag,
    output wire        receives_0_any_source,
    output wire        receives_0_any_tag,
    output wire [30:0] receives_0_capacity,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    input  wire [3:0]  inputs_0_tkeep,
    input  wire        inputs_0_tlast,
    input  wire [9:0]  inputs_0_source,
    input  wire [23:0] inputs_0_tag,
    input  wire        inputs_0_truncated,
    output wire        outputs_0_tvalid,
    input  wire        outputs_0_tready,
    output reg  [31:0] outputs_0_tdata,
    output wire        outputs_0_tlast,
    output reg  [9:0]  outputs_0_destination,
    output reg  [23:0] outputs_0_tag,
    output wire        idle,
    output wire        error
);

localparam [1:0] POST = 2'd0, LISTEN = 2'd1, ANSWER = 2'd2;

reg [1:0]  state;
// The readings that are still to be sent.
reg [31:0] left;

wire posts = receives_0_tvalid && receives_0_tready;
wire takes = inputs_0_tvalid && inputs_0_tready;
wire gives = outputs_0_tvalid && outputs_0_tready;

assign receives_0_tvalid = state == POST;
assign {receives_0_source, receives_0_tag} = 34'd0;
assign {receives_0_any_source, receives_0_any_tag} = 2'b11;
assign receives_0_capacity = 31'd4;
assign inputs_0_tready = state == LISTEN;
assign outputs_0_tvalid = state == ANSWER;
assign outputs_0_tlast = left == 32'd1;
assign idle = !posts && !takes && !gives;
// A request is one word, and not zero.
assign error = takes && (inputs_0_truncated
    || (left == 32'd0 && (inputs_0_tkeep != 4'hf || inputs_0_tdata == 32'd0)));

always @(posedge clk) begin
    if (posts) state <= LISTEN;
    if (takes) begin
        // A last word without bytes may follow the count.
        if (left == 32'd0) left <= inputs_0_tdata;
        if (inputs_0_tlast) state <= ANSWER;
        outputs_0_destination <= inputs_0_source;
        outputs_0_tag <= inputs_0_tag;
        outputs_0_tdata <= {16'd0, adc};
    end
    if (gives) begin
        left <= left - 32'd1;
        if (outputs_0_tlast) state <= POST;
        outputs_0_tdata <= {outputs_0_tdata[31:16] + 16'd1, adc};
    end
    if (rst) {state, left} <= {POST, 32'd0};
end

endmodule
