// A kernel that sends messages of 256 bytes at random times to random other ranks, and checks and
// times those that it gets. It has four of each stream, as an MPE has four lanes.

module traffic_source #(parameter [31:0] SEED = 0) (
    input  wire        clk,
    input  wire        rst,
    input  wire [9:0]  rank,
    input  wire [10:0] ranks,
    input  wire [31:0] now,
    input  wire [31:0] stop,
    input  wire [15:0] gap,
    input  wire [9:0]  target,
    output wire        tvalid,
    input  wire        tready,
    output wire [31:0] tdata,
    output wire        tlast,
    output wire [9:0]  destination,
    output wire        done
);

reg [31:0] random, due;
reg [5:0]  word;
reg        begun;

// Marsaglia's xorshift.
wire [31:0] first = random ^ random << 13, second = first ^ first >> 17, next = second ^ second << 5;
wire [31:0] other = ({22'd0, rank} + 1 + (random >> 8) % ({21'd0, ranks} - 1)) % {21'd0, ranks};
wire [47:0] pause = next[31:16] * gap;

// A message is timed from when it was due, however long it has queued.
assign done = due >= stop;
assign tvalid = begun && !done && due <= now;
assign tdata = due + {26'd0, word};
assign tlast = &word;
assign destination = target != 0 ? target : other[9:0];

always @(posedge clk)
    if (rst) begin
        random <= ({22'd0, rank} * 4 + SEED + 1) * 32'h9E3779B1;
        due <= 0;
        word <= 0;
        begun <= 0;
    end else if (!begun) begin
        // Otherwise all would start at once.
        begun <= 1;
        random <= next;
        if (target == 0) due <= pause[47:16];
    end else if (tvalid && tready) begin
        word <= word + 1;
        if (tlast) begin
            random <= next;
            due <= gap == 0 ? now : due + pause[46:15];
        end
    end

endmodule

module traffic_sink (
    input  wire        clk,
    input  wire        rst,
    input  wire [31:0] now,
    input  wire        tvalid,
    input  wire [31:0] tdata,
    input  wire        tlast,
    output reg  [31:0] words,
    output reg  [31:0] waited,
    output wire        error
);

wire [5:0] word = words[5:0];
reg [31:0] due;

assign error = tvalid && (tlast != &word || (word != 0 && tdata != due + {26'd0, word}));

always @(posedge clk)
    if (rst) begin
        words <= 0;
        waited <= 0;
    end else if (tvalid) begin
        words <= words + 1;
        if (word == 0) due <= tdata;
        if (tlast) waited <= waited + now - due;
    end

endmodule

module traffic (
    input  wire        clk,
    input  wire        rst,
    input  wire [9:0]  rank,
    input  wire [10:0] ranks,
    // The outputs that send, and the time from which no message is due.
    input  wire [3:0]  active,
    input  wire [31:0] stop,
    // The mean cycles between two messages of one output.
    input  wire [15:0] gap,
    // The destination of every message, unless it is 0.
    input  wire [9:0]  target,
    // The words received, and the sum of the latencies of the messages that are whole.
    output wire [31:0] words,
    output wire [31:0] waited,
    input  wire        inputs_0_tvalid, inputs_1_tvalid, inputs_2_tvalid, inputs_3_tvalid,
    output wire        inputs_0_tready, inputs_1_tready, inputs_2_tready, inputs_3_tready,
    input  wire [31:0] inputs_0_tdata, inputs_1_tdata, inputs_2_tdata, inputs_3_tdata,
    input  wire        inputs_0_tlast, inputs_1_tlast, inputs_2_tlast, inputs_3_tlast,
    output wire        outputs_0_tvalid, outputs_1_tvalid, outputs_2_tvalid, outputs_3_tvalid,
    input  wire        outputs_0_tready, outputs_1_tready, outputs_2_tready, outputs_3_tready,
    output wire [31:0] outputs_0_tdata, outputs_1_tdata, outputs_2_tdata, outputs_3_tdata,
    output wire        outputs_0_tlast, outputs_1_tlast, outputs_2_tlast, outputs_3_tlast,
    output wire [31:0] outputs_0_length, outputs_1_length, outputs_2_length, outputs_3_length,
    output wire [9:0]  outputs_0_destination, outputs_1_destination,
    output wire [9:0]  outputs_2_destination, outputs_3_destination,
    output wire        idle,
    output wire        error
);

reg [31:0] now;
always @(posedge clk) now <= rst ? 0 : now + 1;

wire [3:0]  done, errors;
wire [31:0] counts [0:3], sums [0:3];

assign idle = &done;
assign error = |errors;
assign words = counts[0] + counts[1] + counts[2] + counts[3];
assign waited = sums[0] + sums[1] + sums[2] + sums[3];

`define LANE(k) \
    assign inputs_``k``_tready = 1; \
    assign outputs_``k``_length = 256; \
    traffic_source #(k) source_``k (clk, rst, rank, ranks, now, active[k] ? stop : 0, gap, target, \
        outputs_``k``_tvalid, outputs_``k``_tready, outputs_``k``_tdata, outputs_``k``_tlast, \
        outputs_``k``_destination, done[k]); \
    traffic_sink sink_``k (clk, rst, now, inputs_``k``_tvalid, inputs_``k``_tdata, inputs_``k``_tlast, \
        counts[k], sums[k], errors[k]);

`LANE(0)
`LANE(1)
`LANE(2)
`LANE(3)

endmodule
