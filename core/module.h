/* A module is a table of hooks: an analysis, or a service such as the heap. Any hook may be NULL.
 * The core calls none by name: it goes through `modules`, which the tool's entry point defines. */
#pragma once

#include "core/valgrind/api.h"

enum {
    /* Each function, thread and stack has room for this many. */
    MAX_MODULES = 32,
    MAX_LOGGED_SIZE_LOG2 = 5,
    LOGGED_WRITE = 8,
    /* A string instruction went from this address up or down to that of the next entry. */
    LOGGED_REPEATED = 16,
    LOGGED_END = 32,
    /* It is logged only for `tag_accesses`. */
    LOGGED_FIXED = 64,
    /* How far from each entry its tag lies. No multiple of a page, or they would share a set. */
    LOGGED_TAG_DISTANCE = (1 << 19) + (1 << 11),
    MAX_WAITING_ARGUMENTS = 3,
};
_Static_assert(MAX_MODULES <= 32, "a set of slots is a uint32_t");

struct call_values;
struct cell;
struct frame;
struct function;
struct lane_key;
struct memory_use;
struct segment;
struct slice_draft;
struct stack;
struct thread;
struct translation;
struct way_out;

/* A read or a write by copied code. */
struct logged_access {
    uint64_t address : 56;
    /* The size from logged_size_code, LOGGED_WRITE and LOGGED_REPEATED; or LOGGED_END. */
    uint64_t kind : 8;
};

/* Turns a size's logarithm into its part of a kind, and back. The commonest kind is then 0, which
 * an address has there anyway. */
static inline unsigned logged_size_code(unsigned size_log2)
{
    return size_log2 ^ 3;
}

static inline unsigned logged_size_log2(unsigned kind)
{
    return logged_size_code(kind % LOGGED_WRITE);
}

static inline uint32_t logged_tag(const struct logged_access *access)
{
    return *(const uint32_t *)((const char *)access + LOGGED_TAG_DISTANCE);
}

/* A call or a return that modules have yet to hear of. See `can_wait`. */
struct postponed {
    struct frame *frame;
    uint64_t clock;
    /* The end of the accesses that came before it. */
    const struct logged_access *log;
    /* NULL for a return. */
    struct cell *cell;
    /* The first arguments, or the result. */
    UWord values[MAX_WAITING_ARGUMENTS];
} __attribute__((aligned(64)));

struct tool_option {
    const char *name;
    const char *value_name;
    const char *help;
    /* NULL if the value was taken; else what was expected. The value lives forever. */
    const char *(*set)(const char *value);
    /* With no `set`, it is another tool's: the one value that describes us, if any, and what to do
     * for the others. */
    const char *fixed_value;
    const char *instead;
};

struct module {
    /* For --with and `enable`; NULL if it is no analysis to users. */
    const char *name;
    /* Ends with a zeroed row. */
    const struct tool_option *options;

