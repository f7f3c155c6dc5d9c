#include "core/copy/memory_shape.h"

#include "core/base/pool.h"
#include "core/base/table.h"
#include "core/copy/lone_instruction.h"
#include "core/ir/memory_use.h"
#include "core/x86/form.h"

enum {
    POP_TO_MEMORY = 0x8f,
    /* No access of an instruction starts further from its operand. */
    MAX_OFFSET = 1 << 12,
};

/* In a form's shape, an access with no base is at a distance from the memory operand. */
struct known_form {
    struct table_link link;
    union x86_form form;
    struct memory_shape shape;
};

static struct {
    struct table table;
    struct pool pool;
} forms = { .pool = { .tag = "copy.forms", .item_bytes = sizeof(struct known_form) } };

struct sum {
    uint8_t base;
    bool adds_fs;
    uint64_t constant;
};

static const IRExpr *value_of(const IRSB *block, IRTemp temporary)
{
    for (Int i = 0; i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        if (statement->tag == Ist_WrTmp && statement->Ist.WrTmp.tmp == temporary)
            return statement->Ist.WrTmp.data;
    }
    return NULL;
}

/* VEX has replaced any read of a register that the instruction has just written. */
static bool add_register(struct sum *sum, size_t offset)
{
    size_t number = (offset - offsetof(VexGuestAMD64State, guest_RAX)) / sizeof(ULong);
    if (offset == offsetof(VexGuestAMD64State, guest_FS_CONST) && !sum->adds_fs)
        sum->adds_fs = true;
    else if (number < X86_NO_REGISTER && sum->base == X86_NO_REGISTER)
        sum->base = (uint8_t)number;
    else
        return false;
    return true;
}

/* False if the value is no sum of constants, one register and the base of %fs. */
/* NOLINTNEXTLINE(misc-no-recursion): one instruction has few additions. */
static bool add_value(struct sum *sum, const IRSB *block, const IRExpr *value)
{
    if (!value)
        return false;
    switch (value->tag) {
    case Iex_Const:
        sum->constant += value->Iex.Const.con->Ico.U64;
        return true;
    case Iex_RdTmp:
        return add_value(sum, block, value_of(block, value->Iex.RdTmp.tmp));
    case Iex_Get:
        return add_register(sum, (size_t)value->Iex.Get.offset);
    case Iex_Binop:
        if (value->Iex.Binop.op == Iop_Sub64 && value->Iex.Binop.arg2->tag == Iex_Const)
            sum->constant -= value->Iex.Binop.arg2->Iex.Const.con->Ico.U64;
        else if (value->Iex.Binop.op != Iop_Add64 || !add_value(sum, block, value->Iex.Binop.arg2))
            return false;
        return add_value(sum, block, value->Iex.Binop.arg1);
    default:
        return false;
    }
}

static bool add_access(struct memory_shape *shape, const IRSB *block, const struct memory_use *use)
{
    struct sum sum = { .base = X86_NO_REGISTER };
    bool is_certain =
        !use->guard || (use->guard->tag == Iex_Const && use->guard->Iex.Const.con->Ico.U1);
    if (!is_certain || !add_value(&sum, block, use->address))
        return false;
    int64_t offset = (int64_t)(sum.constant - (sum.base == X86_NO_REGISTER ? X86_FORM_ADDRESS : 0));
    if (offset < -MAX_OFFSET || offset > MAX_OFFSET || shape->n_accesses == MAX_SHAPE_ACCESSES)
        return false;
    shape->accesses[shape->n_accesses++] = (struct shape_access){
        .base = sum.base,
        .index = X86_NO_REGISTER,
        .adds_fs = sum.adds_fs,
        .displacement = offset,
        .size_bytes = (uint16_t)use->size_bytes,
        .is_read = use->is_read,
        .is_written = use->is_written,
    };
    return true;
}

static struct memory_shape ask_vex(const union x86_form *form)
{
    const IRSB *block = lone_instruction_translate(form->bytes);
    if (!block)
        return (struct memory_shape){ SHAPE_UNKNOWN_TO_VEX };
    struct memory_shape shape = { SHAPE_REGULAR };
    for (Int i = 0; i < block->stmts_used; i++) {
        struct memory_use use = memory_use_follow(block, block->stmts[i]);
        if (use.address && !add_access(&shape, block, &use))
            return (struct memory_shape){ SHAPE_IRREGULAR };
    }
    return shape;
}

