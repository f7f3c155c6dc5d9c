/* Valgrind preloads its vgpreload_core library into the program, from the tool's directory. */
#pragma once

/* LD_PRELOAD cannot name a path that has a space or a colon, and the dynamic linker would complain
 * on the program's stderr. livegrind needs nothing of that library, so there it is left out. */
void preload_drop_if_unloadable(void);