    /* After the options. `slot` is the module's place in `modules`. */
    void (*start)(unsigned slot);
    /* Makes it one that can be switched, and is off at first. Called only for a change. */
    void (*set_enabled)(bool is_on);
    /* Just before it is switched on. False if there is no memory for that. */
    bool (*prepare)(void);
    /* While it is on: it was refused memory that it cannot do without. */
    bool (*is_starved)(void);
    /* While it is off, between blocks: memory is short. */
    void (*give_back)(void);
    /* It needs to see nothing while the program has stopped instrumentation, and is enabled afresh
     * afterwards. */
    bool can_rest;
    /* While it is on: before a superblock is instrumented. */
    void (*begin_superblock)(const IRSB *in);
    /* The same, before each of the program's statements is copied to `out`. */
    void (*instrument)(IRSB *out, const IRStmt *statement);
    /* The same, for the statements that touch memory. */
    void (*instrument_access)(IRSB *out, const struct memory_use *use);
    /* The same, once an instruction's mark is in `out` and its block is counted. */
    void (*begin_instruction)(const struct translation *translation);
    /* The same, before each way out of a block but a fault, while its context is still on top. */
    void (*leave_block)(const struct translation *translation, const struct way_out *way);
    /* It can do without those five for code that is copied, as a system call never is. */
    bool allows_copying;
    /* What copied code has read and written, but for the stack pointer's and fixed
     * addresses, while any such module is on. It hears of them in order with all else.
     * LOGGED_END follows the last. */
    void (*see_accesses)(const struct logged_access *first);
    /* While it is on, the log also has the accesses at fixed addresses and beside the stack
     * pointer, and each has this number for its instruction. One module at most has it. */
    uint32_t (*tag_accesses)(Addr instruction);
    /* While it is on: a system call of the running thread will read this, or has written it. */
    void (*kernel_access)(Addr address, UWord size_bytes, bool is_write);
    /* Non-zero to be told of the function's calls. */
    uint8_t (*role_of)(const struct function *function);
    /* The function is on top of the stack, and has not run yet. */
    void (*entered)(const struct function *function, uint8_t role,
                    const struct call_values *values);
    /* Whether `entered`, and the end of its watch, may come late for a function in that role. Of
     * the program and the stack they then find only MAX_WAITING_ARGUMENTS, the result and the top
     * cell, and they cannot change the lane or stop the program. If the answer changes, so must
     * contexts_generation. */
    bool (*can_wait)(uint8_t role);
    /* A short cut for calls that have waited until they returned, and that concern no other module
     * and no watch. It takes those from `first` on that it can, while no accesses lie between, and
     * returns where it stopped. Nobody sees the accesses inside them. It may move the clock. */
    const struct postponed *(*take_whole_calls)(const struct postponed *first,
                                                const struct postponed *end);
    /* Adds to what the thread's costs are filed under. */
    void (*choose_lane)(const struct thread *thread, struct lane_key *key);
    void (*lane_changed)(void);
    /* `parent` is NULL for the first thread. */
    void (*thread_started)(struct thread *thread, const struct thread *parent);
    void (*thread_ended)(struct thread *thread);
    /* Just before it is freed. */
    void (*stack_ended)(struct stack *stack);
    /* Between blocks, before a thread goes on. */
    void (*resuming)(struct thread *thread);
    /* Between blocks, after a thread has stopped. Unlike before, translations may be discarded. */
    void (*stopped)(void);
    /* Likewise, with its thread the running one. */
    void (*before_syscall)(UInt number, const UWord *arguments);
    /* Around any system call of the running thread. One that is interrupted may not return. */
    void (*entering_kernel)(struct thread *thread);
    void (*left_kernel)(struct thread *thread);
    /* Only for one that succeeded; its thread is the running one. */
    void (*after_syscall)(UInt number, const UWord *arguments, UWord result);
    /* The image is about to end, and its threads still stand as the program left them. */
    void (*ending)(void);
    /* False if the request is somebody else's. */
    bool (*client_request)(const UWord *arguments, UWord *result);

    /* While every counter still holds what the seal will take. */
    void (*before_seal)(void);
    /* Writes what changed since the last seal, and forgets it if this is a seal. */
    void (*save)(struct segment *out);
    /* Adds what changed since the last slice or seal. The second is for the tables that may cover
     * several slices, and is called less often. */
    void (*slice)(struct slice_draft *draft);
    void (*slice_details)(struct slice_draft *draft);
    /* In a new child, whose file is empty, after a seal that was thrown away. */
    void (*forked)(void);
};

static inline bool module_changes_code(const struct module *module)
{
    return module->instrument || module->instrument_access || module->leave_block;
}

/* Ends with NULL. */
extern const struct module *const modules[];

/* For each field, the modules that have set it, and then NULL. Some hooks run at every system call.
 */
extern const struct module
    *modules_by_hook[sizeof(struct module) / sizeof(void *)][MAX_MODULES + 1];
void modules_index(void);

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration takes none. */
#define FOR_EACH_MODULE(each, hook)                                           \
    for (const struct module **each =                                         \
             modules_by_hook[offsetof(struct module, hook) / sizeof(void *)]; \
         *each; each++)
/* NOLINTEND(bugprone-macro-parentheses) */
