#include "shell/query/parallel_nodes.h"

#include "core/base/name_shape.h"
#include "shell/profile/function_names.h"

#include <string.h>

enum trait {
    OF_OPENMP = 1,
    /* In MPI's main library. */
    OF_MPI = 2,
    IS_MPI_CALL = 4,
    /* Of the C library or the loader; and one of those with which every thread begins. */
    OF_SYSTEM = 8,
    BEGINS_THREAD = 16,
    IS_NAMELESS = 32,
};

enum state {
    WORKING,
    /* In an OpenMP runtime, under a call that waits; and in what that uses to sleep or yield. */
    IN_OPENMP_WAIT,
    IN_PAUSE,
    /* In a call of MPI that waits; that begins or ends its use; that does neither. */
    IN_MPI_WAIT,
    IN_MPI_SETUP,
    IN_MPI_WORK,
};

struct standing {
    enum state state;
    /* In MPI: the object that called it, whose code is a callback. */
    uint32_t user;
    /* Nothing but the start of a thread lies above. */
    bool is_trunk;
};

struct classifier {
    const struct profile *profile;
    struct parallel_nodes *result;
    /* By function. */
    uint8_t *traits;
    uint32_t *last_node;
    struct standing *standings;
};

static bool has_prefix(const char *text, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (name_starts(text, *prefixes))
            return true;
    return false;
}

static bool has_word(const char *text, const char *const *words)
{
    for (; *words; words++)
        if (strstr(text, *words))
            return true;
    return false;
}

#define WORDS(...) ((const char *const[]){ __VA_ARGS__, NULL })

static uint8_t traits_of_object(const struct object *object)
{
    const char *name = names_file_part(object->path);
    if (has_prefix(name, WORDS("libgomp.", "libgomp-", "libomp.", "libomp-", "libiomp5")))
        return OF_OPENMP;
    if (has_prefix(name, WORDS("libmpi.", "libmpich.", "libmpi_gnu", "libmpi_cray")))
        return OF_MPI;
    return has_prefix(name, WORDS("libc.so", "libc-", "libpthread", "ld-musl"))
               ? OF_SYSTEM | BEGINS_THREAD
           : has_prefix(name, WORDS("ld-", "ld64.", "ld.so", "libgcc_s")) ? OF_SYSTEM
                                                                          : 0;
}

/* For libraries that are linked into the program. */
static uint8_t traits_of_symbol(const char *symbol)
{
    if (!*symbol)
        return IS_NAMELESS;
    if (name_starts(symbol, "GOMP_") || name_starts(symbol, "gomp_") ||
        (*symbol == '_' && strstr(symbol, "_kmp")))
        return OF_OPENMP;
    if (name_is_capital(*symbol) && name_parallel_mpi_call(symbol))
        return IS_MPI_CALL;
    bool begins_thread = strcmp(symbol, "start_thread") == 0 || name_starts(symbol, "__clone") ||
                         strcmp(symbol, "clone") == 0 || strcmp(symbol, "clone3") == 0;
    return begins_thread ? BEGINS_THREAD : 0;
}

/* False if none is of a parallel library. */
static bool classify_functions(const struct classifier *classifier)
{
    const struct profile *profile = classifier->profile;
    g_autofree uint8_t *of_objects = g_new0(uint8_t, profile->objects->len + 1);
    for (guint id = 0; id < profile->objects->len; id++)
        of_objects[id] = traits_of_object(profile_object(profile, id));
    uint8_t all = 0;
    for (guint id = N_PSEUDO_FUNCTIONS; id < profile->functions->len; id++) {
        const struct function *function = profile_function(profile, id);
        all |= classifier->traits[id] =
            of_objects[function->entry.object] | traits_of_symbol(function->symbol);
    }
    if (!(all & (OF_OPENMP | IS_MPI_CALL)))
        return false;
    classifier->result->has_mpi = all & IS_MPI_CALL;
    for (guint id = N_PSEUDO_FUNCTIONS; id < profile->functions->len; id++) {
        enum parallel_call call = name_parallel_call(profile_function(profile, id)->symbol);
        classifier->result->calls[id] = (uint8_t)call;
        if (call && call != PARALLEL_BODY && call != PARALLEL_MESSAGE)
            classifier->traits[id] |= OF_OPENMP;
        classifier->result->has_jobs |=
            parallel_call_claims(call) || call == PARALLEL_SPAWN_GNU || call == PARALLEL_SPAWN_LLVM;
    }
    return true;
}

