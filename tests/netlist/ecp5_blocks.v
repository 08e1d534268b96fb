// The two cells of an ECP5 for which Yosys has no model, in the modes that its own mapping uses.

// 2,048 bytes of nine bits. An address counts bits, eight to a byte. A port of 18 or 36 bits has its byte
// enables in the lowest of them, and one of 36 takes the other port's data pins too.
module DP16KD (
    input  wire CLKA, CEA, OCEA, WEA, RSTA, CSA0, CSA1, CSA2, ADA0, ADA1, ADA2, ADA3, ADA4, ADA5, ADA6, ADA7,
                ADA8, ADA9, ADA10, ADA11, ADA12, ADA13, DIA0, DIA1, DIA2, DIA3, DIA4, DIA5, DIA6, DIA7, DIA8,
                DIA9, DIA10, DIA11, DIA12, DIA13, DIA14, DIA15, DIA16, DIA17, CLKB, CEB, OCEB, WEB, RSTB,
                CSB0, CSB1, CSB2, ADB0, ADB1, ADB2, ADB3, ADB4, ADB5, ADB6, ADB7, ADB8, ADB9, ADB10, ADB11,
                ADB12, ADB13, DIB0, DIB1, DIB2, DIB3, DIB4, DIB5, DIB6, DIB7, DIB8, DIB9, DIB10, DIB11, DIB12,
                DIB13, DIB14, DIB15, DIB16, DIB17,
    output wire DOA0, DOA1, DOA2, DOA3, DOA4, DOA5, DOA6, DOA7, DOA8, DOA9, DOA10, DOA11, DOA12, DOA13, DOA14,
                DOA15, DOA16, DOA17, DOB0, DOB1, DOB2, DOB3, DOB4, DOB5, DOB6, DOB7, DOB8, DOB9, DOB10, DOB11,
                DOB12, DOB13, DOB14, DOB15, DOB16, DOB17
);

parameter DATA_WIDTH_A = 18, DATA_WIDTH_B = 18;
parameter REGMODE_A = "NOREG", REGMODE_B = "NOREG", RESETMODE = "SYNC", ASYNC_RESET_RELEASE = "SYNC";
parameter CSDECODE_A = "0b000", CSDECODE_B = "0b000", CLKAMUX = "CLKA", CLKBMUX = "CLKB", GSR = "AUTO";
parameter [127:0] WRITEMODE_A = "NORMAL", WRITEMODE_B = "NORMAL";
// Each has sixteen pairs of bytes, 20 bits apart.
parameter [319:0] INITVAL_00 = 0, INITVAL_01 = 0, INITVAL_02 = 0, INITVAL_03 = 0, INITVAL_04 = 0,
    INITVAL_05 = 0, INITVAL_06 = 0, INITVAL_07 = 0, INITVAL_08 = 0, INITVAL_09 = 0, INITVAL_0A = 0,
    INITVAL_0B = 0, INITVAL_0C = 0, INITVAL_0D = 0, INITVAL_0E = 0, INITVAL_0F = 0, INITVAL_10 = 0,
    INITVAL_11 = 0, INITVAL_12 = 0, INITVAL_13 = 0, INITVAL_14 = 0, INITVAL_15 = 0, INITVAL_16 = 0,
    INITVAL_17 = 0, INITVAL_18 = 0, INITVAL_19 = 0, INITVAL_1A = 0, INITVAL_1B = 0, INITVAL_1C = 0,
    INITVAL_1D = 0, INITVAL_1E = 0, INITVAL_1F = 0, INITVAL_20 = 0, INITVAL_21 = 0, INITVAL_22 = 0,
    INITVAL_23 = 0, INITVAL_24 = 0, INITVAL_25 = 0, INITVAL_26 = 0, INITVAL_27 = 0, INITVAL_28 = 0,
    INITVAL_29 = 0, INITVAL_2A = 0, INITVAL_2B = 0, INITVAL_2C = 0, INITVAL_2D = 0, INITVAL_2E = 0,
    INITVAL_2F = 0, INITVAL_30 = 0, INITVAL_31 = 0, INITVAL_32 = 0, INITVAL_33 = 0, INITVAL_34 = 0,
    INITVAL_35 = 0, INITVAL_36 = 0, INITVAL_37 = 0, INITVAL_38 = 0, INITVAL_39 = 0, INITVAL_3A = 0,
    INITVAL_3B = 0, INITVAL_3C = 0, INITVAL_3D = 0, INITVAL_3E = 0, INITVAL_3F = 0;

