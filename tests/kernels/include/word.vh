`define WORD [31:0]
