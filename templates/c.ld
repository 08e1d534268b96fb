
    /* For a program in C: its constructors, and the first values of its thread-local variables. */
    .init_array : ALIGN(4)
    {
        __preinit_array_start = .;
        __preinit_array_end = .;
        __init_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*) .init_array))
        __init_array_end = .;
        __fini_array_start = .;
        KEEP(*(SORT_BY_INIT_PRIORITY(.fini_array.*)))
        KEEP(*(.fini_array))
        __fini_array_end = .;
    } :code
    .tdata : ALIGN(16) { __tdata_source = .; *(.tdata .tdata.*) } :code :tls
    .tbss : { *(.tbss .tbss.* .tcommon) } :code :tls
    __tdata_size = SIZEOF(.tdata);
    __tls_size = ADDR(.tbss) + SIZEOF(.tbss) - ADDR(.tdata);
