/*
 * The agent is a flat image that runs at any address: shared code and tables, then private zeroed
 * data. The build sets MAXPAGESIZE to the LARGEST_PAGE of protocol.h.
 */
SECTIONS {
    . = 0;
    .text : {
        KEEP(*(.header))
        *(.text .text.* .rodata .rodata.*)
        . = ALIGN(8);
        HIDDEN(agent_frames = .);
        KEEP(*(.eh_frame))
        HIDDEN(agent_frames_end = .);
    }
    .fast_start ALIGN(64) (NOLOAD) : { *(.fast_start) }
    .bss ALIGN(CONSTANT(MAXPAGESIZE)) (NOLOAD) : {
        *(.bss .bss.* COMMON)
        . = ALIGN(CONSTANT(MAXPAGESIZE));
        HIDDEN(agent_pool = .);
        . += CONSTANT(MAXPAGESIZE);
        HIDDEN(agent_end = .);
    }
    .data : { *(.data .data.* .got .got.*) }
    /DISCARD/ : { *(.note.* .comment .eh_frame_hdr) }
}
ASSERT(SIZEOF(.data) == 0, "the agent cannot have initialised data, or pointers in constants")
