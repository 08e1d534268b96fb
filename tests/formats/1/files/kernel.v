module kernel;
endmodule
