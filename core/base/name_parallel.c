#include "core/base/name_parallel.h"

#include "core/base/name_shape.h"

/* The first that fits counts. */
static const struct {
    const char *pattern;
    enum parallel_call call;
} openmp_calls[] = {
    { "GOMP_parallel*_start", PARALLEL_NONE },
    { "GOMP_parallel_end", PARALLEL_EXCHANGE },
    { "GOMP_parallel*", PARALLEL_FORK_GNU },
    { "GOMP_barrier*", PARALLEL_BARRIER },
    { "GOMP_*_end_nowait", PARALLEL_NONE },
    { "GOMP_loop_end*", PARALLEL_BARRIER },
    { "GOMP_sections_end*", PARALLEL_BARRIER },
    { "GOMP_loop_*ordered_static_*", PARALLEL_LOCK },
    { "GOMP_loop_*ordered_*_*", PARALLEL_CLAIM_IN_TURN },
    { "GOMP_loop_*dynamic_*", PARALLEL_CLAIM },
    { "GOMP_loop_*guided_*", PARALLEL_CLAIM },
    { "GOMP_loop_*runtime_*", PARALLEL_CLAIM_AT_RUNTIME },
    { "GOMP_sections*", PARALLEL_CLAIM },
    { "GOMP_single_start", PARALLEL_CLAIM },
    { "GOMP_single_copy_*", PARALLEL_EXCHANGE },
    { "GOMP_task", PARALLEL_SPAWN_GNU },
    { "GOMP_taskloop*", PARALLEL_SPAWN_GNU },
    { "GOMP_taskwait*", PARALLEL_EXCHANGE },
    { "GOMP_taskgroup_end", PARALLEL_EXCHANGE },
    { "GOMP_workshare_task_reduction_unregister", PARALLEL_EXCHANGE },
    { "GOMP_critical*_start", PARALLEL_LOCK },
    { "GOMP_atomic_start", PARALLEL_LOCK },
    { "GOMP_ordered_start", PARALLEL_LOCK },
    { "GOMP_doacross*_wait", PARALLEL_LOCK },

    { "__kmpc_fork_call*", PARALLEL_FORK_LLVM },
    { "__kmp_invoke_microtask", PARALLEL_INVOKE },
    { "__kmpc_serialized_parallel", PARALLEL_SERIALIZE },
    { "__kmpc_barrier*", PARALLEL_BARRIER },
    { "__kmpc_cancel_barrier", PARALLEL_BARRIER },
    { "__kmpc_copyprivate*", PARALLEL_BARRIER },
    { "__kmpc_reduce*", PARALLEL_EXCHANGE },
    { "__kmpc_end_reduce", PARALLEL_EXCHANGE },
    { "__kmpc_dispatch_init_*", PARALLEL_BEGIN_LOOP },
    { "__kmpc_dispatch_next_*", PARALLEL_CLAIM_LLVM },
    { "__kmpc_single", PARALLEL_CLAIM },
    { "__kmpc_omp_task_alloc", PARALLEL_PREPARE_TASK },
    { "__kmpc_omp_task", PARALLEL_SPAWN_LLVM },
    { "__kmpc_omp_task_with_deps", PARALLEL_SPAWN_LLVM },
    { "__kmpc_taskloop*", PARALLEL_SPAWN_LLVM },
    { "__kmpc_omp_taskwait*", PARALLEL_EXCHANGE },
    { "__kmpc_omp_wait_deps", PARALLEL_EXCHANGE },
    { "__kmpc_end_taskgroup", PARALLEL_EXCHANGE },
    { "__kmpc_critical*", PARALLEL_LOCK },
    { "__kmpc_ordered", PARALLEL_LOCK },
    { "__kmpc_dispatch_fini_*", PARALLEL_LOCK },
    { "__kmpc_doacross_wait", PARALLEL_LOCK },
    { "__kmpc_set_*lock", PARALLEL_LOCK },

    { "omp_set_*lock*", PARALLEL_LOCK },
    { "omp_test_*lock*", PARALLEL_LOCK },
    { "omp_set_schedule", PARALLEL_SET_SCHEDULE },
};

/* gcc's; clang's, which has a second function inside under -g; flang's; Intel's. */
static const char *const bodies[] = { "*._omp_fn.*", "*.omp_outlined*", ".omp_task_entry.*",
                                      "*..omp_par*", "*.DIR.OMP.*" };

/* Those that begin with an I return at once, as do those of persistent requests. */
static const char *const waiting_mpi_calls[] = {
    "wait*",
    "test",
    "testall*",
    "testany*",
    "testsome*",
    "*probe*",
    "recv*",
    "mrecv*",
    "send*",
    "ssend*",
    "rsend*",
    "barrier*",
    "bcast*",
    "gather*",
    "scatter*",
    "all*gather*",
    "alltoall*",
    "allreduce*",
    "reduce",
    "reduce_c",
    "reduce_sc*",
    "scan*",
    "exscan*",
    "neighbor_*",
    "win_fence*",
    "win_*lock*",
    "win_flush*",
    "win_wait*",
    "win_test*",
    "win_start*",
    "win_complete*",
    "win_create",
    "win_allocate*",
    "win_free",
    "comm_dup*",
    "comm_split*",
    "comm_create",
    "comm_create_group*",
    "cart_create*",
    "cart_sub*",
    "*graph_create*",
    "intercomm_*",
    "request_get_status*",
    "buffer_detach*",
    "parrived*",
};

static char lower(char character)
{
    return (char)(name_is_capital(character) ? character - 'A' + 'a' : character);
}

/* A star stands for any text. */
static bool fits(const char *text, const char *pattern, bool ignores_case)
{
    const char *after_star = NULL;
    const char *retry = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry = text;
        } else if (*pattern == (ignores_case ? lower(*text) : *text)) {
            pattern++, text++;
        } else if (after_star) {
            pattern = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

const char *name_parallel_mpi_call(const char *symbol)
{
    symbol += lower(*symbol) == 'p';
    return fits(symbol, "mpi_*", true) ? symbol + sizeof "mpi_" - 1 : NULL;
}

static bool is_waiting_mpi_call(const char *symbol)
{
    const char *call = name_parallel_mpi_call(symbol);
    /* In small letters it is Fortran's, which calls C's, or else a function of the program's. */
    if (!call || !name_is_capital(*symbol) || fits(call, "*_init*", true))
        return false;
    for (size_t i = 0; i < N_ITEMS(waiting_mpi_calls); i++)
        if (fits(call, waiting_mpi_calls[i], true))
            return true;
    return false;
}

static bool has_part(const char *symbol, const char *part)
{
    for (; *symbol; symbol++)
        if (name_starts(symbol, part))
            return true;
    return false;
}

enum parallel_call name_parallel_call(const char *symbol)
{
    if (has_part(symbol, ".")) {
        for (size_t i = 0; i < N_ITEMS(bodies); i++)
            if (fits(symbol, bodies[i], false) && !has_part(symbol, "_debug__"))
                return PARALLEL_BODY;
        return PARALLEL_NONE;
    }
    if (name_starts(symbol, "GOMP_") || name_starts(symbol, "__kmp") || name_starts(symbol, "omp_"))
        for (size_t i = 0; i < N_ITEMS(openmp_calls); i++)
            if (fits(symbol, openmp_calls[i].pattern, false))
                return openmp_calls[i].call;
    return is_waiting_mpi_call(symbol) ? PARALLEL_MESSAGE : PARALLEL_NONE;
}
