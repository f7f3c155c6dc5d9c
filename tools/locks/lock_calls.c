#include "tools/locks/lock_calls.h"

#include "core/code/function_globs.h"
#include "core/code/function_name.h"
#include "core/code/parameters.h"
#include "core/options.h"
#include "core/record/notes.h"
#include "core/valgrind/client_memory.h"

enum {
    /* A robust mutex is taken all the same. */
    OWNER_DIED = 130,
    ROLE_OWN_LOCK = 1,
    ROLE_OWN_UNLOCK,
    FIRST_NAMED_ROLE,
};

#define TAKES(symbol, kind)                              \
    {                                                    \
        symbol, kind, ACTION_TAKE, SUCCEEDS_WITH_ZERO, 1 \
    }
#define SHARES(symbol)                                                     \
    {                                                                      \
        symbol, LOCK_READ_WRITE, ACTION_TAKE_SHARED, SUCCEEDS_WITH_ZERO, 1 \
    }
#define DOES(symbol, kind, action)               \
    {                                            \
        symbol, kind, action, SUCCEEDS_ALWAYS, 1 \
    }
/* Rust's standard library has inlined all but its generic functions. They return their guard in
 * memory, whose address is the first argument on most CPUs. */
#define RUST_CALL(glob, kind, action, argument)                              \
    {                                                                        \
        "std::sync::*::" glob, kind, action, SUCCEEDS_ALWAYS, argument, true \
    }
#define RUST_LOCK(method, guard, kind, action)           \
    RUST_CALL(method, kind, action, RUST_LOCK_ARGUMENT), \
        RUST_CALL(guard "<*> as *Drop>::drop", kind, ACTION_RELEASE, 1)
#define RUST_CONDITION(method, action)                                                     \
    {                                                                                      \
        "std::sys::*::Condvar*::" method, LOCK_CONDITION, action, SUCCEEDS_ALWAYS, 1, true \
    }
#if defined(VGA_arm64)
#define RUST_LOCK_ARGUMENT 1
#else
#define RUST_LOCK_ARGUMENT 2
#endif

