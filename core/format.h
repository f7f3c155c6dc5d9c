/* The profile file: the one header that the tool and the host program share.
 * doc/format.md gives the fields of each record. Numbers here never change their meaning. */
#pragma once

#define FORMAT_MAGIC "LIVEGRND"
/* A note that begins so is only for the reports that show something of the heap. */
#define NOTE_ON_HEAP "The heap's figures "

enum {
    FORMAT_VERSION = 2,

    FORMAT_MAGIC_BYTES = 8,
    HEADER_VERSION_AT = 8,
    HEADER_PID_AT = 12,
    HEADER_RUN_AT = 16,
    HEADER_SEALED_END_AT = 24,
    HEADER_TAIL_AT = 32,
    /* In version 1 the header ends here. */
    HEADER_TAIL_BYTES_AT = 40,
    HEADER_N_TAILS_AT = 48,
    HEADER_BYTES = 56,

    PART_LENGTH_AT = 0,
    PART_CHECKSUM_AT = 4,
    /* The checksum covers everything from here on. */
    PART_KIND_AT = 8,
    PART_HEADER_BYTES = 12,
};

enum part_kind {
    PART_SEGMENT,
    PART_DEFINITIONS,
    /* Of the segment before it, in the tail. */
    PART_UPDATE,
    N_PART_KINDS
};

enum record_kind {
    RECORD_PROCESS = 1,
    RECORD_OBJECTS = 2,
    RECORD_FUNCTIONS = 3,
    RECORD_CALL_SITES = 4,
    RECORD_NODES = 5,
    RECORD_BASIC_BLOCKS = 6,
    RECORD_LANES = 7,
    RECORD_THREADS = 8,
    RECORD_COSTS = 9,
    RECORD_BASIC_BLOCK_COUNTS = 10,
    RECORD_CLOCK = 11,
    RECORD_MARK = 12,
    RECORD_END = 13,
    RECORD_TALLIES = 14,
    RECORD_HEAP_PEAK = 15,
    RECORD_HEAP_SITES = 16,
    RECORD_HEAP_CURVE = 17,
    RECORD_EVENT_NAMES = 18,
    RECORD_EVENT_COUNTS = 19,
    RECORD_EVENT_POINTS = 20,
    RECORD_COVERAGE = 21,
    RECORD_SITE_FIGURES = 22,
    RECORD_HEAP_SETTINGS = 23,
    RECORD_ACCESS_LIMIT = 24,
    RECORD_ACCESSES = 25,
    RECORD_LEAKS = 26,
    RECORD_WHO = 27,
    RECORD_STACK_DEPTHS = 28,
    RECORD_PROCESSES = 29,
    RECORD_SPREADS = 30,
    RECORD_REMARKS = 31,
    RECORD_DEP_STATEMENTS = 32,
    RECORD_DEP_GLOBALS = 33,
    RECORD_DEP_LOOPS = 34,
    RECORD_DEP_FLOWS = 35,
    RECORD_DEP_FIGURES = 36,
    RECORD_DEP_STOP = 37,
    RECORD_CONTEXT_METERS = 38,
    RECORD_SPOT_METERS = 39,
    RECORD_CACHES = 40,
    RECORD_MISSES = 41,
    RECORD_JUMPS = 42,
    RECORD_PROCESS_METERS = 43,
    RECORD_NOTES = 44,
    RECORD_WANTED_NAMES = 45,
    RECORD_ENGINE = 46,
    RECORD_METERS = 47,
    RECORD_MERE_WRAPPER = 50,
    RECORD_UNDECODED = 51,
    RECORD_SLICE = 53,
    RECORD_EVENT_LENGTHS = 54,
    RECORD_SLOWEST = 55,
    RECORD_CALL_BOUND = 56,
    RECORD_LATE_NAMES = 60,
    RECORD_DEP_GRAPHS = 61,
    RECORD_DEP_SIGHTINGS = 62,
    RECORD_DEP_PLACED_FLOWS = 63,
    RECORD_DEP_VERDICTS = 67,
    RECORD_SUPPRESSIONS = 75,
    RECORD_TAIL_CALLS = 76,
    RECORD_OWNERS = 77,
    RECORD_DUPLICATES = 78,
    RECORD_RESIDENT = 79,
    RECORD_SHARED_LINES = 82,
    RECORD_LOCKS = 83,
    RECORD_REGIONS = 89,
    RECORD_RANKS = 90,
    RECORD_PROCESS_WORK = 91,
    RECORD_BUSIEST = 92,
    N_RECORD_KINDS
};

enum process_origin {
    ORIGIN_START,
    ORIGIN_FORK,
    ORIGIN_EXEC,
};

