// Stands for a vendor's primitive.
module multiplier (input logic [31:0] a, input logic [7:0] b, output logic [31:0] p);
assign p = a * b;
endmodule
