#include "shell/report/metric_parts.h"

#include "shell/report/heap_parts.h"
#include "shell/report/machine.h"

void metric_parts_note(struct report *report, const struct metric *metric)
{
    struct costs costs;
    switch (metric->source) {
    case SOURCE_COSTS:
        report_costs(report, &costs);
        costs_clear(&costs);
        break;
    case SOURCE_HEAP:
        heap_parts_note(report);
        break;
    case SOURCE_ACCESSES:
        heap_parts_note_coverage(report);
        break;
    case SOURCE_LEAKS:
        heap_parts_note_scan(report);
        break;
    case SOURCE_MISSES:
        heap_parts_note_coverage(report);
        machine_note(report, METERED_CACHE);
        break;
    case SOURCE_CACHE:
        machine_note(report, METERED_CACHE);
        break;
    case SOURCE_BRANCHES:
        machine_note(report, METERED_BRANCHES);
        break;
    case SOURCE_SYSCALLS:
        machine_note(report, METERED_SYSCALLS);
        break;
    }
}

GPtrArray *metric_parts_recorded(struct report *report)
{
    GPtrArray *recorded = g_ptr_array_new();
    for (const struct metric *metric = metrics; metric->name; metric++) {
        if (!metric_is_recorded(metric, report->profile))
            continue;
        metric_parts_note(report, metric);
        g_ptr_array_add(recorded, (void *)metric);
    }
    return recorded;
}