localparam [20479:0] CONTENTS = {INITVAL_3F, INITVAL_3E, INITVAL_3D, INITVAL_3C, INITVAL_3B, INITVAL_3A,
    INITVAL_39, INITVAL_38, INITVAL_37, INITVAL_36, INITVAL_35, INITVAL_34, INITVAL_33, INITVAL_32,
    INITVAL_31, INITVAL_30, INITVAL_2F, INITVAL_2E, INITVAL_2D, INITVAL_2C, INITVAL_2B, INITVAL_2A,
    INITVAL_29, INITVAL_28, INITVAL_27, INITVAL_26, INITVAL_25, INITVAL_24, INITVAL_23, INITVAL_22,
    INITVAL_21, INITVAL_20, INITVAL_1F, INITVAL_1E, INITVAL_1D, INITVAL_1C, INITVAL_1B, INITVAL_1A,
    INITVAL_19, INITVAL_18, INITVAL_17, INITVAL_16, INITVAL_15, INITVAL_14, INITVAL_13, INITVAL_12,
    INITVAL_11, INITVAL_10, INITVAL_0F, INITVAL_0E, INITVAL_0D, INITVAL_0C, INITVAL_0B, INITVAL_0A,
    INITVAL_09, INITVAL_08, INITVAL_07, INITVAL_06, INITVAL_05, INITVAL_04, INITVAL_03, INITVAL_02,
    INITVAL_01, INITVAL_00};

wire [13:0] address_a = {ADA13, ADA12, ADA11, ADA10, ADA9, ADA8, ADA7, ADA6, ADA5, ADA4, ADA3, ADA2, ADA1,
    ADA0};
wire [13:0] address_b = {ADB13, ADB12, ADB11, ADB10, ADB9, ADB8, ADB7, ADB6, ADB5, ADB4, ADB3, ADB2, ADB1,
    ADB0};
wire [17:0] in_a = {DIA17, DIA16, DIA15, DIA14, DIA13, DIA12, DIA11, DIA10, DIA9, DIA8, DIA7, DIA6, DIA5,
    DIA4, DIA3, DIA2, DIA1, DIA0};
wire [17:0] in_b = {DIB17, DIB16, DIB15, DIB14, DIB13, DIB12, DIB11, DIB10, DIB9, DIB8, DIB7, DIB6, DIB5,
    DIB4, DIB3, DIB2, DIB1, DIB0};
reg  [8:0]  bytes [0:2047];
reg  [35:0] out_a, out_b;
reg  [20479:0] contents;

assign {DOA17, DOA16, DOA15, DOA14, DOA13, DOA12, DOA11, DOA10, DOA9, DOA8, DOA7, DOA6, DOA5, DOA4, DOA3,
    DOA2, DOA1, DOA0} = DATA_WIDTH_A == 36 ? out_b[17:0] : out_a[17:0];
assign {DOB17, DOB16, DOB15, DOB14, DOB13, DOB12, DOB11, DOB10, DOB9, DOB8, DOB7, DOB6, DOB5, DOB4, DOB3,
    DOB2, DOB1, DOB0} = DATA_WIDTH_A == 36 ? out_b[35:18] : out_b[17:0];

integer i;
initial begin
    contents = CONTENTS;
    for (i = 0; i < 2048; i = i + 1) bytes[i] = contents[20 * (i / 2) + 9 * (i % 2) +: 9];
    if (REGMODE_A != "NOREG" || REGMODE_B != "NOREG" || CLKAMUX != "CLKA"
        || CLKBMUX != "CLKB" || (DATA_WIDTH_A == 36) != (DATA_WIDTH_B == 36)
        || WRITEMODE_A == "WRITETHROUGH" || WRITEMODE_B == "WRITETHROUGH")
        $fatal(1, "this mode of DP16KD has no model");
