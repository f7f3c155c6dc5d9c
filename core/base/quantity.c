#include "core/base/quantity.h"

enum {
    FRACTION_SCALE = 1000000
};

static bool same_text(const char *a, const char *b)
{
    while (*a && *a == *b)
        a++, b++;
    return *a == *b;
}

/* 0 for an unknown unit. */
static uint64_t time_unit(const char *unit)
{
    static const struct {
        const char *name;
        uint64_t microseconds;
    } units[] = {
        { "ms", 1000 }, { "", 1000000 }, { "s", 1000000 }, { "m", 60000000 }, { "h", 3600000000 },
    };
    for (size_t i = 0; i < N_ITEMS(units); i++)
        if (same_text(unit, units[i].name))
            return units[i].microseconds;
    return 0;
}

static uint64_t size_unit(const char *unit, bool is_bytes)
{
    uint64_t value = 1;
    uint64_t power = 1;
    for (const char *prefix = "kmgt"; *prefix && value == 1; prefix++) {
        power *= is_bytes ? 1024 : 1000;
        if ((*unit | 0x20) == *prefix)
            value = power;
    }
    const char *rest = value == 1 ? unit : unit + 1;
    bool says_bytes = same_text(rest, "B") || (value != 1 && same_text(rest, "iB"));
    return !*rest || (is_bytes && says_bytes) ? value : 0;
}

static bool is_digit(char character)
{
    return character >= '0' && character <= '9';
}

bool quantity_parse(const char *text, enum quantity_kind kind, uint64_t *value)
{
    if (!is_digit(text[*text == '.']))
        return false;
    uint64_t whole = 0;
    for (; is_digit(*text); text++)
        if (__builtin_mul_overflow(whole, 10, &whole) ||
            __builtin_add_overflow(whole, *text - '0', &whole))
            return false;
    uint64_t fraction = 0;
    if (*text == '.')
        for (uint64_t weight = FRACTION_SCALE / 10; is_digit(*++text); weight /= 10)
            fraction += weight * (uint64_t)(*text - '0');

    uint64_t unit =
        kind == QUANTITY_MICROSECONDS ? time_unit(text) : size_unit(text, kind == QUANTITY_BYTES);
    if (!unit || __builtin_mul_overflow(whole, unit, &whole) ||
        __builtin_add_overflow(whole, fraction * unit / FRACTION_SCALE, &whole))
        return false;
    *value = whole;
    return true;
}
