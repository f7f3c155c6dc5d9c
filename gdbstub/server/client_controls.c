#include "gdbstub/server/client_controls.h"

#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/code/loaded_names.h"
#include "core/heap/ledger.h"
#include "core/run/marks.h"
#include "core/run/process.h"
#include "core/run/recorder.h"
#include "core/valgrind/title.h"
#include "gdbstub/server/following.h"
#include "gdbstub/server/reply.h"
#include "gdbstub/server/stop_when.h"
#include "gdbstub/server/stops.h"
#include "tools/leaks/leaks.h"
#include "tools/leaks/retained.h"

enum {
    FETCH_BYTES = 3900,
    /* As many as fit into one answer. */
    MAX_LISTED_CALLS = 250,
    MAX_FIRST_SEGMENTS = 64,
    MAX_TITLE_BYTES = 1024,
};

/* Before the first instruction, the profile has no file yet from which to complete a name. */
static void meet_first_files(void)
{
    Addr starts[MAX_FIRST_SEGMENTS];
    int n_segments = VG_(am_get_segment_starts)(SkFileC, starts, MAX_FIRST_SEGMENTS);
    ULong tools_inode = VG_(am_find_nsegment)((Addr)meet_first_files)->ino;
    for (int i = 0; i < n_segments; i++) {
        const NSegment *segment = VG_(am_find_nsegment)(starts[i]);
        if (segment && segment->hasX && segment->ino != tools_inode)
            code_map_find(starts[i]);
    }
}

static bool hello(char **arguments)
{
    (void)arguments;
    if (!running.clock)
        meet_first_files();
    char numbers[64];
    VG_(sprintf)(numbers, "%d %llu %d ", VG_(getpid)(), (ULong)running.clock, recorder_fd());
    reply_text(numbers);
    reply_text(recorder_path());
    reply_text("\n");
    return true;
}

bool client_controls_save(char **unused)
{
    (void)unused;
    int error = recorder_checkpoint();
    return !error || reply_error("cannot save %s: %s; the data stays in memory", recorder_path(),
                                 system_error_text(error));
}

static bool describe(char **arguments)
{
    if (arguments[0] && !client_controls_save(NULL))
        return false;
    char title[MAX_TITLE_BYTES];
    title_read(title, sizeof title);
    reply_line("%llu %s", (ULong)running.clock, title);
    return true;
}

static bool fetch(char **arguments)
{
    if (!client_controls_save(arguments))
        return false;
    static uint8_t bytes[FETCH_BYTES];
    static char digits[2 * FETCH_BYTES + 1];
    for (OffT at = 0;; at += FETCH_BYTES) {
        SysRes n_read = VG_(pread)(recorder_fd(), bytes, FETCH_BYTES, at);
        if (sr_isError(n_read))
            return reply_error("cannot read %s: %s", recorder_path(),
                               system_error_text((int)sr_Err(n_read)));
        for (UWord i = 0; i < 2 * sr_Res(n_read); i++)
            digits[i] = "0123456789abcdef"[bytes[i / 2] >> (i % 2 ? 0 : 4) & 0xf];
        digits[2 * sr_Res(n_read)] = '\0';
        VG_(gdb_printf)("%s%s", digits, sr_Res(n_read) < FETCH_BYTES ? "\n" : "");
        if (sr_Res(n_read) < FETCH_BYTES)
            return true;
    }
}

bool client_controls_prepare(char **words)
{
    const char *failure = VG_(strcmp)(words[0], "leaks") == 0 ? leaks_scan() : NULL;
    if (VG_(strcmp)(words[0], "retained") == 0)
        failure = retained_scan();
    /* The report says what is wrong with a word that is no address. */
    for (char **word = words + 1; VG_(strcmp)(words[0], "who") == 0 && *word; word++)
        if (VG_(strncasecmp)(*word, "0x", 2) == 0)
            failure = leaks_ask_who((Addr)VG_(strtoull16)(*word, NULL));
    return !failure || reply_error("cannot scan the program's memory: %s", failure);
}

static bool values(char **arguments)
{
    (void)arguments;
    const struct heap_totals *heap = ledger_totals();
    reply_line("%llu %llu %llu %llu %llu", (ULong)running_collected(), (ULong)heap->live.bytes,
               (ULong)heap->peak_bytes, (ULong)heap->live.blocks, (ULong)heap->allocated.blocks);
    return true;
}

