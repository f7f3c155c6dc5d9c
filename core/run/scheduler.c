#include "core/run/scheduler.h"

#include "core/arch/arch.h"
#include "core/calls/debugger.h"
#include "core/calls/transfer.h"
#include "core/code/basic_blocks.h"
#include "core/code/changes.h"
#include "core/companion/bell.h"
#include "core/companion/companion.h"
#include "core/record/tally.h"
#include "core/run/checkpoint.h"
#include "core/run/slicer.h"
#include "core/run/switches.h"
#include "core/valgrind/engine.h"
#include "core/valgrind/fast_cache.h"

enum {
    OUR_SHADOW = 1,
    /* The default of --vgdb-error. */
    NEVER_WAIT_FOR_GDB = 999999999,
};

/* The thread that is in generated code, if any. */
static ThreadId executing_tid;
static void (*answer_mailbox)(void);
/* Since that thread started: whether gdb was attached then, and whether a fault has hit. */
static bool had_gdb;
static bool has_faulted;
static bool waited_for_gdb;
static enum promptness promptness;

static struct registers read_registers(void)
{
    struct registers registers;
    VG_(get_shadow_regs_area)(executing_tid, (UChar *)&registers, OUR_SHADOW, 0, sizeof registers);
    return registers;
}

static void write_registers(struct registers registers)
{
    running_publish(&registers);
    VG_(set_shadow_regs_area)(executing_tid, OUR_SHADOW, 0, sizeof registers, (UChar *)&registers);
}

void scheduler_settle(void)
{
    if (!executing_tid)
        return;
    struct registers registers = read_registers();
    if (registers.open_block && registers.open_block != STOPPED_BETWEEN_INSTRUCTIONS) {
        struct place fault = code_map_find(VG_(get_IP)(executing_tid));
        registers.n_instructions +=
            basic_blocks_cut_short(registers.open_block - 1, running_bank(), &fault);
        registers.open_block = 0;
        if (!registers.left_before) {
            has_faulted = true;
            tally_add(TALLY_CUT_BLOCKS);
        }
    }
    running_absorb(&registers);
    write_registers(registers);
}

void scheduler_carry_on(void)
{
    if (executing_tid)
        write_registers(read_registers());
}

static void leave_generated_code(ThreadId tid, bool is_for_signal)
{
    if (!executing_tid)
        return;
    scheduler_settle();
    /* gdb left the block after changing the registers, so their old values are gone. It stops at a
     * fault too, and may unwind or call from there instead of passing the signal on. */
    bool was_moved = read_registers().open_block == STOPPED_BETWEEN_INSTRUCTIONS ||
                     (has_faulted && !is_for_signal && (had_gdb || remote_connected()));
    running.stack->stopped_ip = was_moved ? 0 : VG_(get_IP)(tid);
    running.stack->stopped_sp = was_moved ? 0 : VG_(get_SP)(tid);
    executing_tid = VG_INVALID_THREADID;
}

void scheduler_request_pause(void (*pause)(ThreadId tid))
{
    running.pause = pause;
}

static void pause_if_requested(ThreadId tid)
{
    void (*pause)(ThreadId) = running.pause;
    running.pause = NULL;
    if (pause)
        pause(tid);
}

void scheduler_pause_at_exit(struct machine *machine, Addr target)
{
    if (running.defers_pause)
        return;
    arch_set_ip(&machine->guest, target);
    machine->ours.open_block = STOPPED_BETWEEN_INSTRUCTIONS;
    pause_if_requested(running.thread->tid);
    debugger_check_arrival();
    machine->ours.open_block = 0;
    running_publish(&machine->ours);
}

void scheduler_limit_slice(ThreadId tid, uint64_t n_checks)
{
    const PtrdiffT offset = offsetof(VexGuestArchState, host_EvC_COUNTER);
    UInt n_left = 0;
    VG_(get_shadow_regs_area)(tid, (UChar *)&n_left, 0, offset, sizeof n_left);
    if (n_checks < n_left) {
        n_left = (UInt)n_checks;
        VG_(set_shadow_regs_area)(tid, 0, offset, sizeof n_left, (UChar *)&n_left);
    }
}

void scheduler_set_promptness(ThreadId tid, enum promptness wanted)
{
    if (LIKELY_TRUE(wanted == promptness) || !engine_is_copying())
        return;
    promptness = wanted;
    changes_discard(VKI_PAGE_SIZE, (Addr)-1);
    /* Valgrind has looked up the first translation already. */
    scheduler_limit_slice(tid, 0);
}

enum promptness scheduler_promptness(void)
{
    return promptness;
}

static void on_stop(ThreadId tid, ULong n_blocks)
{
    (void)n_blocks;
    leave_generated_code(tid, false);
    FOR_EACH_MODULE (each, stopped)
        (*each)->stopped();
    if (RARELY_TRUE(__atomic_load_n(&companion_mailbox->is_posted, __ATOMIC_RELAXED)))
        answer_mailbox();
    pause_if_requested(tid);
}

void scheduler_select(ThreadId tid)
{
    struct thread *thread = threads_find(tid);
    for (ThreadId other = 1; !thread && !running.thread && other < VG_N_THREADS; other++)
        thread = threads_find(other);
    if (thread && thread != running.thread)
        running_use_thread(thread);
}

