/* A sum of profiles while it is made. Its survey has seen a profile before that is added. */
#pragma once

#include "shell/merge/dep_sums.h"
#include "shell/merge/members.h"
#include "shell/merge/period.h"
#include "shell/merge/survey.h"
#include "shell/merge/team_sums.h"

struct merger {
    struct survey survey;
    struct tables *tables;
    struct members members;
    struct team_sums teams;
    /* One more than there are marks. */
    struct period *periods;
    guint n_periods;
    struct dep_sums *deps;
    struct sums leaks;
    uint64_t scan_clock;
    /* Only their suppressions and tail calls. */
    struct scans scans;
    const char *rebuilt_object;
};

void merger_init(struct merger *merger);
void merger_clear(struct merger *merger);

/* Once the survey's marks are settled. `ends` has the profile's moment for each of them, and room
 * for one more. `title` stands for its command, unless it is NULL. */
void merger_add(struct merger *merger, const struct profile *profile, guint *ends,
                const char *title, struct slicing slicing);
/* An output_fd_writer. `context` is a merger that has had a profile. */
int merger_write(int fd, void *context);
