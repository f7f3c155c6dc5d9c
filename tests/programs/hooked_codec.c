/* The stb image libraries, which write and read five formats here. Built with
 * -finstrument-functions, it prints `caller callee count` for each pair of functions. */
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STBI_NO_SIMD
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdint.h>

#define UNHOOKED __attribute__((no_instrument_function))

enum {
    SIDE = 48,
    N_SLOTS = 4096,
    MAX_DEPTH = 256
};

static struct edge {
    uintptr_t caller, callee;
    unsigned count;
} edges[N_SLOTS];
static uintptr_t stack[MAX_DEPTH];
static int depth;

/* NOLINTBEGIN(bugprone-reserved-identifier) */
UNHOOKED __attribute__((noinline)) void __cyg_profile_func_enter(void *function, void *site)
{
    (void)site;
    struct edge key = { stack[depth], (uintptr_t)function, 0 };
#ifdef __thumb__
    key.callee--;
#endif
    struct edge *edge = &edges[(key.caller * 31 + key.callee) % (N_SLOTS / 2)];
    while (edge->count && (edge->caller != key.caller || edge->callee != key.callee))
        edge++;
    key.count = edge->count + 1;
    *edge = key;
    stack[++depth] = key.callee;
}

UNHOOKED __attribute__((noinline)) void __cyg_profile_func_exit(void *function, void *site)
{
    (void)function, (void)site;
    depth--;
}
/* NOLINTEND(bugprone-reserved-identifier) */

static int read_back(const char *path)
{
    int width = 0, height = 0, n_channels = 0;
    stbi_image_free(stbi_load(path, &width, &height, &n_channels, 4));
    return width == SIDE && height == SIDE;
}

UNHOOKED int main(void)
{
    static unsigned char pixels[SIDE * SIDE * 3];
    static float levels[sizeof pixels];
    for (unsigned i = 0; i < sizeof pixels; i++)
        levels[i] = pixels[i] = (unsigned char)(i * i >> 9);
    int is_good = stbi_write_png("a.png", SIDE, SIDE, 3, pixels, 0) && read_back("a.png") &&
                  stbi_write_jpg("a.jpg", SIDE, SIDE, 3, pixels, 80) && read_back("a.jpg") &&
                  stbi_write_bmp("a.bmp", SIDE, SIDE, 3, pixels) && read_back("a.bmp") &&
                  stbi_write_tga("a.tga", SIDE, SIDE, 3, pixels) && read_back("a.tga") &&
                  stbi_write_hdr("a.hdr", SIDE, SIDE, 3, levels) && read_back("a.hdr");
    for (const struct edge *edge = edges; edge < edges + N_SLOTS; edge++)
        if (edge->caller)
            printf("%zx %zx %u\n", (size_t)edge->caller, (size_t)edge->callee, edge->count);
    return !is_good;
}