static bool is_pause(const char *symbol)
{
    return has_word(symbol, WORDS("sched_yield", "syscall", "futex", "cond_wait", "cond_timedwait",
                                  "mutex_lock", "mutex_unlock", "gettime", "nanosleep", "sem_wait",
                                  "tls_get_addr"));
}

static bool is_progress(const char *symbol)
{
    return has_prefix(symbol, WORDS("opal_progress", "ucp_worker_progress", "MPID", "MPIR_")) &&
           (*symbol == 'M' ? has_word(symbol, WORDS("rogress_wait", "rogress_test", "I_Progress",
                                                    "shm_barrier", "MPIR_Wait", "MPIC_Wait"))
                           : !strstr(symbol, "progress_"));
}

/* What moves or reduces a message's data. */
static bool is_data_work(const struct profile *profile, uint32_t function)
{
    const char *symbol = profile_function(profile, function)->symbol;
    return has_word(symbol, WORDS("memcpy", "memmove", "mempcpy", "opal_convertor_", "_pack_",
                                  "_unpack_", "opal_datatype_copy", "ompi_op_", "MPIR_Typerep_",
                                  "MPIR_Reduce_local", "MPIR_Localcopy", "yaksa_")) ||
           name_starts(names_object(profile, function), "mca_op_");
}

static bool is_setup(const char *symbol)
{
    const char *call = name_parallel_mpi_call(symbol);
    return g_ascii_strncasecmp(call, "init", 4) == 0 || g_ascii_strcasecmp(call, "finalize") == 0 ||
           g_ascii_strncasecmp(call, "session_", 8) == 0;
}

static struct standing enter_mpi(const struct classifier *classifier, struct standing above,
                                 uint32_t function, uint32_t caller)
{
    const struct profile *profile = classifier->profile;
    const struct function *known = profile_function(profile, function);
    uint32_t user =
        above.state >= IN_MPI_WAIT ? above.user : profile_function(profile, caller)->entry.object;
    /* Linked into the program, it cannot be told from callbacks. */
    user = user == known->entry.object ? UINT32_MAX : user;
    if (classifier->result->calls[function] == PARALLEL_MESSAGE || above.state == IN_MPI_WAIT)
        return (struct standing){ IN_MPI_WAIT, user };
    bool is_in_setup = above.state == IN_MPI_SETUP || is_setup(known->symbol);
    return (struct standing){ is_in_setup ? IN_MPI_SETUP : IN_MPI_WORK, user };
}

static struct standing go_on_in_mpi(const struct classifier *classifier, struct standing above,
                                    uint32_t function)
{
    const struct function *known = profile_function(classifier->profile, function);
    if (known->entry.object == above.user &&
        !name_starts(names_object(classifier->profile, function), "libmpi"))
        return (struct standing){ WORKING };
    if (above.state == IN_MPI_WAIT && is_data_work(classifier->profile, function))
        above.state = IN_MPI_WORK;
    else if (is_progress(known->symbol))
        above.state = IN_MPI_WAIT;
    return above;
}

static struct standing stand(const struct classifier *classifier, struct standing above,
                             uint32_t function, uint32_t caller)
{
    uint8_t traits = classifier->traits[function];
    const char *symbol = profile_function(classifier->profile, function)->symbol;
    if (traits & IS_MPI_CALL)
        return enter_mpi(classifier, above, function, caller);
    if (above.state >= IN_MPI_WAIT)
        return go_on_in_mpi(classifier, above, function);
    if (traits & OF_OPENMP) {
        bool waits = above.is_trunk || above.state == IN_OPENMP_WAIT ||
                     parallel_call_waits(classifier->result->calls[function]);
        return (struct standing){ waits ? IN_OPENMP_WAIT : WORKING };
    }
    if (above.state == IN_PAUSE || (above.state == IN_OPENMP_WAIT && is_pause(symbol) &&
                                    classifier->result->calls[function] != PARALLEL_BODY))
        return (struct standing){ IN_PAUSE };
    /* A thread of the library's own may poll. */
    if (is_progress(symbol))
        return (struct standing){ IN_MPI_WAIT, UINT32_MAX };
    return (struct standing){ WORKING, .is_trunk = function == PSEUDO_THREAD ||
                                                   (above.is_trunk && traits & BEGINS_THREAD) };
}

