// A second top module, which joins the block's link to itself.
module loopback;

`define JOIN(channel) \
    assign rankwire_mpe_axi.link_in_``channel``_tvalid = rankwire_mpe_axi.link_out_``channel``_tvalid; \
    assign rankwire_mpe_axi.link_in_``channel``_tdata = rankwire_mpe_axi.link_out_``channel``_tdata; \
    assign rankwire_mpe_axi.link_in_``channel``_tlast = rankwire_mpe_axi.link_out_``channel``_tlast; \
    assign rankwire_mpe_axi.link_out_``channel``_tready = rankwire_mpe_axi.link_in_``channel``_tready;

`JOIN(request)
`JOIN(reply)

endmodule
