#include "core/code/regions.h"

#include "core/arch/arch.h"
#include "core/base/array.h"
#include "core/base/table.h"
#include "core/code/stubs.h"
#include "core/code/unwind_table.h"

/* What claims a range of code; of several at one address, the lowest wins. */
enum evidence {
    EVIDENCE_STUB_SECTION,
    EVIDENCE_FUNCTION_SYMBOL,
    EVIDENCE_STUB_CODE,
    EVIDENCE_LABEL,
    EVIDENCE_UNWIND_ENTRY,
};

struct claim {
    Addr start;
    /* Zero for a symbol with no size, which reaches the next claim or `section_end`. */
    Addr size_bytes;
    Addr section_end;
    char *name;
    /* Numbers the source file of a local symbol; 0 for all others. */
    uint32_t unit;
    uint8_t evidence;
    uint8_t binding;
    bool starts_mid_frame;
    bool is_ifunc;
};

struct claims {
    struct claim *items;
    size_t n_items;
    size_t capacity;
};

static void add_claim(struct claims *claims, struct claim claim)
{
    claims->items = array_reserve("regions.claims", claims->items, sizeof claim, &claims->capacity,
                                  claims->n_items + 1);
    claims->items[claims->n_items++] = claim;
}

static void claim_unwind_range(void *claims, const struct unwind_range *range)
{
    add_claim(claims, (struct claim){ .start = range->start,
                                      .size_bytes = range->size_bytes,
                                      .evidence = EVIDENCE_UNWIND_ENTRY,
                                      .starts_mid_frame = range->starts_mid_frame });
}

static void claim_unwind_table(struct claims *claims, const struct elf_file *file)
{
    const ElfSection *section = elf_find_section(file, ".eh_frame");
    uint8_t *bytes = elf_read_section(file, section);
    if (bytes)
        unwind_table_walk(bytes, section->sh_size, section->sh_addr, claim_unwind_range, claims);
    platform_free(bytes);
}

/* 32-bit ARM's own table has no ends, and one entry may cover many functions. */
static void claim_unwind_index(struct claims *claims, const struct elf_file *file)
{
    const ElfSection *section = elf_find_section(file, ".ARM.exidx");
    uint32_t(*entries)[2] = elf_read_section(file, section);
    for (size_t i = 0; entries && i < section->sh_size / sizeof *entries; i++) {
        Addr distance = (Addr)((int32_t)(entries[i][0] << 1) >> 1);
        Addr start = section->sh_addr + i * sizeof *entries + distance;
        add_claim(claims, (struct claim){ .start = start & ~(Addr)ARCH_MODE_BITS,
                                          .size_bytes = 2,
                                          .evidence = EVIDENCE_UNWIND_ENTRY });
    }
    platform_free(entries);
}

static void claim_stub(void *claims, const struct stub *stub)
{
    add_claim(claims, (struct claim){ .start = stub->start,
                                      .size_bytes = stub->size_bytes,
                                      .evidence = stub->is_guess ? EVIDENCE_STUB_CODE
                                                                 : EVIDENCE_STUB_SECTION });
}

static void claim_symbol(struct claims *claims, const struct elf_file *file,
                         const ElfSymbol *symbol, char *name, uint32_t unit)
{
    unsigned type = ELF64_ST_TYPE(symbol->st_info);
    bool is_function = type == STT_FUNC || type == STT_GNU_IFUNC;
    bool is_label = type == STT_NOTYPE && name[0] != '$' && name[0] != '.';
    if (!name[0] || !(is_function || is_label) || symbol->st_shndx >= file->n_sections)
        return;
    const ElfSection *section = &file->sections[symbol->st_shndx];
    if (!(section->sh_flags & SHF_EXECINSTR) ||
        symbol->st_value - section->sh_addr >= section->sh_size)
        return;

    char *version = VG_(strchr)(name + 1, '@');
    if (version)
        *version = '\0';
    uint8_t binding = ELF64_ST_BIND(symbol->st_info);
    add_claim(claims,
              (struct claim){ .start = symbol->st_value & ~(Addr)ARCH_MODE_BITS,
                              .size_bytes = symbol->st_size,
                              .section_end = section->sh_addr + section->sh_size,
                              .name = name,
                              .unit = binding == STB_LOCAL ? unit : 0,
                              .evidence = is_function ? EVIDENCE_FUNCTION_SYMBOL : EVIDENCE_LABEL,
                              .binding = binding,
                              .is_ifunc = type == STT_GNU_IFUNC });
}

