#include "tools/sharing/line_probes.h"

#include "core/arch/arch.h"
#include "core/heap/heap.h"
#include "core/ir/memory_use.h"
#include "core/ir/origins.h"
#include "core/valgrind/emit.h"
#include "tools/sharing/sheets.h"

struct tagged {
    struct table_link link;
    Addr offset;
    const struct object *object;
    uint32_t function;
    uint32_t tag;
};

static struct {
    unsigned slot;
    struct pool tagged;
    struct table by_offset;
    /* While a superblock is translated. */
    const IRSB *in;
    Int next_statement;
    Addr instruction;
    bool moves_stack_pointer;
} probes = { .tagged = { "sharing.tag", sizeof(struct tagged) } };

static size_t tagged_hash(const void *item)
{
    return ((const struct tagged *)item)->offset;
}

void line_probes_init(unsigned slot)
{
    probes.slot = slot;
}

static bool starts_with_any(const char *text, const char *const *prefixes)
{
    for (; text && *prefixes; prefixes++)
        if (text[0] == (*prefixes)[0] && !VG_(strncmp)(text, *prefixes, VG_(strlen)(*prefixes)))
            return true;
    return false;
}

/* What runtimes do to make threads meet depends on the schedule, and is not the user's to change.
 */
static bool is_runtime(const struct function *function)
{
    static const char *const files[] = { "/libgomp", "/libomp.", "/libomp-", "/libiomp",
                                         "/ld-",     "/ld64.",   "/ld.so",   NULL };
    static const char *const functions[] = {
        "GOMP_",
        "gomp_",
        "__kmp",
        "pthread_barrier_",
        "pthread_create",
        "pthread_detach",
        "start_thread",
        "__nptl_",
        "__malloc_arena_thread_freeres",
        NULL,
    };
    return starts_with_any(VG_(strrchr)(function->object->path, '/'), files) ||
           starts_with_any(function->names[0], functions);
}

uint32_t line_probes_tag(Addr instruction)
{
    struct place place = code_map_find(instruction);
    if (!probes.by_offset.buckets)
        table_init(&probes.by_offset, tagged_hash);
    TABLE_FOR_MATCHES (const struct tagged, each, &probes.by_offset, place.offset)
        if (each->offset == place.offset && each->object == place.object)
            return each->tag;
    if (place_is_stub(&place))
        return 0;
    const struct function *function =
        running_owner_of(&place, code_map_function_by_id(cell_function(running.stack->top->cell)));
    if (is_runtime(function))
        return 0;
    struct tagged *added = pool_add(&probes.tagged);
    *added = (struct tagged){
        { NULL }, place.offset, place.object, function->id, probes.tagged.n_items
    };
    table_add(&probes.by_offset, added);
    return added->tag;
}

void line_probes_encode_code(struct encoder *out, uint32_t tag)
{
    const struct tagged *tagged = pool_at(&probes.tagged, tag - 1);
    encode_number(out, tagged->function);
    encode_number(out, tagged->object->id);
    encode_number(out, tagged->offset);
}

/* NULL if its accesses do not count just now. */
static inline struct strand *counting_strand(void)
{
    struct strand *strand = running.thread->attached[probes.slot];
    return strand && !strand->is_alone && heap_is_outside_allocator &&
                   running.lane->key.is_collecting
               ? strand
               : NULL;
}

static inline void count_in(struct line_tally *lines, Addr address, uint64_t bytes, uint32_t tag)
{
    struct line_tally *tally = &lines[address % CHUNK_BYTES / LINE_BYTES];
    unsigned granule = address % LINE_BYTES / GRANULE_BYTES;
    tally->bytes |= bytes;
    tally->tags[tag % N_TALLY_TAGS] = tag;
    if (RARELY_TRUE(++tally->counts[granule] == 0))
        tally_carry(tally, granule, tag);
}

/* An access counts once in each line that it touches. */
static void count(struct strand *strand, Addr address, UWord size_bytes, bool is_write,
                  uint32_t tag)
{
    for (Addr end = address + size_bytes; address < end;) {
        unsigned start = address % LINE_BYTES;
        unsigned n_here =
            end - address < LINE_BYTES - start ? (unsigned)(end - address) : LINE_BYTES - start;
        uint64_t key = sheets_key(sheets_salt(strand), address, is_write);
        const struct cached_sheet *cached = &sheets.cache[sheets_place_in_cache(key)];
        count_in(cached->key == key ? cached->lines : sheets_open(strand, address, is_write),
                 address, line_bits(start, start + n_here), tag);
        address += n_here;
    }
}

#if HAS_COPYING_ENGINE

/* As one access to each line, since the CPU moves them whole. */
static void count_repeated(struct strand *strand, const struct logged_access *start)
{
    Addr size_bytes = (Addr)1 << logged_size_log2(start->kind);
    Addr from = start[0].address;
    Addr to = start[1].address;
    count(strand, from <= to ? from : to + size_bytes, from <= to ? to - from : from - to,
          start->kind & LOGGED_WRITE, logged_tag(start));
}

/* By place in the line and kind; 0 where that is no single access within one line. */
static uint64_t plain_bits[LINE_BYTES << 8];

static void fill_plain_bits(void)
{
    for (unsigned kind = 0; kind <= UINT8_MAX; kind++)
        for (unsigned start = 0, end = 1U << logged_size_log2(kind);
             kind % LOGGED_FIXED < LOGGED_REPEATED && end <= LINE_BYTES; start++, end++)
            plain_bits[start << 8 | kind] = line_bits(start, end);
}

