// A router of three ports loses, doubles, reorders, mixes and misroutes nothing, on either channel.
module proof (input wire clk);
`include "dut.vh"

`define PORTS(side, channel, signal) \
    {side``_2_``channel``_``signal, side``_1_``channel``_``signal, side``_0_``channel``_``signal}
`define CHANNEL(name) channel name ( \
    .clk, .rst, .at_rest, \
    .in_valid(`PORTS(inputs, name, tvalid)), .in_ready(`PORTS(inputs, name, tready)), \
    .in_data(`PORTS(inputs, name, tdata)), .in_last(`PORTS(inputs, name, tlast)), \
    .out_valid(`PORTS(outputs, name, tvalid)), .out_ready(`PORTS(outputs, name, tready)), \
    .out_data(`PORTS(outputs, name, tdata)), .out_last(`PORTS(outputs, name, tlast)));

`CHANNEL(request)
`CHANNEL(reply)

endmodule

// The words from one input to one output, which the solver picks, must pass as through a queue.
// So that an output can tell whose a word is, its top two bits are its input's number.
module channel (
    input wire        clk, rst, at_rest,
    input wire [2:0]  in_valid, in_ready, in_last, out_valid, out_ready, out_last,
    input wire [95:0] in_data, out_data
);

(* anyconst *) wire [1:0] from, to;
wire [31:0] word_in = in_data[32*from+:32], word_out = out_data[32*to+:32];

reg in_packet, was_ours, out_packet, stalled;
reg [1:0] owner;
reg [32:0] offered;
wire ours = in_packet ? was_ours : word_in[`ROUTE_DESTINATION] == to;
wire accepts = in_valid[from] && in_ready[from];
wire shows = out_valid[to] && word_out[31:30] == from;
wire [32:0] offer = {out_last[to], word_out};

wire following;
wire [2:0] count, ahead;
wire [32:0] followed;
queue_order #(33, 3) order (
    .clk, .rst, .count, .following, .followed, .ahead,
    .enters(accepts && ours), .entering({in_last[from], word_in}),
    .leaves(shows && out_ready[to]), .shows, .oldest(offer)
);

always @(posedge clk) begin
    if (accepts) {in_packet, was_ours} <= {!in_last[from], ours};
    if (out_valid[to] && out_ready[to]) {out_packet, owner} <= {!out_last[to], word_out[31:30]};
    {stalled, offered} <= {out_valid[to] && !out_ready[to], offer};
    if (rst) {in_packet, out_packet, stalled} <= 0;
end

always @* begin
    assume (from < 3 && to < 3);
    assume (in_data[31:30] == 0 && in_data[63:62] == 1 && in_data[95:94] == 2);
    if (!rst) begin
        every_word_has_an_input: assert (!out_valid[to] || word_out[31:30] < 3);
        no_word_is_lost: assert (count <= (at_rest ? 0 : 3));
        if (out_valid[to] && out_packet) packets_do_not_mix: assert (word_out[31:30] == owner);
        if (stalled) a_stalled_word_stands: assert (out_valid[to] && offer == offered);
        three_words_wait: cover (count == 3 && in_packet);
        a_packet_waits_for_another: cover (count == 2 && out_packet && owner != from);
    end
end

// Lemmas. The queue's words are in the output, then at the front of the input, then behind that.
wire [2:0]  dut_room, dut_at_head, dut_newer_last, dut_older_last;
wire [17:0] dut_newest_mark, dut_oldest_mark;
wire [95:0] dut_newer_word, dut_older_word, dut_previous, dut_allowed;

wire [32:0] newer = {dut_newer_last[from], dut_newer_word[32*from+:32]};
wire [32:0] front = dut_room[from] ? newer : {dut_older_last[from], dut_older_word[32*from+:32]};
wire        heads_here = dut_newest_mark[6*from+:6] == to;
wire        in_front = dut_oldest_mark[6*from+:6] == to, behind = !dut_room[from] && heads_here;
wire [31:0] allowed = dut_allowed[32*to+:32];

always @* if (!rst) begin
    assert (count == shows + in_front + behind);
    if (following && !(shows && ahead == 0)) assert (followed == (in_front && ahead == shows ? front : newer));
    assert (in_packet == !dut_at_head[from] && (!in_packet || was_ours == heads_here));
    if (out_valid[to] && !out_last[to]) assert (allowed == 1 << word_out[31:30]);
    if (!out_valid[to] && out_packet) assert (owner < 3 && allowed == 1 << owner);
end

for (genvar k = 0; k < 3; k++) begin : ports
    wire [31:0] previous = dut_previous[32*k+:32];
    always @* if (!rst) begin
        assert (dut_oldest_mark[6*k+:6] < 4 && (dut_newest_mark[6*k+:6] < 4 || (dut_room[k] && dut_at_head[k])));
        assert (previous == 1 || previous == 2 || previous == 4);
        if (!dut_room[k] || dut_oldest_mark[6*k+:6] < 3) assert (dut_newer_word[32*k+30+:2] == k);
        if (!dut_room[k] && dut_oldest_mark[6*k+:6] < 3) assert (dut_older_word[32*k+30+:2] == k);
    end
end

endmodule
