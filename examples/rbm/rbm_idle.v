// A rank that neither sends nor receives.
module rbm_idle (
    input  wire clk,
    input  wire rst,
    output wire idle
);

assign idle = 1'b1;

wire unused = &{clk, rst};

endmodule
