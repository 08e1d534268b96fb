// A receive lane never credits more than its room: two packets, less those that it holds.
module proof (input wire clk);
`include "dut.vh"

assign {number, verdict_lane, header_lane, verdict_deliver} = 0;
assign {pattern_peer, header_source} = {10'd1, 10'd1};

// The protocol's account of the lane. A packet is held from its header until its last word is read.
reg       streaming, arriving, over, finishing;
reg [1:0] credit, held;
wire spends = streaming && header_streams && credit != 0;
wire grants = replied && owes_grant;

always @(posedge clk) begin
    credit <= credit + grants - spends;
    held <= held + spends - stock_turns;
    arriving <= spends || (arriving && !packet_ends);
    finishing <= ending;
    if (verdict_go) {streaming, credit} <= {1'b1, 2'd2};
    if (streaming && header_pauses) {streaming, credit} <= 0;
    if (arriving && message_ends) {over, streaming, credit} <= 4'b1000;
    if (finishing) {over, held} <= 0;
    if (rst) {streaming, arriving, over, finishing, credit, held} <= 0;
end

always @* if (!rst) begin
    // The matcher, the parser, the replier and the trimmer.
    if (verdict_go) assume (!free && drained && !streaming && !over);
    if (verdict_wake) assume (!streaming && !verdict_go);
    assume (header_streams + header_pauses + arriving <= 1 && (packet_ends || !message_ends));
    assume (!replied || owes_grant || owes_wake);
    assume (!ending || (over && !finishing));

    if (verdict_go) a_go_has_room: assert (held == 0);
    if (grants) a_grant_has_room: assert (credit + held < 2);
    only_credited_packets_are_kept: assert (stock_filling == arriving);
    a_full_lane_grants_again: cover (grants && credit == 0 && held == 1);
    a_packet_comes_without_credit: cover (streaming && header_streams && credit == 0);
end

endmodule
