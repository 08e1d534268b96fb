// `Fifo` keeps its words in order and tells its level, whatever its inputs do.
module proof (input wire clk);
`include "dut.vh"

localparam WIDTH = $bits(write_data);
wire following;
wire [WIDTH-1:0] followed;
wire [7:0] count, ahead;
queue_order #(WIDTH, 8) order (
    .clk, .rst, .count, .following, .followed, .ahead,
    .enters(write && !full), .entering(write_data),
    .leaves(read && !empty), .shows(!empty), .oldest(read_data)
);

always @* if (!rst) begin
    the_level_is_exact: assert (level == count && count <= `DEPTH);
    the_flags_are_exact: assert (empty == (count == 0) && full == (count == `DEPTH));
    a_write_meets_a_full_queue: cover (full && write && read);
end

// Lemmas.
wire [6:0] dut_head, dut_tail;
wire [`DEPTH*WIDTH-1:0] dut_rows;
always @* if (!rst) begin
    assert (dut_head < `DEPTH && dut_tail == (dut_head + count) % `DEPTH);
    if (following) assert (dut_rows[(dut_head + ahead) % `DEPTH * WIDTH +: WIDTH] == followed);
end

endmodule
