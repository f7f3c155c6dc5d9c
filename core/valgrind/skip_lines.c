/* The linker sends Valgrind's calls of its DWARF line reader here, where configure found that it
 * can. Only the host program needs lines, and reading libc's doubles the start-up time. */

void skip_reading_lines(void) __asm__("__wrap_vgModuleLocal_read_debuginfo_dwarf3");

void skip_reading_lines(void)
{
}
