/* The numbers in the records of owners and of resident memory. They never change their meaning. */
#pragma once

/* What keeps blocks alive. A root has a number, an object, an address and a name. */
enum root_kind {
    /* By its symbol, with the linker's address. */
    ROOT_VARIABLE,
    /* The rest of an object's data. */
    ROOT_DATA,
    /* The number is the thread's, and the address is within the object's block. */
    ROOT_THREAD_VARIABLE,
    /* The number is the frame's. The address is the depth below that one's start. */
    ROOT_SLOT,
    /* The number is that of the thread's innermost frame. */
    ROOT_REGISTER,
    /* All else that the thread with that number holds. */
    ROOT_THREAD,
    /* What the program has mapped by itself. */
    ROOT_MAPPING,
    /* All past the limit. */
    ROOT_OTHERS,
    /* Blocks that several reach. The number and the address are two of those roots. */
    ROOT_SHARED,
    N_ROOT_KINDS
};

/* Of a sample of the program's memory. The first five add up to what is resident. */
enum memory_part {
    MEMORY_BLOCKS,
    MEMORY_SLACK,
    MEMORY_STACKS,
    MEMORY_FILES,
    MEMORY_OTHER,
    /* Mapped, and not resident. */
    MEMORY_RESERVED,
    N_MEMORY_PARTS
};

/* Those that a segment has. */
enum memory_sample_kind {
    SAMPLE_MOST_RESIDENT,
    SAMPLE_MOST_RESERVED,
    SAMPLE_LAST,
    N_SAMPLE_KINDS
};
