wire [{{ pll.dividers.len() - 1 }}:0] unbuffered;

PLLE2_BASE #(
    .CLKIN1_PERIOD({{ "{:.3}"|format(1000.0 / board.oscillator_mhz) }}),
{%- for divider in pll.dividers %}
    .CLKOUT{{ loop.index0 }}_DIVIDE({{ divider }}),
{%- endfor %}
    .DIVCLK_DIVIDE({{ pll.input_divider }}),
    .CLKFBOUT_MULT({{ pll.multiplier }})
) pll (
    .CLKIN1(oscillator),
    .CLKFBIN(feedback),
    .CLKFBOUT(feedback),
{%- for _ in pll.dividers %}
    .CLKOUT{{ loop.index0 }}(unbuffered[{{ loop.index0 }}]),
{%- endfor %}
    .RST(1'b0),
    .PWRDWN(1'b0),
    .LOCKED(locked)
);
{% for clock in pinout.clocks if clock.output.is_some() %}
BUFG {{ clock.name }}_buffer (.I(unbuffered[{{ loop.index0 }}]), .O({{ clock.name }}));
{%- endfor %}
