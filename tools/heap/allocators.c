#include "tools/heap/allocators.h"

#include "core/valgrind/api.h"

enum shape {
    LIKE_NOTHING,
    LIKE_MALLOC,
    LIKE_CALLOC,
    LIKE_MEMALIGN,
    LIKE_POSIX_MEMALIGN,
    LIKE_REALLOC,
    LIKE_REALLOCARRAY,
    LIKE_XALLOCX,
    LIKE_FREE,
    LIKE_CALL_OUT,
};

static const struct allocator shapes[] = {
    [LIKE_MALLOC] = { ALLOCATOR_RETURNS_BLOCK, .size_argument = 1 },
    [LIKE_CALLOC] = { ALLOCATOR_RETURNS_BLOCK, .count_argument = 1, .size_argument = 2 },
    [LIKE_MEMALIGN] = { ALLOCATOR_RETURNS_BLOCK, .size_argument = 2 },
    [LIKE_POSIX_MEMALIGN] = { ALLOCATOR_STORES_BLOCK, .size_argument = 3 },
    [LIKE_REALLOC] = { ALLOCATOR_RETURNS_BLOCK, .block_argument = 1, .size_argument = 2 },
    [LIKE_REALLOCARRAY] = { ALLOCATOR_RETURNS_BLOCK, .block_argument = 1, .count_argument = 2,
                            .size_argument = 3 },
    [LIKE_XALLOCX] = { ALLOCATOR_RESIZES_IN_PLACE, .block_argument = 1, .size_argument = 2 },
    [LIKE_FREE] = { ALLOCATOR_FREES, .block_argument = 1 },
    [LIKE_CALL_OUT] = { ALLOCATOR_CALLS_OUT },
};

static const struct {
    const char *name;
    enum shape shape;
} c_functions[] = {
    { "malloc", LIKE_MALLOC },
    { "valloc", LIKE_MALLOC },
    { "pvalloc", LIKE_MALLOC },
    { "calloc", LIKE_CALLOC },
    { "memalign", LIKE_MEMALIGN },
    { "aligned_alloc", LIKE_MEMALIGN },
    { "posix_memalign", LIKE_POSIX_MEMALIGN },
    { "realloc", LIKE_REALLOC },
    { "reallocarray", LIKE_REALLOCARRAY },
    { "free", LIKE_FREE },
    { "cfree", LIKE_FREE },
    { "free_sized", LIKE_FREE },
    { "free_aligned_sized", LIKE_FREE },

    { "mallocx", LIKE_MALLOC },
    { "rallocx", LIKE_REALLOC },
    { "xallocx", LIKE_XALLOCX },
    { "dallocx", LIKE_FREE },
    { "sdallocx", LIKE_FREE },

    /* For the std::bad_alloc that operator new throws. */
    { "__cxa_allocate_exception", LIKE_CALL_OUT },
};

static bool skip(const char **text, const char *prefix)
{
    size_t length = VG_(strlen)(prefix);
    bool matches = VG_(strncmp)(*text, prefix, length) == 0;
    *text += matches ? length : 0;
    return matches;
}

/* The replaceable operators new and delete; not the placement forms, which allocate nothing. */
static enum shape shape_of_operator(const char *name)
{
    bool is_new = skip(&name, "_Znw") || skip(&name, "_Zna");
    if (!is_new && !skip(&name, "_ZdlPv") && !skip(&name, "_ZdaPv"))
        return LIKE_NOTHING;
    bool has_size = skip(&name, "m") || skip(&name, "j");
    skip(&name, "St11align_val_t");
    skip(&name, "RKSt9nothrow_t");
    skip(&name, "12__hot_cold_t");
    if (*name || (is_new && !has_size))
        return LIKE_NOTHING;
    return is_new ? LIKE_MALLOC : LIKE_FREE;
}

static enum shape shape_of(const char *name)
{
    if (name[0] == '_' && name[1] == 'Z')
        return shape_of_operator(name);
    skip(&name, "je_");
    for (size_t i = 0; i < N_ITEMS(c_functions); i++)
        if (VG_(strcmp)(name, c_functions[i].name) == 0)
            return c_functions[i].shape;
    return LIKE_NOTHING;
}

uint8_t allocators_identify(const char *const *names)
{
    enum shape shape = LIKE_NOTHING;
    while (*names && !shape)
        shape = shape_of(*names++);
    return (uint8_t)shape;
}

const struct allocator *allocators_get(uint8_t identity)
{
    return &shapes[identity];
}
