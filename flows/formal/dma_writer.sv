// The block that writes all payloads keeps each within its buffer, and writes none after its report,
// whatever the MPE and the RAM do.
module proof (input wire clk);
`include "dut.vh"

// The table: each of two lanes is lent any buffer within the RAM, from `open` to its report.
(* anyseq *) wire [1:0]  opens;
(* anyseq *) wire [10:0] new_start, new_size;
(* anyseq *) wire [57:0] any_row;
reg [1:0]  lent;
reg [21:0] starts, sizes;

function automatic [10:0] of(input [21:0] both, input lane);
    of = lane ? both[21:11] : both[10:0];
endfunction
function automatic is_lent(input [4:0] lane);
    is_lent = lane < 2 && lent[lane[0]];
endfunction

assign open = opens & ~lent;
assign {row_more, row_unopened} = 0;
assign {row_base, row_limit} = !is_lent(fetch_slot) ? any_row
    : {18'd0, of(starts, fetch_slot[0]), 18'd0, of(sizes, fetch_slot[0])};

always @(posedge clk) begin
    if (open[0]) {starts[10:0], sizes[10:0]} <= {new_start, new_size};
    if (open[1]) {starts[21:11], sizes[21:11]} <= {new_start, new_size};
    lent <= rst ? 0 : (lent | open) & ~((report_tvalid && report_tready) << report_slot);
end

// Whether that lane's buffer has every byte that `strobe` names in the word being written.
function automatic has(input lane, input [3:0] strobe);
    integer k;
    has = lent[lane];
    for (k = 0; k < 4; k = k + 1)
        if (strobe[k] && {ram_write_address, 2'(k)} - of(starts, lane) >= of(sizes, lane)) has = 0;
endfunction

always @* if (!rst) begin
    assume (new_start + new_size <= 1024 && !next_piece_tready);
    if (ram_write_valid) a_write_is_within_a_buffer: assert (has(0, ram_write_strobe) || has(1, ram_write_strobe));
    a_write_is_cut_at_both_ends: cover (ram_write_valid && ram_write_strobe == 4'b0110);
    an_unaligned_buffer_is_filled: cover (report_tvalid && report_slot == 1 && lent == 3
        && report_bytes == 9 && of(sizes, 1) == 9 && of(starts, 1) == 3);
end

// Lemmas.
wire dut_is_open, dut_more, dut_partial, dut_has_word, dut_flushing, dut_split, dut_advanced, dut_last, dut_ended;
wire [1:0]  dut_tail;
wire [2:0]  dut_lane, dut_write_lane;
wire [3:0]  dut_earlier_keep, dut_strobe;
wire [7:0]  dut_opened, dut_begun;
wire [26:0] dut_whole_words;
wire [27:0] dut_base;
wire [28:0] dut_limit;
wire [57:0] dut_rows;
wire [28:0] count = {dut_whole_words, dut_tail};
wire        runs = dut_has_word || dut_flushing;
wire        ending = dut_flushing && dut_last;

always @* if (!rst) begin
    assert (!dut_more && !dut_split && !dut_advanced && !(dut_has_word && dut_flushing));
    assert ((dut_opened & ~{6'd0, lent}) == 0 && (dut_begun & ~dut_opened) == 0);
    if (lent[0]) assert (of(starts, 0) + of(sizes, 0) <= 1024);
    if (lent[1]) assert (of(starts, 1) + of(sizes, 1) <= 1024);
    if (dut_begun[0]) assert (dut_rows[28:0] <= of(sizes, 0));
    if (dut_begun[1]) assert (dut_rows[57:29] <= of(sizes, 1));
    if (runs && !dut_is_open) assert (count == 0);
    if (runs && dut_is_open) assert (is_lent(dut_lane) && (dut_opened[dut_lane] || ending)
        && dut_base == of(starts, dut_lane[0]) && dut_limit == of(sizes, dut_lane[0]) && count <= dut_limit);
    if (dut_ended) assert (!runs && is_lent(dut_lane) && !dut_opened[dut_lane]);
    assert (dut_partial == (dut_earlier_keep != 0 && !dut_earlier_keep[3]));
    if (dut_earlier_keep != 0) assert (runs && dut_is_open
        && (dut_partial ? dut_earlier_keep >> dut_tail == 0 : dut_whole_words != 0));
    if (dut_strobe != 0) assert (dut_write_lane < 2 && has(dut_write_lane[0], dut_strobe));
end

endmodule
