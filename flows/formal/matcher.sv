// An MPE matches as MPI says: two offers meet two receives, in any order and timing.
module proof (input wire clk);
`include "dut.vh"

assign {rank, ranks} = {10'd0, 11'd3};
assign {link_in_reply_tvalid, client_send_command_tvalid, client_send_data_tvalid} = 0;
assign {client_receive_want, client_receive_command_capacity} = 0;
assign {link_out_reply_tready, client_envelope_tready, client_receive_data_tready} = 3'b111;

reg first_cycle = 1;
always @(posedge clk) first_cycle <= 0;
assign rst = first_cycle;

// Each has one of two sources, contexts and tags. Both are numbered in the order of their coming.
(* anyconst *) wire [1:0] offer_source, offer_context, offer_tag;
(* anyconst *) wire [1:0] receive_source, receive_context, receive_tag, any_source, any_tag;
(* anyseq *) wire offering, receiving;
reg [1:0] offers, receives, place;
reg offer_waits, receive_waits;
wire moves = link_in_request_tvalid && link_in_request_tready;

function automatic [31:0] route_word(input [5:0] kind, input [9:0] source, input [3:0] lane);
    route_word = 0;
    route_word[`ROUTE_VERSION] = `PROTOCOL_VERSION;
    route_word[`ROUTE_KIND] = kind;
    route_word[`ROUTE_SOURCE] = source;
    route_word[`ROUTE_LANE] = lane;
endfunction

function automatic [31:0] key_word(input in_context, input tag);
    key_word = 0;
    key_word[`KEY_CONTEXT] = in_context;
    key_word[`KEY_TAG] = tag;
endfunction

function automatic fits(input offer, input receive);
    fits = offer_context[offer] == receive_context[receive]
        && (any_tag[receive] || offer_tag[offer] == receive_tag[receive])
        && (any_source[receive] || offer_source[offer] == receive_source[receive]);
endfunction

// An offer has no payload, and its number is its handle and its length.
assign link_in_request_tvalid = offers < 2 && (offering || place != 0 || offer_waits);
assign link_in_request_tlast = place == 3;
assign link_in_request_tdata =
    place == 0 ? route_word(`KIND_Offer, 10'd1 + offer_source[offers[0]], offers)
    : place == 1 ? key_word(offer_context[offers[0]], offer_tag[offers[0]]) : offers;

// A receive's number is its lane.
assign client_receive_command_tvalid = receives < 2 && (receiving || receive_waits);
assign client_receive_command_operation = `OPERATION_Receive;
assign client_receive_command_lane = receives[0];
assign client_receive_command_peer = 10'd1 + receive_source[receives[0]];
assign client_receive_command_key = key_word(receive_context[receives[0]], receive_tag[receives[0]]);
assign client_receive_command_any_source = any_source[receives[0]];
assign client_receive_command_any_tag = any_tag[receives[0]];

// The receives that have their envelope, and the offer that each got.
reg [1:0] matched;
reg       got0, got1;
wire       told = client_envelope_tvalid && client_envelope_tready;
wire       offer = client_envelope_length[0];
wire       lane = client_envelope_lane[0];

always @(posedge clk) begin
    offer_waits <= link_in_request_tvalid && !link_in_request_tready;
    receive_waits <= client_receive_command_tvalid && !client_receive_command_tready;
    offers <= offers + (moves && link_in_request_tlast);
    receives <= receives + (client_receive_command_tvalid && client_receive_command_tready);
    place <= place + moves;
    if (told) matched <= matched | 2'd1 << lane;
    if (told && !lane) got0 <= offer;
    if (told && lane) got1 <= offer;
    if (rst) {offers, receives, place, offer_waits, receive_waits, matched} <= 0;
end

// The order is judged at rest, since envelopes need not be told in the order of their matches.
wire settled = at_rest && !client_envelope_tvalid && !link_out_reply_tvalid && place == 0
    && !link_in_request_tvalid && !client_receive_command_tvalid;
reg overtakes, passes_a_receive, misses;
integer k;
always @* begin
    {overtakes, misses} = 0;
    for (k = 0; k < 2; k = k + 1) begin
        if (matched[0] && k < got0 && offer_source[k] == offer_source[got0] && fits(k, 0)) overtakes = 1;
        if (!(matched[0] && got0 == k)) begin
            if (matched[1] && k < got1 && offer_source[k] == offer_source[got1] && fits(k, 1)) overtakes = 1;
            if (k < offers && receives == 2 && !matched[1] && fits(k, 1)) misses = 1;
        end
        if (k < offers && receives != 0 && !matched[0] && fits(k, 0)) misses = 1;
    end
    passes_a_receive = matched[1] && fits(got1, 0) && !(matched[0] && got0 < got1);
end

always @* if (!rst) begin
    if (told) a_match_fits: assert (!matched[lane] && client_envelope_length < offers && fits(offer, lane)
        && client_envelope_source == 10'd1 + offer_source[offer]
        && client_envelope_key == key_word(offer_context[offer], offer_tag[offer]));
    no_message_is_received_twice: assert (matched != 3 || got0 != got1);
    if (settled) begin
        no_message_overtakes: assert (!overtakes);
        receives_match_in_order: assert (!passes_a_receive);
        no_match_is_missed: assert (!misses);
        an_offer_could_go_to_either: cover (receives == 2 && matched == 1 && fits(got0, 1));
        an_offer_that_does_not_fit_is_passed: cover (matched == 1 && got0 == 1);
        a_receive_could_take_either: cover (offers == 2 && matched == 1 && fits(0, 0) && fits(1, 0));
    end
end

endmodule
