#include "core/heap/mappings.h"

#include "core/arch/syscalls.h"
#include "core/calls/routes.h"
#include "core/calls/running.h"
#include "core/heap/allocator_memory.h"
#include "core/heap/brands.h"
#include "core/heap/far_hints.h"
#include "core/heap/heap.h"
#include "core/heap/ledger.h"
#include "core/heap/unseen.h"
#include "core/options.h"

enum {
    /* From the system call up to code that is known to be an allocator's. */
    WRAPPER_FRAMES = 4,
    PRIVATE_MEMORY = VKI_MAP_PRIVATE | VKI_MAP_ANONYMOUS,
};

static struct {
    bool replace_heap;
    /* The values are heap sites. */
    struct range_set pages;
    Addr program_break;
} mappings;

bool mappings_replace_heap(void)
{
    return mappings.replace_heap;
}

const struct range_set *mappings_pages(void)
{
    return &mappings.pages;
}

bool mappings_is_allocator_library(const char *path)
{
    return VG_(strstr)(path, "/libjemalloc") || VG_(strstr)(path, "/libtcmalloc") ||
           VG_(strstr)(path, "/libmimalloc");
}

/* Where a stripped program's `malloc` is jemalloc's, only the time tells of its constructor. */
static bool is_for_nameless_constructor(void)
{
    if (ledger_totals()->peak_bytes || !stack_depth(running.stack))
        return false;
    const struct function *caller = routes_site_of(running.stack->top->cell)->function;
    return !caller->names[0] && brands_has_symbol(caller->object, "", "malloc") &&
           brands_has_texts(caller->object);
}

/* An allocator also maps memory in its constructor and in threads of its own. */
static bool is_for_allocator(void)
{
    const struct frame *frame = running.stack->top;
    for (int i = 0; i < WRAPPER_FRAMES && frame > running.stack->frames; i++, frame--) {
        const struct function *function = code_map_function_by_id(cell_function(frame->cell));
        if (mappings_is_allocator_library(function->object->path) || brands_maps_memory(function))
            return true;
    }
    return !heap_is_outside_allocator || is_for_nameless_constructor();
}

static uint8_t role_of(const struct function *function)
{
    for (const char *const *name = function->names; VG_WORDSIZE == 8 && *name; name++)
        if (VG_(strcmp)(*name, "mmap") == 0)
            return 1;
    return 0;
}

static void entered_mmap(const struct function *function, uint8_t role,
                         const struct call_values *values)
{
    (void)function, (void)role;
    if (values->copy_entry || !(far_hints_has_one(values) || far_hints_needs_one(values)) ||
        !is_for_allocator())
        return;
    const struct function *caller = routes_site_of(running.stack->top->cell)->function;
    if (far_hints_needs_one(values))
        far_hints_give_one(values);
    else if (brands_of(caller->object)->present & BRAND_MIMALLOC)
        far_hints_bring_near(values);
}

static void release_pages(struct range part, int n_gone)
{
    ledger_change(part.value, -(int64_t)(part.end - part.start), -n_gone, running.clock);
}

static void unmapped(Addr start, Addr end)
{
    allocator_memory_remove(start, end);
    range_set_remove(&mappings.pages, start, end, release_pages);
}

static void mapped(Addr start, Addr end)
{
    unmapped(start, end);
    if (is_for_allocator())
        allocator_memory_add(start, end);
    if (!mappings.replace_heap)
        return;
    struct heap_site *site = ledger_site(running_cell());
    size_t n_before = mappings.pages.n_items;
    range_set_add(&mappings.pages, (struct range){ start, end, site }, 0);
    ledger_allocate(site, end - start, running.clock);
    /* Neighbours from one site have become one block. */
    ledger_change(site, 0, (int)(mappings.pages.n_items - n_before) - 1, running.clock);
}

static void took_memory(UWord size_bytes, bool is_writable)
{
    if (!mappings.replace_heap && !is_for_allocator())
        unseen_consider(size_bytes, is_writable);
}

static void after_syscall(UInt number, const UWord *arguments, UWord result)
{
    if (number == __NR_munmap || number == __NR_mremap)
        unmapped(arguments[0], arguments[0] + VG_PGROUNDUP(arguments[1]));
    if (syscall_is_mmap(number) || number == __NR_mremap)
        mapped(result, result + VG_PGROUNDUP(arguments[number == __NR_mremap ? 2 : 1]));
    if (syscall_is_mmap(number) && (arguments[3] & PRIVATE_MEMORY) == PRIVATE_MEMORY)
        took_memory(arguments[1], arguments[2] & VKI_PROT_WRITE);
    if (number != __NR_brk)
        return;
    if (mappings.program_break && result > mappings.program_break) {
        mapped(mappings.program_break, result);
        took_memory(result - mappings.program_break, true);
    } else {
        unmapped(result, mappings.program_break);
    }
    mappings.program_break = result;
}

/* The C library keeps the stack for another thread, with its dead frames in it. */
static void thread_ended(struct thread *thread)
{
    allocator_memory_add(VG_(thread_get_stack_max)(thread->tid) + 1 -
                             VG_(thread_get_stack_size)(thread->tid),
                         VG_(get_SP)(thread->tid));
}

static const char *set_pages_as_heap(const char *value)
{
    return options_parse_switch(value, &mappings.replace_heap);
}

const struct module mappings_module = {
    .options =
        (const struct tool_option[]){
            { "pages-as-heap", "yes|no", "count mapped pages instead of heap blocks [no]",
              set_pages_as_heap },
            { 0 },
        },
    .role_of = role_of,
    .entered = entered_mmap,
    .thread_ended = thread_ended,
    .after_syscall = after_syscall,
};
