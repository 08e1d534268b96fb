/* A program for rankwire's soft processor. Nothing here depends on the size of the RAM:
 *
 *     reset | boot block | text | rodata | data's first values | data | bss | heap ->   <- stack
 *     \------------------------ read-only --------------------/
 */

ENTRY(_start)

{% if !c -%}
PROVIDE(rankwire_main = 0);
ASSERT(rankwire_main != 0, "the program has no start: name its first function with `entry!(main);`")
{%- endif %}

PHDRS { code PT_LOAD; data PT_LOAD; bss PT_LOAD; {% if c %}tls PT_TLS; {% endif %}}

SECTIONS
{
    .text {{ reset_vector }} :
    {
        KEEP(*(.text.reset))
        . = {{ boot_block }};
        KEEP(*(.boot))
        *(.text .text.*)
    } :code
{% if c %}{% include "c.ld" %}{% endif %}
    .rodata : { *(.rodata .rodata.* .srodata .srodata.*) . = ALIGN(4); __rodata_end = .; } :code

    /* The first values are kept apart, so that the program can start again after a reset. */
    .data ALIGN(__rodata_end + SIZEOF(.data), MAX({{ limit_grain }}, ALIGNOF(.data))) : AT(__rodata_end)
    {
        __data_start = .;
        __global_pointer$ = . + 0x800;
        *(.data .data.* .sdata .sdata.*)
        . = ALIGN(4);
        __data_end = .;
    } :data

    .bss (NOLOAD) : AT(ADDR(.bss))
    {
        __bss_start = .;
        *(.sbss .sbss.* .bss .bss.* COMMON)
        . = __bss_start + ((. - __bss_start + 31) & ~31);
        __end = .;
    } :bss

    /DISCARD/ : { *(.eh_frame .eh_frame_hdr) }
}
