#include "core/run/command_line.h"

#include "core/base/analyses.h"
#include "core/base/quantity.h"
#include "core/module.h"
#include "core/options.h"
#include "core/record/file_rights.h"
#include "core/run/switches.h"
#include "core/run/wrapper.h"
#include "core/valgrind/engine.h"
#include "core/valgrind/system.h"

enum {
    MIN_CONTEXTS = 100,
    MAX_CONTEXTS = 1000000000,
};

static bool summary_was_chosen;

static const char *set_out(const char *value)
{
    options.out = value;
    return NULL;
}

static const char *set_summary(const char *value)
{
    summary_was_chosen = true;
    return options_parse_switch(value, &options.wants_summary);
}

static const char *set_checkpoint(const char *value)
{
    if (VG_(strcmp)(value, "off") == 0)
        options.checkpoint_us = 0;
    else if (!quantity_parse(value, QUANTITY_MICROSECONDS, &options.checkpoint_us) ||
             !options.checkpoint_us)
        return "a duration such as 0.2s, 30s or 5m, or off";
    return NULL;
}

static const char *set_slices(const char *value)
{
    return options_parse_switch(value, &options.keeps_slices);
}

static const char *set_max_contexts(const char *value)
{
    uint64_t count = 0;
    if (!quantity_parse(value, QUANTITY_COUNT, &count) || count < MIN_CONTEXTS ||
        count > MAX_CONTEXTS)
        return "a number from 100 to 1G";
    options.max_contexts = (uint32_t)count;
    return NULL;
}

static const char *set_with(const char *value)
{
    for (const char *name = value; *name;) {
        size_t length = VG_(strcspn)(name, ",");
        int slot = switches_find(name, length);
        if (slot == SWITCH_UNKNOWN)
            return switches_list();
        if (slot >= 0)
            switched_on[slot] = true;
        name += length + (name[length] == ',');
    }
    return NULL;
}

static const char *set_lineage(const char *value)
{
    char *rest = NULL;
    options.first_pid = (int)VG_(strtoll10)(value, &rest);
    options.run = *rest == ':' ? VG_(strtoull10)(rest + 1, &rest) : 0;
    return options.run ? NULL : "what an earlier image handed down";
}

static const char *set_companion(const char *value)
{
    options.companion_fd = (int)VG_(strtoll10)(value, NULL);
    return NULL;
}

static const struct tool_option core_options[] = {
    { "out", "FILE", "the profile; %p and %q{VAR} expand [livegrind.out.%p]", set_out },
    { "with", "LIST", "more analyses, of:" ANALYSIS_NAMES, set_with },
    { "checkpoint", "DURATION|off", "how often a running program is saved [10s]", set_checkpoint },
    { "slices", "on|off", "keep slices of time, for ranges such as 25%..50% [on]", set_slices },
    { "summary", "on|off", "print a summary at the end [on, unless -q]", set_summary },
    { "max-contexts", "N", "calling contexts to tell apart [8M]", set_max_contexts },
    { "engine", "auto|portable|copy", "what runs the program; no count depends on it [auto]",
      engine_choose },
    { "lineage", NULL, NULL, set_lineage },
    { "companion", NULL, NULL, set_companion },
    { "file-rights", NULL, NULL, file_rights_take_option },
    { "wrapped", NULL, NULL, wrapper_take_option },
    { 0 },
};

static void refuse_unless_fixed(const struct tool_option *option, const char *word,
                                const char *rest)
{
    if (option->fixed_value && *rest == '=' && VG_(strcmp)(rest + 1, option->fixed_value) == 0)
        return;
    system_warn("--%s is not supported; %s", word, option->instead);
    VG_(exit)(EXIT_USAGE);
}

static bool take_from(const struct tool_option *table, const char *word)
{
    for (const struct tool_option *option = table; option->name; option++) {
        size_t length = VG_(strlen)(option->name);
        const char *rest = word + length;
        if (VG_(strncmp)(word, option->name, length) != 0)
            continue;
        /* Callgrind has --separate-callers10=FUNCTION. */
        if (*rest && *rest != '=' && (option->set || !VG_(isdigit)(*rest)))
            continue;
        if (!option->set) {
            refuse_unless_fixed(option, word, rest);
            return true;
        }
        const char *expected = *rest ? option->set(rest + 1) : "a value after the equals sign";
        if (expected)
            options_refuse(option->name, *rest ? rest + 1 : "", expected);
        return true;
    }
    return false;
}

static Bool take_option(const HChar *word)
{
    /* `v.clo` comes here too, while the program runs. */
    if (VG_(Clo_Mode)() != cloP)
        return False;
    bool is_long = VG_(strncmp)(word, "--", 2) == 0;
    bool is_taken = is_long && take_from(core_options, word + 2);
    FOR_EACH_MODULE (each, options)
        is_taken = is_taken || (is_long && take_from((*each)->options, word + 2));
    if (!is_taken) {
        system_warn("unknown option %s; 'livegrind --help' lists the options", word);
        VG_(exit)(EXIT_USAGE);
    }
    VG_(set_Clo_Recognised)();
    return True;
}

static void print_table(const struct tool_option *table)
{
    for (const struct tool_option *option = table; option->name; option++) {
        char usage[64];
        if (!option->help)
            continue;
        VG_(snprintf)(usage, sizeof usage, "--%s=%s", option->name, option->value_name);
        VG_(printf)("    %-28s %s\n", usage, option->help);
    }
}

static void print_usage(void)
{
    print_table(core_options);
    FOR_EACH_MODULE (each, options)
        print_table((*each)->options);
}

static void print_debug_usage(void)
{
    VG_(printf)("    (none)\n");
}

void command_line_register(void)
{
    VG_(needs_command_line_options)(take_option, print_usage, print_debug_usage);
}

void command_line_finish(void)
{
    if (!summary_was_chosen)
        options.wants_summary = VG_(clo_verbosity) > 0;
}
