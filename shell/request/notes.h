/* The notes that say what is not exact about a selection, for every report and export. */
#pragma once

#include "shell/query/heap_usage.h"
#include "shell/request/report.h"

/* These add a note if the run had more contexts, or more events, than it could keep. */
void report_note_overflow(struct report *report);
void report_note_dropped_events(struct report *report);
void report_note_dropped_points(struct report *report);
/* This one passes on what the tool or a merge said, and tells of names that did not match. */
void report_note_remarks(struct report *report);
/* This one, if the profile is merged, says what its peak means. */
void report_note_peaks(struct report *report);
/* costs_init for the report's selection, with a note on whatever is not exact. */
void report_costs(struct report *report, struct costs *costs);
/* Only the notes. */
void report_note_costs(struct report *report, const struct costs *costs);

/* Explains the marks of the view in the tables that the report has made. */
void report_note_marks(struct report *report);

/* heap_usage_init for the report's selection, with a note on whatever is not exact. */
void report_heap_usage(struct report *report, struct heap_usage *usage);
void report_note_heap(struct report *report);
/* Only what the tool could not see, for a report that has a figure or two of the heap. */
void report_note_heap_omissions(struct report *report);
/* Adds a note if some accesses, or some blocks, could not be seen. */
/* For a report that shows what becomes of blocks, besides their sizes. */
void report_note_lifetimes(struct report *report);
void report_note_accesses(struct report *report);
/* The same for the scan for leaks, and if that was not at the end. */
void report_note_scan(struct report *report);
