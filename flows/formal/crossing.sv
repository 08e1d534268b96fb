// The clock-crossing queue keeps its words in order, however the two clocks' edges interleave.
//
// Time is the solver's own step, at which either clock may change.
module proof (input wire in_clk, in_tvalid, in_data, out_clk, out_tready);

reg clear = 1;
always @($global_clock) clear <= 0;

wire in_tready, out_tvalid, out_data;
rankwire_crossing #(.WIDTH(1)) dut (.in_clear(clear), .out_clear(clear), .at_rest(), .*);

// Each end numbers its words. The solver picks a number, and the value of each word that has it.
(* anyconst *) wire [4:0] number;
(* anyconst *) wire       value;
reg [4:0] written, taken;

always @(posedge in_clk or posedge clear)
    if (clear) written <= 0;
    else written <= written + (in_tvalid && in_tready);
always @(posedge out_clk or posedge clear)
    if (clear) taken <= 0;
    else taken <= taken + (out_tvalid && out_tready);

always @* if (!clear) begin
    if (written == number) assume (in_data == value);
    if (out_tvalid && taken == number) words_keep_order_and_value: assert (out_data == value);
    no_word_is_made_up: assert (!out_tvalid || written != taken);
    no_word_is_overwritten: assert (!in_tready || written != (taken ^ 16));
    it_fills: cover (!in_tready);
    the_picked_word_leaves: cover (out_tvalid && taken == number && number == 2);
end

// Lemmas. Counted from the oldest position that anyone believes in, each lags the next.
wire [4:0] dut_tail, dut_tail_gray, dut_tail_caught, dut_tail_seen;
wire [4:0] dut_head, dut_head_gray, dut_head_caught, dut_head_seen;
wire [15:0] dut_rows;

function automatic [4:0] plain(input [4:0] gray);
    plain = gray ^ gray >> 1 ^ gray >> 2 ^ gray >> 3 ^ gray >> 4;
endfunction
function automatic [4:0] lead(input [4:0] gray);
    lead = plain(gray) - plain(dut_head_seen);
endfunction

always @* if (!clear) begin
    assert ({dut_tail, plain(dut_tail_gray), dut_head, plain(dut_head_gray)} == {written, written, taken, taken});
    assert (lead(dut_head_caught) <= lead(dut_head_gray) && lead(dut_head_gray) <= lead(dut_tail_seen));
    assert (lead(dut_tail_seen) <= lead(dut_tail_caught) && lead(dut_tail_caught) <= lead(dut_tail_gray));
    assert (lead(dut_tail_gray) <= 16);
    if (5'(number - taken) < 5'(written - taken)) assert (dut_rows[number[3:0]] == value);
end

endmodule