static bool until(char **arguments)
{
    stops_set_name(STOP_CALL, arguments[0], "");
    if (!loaded_names_has(arguments[0]))
        reply_line("not loaded");
    return true;
}

static bool finish(char **arguments)
{
    (void)arguments;
    return stops_set_return() || reply_error("the program is in no call yet");
}

static bool cancel(char **arguments)
{
    (void)arguments;
    stops_clear(STOP_CALL);
    stops_clear(STOP_RETURN);
    return true;
}

static bool frame(char **arguments)
{
    Addr exit_sp = (Addr)VG_(strtoull10)(arguments[0], NULL);
    for (ThreadId tid = 1; tid < VG_N_THREADS; tid++) {
        const struct stack *stack = threads_find(tid) ? threads_find(tid)->stack : NULL;
        for (uint32_t depth = stack ? stack_depth(stack) : 0; depth; depth--) {
            if (stack->frames[depth].exit_sp == exit_sp) {
                reply_line("%u %llu", tid, (ULong)stack->frames[depth].entry_clock);
                marks_begin_call(stack, &stack->frames[depth], VG_(get_IP)(tid));
                return true;
            }
        }
    }
    return reply_error("that frame is no call that livegrind has seen");
}

static bool returned(char **arguments)
{
    (void)arguments;
    marks_end_call();
    return true;
}

/* A line for each call, innermost first: its function, the object and offset that it has come to,
 * and its instructions so far. */
static bool list_calls(char **arguments)
{
    (void)arguments;
    unsigned n_listed = 0;
    for (const struct stack *stack = running.stack; stack; stack = stack->interrupted) {
        struct place place = code_map_find(stack == running.stack ? VG_(get_IP)(running.thread->tid)
                                                                  : stack->stopped_ip);
        for (const struct frame *call = stack->top; call > stack->frames; call--) {
            if (n_listed++ == MAX_LISTED_CALLS) {
                reply_line("more");
                return true;
            }
            reply_line("%u %u %lu %llu", cell_function(call->cell), place.object->id, place.offset,
                       (ULong)(running_clock_of(stack) - call->entry_clock));
            /* After a tail call, the cell's site is the jump. A call that cannot return has no
             * address to return to. */
            place = call->return_address ? code_map_find(call->return_address - 1)
                                         : routes_site_of(call->cell)->place;
        }
    }
    return true;
}

static bool thread_clock(char **arguments)
{
    const struct thread *thread = threads_find((ThreadId)VG_(strtoull10)(arguments[0], NULL));
    if (!thread || !thread->stack)
        return reply_error("that thread has ended");
    reply_line("%llu", (ULong)running_clock_of(thread->stack));
    return true;
}

static bool conditions(char **arguments)
{
    (void)arguments;
    stop_when_list();
    return true;
}

/* Valgrind gives a forked child none, unless it traces children. */
static bool start_gdbserver(char **arguments)
{
    (void)arguments;
    if (!running.thread)
        return reply_error("the program has ended");
    if (!VG_(gdbserver_init_done)())
        VG_(gdbserver_activity)(running.thread->tid);
    VG_(force_vgdb_poll)();
    return true;
}

static bool end(char **arguments)
{
    (void)arguments;
    process_end_by_kill();
    return true;
}

static bool die(char **arguments)
{
    (void)arguments;
    return system_call(__NR_kill, (UWord)VG_(getpid)(), VKI_SIGKILL, 0, 0) == 0;
}

const struct control client_controls[] = {
    { "_hello", "", 0, 0, hello },
    { "_save", "", 0, 0, client_controls_save },
    { "_describe", "[save]", 0, 1, describe },
    { "_prepare", "COMMAND...", 1, MAX_WORDS, client_controls_prepare },
    { "_fetch", "", 0, 0, fetch },
    { "_values", "", 0, 0, values },
    { "_until", "GLOB", 1, 1, until },
    { "_returned", "", 0, 0, returned },
    { "_finish", "", 0, 0, finish },
    { "_cancel", "", 0, 0, cancel },
    { "_frame", "SP", 1, 1, frame },
    { "_stack", "", 0, 0, list_calls },
    { "_clock", "THREAD", 1, 1, thread_clock },
    { "_conditions", "", 0, 0, conditions },
    { "_follow", "on|off", 1, 1, following_set },
    { "_gdbserver", "", 0, 0, start_gdbserver },
    { "_end", "", 0, 0, end },
    { "_die", "", 0, 0, die },
    { 0 },
};