/* False if the file has no such symbol table. */
static bool claim_symbols(struct claims *claims, const struct elf_file *file, const char *table)
{
    const ElfSection *section = elf_find_section(file, table);
    if (!section || section->sh_link >= file->n_sections)
        return false;
    const ElfSection *names_section = &file->sections[section->sh_link];
    ElfSymbol *symbols = elf_read_section(file, section);
    char *names = symbols ? elf_read_section(file, names_section) : NULL;
    uint32_t n_units = 0;
    uint32_t unit = 0;
    for (size_t i = 0; names && i < section->sh_size / sizeof *symbols; i++) {
        if (symbols[i].st_name >= names_section->sh_size)
            continue;
        char *name = names + symbols[i].st_name;
        /* The linker lists the hidden globals under a file with no name. */
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FILE)
            unit = name[0] ? ++n_units : 0;
        else
            claim_symbol(claims, file, &symbols[i], name, unit);
    }
    platform_free(symbols);
    return names != NULL;
}

static void claim_best_symbols(struct claims *claims, const struct elf_file *file, const char *path)
{
    if (claim_symbols(claims, file, ".symtab"))
        return;
    struct elf_file debug_file;
    bool found = elf_open_debug_file(&debug_file, file, path);
    if (found) {
        found = claim_symbols(claims, &debug_file, ".symtab");
        elf_close(&debug_file);
    }
    if (!found)
        claim_symbols(claims, file, ".dynsym");
}

/* Lower for the alias that a programmer would write: `malloc`, not `__libc_malloc`.
 * An ifunc's symbol is at the code that chooses an implementation, which it names badly. */
static size_t obscurity(const struct claim *claim)
{
    size_t n_underscores = VG_(strspn)(claim->name, "_");
    size_t weakness = claim->binding == STB_LOCAL ? 2 : claim->binding == STB_WEAK;
    return ((size_t)claim->is_ifunc << 30) + (n_underscores << 20) + (weakness << 16) +
           VG_(strlen)(claim->name);
}

static Int compare_claims(const void *first, const void *second)
{
    const struct claim *a = first;
    const struct claim *b = second;
    if (a->start != b->start)
        return a->start < b->start ? -1 : 1;
    if (a->evidence != b->evidence || !a->name)
        return a->evidence - b->evidence;
    if (obscurity(a) != obscurity(b))
        return obscurity(a) < obscurity(b) ? -1 : 1;
    return VG_(strcmp)(a->name, b->name);
}

/* Where a compiler's suffix for a copy of the function starts, or the name's end. */
static const char *copy_suffix(const char *name)
{
    static const char *const suffixes[] = { ".part.", ".constprop.", ".isra.", ".specialized." };
    for (; *name; name++)
        for (size_t i = 0; *name == '.' && i < N_ITEMS(suffixes); i++)
            if (VG_(strncmp)(name, suffixes[i], VG_(strlen)(suffixes[i])) == 0)
                return name;
    return name;
}

static enum region_kind kind_of(const struct claim *claim)
{
    if (claim->evidence == EVIDENCE_STUB_SECTION || claim->evidence == EVIDENCE_STUB_CODE ||
        (claim->name && stubs_is_name(claim->name)))
        return REGION_STUB;
    if (!claim->name)
        return claim->starts_mid_frame ? REGION_COLD : REGION_FUNCTION;
    const char *dot = VG_(strchr)(claim->name, '.');
    if (!dot)
        return REGION_FUNCTION;
    const char *cold = VG_(strstr)(dot, ".cold");
    if (cold && (cold[5] == '\0' || cold[5] == '.'))
        return REGION_COLD;
    if (VG_(strstr)(dot, ".part."))
        return REGION_PART;
    return *copy_suffix(dot) ? REGION_CLONE : REGION_FUNCTION;
}

/* Makes a region of the claims at one address. Returns where a stated size ends it, or its start.
 */
static Addr fill_region(struct region *region, const struct claim *claims, size_t n_claims,
                        const char ***next_name)
{
    *region = (struct region){
        .start = claims->start, .kind = kind_of(claims), .names = *next_name, .original = region
    };
    Addr size_bytes = 0;
    for (size_t i = 0; i < n_claims; i++) {
        if (!size_bytes)
            size_bytes = claims[i].size_bytes;
        if (claims[i].name)
            *(*next_name)++ = claims[i].name;
    }
    *(*next_name)++ = NULL;
    region->is_open_ended = !size_bytes;
    region->end = size_bytes ? region->start + size_bytes : claims->section_end;
    return region->start + size_bytes;
}

