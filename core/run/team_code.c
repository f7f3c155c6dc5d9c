#include "core/run/team_code.h"

#include "core/arch/arch.h"
#include "core/base/name_parallel.h"
#include "core/calls/routes.h"
#include "core/record/join_rows.h"

enum schedule {
    SCHEDULE_UNREAD,
    SCHEDULE_DEFAULT,
    SCHEDULE_STATIC,
    SCHEDULE_OTHER,
};

static struct {
    /* The numbers of those whose names do not tell. */
    struct joined_rows bodies;
    enum schedule schedule;
} code;

uint8_t team_code_role(const struct function *function)
{
    for (const char *const *name = function->names; *name; name++) {
        enum parallel_call call = name_parallel_call(*name);
        if (call)
            return (uint8_t)call;
    }
    return joined_rows_look_up(&code.bodies, &(uint64_t){ function->id }, 1) ? PARALLEL_BODY : 0;
}

const struct function *team_code_add_body(Addr address, unsigned slot)
{
    address &= ~(Addr)ARCH_MODE_BITS;
    struct place place = code_map_find(address);
    if (place.region ? !place_is_entry(&place)
                     : !VG_(am_is_valid_for_client)(address, 1, VKI_PROT_EXEC))
        return NULL;
    const struct function *function = code_map_callee(&place);
    if (!function->roles[slot]) {
        joined_rows_find(&code.bodies, &(uint64_t){ function->id }, 1, 1);
        routes_reassign_roles();
    }
    return function;
}

void team_code_set_schedule(UWord kind)
{
    enum {
        OMP_SCHED_STATIC = 1
    };
    code.schedule = (uint8_t)kind == OMP_SCHED_STATIC ? SCHEDULE_STATIC : SCHEDULE_OTHER;
}

bool team_code_is_static_at_runtime(bool by_default)
{
    if (code.schedule == SCHEDULE_UNREAD) {
        const char *text = VG_(getenv)("OMP_SCHEDULE");
        code.schedule = !text || !*text                   ? SCHEDULE_DEFAULT
                        : VG_(strcasestr)(text, "static") ? SCHEDULE_STATIC
                                                          : SCHEDULE_OTHER;
    }
    return code.schedule == SCHEDULE_DEFAULT ? by_default : code.schedule == SCHEDULE_STATIC;
}

bool team_code_is_static(UWord schedule)
{
    /* Of libomp's enum sched_type. Higher bits say whether the loop is ordered or monotonic. */
    enum {
        KIND_BITS = 31,
        STATIC_CHUNKED = 1,
        STATIC = 2,
        RUNTIME = 5,
    };
    UWord kind = schedule & KIND_BITS;
    return kind == STATIC_CHUNKED || kind == STATIC ||
           (kind == RUNTIME && team_code_is_static_at_runtime(true));
}
