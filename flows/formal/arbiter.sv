// `Arbiter` grants one requester, keeps to it for its turn, and is fair, whatever its inputs do.
module proof (input wire clk);
`include "dut.vh"

localparam N = `REQUESTERS;
wire [N-1:0] asking = requests[N-1:0];

// The one whose turn has begun and not finished.
reg [N-1:0] owner;
wire begins = serve && granted && owner == 0;

// Any one requester, and those that have begun a turn while it has been asking in vain.
(* anyconst *) wire [$clog2(N)-1:0] patient;
reg [N-1:0] passed;

always @(posedge clk) begin
    if (serve && granted) owner <= grant;
    if (serve && finish) owner <= 0;
    if (begins) passed <= passed | grant;
    if (!asking[patient] || (serve && grant[patient])) passed <= 0;
    if (rst) {owner, passed} <= 0;
end

always @* if (!rst) begin
    assume (patient < N);
    one_requester_wins: assert ((grant & (grant - 1)) == 0 && (grant & ~{32'd0, asking}) == 0);
    granted_tells_of_it: assert (granted == (grant != 0));
    if (owner == 0) a_free_arbiter_grants: assert (granted == (asking != 0));
    else a_turn_is_kept: assert (grant == (owner & asking));
    if (begins && asking[patient]) nobody_passes_twice: assert ((grant & passed) == 0);
    all_others_pass_once: cover ($countones(passed) == N - 1 && grant[patient]);
    a_turn_pauses: cover (owner != 0 && asking != 0 && !granted);
end

endmodule
