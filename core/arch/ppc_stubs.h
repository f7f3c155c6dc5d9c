/* PowerPC linkers put their stubs among the functions, so they are known by their code.
 * Positions are counted in instructions. Included through ppc.h. */
#pragma once

struct ppc_span {
    size_t start;
    size_t end;
};

/* `std r2,24(r1)`; or `addis`, `lwz` or `ld` into the register that a stub jumps through. */
static inline bool ppc_prepares_jump(uint32_t code)
{
    uint32_t opcode = code >> 26;
    uint32_t destination = code >> 21 & 31;
    return code == 0xf8410018 || (destination == (VG_WORDSIZE == 4 ? 11 : 12) &&
                                  (opcode == 15 || opcode == (VG_WORDSIZE == 4 ? 32 : 58)));
}

/* `jump` is a `bctr`. */
static inline struct ppc_span ppc_call_stub(const uint32_t *code, size_t jump)
{
    size_t start = jump - 1;
    if (code[start] != (VG_WORDSIZE == 4 ? 0x7d6903a6 : 0x7d8903a6))
        return (struct ppc_span){ 0 };
    while (start && jump - start < 4 && ppc_prepares_jump(code[start - 1]))
        start--;
    return (struct ppc_span){ start, start < jump - 1 ? jump + 1 : 0 };
}

static inline bool ppc_leads_to(const uint32_t *code, size_t from, size_t to)
{
    return code[from] == (0x48000000 | ((uint32_t)(to - from) * 4 & 0x03fffffc));
}

/* The way to the resolver, with a branch to it for each function: before it, or after it. */
static inline struct ppc_span ppc_lazy_stubs(const uint32_t *code, size_t n_words, size_t jump)
{
    enum {
        MOST_WORDS = 14,
        WORDS_WITHOUT_FETCH = 8,
        WORDS_BEFORE_FETCH = VG_WORDSIZE == 4 ? 2 : 1
    };
    if (jump < MOST_WORDS + WORDS_BEFORE_FETCH)
        return (struct ppc_span){ 0 };
    size_t entry = jump - WORDS_WITHOUT_FETCH;
    for (size_t i = jump - MOST_WORDS; i < jump; i++)
        if (code[i] == PPC_FETCH_PC)
            entry = i - WORDS_BEFORE_FETCH;
    struct ppc_span span = { entry, jump + 1 };
    while (span.start &&
           (code[span.start - 1] == PPC_NOP || ppc_leads_to(code, span.start - 1, entry)))
        span.start--;
    while (span.end < n_words && ppc_leads_to(code, span.end, entry))
        span.end++;
    return span;
}

/* The stub for __tls_get_addr adds the thread pointer and returns, if it can. */
static inline struct ppc_span ppc_tls_stub(const uint32_t *code, size_t n_words, size_t shortcut)
{
    enum {
        WORDS_BEFORE = 5
    };
    if (shortcut < WORDS_BEFORE ||
        code[shortcut - 1] != (VG_WORDSIZE == 4 ? 0x7c6c1214 : 0x7c6c6a14))
        return (struct ppc_span){ 0 };
    size_t last = shortcut;
    while (last + 1 < n_words && code[last] != PPC_BCTR && code[last] != PPC_BLR)
        last++;
    return (struct ppc_span){ shortcut - WORDS_BEFORE, last + 1 };
}

static inline void ppc_find_stubs(const uint8_t *bytes, size_t size_bytes, stub_visitor visit,
                                  void *context)
{
    const uint32_t *code = (const void *)bytes;
    size_t n_words = size_bytes / sizeof *code;
    for (size_t i = 1; i < n_words; i++) {
        struct ppc_span span = { 0 };
        if (code[i] == PPC_BEQLR)
            span = ppc_tls_stub(code, n_words, i);
        else if (code[i] == PPC_BCTR)
            span = ppc_precedes_resolver(code[i - 1]) ? ppc_lazy_stubs(code, n_words, i)
                                                      : ppc_call_stub(code, i);
        if (!span.end)
            continue;
        visit(context, span.start * sizeof *code, span.end * sizeof *code);
        i = span.end - 1;
    }
}
