/* What livegrind's own clients and the tool say to each other inside monitor commands.
 *
 * Valgrind answers OK to every command, and output that a dead client left unread goes to the
 * next one. So a client sends `@TOKEN COMMAND`, and the reply stands between the lines `@TOKEN`
 * and `@TOKEN ok` or `@TOKEN failed`. Commands that start with `_` are for clients only:
 *
 *   _hello           PID, instructions run, the profile's descriptor, and its path
 *   _prepare LINE    does what that report needs before a save: the scan for `leaks` or `who`
 *   _save            saves the profile
 *   _describe [save] instructions run, and its title; it can save the profile first
 *   _tree N COMMAND  carries it out, unless it or an ancestor has had that number; a later child
 *                    inherits such a mark
 *   _fetch           saves it, and sends it in hexadecimal
 *   _values          instructions counted, live bytes, peak bytes, live blocks, allocations
 *   _until GLOB      stops at the next call of such a function; says so if none is loaded
 *   _finish          stops when the current call ends
 *   _cancel          forgets those two
 *   _frame SP        the thread whose frame returns with that stack pointer, and its clock at
 * entry; `last-call` is to start here _returned        and to end here _clock THREAD    that clock
 * now _conditions      lists those of stop-when _follow on|off   whether the next fork stops both
 * sides, for the client to go over to the child _gdbserver       makes sure that vgdb can connect
 *   _end             completes the profile, for a client that is about to kill the program
 *   _die             kills it, with no reply
 */
#pragma once

/* The columns that text may take where there is no terminal. A token that ends in /N sets others.
 */
#define PIPE_WIDTH 120
#define FRAME_OK " ok"
#define FRAME_FAILED " failed"
#define ERROR_PREFIX "livegrind: "
/* Starts the line that the tool sends just before it stops the program. */
#define STOP_PREFIX "livegrind: stopped: "
/* The same for a fork that is to be followed. The child's id comes next. */
#define FORK_PREFIX "livegrind: forked: "