static size_t hash_of_form(const union x86_form *form)
{
    return hash_pair(hash_pair(form->words[0], form->words[1]), form->words[2]);
}

static size_t hash_of_known(const void *known)
{
    return hash_of_form(&((const struct known_form *)known)->form);
}

static const struct memory_shape *shape_of_form(uintptr_t address,
                                                const struct x86_instruction *instruction)
{
    static const struct memory_shape unknown = { SHAPE_UNKNOWN_TO_VEX }, none = { SHAPE_REGULAR };
    if (instruction->kind == X86_UNKNOWN)
        return &unknown;
    if (instruction->length == X86_REQUEST_BYTES)
        return &none;
    if (RARELY_TRUE(!forms.table.buckets))
        table_init(&forms.table, hash_of_known);
    union x86_form form = x86_form_of((const uint8_t *)address, instruction);
    TABLE_FOR_MATCHES (struct known_form, known, &forms.table, hash_of_form(&form)) {
        const uint64_t *words = known->form.words;
        if (words[0] == form.words[0] && words[1] == form.words[1] && words[2] == form.words[2])
            return &known->shape;
    }
    struct known_form *known = pool_add(&forms.pool);
    known->form = form;
    known->shape = ask_vex(&form);
    table_add(&forms.table, known);
    return &known->shape;
}

/* The operand's address, with all that is constant in one number. */
static struct sum sum_of_operand(uintptr_t address, const struct x86_instruction *instruction)
{
    struct sum sum = { instruction->base, .constant = (uint64_t)instruction->displacement };
    uintptr_t end = address + instruction->length;
    if (x86_has_absolute_address(instruction)) {
        bool is_short = instruction->traits & X86_SHORT_ADDRESS;
        sum.constant = is_short ? ((const uint32_t *)end)[-1] : ((const uint64_t *)end)[-1];
    } else if (sum.base == X86_RIP) {
        sum = (struct sum){ X86_NO_REGISTER, .constant = sum.constant + end };
    }
    return sum;
}

/* Puts the instruction's operand in the place of the form's. False if it cannot be written so. */
static bool add_at_operand(struct memory_shape *shape, struct shape_access access,
                           uintptr_t address, const struct x86_instruction *instruction)
{
    struct sum sum = sum_of_operand(address, instruction);
    bool is_short = instruction->traits & X86_SHORT_ADDRESS;
    access.base = sum.base;
    access.index = instruction->index;
    access.scale_log2 = instruction->scale_log2;
    /* It forms the address after it has moved the stack pointer. */
    if (instruction->map == 0 && instruction->opcode == POP_TO_MEMORY && sum.base == RSP)
        sum.constant += access.size_bytes;
    access.displacement += (int64_t)(is_short ? (uint32_t)sum.constant : sum.constant);
    if (!shape_access_is_constant(&access) &&
        (is_short || access.displacement != (int32_t)access.displacement))
        return false;
    shape->accesses[shape->n_accesses++] = access;
    return true;
}

struct memory_shape memory_shape_of(uintptr_t address, const struct x86_instruction *instruction)
{
    struct memory_shape shape = { SHAPE_REGULAR };
    /* This also hides that VEX takes `bt` between registers through the stack. */
    if (instruction->kind < X86_FLOATING_STACK && !(instruction->traits & X86_TOUCHES_MEMORY))
        return shape;
    const struct memory_shape *of_form = shape_of_form(address, instruction);
    shape.kind = of_form->kind;
    for (unsigned i = 0; i < of_form->n_accesses; i++) {
        if (of_form->accesses[i].base != X86_NO_REGISTER)
            shape.accesses[shape.n_accesses++] = of_form->accesses[i];
        else if (!add_at_operand(&shape, of_form->accesses[i], address, instruction))
            return (struct memory_shape){ SHAPE_IRREGULAR };
    }
    return shape;
}

bool memory_shape_is_known_to_vex(uintptr_t address, const struct x86_instruction *instruction)
{
    return shape_of_form(address, instruction)->kind != SHAPE_UNKNOWN_TO_VEX;
}