/* By role. */
static const struct lock_call calls[] = {
    [ROLE_OWN_LOCK] = DOES("", LOCK_OWN, ACTION_TAKE),
    [ROLE_OWN_UNLOCK] = DOES("", LOCK_OWN, ACTION_RELEASE),
    TAKES("pthread_mutex_lock", LOCK_MUTEX),
    TAKES("pthread_mutex_trylock", LOCK_MUTEX),
    TAKES("pthread_mutex_timedlock", LOCK_MUTEX),
    TAKES("pthread_mutex_clocklock", LOCK_MUTEX),
    DOES("pthread_mutex_unlock", LOCK_MUTEX, ACTION_RELEASE),
    TAKES("mtx_lock", LOCK_MUTEX),
    TAKES("mtx_trylock", LOCK_MUTEX),
    TAKES("mtx_timedlock", LOCK_MUTEX),
    DOES("mtx_unlock", LOCK_MUTEX, ACTION_RELEASE),
    TAKES("pthread_rwlock_wrlock", LOCK_READ_WRITE),
    TAKES("pthread_rwlock_trywrlock", LOCK_READ_WRITE),
    TAKES("pthread_rwlock_timedwrlock", LOCK_READ_WRITE),
    TAKES("pthread_rwlock_clockwrlock", LOCK_READ_WRITE),
    SHARES("pthread_rwlock_rdlock"),
    SHARES("pthread_rwlock_tryrdlock"),
    SHARES("pthread_rwlock_timedrdlock"),
    SHARES("pthread_rwlock_clockrdlock"),
    DOES("pthread_rwlock_unlock", LOCK_READ_WRITE, ACTION_RELEASE),
    TAKES("pthread_spin_lock", LOCK_SPIN),
    TAKES("pthread_spin_trylock", LOCK_SPIN),
    DOES("pthread_spin_unlock", LOCK_SPIN, ACTION_RELEASE),
    DOES("pthread_cond_wait", LOCK_CONDITION, ACTION_WAIT),
    DOES("pthread_cond_timedwait", LOCK_CONDITION, ACTION_WAIT),
    DOES("pthread_cond_clockwait", LOCK_CONDITION, ACTION_WAIT),
    DOES("pthread_cond_signal", LOCK_CONDITION, ACTION_SIGNAL),
    DOES("pthread_cond_broadcast", LOCK_CONDITION, ACTION_SIGNAL),
    DOES("cnd_wait", LOCK_CONDITION, ACTION_WAIT),
    DOES("cnd_timedwait", LOCK_CONDITION, ACTION_WAIT),
    DOES("cnd_signal", LOCK_CONDITION, ACTION_SIGNAL),
    DOES("cnd_broadcast", LOCK_CONDITION, ACTION_SIGNAL),

    { "GOMP_critical_start", LOCK_CRITICAL, ACTION_TAKE },
    { "GOMP_critical_end", LOCK_CRITICAL, ACTION_RELEASE },
    { "GOMP_atomic_start", LOCK_ATOMIC, ACTION_TAKE },
    { "GOMP_atomic_end", LOCK_ATOMIC, ACTION_RELEASE },
    DOES("GOMP_critical_name_start", LOCK_CRITICAL, ACTION_TAKE),
    DOES("GOMP_critical_name_end", LOCK_CRITICAL, ACTION_RELEASE),
    { "__kmpc_critical", LOCK_CRITICAL, ACTION_TAKE, SUCCEEDS_ALWAYS, 3 },
    { "__kmpc_critical_with_hint", LOCK_CRITICAL, ACTION_TAKE, SUCCEEDS_ALWAYS, 3 },
    { "__kmpc_end_critical", LOCK_CRITICAL, ACTION_RELEASE, SUCCEEDS_ALWAYS, 3 },
#define OPENMP_LOCK(kind, end)                                                     \
    DOES("omp_set_" kind end, LOCK_OPENMP, ACTION_TAKE),                           \
        { "omp_test_" kind end, LOCK_OPENMP, ACTION_TAKE, SUCCEEDS_WITH_TRUE, 1 }, \
        DOES("omp_unset_" kind end, LOCK_OPENMP, ACTION_RELEASE)
    OPENMP_LOCK("lock", ""),
    OPENMP_LOCK("nest_lock", ""),
    /* Fortran's. */
    OPENMP_LOCK("lock", "_"),
    OPENMP_LOCK("nest_lock", "_"),

    RUST_LOCK("Mutex<*>::lock", "MutexGuard", LOCK_MUTEX, ACTION_TAKE),
    RUST_LOCK("RwLock<*>::write", "RwLockWriteGuard", LOCK_READ_WRITE, ACTION_TAKE),
    RUST_LOCK("RwLock<*>::read", "RwLockReadGuard", LOCK_READ_WRITE, ACTION_TAKE_SHARED),
    RUST_CONDITION("wait", ACTION_WAIT),
    RUST_CONDITION("wait_timeout", ACTION_WAIT),
    RUST_CONDITION("wait_optional_timeout", ACTION_WAIT),
    RUST_CONDITION("notify_one", ACTION_SIGNAL),
    RUST_CONDITION("notify_all", ACTION_SIGNAL),
};

/* Where a function of the program's own, or a compiler's copy of it, has its first argument. */
struct own_entry {
    struct own_entry *next;
    const struct function *function;
    Addr copy_entry;
    bool is_described;
    struct parameter first;
};

static struct {
    struct function_globs locks;
    struct function_globs unlocks;
    struct own_entry *entries;
} own = { .locks.option = "--lock=", .unlocks.option = "--unlock=" };

