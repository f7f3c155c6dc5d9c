#include "shell/profile/register_origins.h"

#include <stdlib.h>

enum {
    MAX_STEPS = 100000,
    MAX_ADDEND = 1 << 24,
};

struct origins {
    struct register_origin of[N_REGISTERS];
};

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    while (b) {
        uint32_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Returns whether `known` has changed. */
static bool join(struct origins *known, const struct origins *more)
{
    bool has_changed = false;
    for (unsigned i = 0; i < N_REGISTERS; i++) {
        struct register_origin *own = &known->of[i];
        const struct register_origin *other = &more->of[i];
        if (!own->address)
            continue;
        uint32_t stride = common_divisor(common_divisor(own->stride, other->stride),
                                         (uint32_t)abs(own->addend - other->addend));
        if (own->address != other->address || own->target != other->target ||
            own->is_passed != other->is_passed)
            own->address = 0;
        has_changed |= !own->address || stride != own->stride;
        own->stride = stride;
    }
    return has_changed;
}

static void apply(struct origins *origins, const struct move *move)
{
    struct register_origin value = { move->address, move->target };
    const struct operand *operand = &move->operand;
    if (move->kind == MOVE_COPY) {
        value = origins->of[move->source];
    } else if (move->kind == MOVE_ADDRESS && operand->base == move->target &&
               operand->index == X86_NO_REGISTER && llabs(operand->displacement) < MAX_ADDEND) {
        value = origins->of[operand->base];
        value.addend += (int32_t)operand->displacement;
        value.address = abs(value.addend) < MAX_ADDEND ? value.address : 0;
    } else if (move->kind == MOVE_COPY_IF) {
        value.address = 0;
    }
    /* The stack pointer's origin says nothing, but the place of the copy does. */
    if (move->kind == MOVE_COPY && (move->source == RSP || !value.address))
        value = (struct register_origin){ move->address, move->target };
    for (unsigned i = 0; i < N_REGISTERS; i++)
        if (move->spoiled >> i & 1)
            origins->of[i].address = 0;
    if (move->kind == MOVE_CALL)
        origins->of[RAX] = (struct register_origin){ move->address, RAX };
    else if (move->target < N_REGISTERS)
        origins->of[move->target] = value;
}

static void reach(GHashTable *all, GArray *pending, uint64_t address, const struct origins *origins)
{
    struct origins *known = g_hash_table_lookup(all, GSIZE_TO_POINTER(address));
    if (!known) {
        known = g_new(struct origins, 1);
        *known = *origins;
        g_hash_table_insert(all, GSIZE_TO_POINTER(address), known);
    } else if (!join(known, origins)) {
        return;
    }
    g_array_append_val(pending, address);
}

GHashTable *register_origins_find(const struct code_bytes *code, uint64_t entry,
                                  bool (*is_inside)(void *context, uint64_t address), void *context)
{
    GHashTable *all = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    struct origins origins;
    for (unsigned i = 0; i < N_REGISTERS; i++)
        origins.of[i] = (struct register_origin){ entry, (uint8_t)i, true };
    reach(all, pending, entry, &origins);
    for (guint n_steps = 0; pending->len; n_steps++) {
        if (n_steps == MAX_STEPS) {
            g_hash_table_remove_all(all);
            break;
        }
        struct move move = moves_at(code, g_array_index(pending, uint64_t, pending->len - 1));
        g_array_set_size(pending, pending->len - 1);
        origins = *(struct origins *)g_hash_table_lookup(all, GSIZE_TO_POINTER(move.address));
        apply(&origins, &move);
        if (move.kind != MOVE_CALL && move.destination && is_inside(context, move.destination))
            reach(all, pending, move.destination, &origins);
        if (move.kind != MOVE_JUMP && move.kind != MOVE_RETURN && move.kind != MOVE_END &&
            (move.kind != MOVE_CALL || is_inside(context, move.next)))
            reach(all, pending, move.next, &origins);
    }
    return all;
}
