#include "shell/base/json_values.h"

#include <glib.h>
#include <inttypes.h>

json_t *json_text(const char *text)
{
    if (!text || !*text)
        return json_null();
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return json_string(valid);
}

json_t *json_line(int line)
{
    return line ? json_integer(line) : json_null();
}

json_t *json_count(uint64_t count)
{
    return json_integer((json_int_t)count);
}

json_t *json_address(uint64_t address)
{
    return json_sprintf("0x%" PRIx64, address);
}
