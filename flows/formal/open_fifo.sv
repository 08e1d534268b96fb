// The DMA's own queue keeps its words in order, if its user respects the flags.
module proof (input wire clk);
`include "dut.vh"

localparam WIDTH = $bits(newest);
wire following;
wire [WIDTH-1:0] followed;
wire [4:0] count, ahead;
queue_order #(WIDTH, 5) order (
    .clk, .rst, .count, .following, .followed, .ahead,
    .enters(push), .entering(newest), .leaves(pop), .shows(!empty), .oldest
);

always @* if (!rst) begin
    assume (!(push && full) && !(pop && empty));
    the_flags_are_exact: assert (empty == (count == 0) && full == (count == `DEPTH));
    it_fills_after_wrapping: cover (full && head != 0);
end

// Lemmas.
wire [`DEPTH*WIDTH-1:0] dut_rows;
always @* if (!rst) begin
    assert (head < `DEPTH && count <= `DEPTH && tail == (head + count) % `DEPTH);
    if (following) assert (dut_rows[(head + ahead) % `DEPTH * WIDTH +: WIDTH] == followed);
end

endmodule