/* As count_in, up to an entry that needs more than an addition, which it returns. Each instruction
 * here shows in the time of a run, and a compiler takes half as many again. */
static __attribute__((noinline)) const struct logged_access *
count_plain(const struct logged_access *access, uint64_t salt)
{
    UWord word, key, place, bytes;
    /* clang-format off */
    __asm__ volatile(
        ".p2align 5\n"
        "1: .irp ahead, 0, 8, 16, 24\n"
            "mov \\ahead(%[access]), %[word]\n"
            "andn %[word], %[not_key], %[key]; or %[salt], %[key]\n"
            "mov %[key], %[place]; imul %[factor], %[place]\n"
            "shr %[hash_shift], %[place]; and %[entry_mask], %k[place]\n"
            "cmp (%[cache], %[place]), %[key]; jne 2f\n"
            "rorx $56, %[word], %[bytes]; and %[bits_mask], %k[bytes]\n"
            "mov %c[bits](, %[bytes], 8), %[bytes]; test %[bytes], %[bytes]; jz 2f\n"
            /* From here on, `key` has the tag and `place` the tally. */
            "mov %c[tag_distance] + \\ahead(%[access]), %k[key]; test %k[key], %k[key]; jz 2f\n"
            "mov %c[lines](%[cache], %[place]), %[place]\n"
            "andn %k[word], %k[not_line], %%eax; add %%rax, %[place]\n"
            "or %[bytes], %c[tally_bytes](%[place])\n"
            "andn %k[key], %k[not_tag], %%eax; mov %k[key], %c[tags](%[place], %%rax, 4)\n"
            "bextr %k[granule], %k[word], %%eax\n"
            "incw %c[counts](%[place], %%rax, 2); jz 4f\n"
            ".subsection 1\n"
                "4: decw %c[counts](%[place], %%rax, 2)\n"
                "2: add $\\ahead, %[access]; jmp 3f\n"
            ".previous\n"
        ".endr; add $32, %[access]; jmp 1b\n"
        "3:"
        /* clang-format on */
        : [access] "+r"(access), [word] "=&r"(word), [key] "=&r"(key), [place] "=&r"(place),
          [bytes] "=&r"(bytes)
        : [cache] "r"(sheets.cache), [salt] "r"(salt), [factor] "r"(SHEETS_HASH_FACTOR),
          [not_key] "r"(~SHEETS_KEY_BITS), [not_line] "r"(~(CHUNK_BYTES - LINE_BYTES)),
          [not_tag] "r"(-N_TALLY_TAGS),
          [granule] "r"(__builtin_ctz(GRANULE_BYTES) | __builtin_ctz(N_GRANULES) << 8),
          [hash_shift] "i"(64 - SHEETS_CACHE_LOG2 - __builtin_ctz(sizeof *sheets.cache)),
          [entry_mask] "i"(-(int)sizeof *sheets.cache), [bits] "i"(plain_bits),
          [bits_mask] "i"(N_ITEMS(plain_bits) - 1), [tag_distance] "i"(LOGGED_TAG_DISTANCE),
          [lines] "i"(offsetof(struct cached_sheet, lines)),
          [tally_bytes] "i"(offsetof(struct line_tally, bytes)),
          [tags] "i"(offsetof(struct line_tally, tags)),
          [counts] "i"(offsetof(struct line_tally, counts))
        : "rax", "memory");
    return access;
}

void line_probes_count_logged(const struct logged_access *first)
{
    struct strand *strand = counting_strand();
    if (!strand)
        return;
    if (RARELY_TRUE(!plain_bits[0]))
        fill_plain_bits();
    for (const struct logged_access *access = first;
         (access = count_plain(access, sheets_salt(strand)))->kind != LOGGED_END; access++) {
        if (logged_tag(access) && access->kind & LOGGED_REPEATED)
            count_repeated(strand, access);
        else if (logged_tag(access))
            count(strand, access->address, 1U << logged_size_log2(access->kind),
                  access->kind & LOGGED_WRITE, logged_tag(access));
        access += (access->kind & LOGGED_REPEATED) != 0;
    }
}

#endif

static void on_access(Addr address, UWord size_bytes, UWord is_write, UWord tag)
{
    struct strand *strand = counting_strand();
    if (strand)
        count(strand, address, size_bytes, is_write, (uint32_t)tag);
}

void line_probes_begin_superblock(const IRSB *in)
{
    probes.in = in;
    probes.next_statement = 0;
}

void line_probes_follow(IRSB *out, const IRStmt *statement)
{
    (void)out;
    if (statement->tag != Ist_IMark)
        return;
    IRStmt **all = probes.in->stmts;
    while (all[probes.next_statement++] != statement)
        ;
    probes.instruction = statement->Ist.IMark.addr;
    probes.moves_stack_pointer = false;
    for (Int i = probes.next_statement; i < probes.in->stmts_used && all[i]->tag != Ist_IMark; i++)
        probes.moves_stack_pointer |=
            all[i]->tag == Ist_Put && all[i]->Ist.Put.offset == ARCH_SP_OFFSET;
}

void line_probes_add(IRSB *out, const struct memory_use *use)
{
    /* Pushes, pops, calls and returns. */
    if (probes.moves_stack_pointer && origins_of(use->address) == ORIGIN_STACK)
        return;
    uint32_t tag = line_probes_tag(probes.instruction);
    for (unsigned is_write = 0; tag && is_write < 2; is_write++)
        if (is_write ? use->is_written : use->is_read)
            emit_call(out, use->guard, HELPER(on_access),
                      mkIRExprVec_4(use->address, emit_word((UWord)use->size_bytes),
                                    emit_word(is_write), emit_word(tag)));
}
