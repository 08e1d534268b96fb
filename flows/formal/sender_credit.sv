// A send lane starts no `Data` or `Last` without credit, whatever its client does.
module proof (input wire clk);
`include "dut.vh"

assign {number, intake_peer, reply_source} = {3'd0, 10'd1, 10'd1};

// The packetiser: at any time it may choose again, and keeps the lane's bid for that turn.
(* anyseq *) wire chooses;
reg chosen, started, streams, flows, has_page;
always @(posedge clk) begin
    started <= chooses && bid_wanted;
    if (chooses) {chosen, streams, flows, has_page} <= {4{bid_wanted}} & {1'b1, bid_streams, bid_flows, bid_has_page};
    if (rst) {started, chosen, streams, flows} <= 0;
end
assign {served, turn_started} = {chosen, started};
assign {turn_data, turn_last, turn_pause} = {flows && has_page, flows && !has_page, streams && !flows};

// The protocol's account of the lane.
reg       asking, streaming, ran_dry;
reg [3:0] credit;
wire hears = reply_lane == 0;
wire answers = hears && (reply_go || reply_held || reply_done || reply_refused);
wire gains = hears && reply_grant && streaming;
wire spends = started && flows;

always @(posedge clk) begin
    credit <= credit + gains - spends;
    if (streaming && credit == 0) ran_dry <= 1;
    if (answers) asking <= 0;
    if (started && !streams) asking <= 1;
    if (started && !turn_data) {streaming, credit} <= 0;
    if (hears && reply_go) {streaming, ran_dry, credit} <= {2'b10, reply_packets};
    if (rst) {asking, streaming, credit} <= 0;
end

always @* if (!rst) begin
    assume (intake_offer + intake_resume + intake_absent == 1 && (!retire || ending_finished));
    assume (reply_go + reply_held + reply_done + reply_refused + reply_grant + reply_wake + reply_retry <= 1);
    assume ((asking || !answers) && reply_packets != 0 && !(gains && credit == 15));
    if (spends) a_packet_has_credit: assert (credit != 0);
    a_grant_restarts_the_stream: cover (spends && ran_dry);
    a_stream_pauses_for_credit: cover (started && turn_pause && credit == 0 && bid_has_page);
end

endmodule
