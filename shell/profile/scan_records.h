/* The readers of the records that give the rows of scan_rows.h. */
#pragma once

#include "shell/profile/record_reader.h"

void scan_records_read_owners(struct record_reader *reader, struct cursor *in);
void scan_records_read_duplicates(struct record_reader *reader, struct cursor *in);
void scan_records_read_resident(struct record_reader *reader, struct cursor *in);
void scan_records_read_suppressions(struct record_reader *reader, struct cursor *in);
void scan_records_read_tail_calls(struct record_reader *reader, struct cursor *in);
