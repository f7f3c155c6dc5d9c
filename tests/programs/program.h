/* Shared by the test programs. */
#pragma once

/* Keeps a function whole and its calls real, at any level of optimization. */
#ifdef __clang__
#define NI __attribute__((noinline))
#else
#define NI __attribute__((noipa))
#endif
