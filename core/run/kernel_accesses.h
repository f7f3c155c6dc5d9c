/* Tells the analyses that are on of what system calls read and write in the program's memory. */
#pragma once

void kernel_accesses_init(void);