/* `units` gets each region's source file number. */
static struct regions divide(const struct claims *claims, uint32_t *units)
{
    struct regions regions = {
        platform_alloc("regions", (claims->n_items + 1) * sizeof(struct region)), 0
    };
    const char **next_name =
        platform_alloc("regions.names", (2 * claims->n_items + 1) * sizeof(char *));
    struct region *last = NULL;
    Addr stated_end = 0;
    for (size_t first = 0, end = 0; first < claims->n_items; first = end) {
        const struct claim *claim = &claims->items[first];
        while (end < claims->n_items && claims->items[end].start == claim->start)
            end++;
        bool is_inside = last && claim->start < stated_end;
        if (is_inside && (claim->evidence > EVIDENCE_FUNCTION_SYMBOL || last->kind == REGION_STUB))
            continue;
        if (last && last->end > claim->start)
            last->end = claim->start;
        units[regions.n_items] = claim->unit;
        last = &regions.items[regions.n_items++];
        stated_end = fill_region(last, claim, end - first, &next_name);
    }
    return regions;
}

/* The copies of one function. */
struct family {
    struct table_link link;
    struct region *eldest;
    size_t name_bytes;
    uint32_t unit;
};

static size_t family_hash(const void *item)
{
    const struct family *family = item;
    return hash_bytes(family->eldest->names[0], family->name_bytes);
}

static bool is_copy(const struct region *region)
{
    return region->kind == REGION_CLONE || region->kind == REGION_PART;
}

static struct family family_of(struct region *region, uint32_t unit)
{
    const char *name = region->names[0];
    return (struct family){ { NULL }, region, (size_t)(copy_suffix(name) - name), unit };
}

static bool same_name(const struct family *a, const struct family *b)
{
    return a->name_bytes == b->name_bytes &&
           VG_(memcmp)(a->eldest->names[0], b->eldest->names[0], a->name_bytes) == 0;
}

/* A copy's original has its name: in its source file if static, else anywhere. */
static struct region *find_original(const struct table *families, const struct family *copy)
{
    struct region *global = NULL;
    struct region *sibling = NULL;
    TABLE_FOR_MATCHES (struct family, other, families, family_hash(copy)) {
        if (!same_name(other, copy))
            continue;
        if (other->unit == copy->unit && !is_copy(other->eldest))
            return other->eldest;
        if (other->unit == copy->unit)
            sibling = other->eldest;
        else if (other->unit == 0 && !is_copy(other->eldest))
            global = other->eldest;
    }
    return global ? global : sibling;
}

static void link_copies(const struct regions *regions, const uint32_t *units)
{
    size_t n_copies = 0;
    for (size_t i = 0; i < regions->n_items; i++)
        n_copies += is_copy(&regions->items[i]);
    if (!n_copies)
        return;

    struct family *members = platform_alloc("regions.family", regions->n_items * sizeof *members);
    struct table families;
    table_init(&families, family_hash);
    for (size_t i = 0; i < regions->n_items; i++) {
        struct region *region = &regions->items[i];
        if (!region->names[0])
            continue;
        members[i] = family_of(region, units[i]);
        if (region->kind == REGION_FUNCTION)
            table_add(&families, &members[i]);
    }
    for (size_t i = 0; i < regions->n_items; i++) {
        if (!is_copy(&regions->items[i]))
            continue;
        struct region *original = find_original(&families, &members[i]);
        if (original)
            regions->items[i].original = original;
        else
            table_add(&families, &members[i]);
    }
    table_clear(&families);
    platform_free(members);
}

struct regions regions_read(const struct elf_file *file, const char *path)
{
    struct claims claims = { 0 };
    stubs_walk(file, claim_stub, &claims);
    claim_best_symbols(&claims, file, path);
    claim_unwind_table(&claims, file);
    claim_unwind_index(&claims, file);
    VG_(ssort)(claims.items, claims.n_items, sizeof *claims.items, compare_claims);

    uint32_t *units = platform_alloc("regions.units", (claims.n_items + 1) * sizeof *units);
    struct regions regions = divide(&claims, units);
    link_copies(&regions, units);
    platform_free(units);
    platform_free(claims.items);
    return regions;
}

struct region *regions_find(const struct regions *regions, Addr address)
{
    size_t low = 0;
    size_t high = regions->n_items;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        struct region *region = &regions->items[middle];
        if (address < region->start)
            high = middle;
        else if (address >= region->end)
            low = middle + 1;
        else
            return region;
    }
    return NULL;
}
