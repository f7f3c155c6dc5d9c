/* The other options of Callgrind, Massif and DHAT: ours by another name, or else refused with the
 * nearest thing. doc/switching.md lists them. */
#pragma once

#include "core/analysis.h"

extern const struct analysis peer_options_analysis;