enum process_end {
    END_NONE,
    END_EXIT,
    END_SIGNAL,
    END_EXEC,
    END_UNTRACED_EXEC,
};

/* What `finish` sealed a segment for. */
enum call_bound_kind {
    CALL_BOUND_NONE,
    CALL_BOUND_START,
    CALL_BOUND_END,
};

/* Where the work is that a script or a launcher was started for. */
enum wrapped_work {
    WORK_IN_THIS_FILE,
    WORK_IN_OTHER_FILES,
    WORK_NOT_PROFILED,
    N_WRAPPED_WORKS
};

enum {
    /* The instructions that Valgrind could not run, of which a profile keeps the last. */
    MAX_UNDECODED = 4
};

/* What a name in an option or a control stands for. */
enum wanted_kind {
    /* Functions whose calls the tool watches. */
    WANTED_CALLS,
    /* The same, to make events of them. */
    WANTED_EVENT_CALLS,
    WANTED_EVENT,
    N_WANTED_KINDS
};

/* Running totals of things that a report must own up to. */
enum tally_kind {
    TALLY_POOLED_THREADS,
    TALLY_UNKNOWN_FREES,
    TALLY_FORKS,
    TALLY_DROPPED_POINTS,
    TALLY_DROPPED_EVENTS,
    TALLY_UNMATCHED_EVENT_ENDS,
    TALLY_DROPPED_MARKS,
    TALLY_UNINDEXED_BLOCKS,
    TALLY_CUT_BLOCKS,
    /* For lack of memory; the figures end there. */
    TALLY_HEAP_GIVEN_UP,
    TALLY_COUNTING_GIVEN_UP,
    TALLY_CONTEXTS_GIVEN_UP,
    TALLY_ANALYSES_GIVEN_UP,
    N_TALLY_KINDS
};

enum {
    /* The object of pseudo-functions, and of code that no file holds. */
    NO_OBJECT = 0,
    /* The parent of the pseudo-functions' nodes. */
    ROOT_NODE = 0,
    /* Stands for every thread past the limit. */
    POOLED_THREAD = 0,
    /* The thread of an event that was begun by hand. */
    ALL_THREADS = 0xfffff,
    /* Holds the line counts of every lane that has no bank of its own. */
    SHARED_BANK = 0,
};

/* The first functions of every profile. Each has one site with its own number. */
enum pseudo_function {
    PSEUDO_THREAD,
    PSEUDO_SIGNAL,
    PSEUDO_COROUTINE,
    PSEUDO_DEBUGGER,
    PSEUDO_OVERFLOW,
    /* The allocator of the blocks that a program announces. */
    PSEUDO_ANNOUNCEMENT,
    N_PSEUDO_FUNCTIONS
};

/* More about a heap site in one segment. Those before the maxima add up over segments. */
enum {
    /* A heap site's lane has, from this bit on, the node that made its blocks' pool; 0 for none. */
    SITE_POOL_SHIFT = 32
};

enum site_figure {
    FIGURE_DEATHS,
    FIGURE_SUM_OF_AGES,
    FIGURE_TEMPORARY,
    FIGURE_SMALL_STEPS,
    FIGURE_CARRIED_BYTES,
    /* The site is then that of the free. */
    FIGURE_BAD_FREES,
    /* Of blocks that died. Each count is followed by the bytes that were wasted. */
    FIGURE_UNTOUCHED_BLOCKS,
    FIGURE_UNREAD_BLOCKS = FIGURE_UNTOUCHED_BLOCKS + 2,
    FIGURE_UNUSED_BLOCKS = FIGURE_UNREAD_BLOCKS + 2,
    FIGURE_MAX_BYTES = FIGURE_UNUSED_BLOCKS + 2,
    FIGURE_MAX_BLOCKS,
    /* The same six, of the blocks that are live at the segment's end. Each holds until a later
     * segment gives another. */
    FIGURE_FIRST_OF_LIVE,
    N_SITE_FIGURES = FIGURE_FIRST_OF_LIVE + 6,
    /* The site is then that of the call that made the pools, and is in those. */
    FIGURE_POOLS_MADE = 32,
    FIGURE_POOLS_ENDED,
    /* Plus n: the allocations whose size takes n bits. */
    FIGURE_SIZE_CLASS = 64,
    N_SIZE_CLASSES = 65,
};

/* Of one thread in a parallel region. Those from REGION_RUNS on are the team's, and stand with the
 * thread that started it. */
enum region_figure {
    /* With the jobs that it would be dealt; those alone; and as it happened to run. */
    REGION_WORK,
    REGION_DEALT,
    REGION_RAN,
    REGION_WAITING,
    REGION_SEATS,
    REGION_RUNS,
    REGION_ENDED,
    /* Sums over the runs: of the most and the mean work; and of the most between two barriers. */
    REGION_BUSIEST,
    REGION_MEAN,
    REGION_PATH,
    N_REGION_FIGURES
};