/* gdb may unwind a call and make the next, with nothing run between. That one does not lie below
 * the frames of the first, as a call within it would. */
static void drop_replaced_call(Addr ip, Addr sp)
{
    const struct stack *stack = running.stack;
    Addr exit_sp = sp + ARCH_CALL_PUSH_BYTES;
    if (stack_kind(stack) != PSEUDO_DEBUGGER || !stack_depth(stack) || sp == stack->stopped_sp ||
        exit_sp < stack->top->exit_sp)
        return;
    struct place place = code_map_find(ip);
    if (place_is_entry(&place) && (exit_sp > stack->top->exit_sp || stack_depth(stack) == 1)) {
        debugger_restore_registers(stack);
        running_end_interruption();
    }
}

void scheduler_prepare(ThreadId tid)
{
    scheduler_select(tid);
    Addr ip = VG_(get_IP)(tid);
    Addr sp = VG_(get_SP)(tid);
    if (switches_counting_has_ended ||
        (ip == running.stack->stopped_ip && sp == running.stack->stopped_sp))
        return;
    drop_replaced_call(ip, sp);
    VexGuestArchState guest;
    VG_(get_shadow_regs_area)(tid, (UChar *)&guest, 0, 0, sizeof guest);
    transfer_resume(ip, &guest);
    running.stack->stopped_ip = ip;
    running.stack->stopped_sp = sp;
}

/* Valgrind takes --vgdb-error=0 to mean a wait for gdb at a fatal signal too, with no end if gdb
 * has left. One that is attached sees signals anyway. */
static void end_wait_for_gdb(void)
{
    if (VG_(clo_vgdb_error) == 0) {
        VG_(clo_vgdb_error) = NEVER_WAIT_FOR_GDB;
        waited_for_gdb = true;
    }
}

void scheduler_rearm_wait_for_gdb(void)
{
    if (waited_for_gdb && VG_(clo_vgdb_error) == NEVER_WAIT_FOR_GDB)
        VG_(clo_vgdb_error) = 0;
}

/* A shorter turn would change the order of threads, so with several a slice ends a little late. */
static void check_slice(ThreadId tid)
{
    enum {
        MOST_INSTRUCTIONS_PER_CHECK = 32,
        MIN_CHECKS = 256,
    };
    uint64_t n_left = slicer_check();
    if (threads_count() == 1)
        scheduler_limit_slice(tid, n_left / MOST_INSTRUCTIONS_PER_CHECK + MIN_CHECKS);
}

static void on_start(ThreadId tid, ULong n_blocks)
{
    (void)n_blocks;
    /* A call that a signal or gdb has ended is never heard of again. */
    bell_withdraw(tid);
    scheduler_prepare(tid);
    check_slice(tid);
    checkpoint_if_due();
    FOR_EACH_MODULE (each, resuming)
        (*each)->resuming(running.thread);
    /* Valgrind has looked up the first translation already. */
    if (debugger_check_arrival())
        scheduler_limit_slice(tid, 0);
    fast_cache_hide_unused();
    end_wait_for_gdb();
    had_gdb = remote_connected();
    has_faulted = false;
    executing_tid = tid;
    write_registers((struct registers){ 0 });
}

static void on_thread_create(ThreadId parent, ThreadId child)
{
    struct thread *thread = threads_add(child);
    FOR_EACH_MODULE (each, thread_started)
        (*each)->thread_started(thread, threads_find(parent));
}

static void on_thread_exit(ThreadId tid)
{
    struct thread *thread = threads_find(tid);
    if (!thread)
        return;
    bell_forget_thread(tid);
    scheduler_select(tid);
    while (running.stack->interrupted)
        running_end_interruption();
    while (running.stack->n_watches)
        stack_pop(running.stack, NULL);
    FOR_EACH_MODULE (each, thread_ended)
        (*each)->thread_ended(thread);
    running_use_thread(NULL);
    stack_free(thread->stack);
    threads_remove(thread);
}

static void on_signal(ThreadId tid, Int signal, Bool on_alternate_stack)
{
    (void)signal, (void)on_alternate_stack;
    bell_before_handler(tid);
    /* A fault is delivered from inside the block. */
    leave_generated_code(tid, true);
    scheduler_select(tid);
    if (!switches_counting_has_ended)
        running_interrupt(PSEUDO_SIGNAL);
}

static void on_signal_return(ThreadId tid, Int signal)
{
    (void)signal;
    scheduler_select(tid);
    if (running.stack->interrupted)
        running_end_interruption();
}

void scheduler_keep_only(ThreadId tid)
{
    for (ThreadId other = 1; other < VG_N_THREADS; other++)
        if (other != tid)
            on_thread_exit(other);
    threads_renumber(threads_find(tid));
    running_use_thread(threads_find(tid));
}

void scheduler_init(void (*answer)(void))
{
    answer_mailbox = answer;
    VG_(track_start_client_code)(on_start);
    VG_(track_stop_client_code)(on_stop);
    VG_(track_pre_thread_ll_create)(on_thread_create);
    VG_(track_pre_thread_ll_exit)(on_thread_exit);
    VG_(track_pre_deliver_signal)(on_signal);
    VG_(track_post_deliver_signal)(on_signal_return);
}
