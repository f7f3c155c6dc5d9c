#include "core/code/stubs.h"

#include "core/arch/arch.h"

struct walk {
    void (*visit)(void *context, const struct stub *stub);
    void *context;
    Addr section_start;
};

static bool is_plt(const char *section)
{
    static const char *const names[] = { ".plt", ".plt.sec", ".plt.got", ".iplt", ".glink" };
    for (size_t i = 0; i < N_ITEMS(names); i++)
        if (VG_(strcmp)(section, names[i]) == 0)
            return true;
    return false;
}

static void visit_guess(void *context, size_t start, size_t end)
{
    const struct walk *walk = context;
    walk->visit(walk->context, &(struct stub){ walk->section_start + start, end - start, true });
}

void stubs_walk(const struct elf_file *file, void (*visit)(void *context, const struct stub *stub),
                void *context)
{
    void (*find)(const uint8_t *, size_t, stub_visitor, void *) = ARCH_STUB_FINDER;
    for (size_t i = 0; i < file->n_sections; i++) {
        const ElfSection *section = &file->sections[i];
        if (!section->sh_size || !(section->sh_flags & SHF_EXECINSTR))
            continue;
        if (is_plt(elf_section_name(file, section))) {
            visit(context, &(struct stub){ section->sh_addr, section->sh_size, false });
            continue;
        }
        uint8_t *code = find ? elf_read_section(file, section) : NULL;
        if (code)
            find(code, section->sh_size, visit_guess,
                 &(struct walk){ visit, context, section->sh_addr });
        platform_free(code);
    }
}

bool stubs_is_name(const char *symbol)
{
    static const char *const globs[] = {
        "__x86_indirect_thunk*", "__x86_return_thunk",    "__llvm_retpoline_*",
        "__x86.get_pc_thunk.*",  "__i686.get_pc_thunk.*", "__*_veneer",
        "__*_from_thumb",        "__*_from_arm",          "????????.long_branch*",
        "????????.plt_branch*",
    };
    bool may_fit = (symbol[0] == '_' && symbol[1] == '_') || VG_(isdigit)(symbol[0]);
    for (size_t i = 0; may_fit && i < N_ITEMS(globs); i++)
        if (VG_(string_match)(globs[i], symbol))
            return true;
    return false;
}
