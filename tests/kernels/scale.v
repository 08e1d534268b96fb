// Scales words, and knows nothing of messages. Verilator's lint objects to its widths.
`include "word.vh"
module scale #(parameter TABLE = "") (
    input ap_clk, ap_rst_n, ap_start, output ap_idle,
    input `WORD in_r_TDATA, input in_r_TVALID, output in_r_TREADY,
    output reg `WORD out_r_TDATA, output reg out_r_TVALID, input out_r_TREADY
);
reg [7:0] factor [0:0];
initial $readmemh(TABLE, factor);
wire `WORD product;
multiplier multiplier(in_r_TDATA, factor[0], product);

wire takes = in_r_TVALID && in_r_TREADY;
assign in_r_TREADY = ap_start && !out_r_TVALID;
assign ap_idle = !takes && !(out_r_TVALID && out_r_TREADY);
always @(posedge ap_clk) begin
    if (out_r_TREADY) out_r_TVALID <= 0;
    if (takes) {out_r_TVALID, out_r_TDATA} <= {1'b1, product + 32'd`BIAS};
    if (takes && in_r_TDATA == 13) $display("unlucky");
    if (takes && in_r_TDATA == 666) $fatal(1, "cannot scale %0d", in_r_TDATA);
    if (!ap_rst_n) out_r_TVALID <= 0;
end
endmodule
