#include "shell/companion/roster.h"

#include "shell/base/arrays.h"
#include "shell/base/descriptor.h"

#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>

struct image {
    int pid;
    /* Serials count from 1; this is 0 for the first image. */
    guint elder;
    /* NULL once it has ended. */
    const struct member *member;
    /* Only then: where its profile is. Empty if it kept none, and NULL if it needs none. */
    char *path;
};

struct reader {
    int fd;
    guint root;
};

struct roster {
    GArray *images;
    GArray *readers;
};

static struct image *image_at(const struct roster *roster, guint serial)
{
    return &g_array_index(roster->images, struct image, serial);
}

struct roster *roster_new(void)
{
    struct roster *roster = g_new(struct roster, 1);
    *roster = (struct roster){ g_array_set_size(g_array_new(FALSE, TRUE, sizeof(struct image)), 1),
                               g_array_new(FALSE, FALSE, sizeof(struct reader)) };
    return roster;
}

void roster_add(struct roster *roster, struct member *member, const struct member *elder)
{
    struct image image = { member->pid, elder ? elder->serial : 0, member };
    member->serial = roster->images->len;
    g_array_append_val(roster->images, image);
}

/* As the kernel has it, since the process may have another root, or may lie. A child that only
 * execs has removed its file. */
static char *find_profile(const struct member *member)
{
    struct stat status;
    if (fstat(member->profile_fd, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    if (!status.st_nlink)
        return g_strcmp0(member->profile_path, "/dev/null") == 0 ? g_strdup("") : NULL;
    g_autofree char *link = descriptor_path(member->profile_fd);
    return g_file_read_link(link, NULL);
}

void roster_remove(struct roster *roster, const struct member *member)
{
    struct image *image = image_at(roster, member->serial);
    image->member = NULL;
    image->path = find_profile(member);
}

static GString *list_tree(const struct roster *roster, guint root)
{
    GString *list = g_string_new("");
    g_autofree bool *is_inside = g_new0(bool, roster->images->len);
    for (guint serial = root; serial < roster->images->len; serial++) {
        const struct image *image = image_at(roster, serial);
        is_inside[serial] = serial == root || is_inside[image->elder];
        if (!is_inside[serial] || !(image->member || image->path))
            continue;
        g_autofree char *found = image->member ? find_profile(image->member) : NULL;
        const char *path = image->member ? found : image->path;
        g_string_append_printf(list, "%d %d %s", image->pid, image->member != NULL,
                               path ? path : "");
        g_string_append_c(list, '\0');
    }
    return list;
}

static bool answer(const struct roster *roster, const struct reader *reader)
{
    g_autoptr(GString) list = list_tree(roster, reader->root);
    AUTO_CLOSE int fd = memfd_create("livegrind-roster", MFD_CLOEXEC);
    return write(fd, list->str, list->len) == (ssize_t)list->len &&
           message_send(reader->fd, MESSAGE_ROSTER, 0, "", fd, 0);
}

void roster_free(struct roster *roster)
{
    FOR_EACH_ITEM (const struct reader, reader, roster->readers) {
        answer(roster, reader);
        close(reader->fd);
    }
    FOR_EACH_ITEM (const struct image, image, roster->images)
        g_free(image->path);
    g_array_unref(roster->images);
    g_array_unref(roster->readers);
    g_free(roster);
}

void roster_add_reader(struct roster *roster, const struct member *member, int fd)
{
    struct reader reader = { fd, member->serial };
    while (image_at(roster, image_at(roster, reader.root)->elder)->pid == member->pid)
        reader.root = image_at(roster, reader.root)->elder;
    if (answer(roster, &reader))
        g_array_append_val(roster->readers, reader);
    else
        close(fd);
}

guint roster_count_readers(const struct roster *roster)
{
    return roster->readers->len;
}

int roster_reader_fd(const struct roster *roster, guint place)
{
    return g_array_index(roster->readers, struct reader, place).fd;
}

void roster_hear(struct roster *roster, int fd)
{
    guint place = 0;
    while (roster_reader_fd(roster, place) != fd)
        place++;
    g_autofree struct received *received = g_new(struct received, 1);
    bool has_asked = message_receive(fd, received);
    if (has_asked)
        message_clear(received);
    if (has_asked && answer(roster, &g_array_index(roster->readers, struct reader, place)))
        return;
    close(fd);
    g_array_remove_index(roster->readers, place);
}