end

function [35:0] fetch(input integer width, input [13:0] address);
    case (width)
        36: fetch = {bytes[{address[13:5], 2'd3}], bytes[{address[13:5], 2'd2}],
                     bytes[{address[13:5], 2'd1}], bytes[{address[13:5], 2'd0}]};
        18: fetch = {bytes[{address[13:4], 1'd1}], bytes[{address[13:4], 1'd0}]};
        9: fetch = bytes[address[13:3]];
        default: fetch = bytes[address[13:3]] >> (address[2:0] & -width) & ~(-1 << width);
    endcase
endfunction

task store(input integer width, input [13:0] address, input [35:0] data);
    reg [10:0] first;
    reg [8:0] mask;
    begin
        first = address[13:3] & -(width < 9 ? 1 : width / 9);
        mask = ~(-1 << width) << (address[2:0] & -width);
        if (width < 9) bytes[first] <= bytes[first] & ~mask | data << (address[2:0] & -width) & mask;
        if (width == 9 || (width >= 18 && address[0])) bytes[first] <= data[8:0];
        if (width >= 18 && address[1]) bytes[first + 1] <= data[17:9];
        if (width == 36 && address[2]) bytes[first + 2] <= data[26:18];
        if (width == 36 && address[3]) bytes[first + 3] <= data[35:27];
    end
endtask

always @(posedge CLKA) begin
    if ((RSTA || RSTB) && RESETMODE == "ASYNC") $fatal(1, "an asynchronous reset of DP16KD has no model");
    if (CEA && WEA && !RSTA) store(DATA_WIDTH_A, address_a, {in_b, in_a});
    if (RSTA) out_a <= 0;
    else if (CEA && (!WEA || WRITEMODE_A == "READBEFOREWRITE")) out_a <= fetch(DATA_WIDTH_A, address_a);
end

always @(posedge CLKB) begin
    if (CEB && WEB && !RSTB) store(DATA_WIDTH_B, address_b, in_b);
    if (RSTB) out_b <= 0;
    else if (CEB && (!WEB || WRITEMODE_B == "READBEFOREWRITE")) out_b <= fetch(DATA_WIDTH_B, address_b);
end

endmodule

// Without its registers.
module MULT18X18D (
    input  wire SIGNEDA, SIGNEDB, SOURCEA, SOURCEB, A0, A1, A2, A3, A4, A5, A6, A7, A8, A9, A10, A11, A12, A13,
                A14, A15, A16, A17, B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, B10, B11, B12, B13, B14, B15, B16,
                B17, C0, C1, C2, C3, C4, C5, C6, C7, C8, C9, C10, C11, C12, C13, C14, C15, C16, C17,
    output wire P0, P1, P2, P3, P4, P5, P6, P7, P8, P9, P10, P11, P12, P13, P14, P15, P16, P17, P18, P19, P20,
                P21, P22, P23, P24, P25, P26, P27, P28, P29, P30, P31, P32, P33, P34, P35
);

wire [35:0] a = {{18{SIGNEDA && A17}}, A17, A16, A15, A14, A13, A12, A11, A10, A9, A8, A7, A6, A5, A4, A3, A2,
    A1, A0};
wire [35:0] b = {{18{SIGNEDB && B17}}, B17, B16, B15, B14, B13, B12, B11, B10, B9, B8, B7, B6, B5, B4, B3, B2,
    B1, B0};
assign {P35, P34, P33, P32, P31, P30, P29, P28, P27, P26, P25, P24, P23, P22, P21, P20, P19, P18, P17, P16,
    P15, P14, P13, P12, P11, P10, P9, P8, P7, P6, P5, P4, P3, P2, P1, P0} = a * b;

endmodule
