// Receives what its other ports ask for, and returns it to its sender plus `detour`.
module relay (
    input  logic        clk, rst,
    input  logic        listen, exact, complain,
    input  logic [9:0]  source, detour,
    input  logic [23:0] tag,
    input  logic [30:0] capacity,
    output logic [31:0] edges, truncations,
    output logic        receives_0_tvalid, receives_0_any_source, receives_0_any_tag,
    input  logic        receives_0_tready,
    output logic [9:0]  receives_0_source,
    output logic [23:0] receives_0_tag,
    output logic [30:0] receives_0_capacity,
    input  logic        inputs_0_tvalid, inputs_0_tlast, inputs_0_truncated,
    output logic        inputs_0_tready,
    input  logic [31:0] inputs_0_tdata,
    input  logic [3:0]  inputs_0_tkeep,
    input  logic [9:0]  inputs_0_source,
    input  logic [23:0] inputs_0_tag,
    output logic        outputs_0_tvalid, outputs_0_tlast,
    input  logic        outputs_0_tready,
    output logic [31:0] outputs_0_tdata,
    output logic [3:0]  outputs_0_tkeep,
    output logic [9:0]  outputs_0_destination,
    output logic [23:0] outputs_0_tag,
    output logic        idle, error
);
logic posted;
wire posts = receives_0_tvalid && receives_0_tready;
wire moves = inputs_0_tvalid && inputs_0_tready;

assign receives_0_tvalid = listen && !posted;
assign {receives_0_any_source, receives_0_any_tag} = {2{!exact}};
assign {receives_0_source, receives_0_tag, receives_0_capacity} = {source, tag, capacity};
assign {outputs_0_tvalid, outputs_0_tlast} = {inputs_0_tvalid, inputs_0_tlast};
assign {outputs_0_tdata, outputs_0_tkeep} = {inputs_0_tdata, inputs_0_tkeep};
assign {outputs_0_destination, outputs_0_tag} = {inputs_0_source + detour, inputs_0_tag};
assign inputs_0_tready = outputs_0_tready;
// `edges` is for the test alone.
assign idle = !posts && !moves;
assign error = complain;

always_ff @(posedge clk) begin
    edges <= edges + 1;
    if (posts) posted <= 1'b1;
    if (moves && inputs_0_tlast) begin
        posted <= 1'b0;
        truncations <= truncations + 32'(inputs_0_truncated);
    end
    if (rst) {posted, edges, truncations} <= '0;
end
endmodule
