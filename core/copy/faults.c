#include "core/copy/faults.h"

#include "core/copy/handlers.h"
#include "core/copy/logging.h"
#include "core/copy/space.h"
#include "core/run/undecoded.h"
#include "core/valgrind/engine.h"
#include "core/valgrind/system.h"

enum {
    /* Left for the calls that the tool makes while the program runs. */
    CALLERS_BYTES = 16 << 10,
};

typedef void signal_handler(Int signal, vki_siginfo_t *info, struct vki_ucontext *context);

static struct {
    signal_handler *valgrind_handlers[VKI_SIGSEGV + 1];
    bool is_pending;
    vki_siginfo_t info;
    struct vki_ucontext context;
} faults;

/* The unused part of the thread's own stack will do. The kernel does not switch to it from within,
 * and from above it only skips what is unused. */
bool faults_prepare_thread(void)
{
    Addr here = (Addr)__builtin_frame_address(0);
    Addr start = VG_(am_find_nsegment)(here)->start;
    vki_stack_t stack = { .ss_sp = (void *)start, .ss_size = here - CALLERS_BYTES - start };
    return system_call(__NR_sigaltstack, (UWord)&stack, 0, 0, 0) == 0;
}

static void on_fault(Int signal, vki_siginfo_t *info, struct vki_ucontext *context)
{
    Addr host = context->uc_mcontext.rip;
    bool was_sent = info->si_code <= 0;
    if (was_sent || !space_holds_code(host) || !pieces_find_hazard(host)) {
        faults.valgrind_handlers[signal](signal, info, context);
        return;
    }
    bool is_log_full =
        signal == VKI_SIGSEGV && logging_is_overflow((Addr)info->_sifields._sigfault._addr);
    faults.is_pending = !is_log_full;
    VG_(memcpy)(&faults.info, info, sizeof *info);
    VG_(memcpy)(&faults.context, context, sizeof *context);
    shared.subject = (uint32_t)host;
    shared.handler = is_log_full ? handlers_go_on_after_fault : handlers_fault;
    context->uc_mcontext.rip = (Addr)routines_break;
}

void faults_pass_on(struct machine *machine)
{
    if (LIKELY_TRUE(!faults.is_pending))
        return;
    faults.is_pending = false;
    /* gdb may let another thread run, and fault. */
    vki_siginfo_t info = faults.info;
    if (info.si_signo == VKI_SIGFPE || info.si_signo == VKI_SIGILL)
        info._sifields._sigfault._addr = (void *)machine->guest.guest_RIP;
    if (info.si_signo == VKI_SIGILL)
        undecoded_note(machine->guest.guest_RIP);
    faults.valgrind_handlers[info.si_signo](info.si_signo, &info, &faults.context);
    /* Valgrind has only grown the stack. */
    handlers_dismiss_fault(machine);
}

typedef Int action_setter(Int signal, const vki_sigaction_toK_t *action,
                          vki_sigaction_fromK_t *old_action);
action_setter set_action REPLACES("vgPlain_sigaction");
action_setter set_action_plainly __asm__("__real_vgPlain_sigaction");

static bool is_fault(Int signal)
{
    return signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE ||
           signal == VKI_SIGILL || signal == VKI_SIGTRAP;
}

/* Puts ours before Valgrind's handlers of faults, which must not notice. */
Int set_action(Int signal, const vki_sigaction_toK_t *action, vki_sigaction_fromK_t *old_action)
{
    if (!is_fault(signal) || !engine_is_copying())
        return set_action_plainly(signal, action, old_action);
    void *old_handler = faults.valgrind_handlers[signal];
    vki_sigaction_toK_t ours;
    if (action && action->ksa_handler != VKI_SIG_DFL && action->ksa_handler != VKI_SIG_IGN) {
        faults.valgrind_handlers[signal] = (void *)action->ksa_handler;
        ours = *action;
        ours.ksa_handler = (void *)on_fault;
        ours.sa_flags |= VKI_SA_ONSTACK;
        action = &ours;
    }
    Int result = set_action_plainly(signal, action, old_action);
    if (old_action && old_action->ksa_handler == (void *)on_fault) {
        old_action->ksa_handler = old_handler;
        old_action->sa_flags &= ~(UWord)VKI_SA_ONSTACK;
    }
    return result;
}