static bool waits(enum state state, uint8_t traits)
{
    /* MPICH spins there in functions that distributions leave with no name. */
    if (state == IN_MPI_SETUP)
        return traits & OF_MPI && traits & IS_NAMELESS;
    return state == IN_OPENMP_WAIT || state == IN_PAUSE || state == IN_MPI_WAIT;
}

static bool is_body(const struct classifier *classifier, uint32_t function, uint32_t caller)
{
    uint8_t traits = classifier->traits[function];
    return classifier->result->calls[function] == PARALLEL_BODY ||
           (traits == IS_NAMELESS && classifier->traits[caller] & OF_OPENMP);
}

/* In a view, only inlined functions have call sites that were not recorded. */
static bool is_inlined(const struct profile *profile, const struct node *node)
{
    return profile->recorded && node->site >= profile->recorded->call_sites->len;
}

static void classify_node(const struct classifier *classifier, uint32_t id)
{
    const struct profile *profile = classifier->profile;
    const struct node *node = profile_node(profile, id);
    uint8_t *parts = classifier->result->parts;
    if (is_inlined(profile, node)) {
        parts[id] = parts[node->parent] & (uint8_t)~NODE_IS_BODY;
        return;
    }
    uint32_t caller = profile_call_site(profile, node->site)->function;
    /* Where recursion is folded, the parent is not the caller. */
    bool has_gap = node->parent && caller != profile_node(profile, node->parent)->function &&
                   classifier->last_node[caller];
    struct standing above =
        classifier->standings[has_gap ? classifier->last_node[caller] : node->parent];
    uint8_t traits = classifier->traits[node->function];
    classifier->standings[id] = stand(classifier, above, node->function, caller);
    classifier->last_node[node->function] = id;
    parts[id] = (parts[node->parent] & (NODE_IN_BODY | NODE_IN_WORKER)) |
                (waits(classifier->standings[id].state, traits) ? NODE_WAITS : 0) |
                (above.is_trunk && traits & OF_OPENMP ? NODE_IN_WORKER : 0);
    if (is_body(classifier, node->function, caller)) {
        parts[id] |= NODE_IS_BODY | NODE_IN_BODY;
        classifier->result->has_bodies = true;
    }
}

static void parallel_nodes_free(void *item)
{
    struct parallel_nodes *nodes = item;
    g_free(nodes->parts);
    g_free(nodes->calls);
    g_free(nodes);
}

const struct parallel_nodes *parallel_nodes_of(const struct profile *profile)
{
    static const char key[] = "parallel nodes";
    GData **cache = (GData **)&profile->derived;
    struct parallel_nodes *nodes = g_datalist_get_data(cache, key);
    if (nodes && nodes->n_updates == profile->n_updates)
        return nodes;
    nodes = g_new(struct parallel_nodes, 1);
    *nodes = (struct parallel_nodes){ .calls = g_new0(uint8_t, profile->functions->len + 1),
                                      .n_updates = profile->n_updates };
    g_datalist_set_data_full(cache, key, nodes, parallel_nodes_free);
    g_autofree uint8_t *traits = g_new0(uint8_t, profile->functions->len + 1);
    struct classifier classifier = { profile, nodes, traits };
    if (!classify_functions(&classifier))
        return nodes;
    g_autofree uint32_t *last_node = g_new0(uint32_t, profile->functions->len + 1);
    g_autofree struct standing *standings = g_new0(struct standing, profile->nodes->len + 1);
    classifier.last_node = last_node;
    classifier.standings = standings;
    nodes->parts = g_new0(uint8_t, profile->nodes->len + 1);
    for (uint32_t id = 1; id < profile->nodes->len; id++)
        classify_node(&classifier, id);
    return nodes;
}
