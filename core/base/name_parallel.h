/* What the entry points of OpenMP's runtimes and of MPI do, by their symbols. The tool follows
 * teams by this, and the host tells waiting from work. */
#pragma once

#include "core/base/platform.h"

/* GNU is libgomp's interface, which libomp has too; LLVM is libomp's own, and Intel's. */
enum parallel_call {
    PARALLEL_NONE,
    /* These run a region. The body is the first argument, or the third. */
    PARALLEL_FORK_GNU,
    PARALLEL_FORK_LLVM,
    /* The caller is about to run a region's body by itself. */
    PARALLEL_SERIALIZE,
    PARALLEL_BARRIER,
    /* It waits for what others in the team hand over: tasks' results, a reduction. */
    PARALLEL_EXCHANGE,
    /* It waits for its turn. */
    PARALLEL_LOCK,
    /* It may wait for other processes. */
    PARALLEL_MESSAGE,
    /* Unless it returns 0, the caller has won a job: a chunk of a loop, a section, a `single`. */
    PARALLEL_CLAIM,
    /* The same, in an ordered loop, where it waits for its turn too. */
    PARALLEL_CLAIM_IN_TURN,
    /* The same, where the schedule may be static: by OMP_SCHEDULE, or by PARALLEL_BEGIN_LOOP. */
    PARALLEL_CLAIM_AT_RUNTIME,
    PARALLEL_CLAIM_LLVM,
    PARALLEL_BEGIN_LOOP,
    PARALLEL_SET_SCHEDULE,
    /* The task's body is the first argument; or the sixth of the call before. */
    PARALLEL_SPAWN_GNU,
    PARALLEL_PREPARE_TASK,
    PARALLEL_SPAWN_LLVM,
    /* libomp is about to call a region's body, with a list of arguments that is the team's. */
    PARALLEL_INVOKE,
    /* What a compiler has made of a region's or a task's statements. */
    PARALLEL_BODY,
};

enum parallel_call name_parallel_call(const char *symbol);

static inline bool parallel_call_claims(enum parallel_call call)
{
    return call >= PARALLEL_CLAIM && call <= PARALLEL_CLAIM_LLVM;
}

/* Whether the library's own instructions in it are waiting. */
static inline bool parallel_call_waits(enum parallel_call call)
{
    return (call >= PARALLEL_FORK_GNU && call <= PARALLEL_MESSAGE && call != PARALLEL_SERIALIZE) ||
           call == PARALLEL_CLAIM_IN_TURN || call == PARALLEL_BEGIN_LOOP;
}

/* What follows the prefix in the symbol of an MPI function, in any of its spellings; else NULL. */
const char *name_parallel_mpi_call(const char *symbol);
