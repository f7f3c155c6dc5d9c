#include "shell/companion/keeper.h"

#include "shell/base/descriptor.h"
#include "shell/companion/rights.h"
#include "shell/profile/debug_files.h"
#include "shell/profile/debug_info.h"
#include "shell/profile/kept_builds.h"
#include "shell/profile/own_code.h"
#include "shell/profile/source_paths.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    PROGRAM_FD = 3,
    CLAIM_FD,
    NICENESS = 10,
    MAX_SOURCES_BYTES = 64 << 20,
};

/* Those of libraries are not edited, and would be most of the copies. */
static void keep_sources(const char *key, struct debug_info *info, uint64_t built_ns)
{
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    debug_info_list_files(info, paths);
    g_autoptr(GList) sorted = g_list_sort(g_hash_table_get_keys(paths), (GCompareFunc)g_strcmp0);
    off_t n_bytes = 0;
    int list_fd = memfd_create("sources", 0);
    for (const GList *each = sorted; each; each = each->next) {
        const char *place = source_paths_on_disk(each->data);
        struct stat status;
        if (*place != '/' || own_code_is_library_file(place) || stat(place, &status) != 0 ||
            !S_ISREG(status.st_mode) || n_bytes + status.st_size > MAX_SOURCES_BYTES)
            continue;
        n_bytes += status.st_size;
        g_autofree char *name = kept_builds_source_name(each->data, false);
        g_autofree char *sign = kept_builds_source_name(each->data, true);
        if (kept_builds_add(key, name, place))
            dprintf(list_fd, "%s%c%s%c", (const char *)each->data, 0, place, 0);
        if (stat(place, &status) != 0 || file_modified_ns(&status) > built_ns)
            kept_builds_add(key, sign, NULL);
    }
    g_autofree char *link = descriptor_path(list_fd);
    kept_builds_add(key, KEPT_SOURCE_LIST, link);
    close(list_fd);
}

/* The debug file comes first: only a path leads to it, and a rebuild may be about to replace it. */
static void keep(const char *key, const struct elf_image *program, const char *path)
{
    g_autoptr(owned_elf_image) debug_file =
        elf_image_has_dwarf(program) ? NULL : debug_files_find(program, path, program->build_id);
    g_autofree char *link = descriptor_path(PROGRAM_FD);
    if (debug_file && !g_str_has_prefix(debug_file->path, "/usr/lib/debug/"))
        kept_builds_add(key, KEPT_DEBUG_FILE, debug_file->path);
    if (!kept_builds_add(key, KEPT_PROGRAM, link))
        return;
    struct program_place place = { path, key };
    struct debug_info *info = debug_info_new(debug_file ? debug_file : program, NULL, &place);
    if (info) {
        keep_sources(key, info, program->modified_ns);
        split_units_keep(debug_info_split_units(info));
        debug_info_free(info);
    }
    if (debug_file || elf_image_has_dwarf(program))
        kept_builds_finish(key);
}

/* It holds nothing of the run's, and may outlast it. */
static void detach(int program_fd, int claim_fd)
{
    program_fd = fcntl(program_fd, F_DUPFD, CLAIM_FD + 1);
    claim_fd = fcntl(claim_fd, F_DUPFD, CLAIM_FD + 1);
    dup2(program_fd, PROGRAM_FD);
    dup2(claim_fd, CLAIM_FD);
    closefrom(CLAIM_FD + 1);
    signal(SIGTERM, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    setpriority(PRIO_PROCESS, 0, MAX(getpriority(PRIO_PROCESS, 0), NICENESS));
}

/* The ids of the children that are copying. */
static GQueue children;

bool keeper_reap(void)
{
    for (guint n_left = children.length; n_left; n_left--) {
        void *child = g_queue_pop_head(&children);
        if (waitpid(GPOINTER_TO_INT(child), NULL, WNOHANG) == 0)
            g_queue_push_tail(&children, child);
    }
    return children.length != 0;
}

void keeper_ask(const struct member *member, const struct received *request)
{
    const char *path = request->message.text;
    g_autofree char *link = descriptor_path(request->fds[0]);
    g_autoptr(owned_elf_image) program =
        rights_are_ours(&request->sender) ? elf_image_open(link) : NULL;
    g_autofree char *key = program ? kept_builds_key(program->build_id, path, program->size_bytes,
                                                     program->modified_ns)
                                   : NULL;
    int claim_fd = key ? kept_builds_claim(key, program->size_bytes) : -1;
    member_send_result(member, 0, "", -1);
    if (claim_fd < 0)
        return;
    int pid = fork();
    if (pid == 0) {
        detach(request->fds[0], claim_fd);
        keep(key, program, path);
        _exit(EXIT_SUCCESS);
    }
    close(claim_fd);
    if (pid > 0)
        g_queue_push_tail(&children, GINT_TO_POINTER(pid));
}
