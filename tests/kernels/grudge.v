// Takes words, and raises error a thousand cycles after one that is not zero.
module grudge (
    input  wire        clk,
    input  wire        rst,
    input  wire        inputs_0_tvalid,
    output wire        inputs_0_tready,
    input  wire [31:0] inputs_0_tdata,
    output wire        error
);

reg [9:0] waited;

assign inputs_0_tready = 1'b1;
assign error = &waited;

always @(posedge clk) begin
    if (waited != 10'd0 || (inputs_0_tvalid && inputs_0_tdata != 32'd0)) waited <= waited + 10'd1;
    if (rst) waited <= 10'd0;
end

endmodule
