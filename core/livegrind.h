/* livegrind.h: lets a program steer its own profile. Outside Valgrind the macros do nothing, at
 * the cost of a few instructions; with NVALGRIND defined they compile to nothing.
 *
 * SPDX-License-Identifier: 0BSD
 * Unlike the rest of livegrind, this file may be used, copied and changed for any purpose. */
#ifndef LIVEGRIND_H
#define LIVEGRIND_H

#include <valgrind/valgrind.h>

/* These numbers never change. */
enum livegrind_request {
    LIVEGRIND_REQUEST_MARK = VG_USERREQ_TOOL_BASE('L', 'V'),
    LIVEGRIND_REQUEST_COLLECT,
    LIVEGRIND_REQUEST_EVENT_BEGIN,
    LIVEGRIND_REQUEST_EVENT_END
};

#define LIVEGRIND_REQUEST(request, argument) \
    VALGRIND_DO_CLIENT_REQUEST_STMT(request, argument, 0, 0, 0, 0)

/* Names this moment. `name` is a C string, which is copied. */
#define LIVEGRIND_MARK(name) LIVEGRIND_REQUEST(LIVEGRIND_REQUEST_MARK, name)

/* For the whole process, as the command `collect on|off`. */
#define LIVEGRIND_COLLECT_ON() LIVEGRIND_REQUEST(LIVEGRIND_REQUEST_COLLECT, 1)
#define LIVEGRIND_COLLECT_OFF() LIVEGRIND_REQUEST(LIVEGRIND_REQUEST_COLLECT, 0)

/* An event of the calling thread. Events may nest, recur and overlap. */
#define LIVEGRIND_EVENT_BEGIN(name) LIVEGRIND_REQUEST(LIVEGRIND_REQUEST_EVENT_BEGIN, name)
#define LIVEGRIND_EVENT_END(name) LIVEGRIND_REQUEST(LIVEGRIND_REQUEST_EVENT_END, name)

/* For other languages: compiled with this defined, the header is a C file of plain functions. */
#ifdef LIVEGRIND_DEFINE_FUNCTIONS
void livegrind_mark(const char *name)
{
    LIVEGRIND_MARK(name);
}

void livegrind_collect_on(void)
{
    LIVEGRIND_COLLECT_ON();
}

void livegrind_collect_off(void)
{
    LIVEGRIND_COLLECT_OFF();
}

void livegrind_event_begin(const char *name)
{
    LIVEGRIND_EVENT_BEGIN(name);
}

void livegrind_event_end(const char *name)
{
    LIVEGRIND_EVENT_END(name);
}
#endif

#endif
