/* What a function's instructions do, as far as the verdict on a loop needs it. The tool writes
 * this, and the host follows values through it. doc/format.md has the layout. */
#pragma once

enum {
    MAX_OPERANDS = 4,
    /* The widest register. */
    UNIT_BYTES = 32,
    MAX_UNITS = 160,
    MAX_GRAPH_BLOCKS = 1 << 15,
    /* In an operation's shape, beside its width in bytes. */
    SHAPE_FLOATING = 64,
    /* Of an OP_LESS or an OP_MAX. */
    SHAPE_UNSIGNED = 128,
    /* The number of the OP_OTHER that shifts the sign of each lane into it. */
    SPREADS_SIGN = 1,
};

/* Unless it says otherwise, one works on the low `width` bytes of its operands, lane by lane. */
enum machine_op {
    OP_CONSTANT,
    /* Their number is UNIT_BYTES times the register's unit, plus the offset in that. */
    OP_GET,
    OP_PUT,
    /* The address, and then the value. */
    OP_LOAD,
    OP_STORE,
    /* Keeps the low bytes, and may widen them. */
    OP_MOVE,
    /* From one floating type, of that width, to another. */
    OP_CONVERT,
    /* The first operand, with the second in place of `width` bytes at the number. */
    OP_JOIN,
    OP_ADD,
    OP_SUBTRACT,
    OP_MULTIPLY,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_MIN,
    OP_MAX,
    OP_NOT,
    /* True if the first is less and false if it is greater. */
    OP_LESS,
    /* Any other comparison of two values. Its number is 1 for `==` and 2 for `!=`. */
    OP_COMPARE,
    /* The condition, the value if true, and that if false. */
    OP_SELECT,
    /* A function of its operands alone. Its number tells it from others. */
    OP_OTHER,
    /* It reads its operands, and gives a value that nothing is known of. */
    OP_OBSCURE,
    /* To the block's first successor if its operand is true. */
    OP_BRANCH,
    N_MACHINE_OPS
};

enum block_flag {
    BLOCK_CALLS = 1,
    BLOCK_RETURNS = 2,
    /* It may jump to another function's entry. */
    BLOCK_TAIL_CALLS = 4,
    /* It uses registers that have no unit, as x87's. */
    BLOCK_HIDES_VALUES = 8,
    BLOCK_JUMPS_BY_TABLE = 16,
};

enum unit_role {
    UNIT_ARGUMENT = 1,
    UNIT_RESULT = 2,
    /* Of a result that needs two registers. */
    UNIT_SECOND_RESULT = 4,
    UNIT_PRESERVED = 8,
    UNIT_STACK_POINTER = 16,
    UNIT_FLOATING = 32,
};

/* Something that has happened at least once, with up to five numbers. */
enum sighting_kind {
    /* A unit, 1 + its number in DWARF or 0, its roles, and how far a return raises it. */
    SIGHTING_UNIT,
    /* A graph, and 1 + each of two blocks; 0 stands for code that is not in the graph. */
    SIGHTING_EDGE,
    /* A graph, its block, and the function that was called. */
    SIGHTING_CALLEE,
    /* A loop, and the statement of its function that led to a system call. */
    SIGHTING_SYSTEM_CALL,
    /* A loop that an exception or a longjmp has left, and the statement. */
    SIGHTING_UNWINDING,
    /* A loop; and two instructions, as a statement and bytes into it. Within one iteration, the
     * second read from the first, from which the loop also carries values. */
    SIGHTING_PEEK,
    N_SIGHTING_KINDS,
    SIGHTING_NUMBERS = 5,
};
