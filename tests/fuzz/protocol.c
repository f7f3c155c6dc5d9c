/* A stream of any bytes from a gdbserver, in answer to two commands. */
#include "gdbstub/client/link.h"
#include "tests/fuzz/fuzz.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size_bytes)
{
    /* Each read gets one part, as it would from a pipe. A zero byte separates them. */
    enum {
        MAX_PARTS = 12
    };
    int replies[2];
    g_assert(pipe2(replies, O_DIRECT | O_NONBLOCK) == 0);
    for (size_t start = 0, n_parts = 0; start < size_bytes && n_parts < MAX_PARTS; n_parts++) {
        size_t length = strnlen((const char *)bytes + start, size_bytes - start);
        packet_write_raw(replies[1], (const char *)bytes + start, length);
        start += length + 1;
    }
    close(replies[1]);

    struct link link;
    link_init(&link, replies[0], open("/dev/null", O_WRONLY));
    /* The same tokens each time, so that an input can learn them. */
    g_random_set_seed(0);
    for (int i = 0; i < 2; i++) {
        g_autoptr(GString) output = g_string_new("");
        g_autoptr(GError) error = NULL;
        bool succeeded = link_command(&link, "status", output, &error);
        g_assert(succeeded == !error);
        link_resume(&link);
    }
    close(link.read_fd);
    close(link.write_fd);
    link_clear(&link);
    return 0;
}