enum cache_level {
    CACHE_I1,
    CACHE_D1,
    CACHE_LL,
    N_CACHE_LEVELS
};

enum jump_kind {
    JUMP_ALWAYS,
    JUMP_CONDITIONAL,
    JUMP_INDIRECT,
    /* To another function or a stub. */
    JUMP_CONDITIONAL_CALL,
    N_JUMP_KINDS
};

/* From the worst to the best. */
enum leak_kind {
    LEAK_DEFINITE,
    LEAK_INDIRECT,
    LEAK_POSSIBLE,
    LEAK_REACHABLE,
    N_LEAK_KINDS
};

/* Where a pointer was found. */
enum holder_kind {
    HOLDER_REGISTER,
    HOLDER_STACK,
    HOLDER_MEMORY,
    HOLDER_BLOCK,
    N_HOLDER_KINDS
};

/* Where a datum lives. */
enum home_kind {
    HOME_OTHER,
    HOME_GLOBAL,
    HOME_HEAP,
    HOME_STACK,
    /* A lock with no address has the function that takes it. */
    HOME_FUNCTION,
    N_HOME_KINDS
};

/* What a row of RECORD_SHARED_LINES is about. */
enum shared_subject {
    SHARED_LINE,
    SHARED_PART,
    SHARED_READER,
    SHARED_WRITER,
    N_SHARED_SUBJECTS
};

enum lock_kind {
    LOCK_MUTEX,
    LOCK_READ_WRITE,
    LOCK_SPIN,
    LOCK_CONDITION,
    LOCK_CRITICAL,
    LOCK_ATOMIC,
    LOCK_OPENMP,
    LOCK_OWN,
    N_LOCK_KINDS
};

enum lock_figure {
    LOCK_ACQUISITIONS,
    /* Instructions; and how many of those as one of several readers. */
    LOCK_HELD,
    LOCK_HELD_SHARED,
    /* Over a segment's rows for one class, they add up to the most that one lock was held alone. */
    LOCK_HELD_MOST,
    /* Instructions in the calls that took it, or waited. */
    LOCK_INSIDE,
    LOCK_WAITS,
    LOCK_SIGNALS,
    /* Locks that were used for the first time. */
    LOCK_INSTANCES,
    N_LOCK_FIGURES
};

enum dep_kind {
    DEP_RAW,
    DEP_WAR,
    DEP_WAW,
    N_DEP_KINDS
};

enum flow_flag {
    /* Its ends are event nodes: 0 before any event, 2n + 1 in event n, 2n + 2 after that. */
    FLOW_OF_EVENTS = 1,
    /* It comes from a loop's counter, or from reusing a local variable. */
    FLOW_REMOVABLE = 2,
    /* Through more than one address. */
    FLOW_SPREAD = 4,
    /* Only in RECORD_DEP_FLOWS: the later access stores what can be no reduction. */
    FLOW_RECURS = 8,
    /* The later end frees the block. That orders the two, and is no dependence. */
    FLOW_OF_RELEASE = 16,
    /* No dependence: the later end was the next of its function's statements to make a call. */
    FLOW_OF_ORDER = 32,
    /* A carried WAR whose read took a value from before the loop. */
    FLOW_EXPOSED = 64,
    /* Through more than one address in one run of the loop that carries it. */
    FLOW_MOVES = 128,
};

/* What a dependence flows through. A flow has this, plus DEP_THROUGH_LIMIT times a number. */
enum dep_through {
    THROUGH_OTHER = 1,
    /* The number is the global's, and the node of the block's allocation. */
    THROUGH_GLOBAL,
    THROUGH_HEAP,
    /* A variable at a fixed place in the function's own frame; the rest of that; a caller's. */
    THROUGH_LOCAL,
    THROUGH_FRAME,
    THROUGH_STACK,
    DEP_THROUGH_LIMIT = 8
};

enum dep_subject {
    SUBJECT_FUNCTION,
    SUBJECT_LOOP,
    /* The recursive calls that a statement of a function's outermost call led to. */
    SUBJECT_RECURSION,
    /* The longest iteration of each of a loop's runs that have ended. */
    SUBJECT_LONGEST_ITERATION,
    N_DEP_SUBJECTS
};

enum dep_figure {
    /* Outermost calls of a function; times that a loop was entered and jumped back. */
    DEP_RUNS,
    DEP_SERIAL,
    /* A function has the first, and a loop the second. */
    DEP_PATH,
    DEP_ITERATIONS = DEP_PATH,
    N_DEP_FIGURES
};

enum {
    /* This event's nodes stand for all later events too. */
    DEP_MAX_EVENTS = 510
};
