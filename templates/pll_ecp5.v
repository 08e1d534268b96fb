(* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
EHXPLLL #(
    .CLKI_DIV({{ pll.input_divider }}),
{%- for divider in pll.dividers %}
{%- let output = ECP5_OUTPUTS[loop.index0] %}
    .{{ output }}_ENABLE("ENABLED"),
    .{{ output }}_DIV({{ divider }}),
    .{{ output }}_CPHASE({{ divider - 1 }}),
{%- endfor %}
    .CLKOP_ENABLE("ENABLED"),
    .CLKOP_DIV({{ pll.multiplier }}),
    .CLKOP_CPHASE({{ pll.multiplier - 1 }}),
    .CLKFB_DIV(1),
    .FEEDBK_PATH("CLKOP")
) pll (
    .CLKI(oscillator),
    .CLKFB(feedback),
    .CLKOP(feedback),
{%- for clock in pinout.clocks if clock.output.is_some() %}
    .{{ ECP5_OUTPUTS[loop.index0] }}({{ clock.name }}),
{%- endfor %}
    .RST(1'b0),
    .STDBY(1'b0),
    .PHASESEL0(1'b0),
    .PHASESEL1(1'b0),
    .PHASEDIR(1'b1),
    .PHASESTEP(1'b1),
    .PHASELOADREG(1'b1),
    .PLLWAKESYNC(1'b0),
    .ENCLKOP(1'b0),
    .LOCK(locked)
);
