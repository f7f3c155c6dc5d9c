#include "gdbstub/server/reply.h"

#include "core/base/encoder.h"
#include "gdbstub/protocol.h"

static void add_character(HChar character, void *line)
{
    char escape[8];
    if ((UChar)character < ' ' || character == 0x7f)
        encode_raw(line, escape, VG_(sprintf)(escape, "\\x%02x", (UInt)character));
    else
        encode_raw(line, &character, 1);
}

static void send(const char *prefix, const char *format, va_list arguments)
{
    struct encoder line = { 0 };
    VG_(vcbprintf)(add_character, &line, format, arguments);
    encode_raw(&line, "", 1);
    VG_(gdb_printf)("%s%s\n", prefix, (const char *)line.bytes);
    encoder_clear(&line);
}

void reply_line(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send("", format, arguments);
    va_end(arguments);
}

bool reply_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    send(ERROR_PREFIX, format, arguments);
    va_end(arguments);
    return false;
}
