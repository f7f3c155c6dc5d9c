#include "tools/regions/regions.h"

#include "core/calls/lanes.h"
#include "core/code/code_map.h"
#include "core/record/join_rows.h"
#include "core/run/teams.h"
#include "tools/regions/dealing.h"

enum {
    N_KEYS = 5,
    FIRST_CAPACITY = 8,
};

struct member {
    /* In this phase: its own work, its work on jobs, and its waiting. */
    uint64_t own;
    uint64_t on_jobs;
    uint64_t waiting;
    /* In the run so far, with the jobs that it was dealt. */
    uint64_t work;
    bool is_counted;
};

struct run {
    struct jobs jobs;
    /* What rows have been given of the busiest thread's work, and of the mean. */
    uint64_t busiest;
    uint64_t mean;
    uint32_t capacity;
    struct member members[];
};

static struct {
    /* Since the last seal. */
    struct joined_rows rows;
    /* For the phase at hand: seats in the order of their threads' numbers, and their loads. */
    uint32_t *order;
    uint64_t *loads;
} regions;

static uint64_t *figures_of(const struct team *team, uint32_t seat)
{
    static uint64_t uncollected[N_REGION_FIGURES];
    const uint64_t keys[N_KEYS] = { team->node, team->lane, team->body->id, team->is_nested,
                                    team->thread_numbers[seat] };
    return lanes_is_collecting(team->lane)
               ? joined_rows_find(&regions.rows, keys, N_KEYS, N_KEYS + N_REGION_FIGURES) + N_KEYS
               : uncollected;
}

static size_t run_bytes(uint32_t capacity)
{
    return sizeof(struct run) + capacity * sizeof(struct member);
}

static void began(struct team *team)
{
    struct run *run = team->attached = platform_alloc("regions.run", run_bytes(FIRST_CAPACITY));
    run->capacity = FIRST_CAPACITY;
    figures_of(team, 0)[REGION_RUNS]++;
}

/* With room for all its seats. */
static struct run *run_of(struct team *team)
{
    struct run *run = team->attached;
    if (LIKELY_TRUE(team->n_seats <= run->capacity))
        return run;
    run = team->attached = platform_resize("regions.run", run, run_bytes(2 * team->n_seats));
    for (; run->capacity < 2 * team->n_seats; run->capacity++)
        run->members[run->capacity] = (struct member){ 0 };
    return run;
}

static void spent(const struct seat *seat, const struct activity *activity, uint64_t n_instructions)
{
    struct run *run = run_of(seat->team);
    struct member *member = &run->members[seat->index];
    if (activity->kind == ACTIVITY_WAITING) {
        member->waiting += n_instructions;
    } else if (activity->kind == ACTIVITY_OWN_WORK) {
        member->own += n_instructions;
    } else {
        member->on_jobs += n_instructions;
        jobs_add(&run->jobs, activity->job, n_instructions, activity->job_instructions);
    }
}

/* Seats are taken in the order in which threads happen to run. */
static void sort_seats(const struct team *team, uint32_t n_seats)
{
    for (uint32_t seat = 0; seat < n_seats; seat++) {
        uint32_t place = seat;
        for (; place && team->thread_numbers[regions.order[place - 1]] > team->thread_numbers[seat];
             place--)
            regions.order[place] = regions.order[place - 1];
        regions.order[place] = seat;
    }
}

static void raise_to(uint64_t *recorded, uint64_t level, uint64_t *figure)
{
    if (level > *recorded) {
        *figure += level - *recorded;
        *recorded = level;
    }
}

static void phase_ended(struct team *team)
{
    struct run *run = run_of(team);
    uint32_t n_seats = team->n_seats < VG_N_THREADS ? team->n_seats : VG_N_THREADS;
    INVARIANT(n_seats);
    sort_seats(team, n_seats);
    for (uint32_t i = 0; i < n_seats; i++)
        regions.loads[i] = run->members[regions.order[i]].own;
    jobs_deal(&run->jobs, regions.loads, n_seats);

    uint64_t longest = 0;
    uint64_t busiest = 0;
    uint64_t sum = 0;
    for (uint32_t i = 0; i < n_seats; i++) {
        struct member *member = &run->members[regions.order[i]];
        uint64_t *figures = figures_of(team, regions.order[i]);
        figures[REGION_SEATS] += !member->is_counted;
        figures[REGION_RAN] += member->own + member->on_jobs;
        figures[REGION_WAITING] += member->waiting;
        /* The outermost run of the region has this work already. */
        if (team->is_recursive)
            regions.loads[i] = member->own = 0;
        figures[REGION_WORK] += regions.loads[i];
        figures[REGION_DEALT] += regions.loads[i] - member->own;
        *member = (struct member){ .work = member->work + regions.loads[i], .is_counted = true };
        longest = regions.loads[i] > longest ? regions.loads[i] : longest;
        busiest = member->work > busiest ? member->work : busiest;
        sum += member->work;
    }
    uint64_t *figures = figures_of(team, 0);
    figures[REGION_PATH] += longest;
    raise_to(&run->busiest, busiest, &figures[REGION_BUSIEST]);
    raise_to(&run->mean, sum / n_seats, &figures[REGION_MEAN]);
}

static void ended(struct team *team)
{
    figures_of(team, 0)[REGION_ENDED]++;
}

static void set_enabled(bool is_on)
{
    static const struct team_listener listener = { began, spent, phase_ended, ended };
    if (!regions.order) {
        regions.order = platform_alloc("regions.order", VG_N_THREADS * sizeof *regions.order);
        regions.loads = platform_alloc("regions.loads", VG_N_THREADS * sizeof *regions.loads);
    }
    teams_listen(is_on ? &listener : NULL);
}

static void save(struct segment *out)
{
    if (!regions.rows.all.n_items)
        return;
    struct encoder *record = segment_begin_record(out, RECORD_REGIONS);
    for (uint32_t row = 0; row < regions.rows.all.n_items; row++)
        for (size_t i = 0; i < N_KEYS + N_REGION_FIGURES; i++)
            encode_number(record, joined_rows_at(&regions.rows, row)[i]);
    segment_end_record(out);
    if (out->is_sealing)
        joined_rows_clear(&regions.rows);
}

const struct module regions_analysis = {
    .name = "regions",
    .set_enabled = set_enabled,
    .save = save,
};