const char *lock_calls_add_lock(const char *value)
{
    return function_globs_add(&own.locks, value);
}

const char *lock_calls_add_unlock(const char *value)
{
    return function_globs_add(&own.unlocks, value);
}

bool lock_calls_has_own(void)
{
    return own.locks.n_items || own.unlocks.n_items;
}

void lock_calls_check_own(void)
{
    if (own.locks.n_items && !own.unlocks.n_items)
        options_refuse("lock", own.locks.items[0], "--unlock too, for the function that releases");
    if (own.unlocks.n_items && !own.locks.n_items)
        options_refuse("unlock", own.unlocks.items[0], "--lock too, for the function that takes");
}

static uint8_t role_of_rust(const struct function *function)
{
    const char *symbol = function->names[0];
    if (!symbol || symbol[0] != '_' ||
        !(VG_(strstr)(symbol, "Mutex") || VG_(strstr)(symbol, "RwLock") ||
          VG_(strstr)(symbol, "Condvar")))
        return 0;
    for (size_t role = FIRST_NAMED_ROLE; role < N_ITEMS(calls); role++) {
        char glob[80];
        VG_(snprintf)(glob, sizeof glob, "<%s", calls[role].symbol);
        if (calls[role].is_rust &&
            (function_name_matches(function, glob) || function_name_matches(function, glob + 1)))
            return (uint8_t)role;
    }
    return 0;
}

uint8_t lock_calls_role_of(const struct function *function)
{
    /* `*lock` fits both. */
    if (function_globs_match(&own.unlocks, function))
        return ROLE_OWN_UNLOCK;
    if (function_globs_match(&own.locks, function))
        return ROLE_OWN_LOCK;
    for (const char *const *name = function->names; *name; name++)
        for (size_t role = FIRST_NAMED_ROLE; role < N_ITEMS(calls); role++)
            if (**name == *calls[role].symbol && VG_(strcmp)(*name, calls[role].symbol) == 0)
                return (uint8_t)role;
    return role_of_rust(function);
}

const struct lock_call *lock_calls_in_role(uint8_t role)
{
    return &calls[role];
}

static const struct own_entry *own_entry_of(const struct function *function, Addr copy_entry)
{
    struct own_entry *entry = own.entries;
    while (entry && (entry->function != function || entry->copy_entry != copy_entry))
        entry = entry->next;
    if (entry)
        return entry;
    struct parameters parameters;
    Addr offset = copy_entry ? code_map_find(copy_entry).offset : function->offset;
    bool is_described = parameters_read(function->object, offset, &parameters);
    entry = platform_alloc("locks.entry", sizeof *entry);
    *entry =
        (struct own_entry){ own.entries, function, copy_entry, is_described, parameters.items[0] };
    if (!is_described)
        notes_add("A function of --lock has no debug information, so its first argument was taken "
                  "for the lock. If it has none, build it with -g.");
    return own.entries = entry;
}

UWord lock_calls_subject(const struct lock_call *call, const struct function *function,
                         const struct call_values *values)
{
    UWord guarded = 0;
    if (call->is_rust && call->action == ACTION_RELEASE)
        return client_read(call_argument(values, 0), &guarded, sizeof guarded) ? guarded : 0;
    if (call->kind != LOCK_OWN)
        return call->argument ? call_argument(values, call->argument - 1) : 0;
    const struct own_entry *entry = own_entry_of(function, values->copy_entry);
    if (!entry->is_described)
        return call_argument(values, 0);
    return entry->first.whereabouts <= PARAMETER_DROPPED
               ? 0
               : parameter_value(&entry->first, values, code_map_bias(function->object));
}

bool lock_calls_succeeded(const struct lock_call *call, UWord result)
{
    if (call->success == SUCCEEDS_WITH_ZERO)
        return (int)result == 0 || (int)result == OWNER_DIED;
    return call->success == SUCCEEDS_ALWAYS || (uint8_t)result;
}
