// Yosys takes a block RAM to be as quick as a flip-flop, and so trades depth for area behind it. In fact
// its data takes nearly 6 ns, and then has far to go. These times are on the scale of Yosys's LUTs.
module DP16KD (
{%- for side in ["A", "B"] %}
    input CLK{{ side }}, CE{{ side }}, OCE{{ side }}, WE{{ side }}, RST{{ side }}, CS{{ side }}0, CS{{ side }}1, CS{{ side }}2,
    input{% for bit in 0..14 %} AD{{ side }}{{ bit }},{% endfor %}
    input{% for bit in 0..18 %} DI{{ side }}{{ bit }},{% endfor %}
    output{% for bit in 0..18 %}{% if !loop.first %},{% endif %} DO{{ side }}{{ bit }}{% endfor %}{% if !loop.last %},{% endif %}
{%- endfor %}
);
parameter{% for row in 0..64 %} INITVAL_{{ "{:02X}"|format(row) }} = 0,{% endfor %} GSR = 0;
parameter RESETMODE = 0, ASYNC_RESET_RELEASE = 0, INIT_DATA = 0, WID = 0;
{%- for side in ["A", "B"] %}
parameter DATA_WIDTH_{{ side }} = 0, REGMODE_{{ side }} = 0, CSDECODE_{{ side }} = 0, WRITEMODE_{{ side }} = 0;
parameter{% for pin in ["CE", "OCE", "WE", "RST"] %} {{ pin }}{{ side }}MUX = 0,{% endfor %} CLK{{ side }}MUX = 0;
{%- endfor %}
specify
{%- for side in ["A", "B"] %}
    {%- for bit in 0..18 %}
    (posedge CLK{{ side }} => (DO{{ side }}{{ bit }} : 1'bx)) = 2500;
    {%- endfor %}
    {%- for bit in 0..14 %}
    $setup(AD{{ side }}{{ bit }}, posedge CLK{{ side }}, 800);
    {%- endfor %}
    $setup(CE{{ side }}, posedge CLK{{ side }}, 800);
    $setup(WE{{ side }}, posedge CLK{{ side }}, 800);
{%- endfor %}
endspecify
endmodule
