// The contract of any queue: words leave once each, unchanged and in order.
//
// It follows one word, which the solver picks, so what holds for that one holds for all.
module queue_order #(
    parameter WIDTH = 1,
    parameter COUNT_BITS = 1
) (
    input  wire                  clk,
    input  wire                  rst,
    input  wire                  enters,
    input  wire [WIDTH-1:0]      entering,
    input  wire                  leaves,
    // `oldest` is a word of the queue.
    input  wire                  shows,
    input  wire [WIDTH-1:0]      oldest,
    output reg  [COUNT_BITS-1:0] count,
    // The word that is followed has so many ahead of it.
    output reg                   following,
    output reg  [WIDTH-1:0]      followed,
    output reg  [COUNT_BITS-1:0] ahead
);

(* anyseq *) wire pick;

always @(posedge clk) begin
    count <= count + enters - leaves;
    if (following && leaves) {following, ahead} <= {ahead != 0, ahead - 1'b1};
    if (!following) {following, followed, ahead} <= {enters && pick, entering, count - leaves};
    if (rst) {count, following} <= 0;
end

always @* if (!rst) begin
    no_word_is_made_up: assert (!shows || count != 0);
    if (shows && following && ahead == 0) words_keep_order_and_value: assert (oldest == followed);
    if (following) assert (ahead < count);
    a_word_waits_behind_another: cover (following && ahead == 1 && leaves);
end

endmodule
