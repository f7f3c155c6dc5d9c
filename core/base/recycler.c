#include "core/base/recycler.h"

enum {
    CHUNK_HEAD_BYTES = 16
};

void recycler_add_chunk(struct recycler *recycler, size_t item_bytes)
{
    uint8_t *chunk = platform_alloc("recycler", RECYCLER_CHUNK_BYTES);
    *(void **)chunk = recycler->chunks;
    recycler->chunks = chunk;
    for (size_t i = (RECYCLER_CHUNK_BYTES - CHUNK_HEAD_BYTES) / item_bytes; i-- > 0;)
        recycler_give(recycler, chunk + CHUNK_HEAD_BYTES + i * item_bytes);
}

size_t recycler_clear(struct recycler *recycler)
{
    size_t size_bytes = 0;
    for (void *chunk = NULL; (chunk = recycler->chunks); size_bytes += RECYCLER_CHUNK_BYTES) {
        recycler->chunks = *(void **)chunk;
        platform_free(chunk);
    }
    recycler->spare = NULL;
    return size_bytes;
}
