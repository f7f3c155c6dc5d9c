#include "tools/syscalls/syscalls.h"

#include "core/calls/meters.h"
#include "core/calls/running.h"
#include "core/ir/way_out.h"
#include "core/valgrind/emit.h"
#include "core/valgrind/system.h"

/* A system call that has not returned. */
struct wait {
    /* NULL while the thread is in none. */
    struct context_meters *of_context;
    uint64_t *of_spot;
    uint64_t charged_until_ns;
};

static struct {
    /* Generated code sets both, just before a system call. */
    struct spot spot;
    uint32_t has_spot;
    /* By Valgrind's thread id; NULL until it is first enabled. */
    struct wait *waits;
    ThreadId end_tid;
} syscalls;

static void emit_set(IRSB *out, uint32_t *variable, uint32_t value)
{
    addStmtToIRSB(
        out, IRStmt_Store(HOST_ORDER, emit_pointer(variable), IRExpr_Const(IRConst_U32(value))));
}

static void leave_block(const struct translation *translation, const struct way_out *way)
{
    if (way->condition || way->kind < Ijk_Sys_syscall || way->kind > Ijk_Sys_sysenter)
        return;
    struct spot spot = exits_spot(translation);
    emit_set(translation->out, &syscalls.spot.block, spot.block);
    emit_set(translation->out, &syscalls.spot.offset_bytes, spot.offset_bytes);
    emit_set(translation->out, &syscalls.has_spot, true);
}

static void begin_wait(struct thread *thread)
{
    if (!syscalls.has_spot)
        return;
    syscalls.has_spot = false;
    struct wait *wait = &syscalls.waits[thread->tid];
    wait->of_context = meters_of_context();
    wait->of_spot = meters_of_spot(syscalls.spot, running.lane->bank);
    wait->of_context->amounts[METER_SYSCALLS]++;
    wait->of_spot[METER_SYSCALLS]++;
    wait->charged_until_ns = system_monotonic_ns();
    syscalls.end_tid = thread->tid < syscalls.end_tid ? syscalls.end_tid : thread->tid + 1;
}

static void charge(struct wait *wait)
{
    if (!wait->of_context)
        return;
    uint64_t now_ns = system_monotonic_ns();
    meters_note_change(wait->of_context);
    wait->of_context->amounts[METER_SYSCALL_NS] += now_ns - wait->charged_until_ns;
    wait->of_spot[METER_SYSCALL_NS] += now_ns - wait->charged_until_ns;
    wait->charged_until_ns = now_ns;
}

/* Valgrind reports no return from a call that a signal restarts, so resuming ends it too. */
static void end_wait(struct thread *thread)
{
    if (thread->tid >= syscalls.end_tid)
        return;
    charge(&syscalls.waits[thread->tid]);
    syscalls.waits[thread->tid].of_context = NULL;
}

/* So a long wait is shared out among ranges, and shows while it lasts. */
static void charge_all(void)
{
    for (ThreadId tid = 0; tid < syscalls.end_tid; tid++)
        charge(&syscalls.waits[tid]);
}

static void save(struct segment *out)
{
    (void)out;
    charge_all();
}

static void slice_details(struct slice_draft *draft)
{
    (void)draft;
    charge_all();
}

static void forget_waits(void)
{
    VG_(memset)(syscalls.waits, 0, syscalls.end_tid * sizeof *syscalls.waits);
}

static void set_enabled(bool is_on)
{
    if (is_on && !syscalls.waits)
        syscalls.waits = platform_alloc("syscalls.waits", VG_N_THREADS * sizeof *syscalls.waits);
    charge_all();
    forget_waits();
}

const struct module syscalls_analysis = {
    .name = "syscalls",
    .set_enabled = set_enabled,
    .can_rest = true,
    .leave_block = leave_block,
    .allows_copying = true,
    .entering_kernel = begin_wait,
    .left_kernel = end_wait,
    .resuming = end_wait,
    .thread_ended = end_wait,
    .save = save,
    .slice_details = slice_details,
    .forked = forget_waits,
};
