/* The metrics, ranges, threads, events and processes that a profile has, for the menus. */
#pragma once

#include "shell/profile/profile.h"
#include "shell/screen/sheet.h"

void choices_list(struct sheet *sheet, const struct profile *profile, bool is_live);
