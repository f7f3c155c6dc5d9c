/* Only what the manuals define gets SETS, and the logical instructions, which clear the auxiliary
 * carry on every CPU. Multiplications, shifts and bit scans keep "undefined" flags on some.
 *
 * A rule without FAULTS must fit valid instructions only. One with it may fit invalid ones too:
 * the CPU refuses the copy as it would the original. */
#include "core/x86/opcodes.h"

enum {
    RAX = 1 << 0,
    RCX = 1 << 1,
    RDX = 1 << 2,
    RBX = 1 << 3,
    RSP = 1 << 4,
    RBP = 1 << 5,
    RSI = 1 << 6,
    RDI = 1 << 7,

    AVX = VEX | EVEX,
    /* An SSE instruction and its AVX form; and with that of AVX-512 too. */
    SSE = LEGACY | VEX,
    ANY = LEGACY | VEX | EVEX,
    PACKED = BARE | P66,
    SCALAR = PF3 | PF2,
    REP = PF3 | PF2,
    UNARY = IF_NO_VVVV,
    UNARY_128 = IF_NO_VVVV | IF_L0,

    /* Vector instructions that cannot fault between registers, and those that can. */
    QUIET = MODRM | KEEPS,
    VECTOR = MODRM | KEEPS | FAULTS,
    MMX = MODRM | FLOATING_STACK,
};

#define ONLY(extension) (1 << (extension))
#define FROM_TO(first, last) ((2 << (last)) - (1 << (first)))

// clang-format off
#define ARITHMETIC(first, flags)                                    \
    { (first),     (first),     LEGACY, REG8 | RM8 | (flags) },     \
    { (first) + 2, (first) + 2, LEGACY, REG8 | RM8 | (flags) },     \
    { (first) + 1, (first) + 3, LEGACY, REG | RM | (flags) },       \
    { (first) + 4, (first) + 4, LEGACY, IMM8 | (flags), RAX },      \
    { (first) + 5, (first) + 5, LEGACY, IMM32 | (flags), RAX }

static const struct opcode_rule one_byte[] = {
    ARITHMETIC(0x00, SETS),                                                 /* add */
    ARITHMETIC(0x08, SETS),                                                 /* or */
    ARITHMETIC(0x10, 0),                                                    /* adc */
    ARITHMETIC(0x18, 0),                                                    /* sbb */
    ARITHMETIC(0x20, SETS),                                                 /* and */
    ARITHMETIC(0x28, SETS),                                                 /* sub */
    ARITHMETIC(0x30, SETS),                                                 /* xor */
    ARITHMETIC(0x38, SETS),                                                 /* cmp */
    { 0x50, 0x5f, LEGACY, IN_OPCODE | KEEPS | MEMORY, RSP },                /* push, pop */
    { 0x63, 0x63, LEGACY, REG | RM | KEEPS },                               /* movsxd */
    { 0x68, 0x68, LEGACY, IMM32 | KEEPS | MEMORY, RSP },                    /* push */
    { 0x69, 0x69, LEGACY, REG | RM | IMM32 },                               /* imul */
    { 0x6a, 0x6a, LEGACY, IMM8 | KEEPS | MEMORY, RSP },                     /* push */
    { 0x6b, 0x6b, LEGACY, REG | RM | IMM8 },                                /* imul */
    { 0x6c, 0x6f, LEGACY, SPECIAL },                                        /* ins, outs */
    { 0x70, 0x7f, LEGACY, BRANCH | REL8 },
    { 0x80, 0x80, LEGACY, RM8 | IMM8, 0, FROM_TO(2, 3) },                   /* adc, sbb */
    { 0x80, 0x80, LEGACY, RM8 | IMM8 | SETS },
    { 0x81, 0x81, LEGACY, RM | IMM32, 0, FROM_TO(2, 3) },
    { 0x81, 0x81, LEGACY, RM | IMM32 | SETS },
    { 0x83, 0x83, LEGACY, RM | IMM8, 0, FROM_TO(2, 3) },
    { 0x83, 0x83, LEGACY, RM | IMM8 | SETS },
    { 0x84, 0x84, LEGACY, REG8 | RM8 | SETS },                              /* test */
    { 0x85, 0x85, LEGACY, REG | RM | SETS },
    { 0x86, 0x86, LEGACY, REG8 | RM8 | KEEPS },                             /* xchg */
    { 0x88, 0x88, LEGACY, REG8 | RM8 | KEEPS },                             /* mov */
    { 0x8a, 0x8a, LEGACY, REG8 | RM8 | KEEPS },
    { 0x87, 0x8b, LEGACY, REG | RM | KEEPS },
    { 0x8c, 0x8c, LEGACY, SPECIAL | MODRM },                                /* mov from a segment */
    { 0x8d, 0x8d, LEGACY | IF_MEMORY, REG | NO_ACCESS | KEEPS },            /* lea */
    { 0x8e, 0x8e, LEGACY, SPECIAL | MODRM },                                /* mov to a segment */
    { 0x8f, 0x8f, LEGACY, RM | KEEPS | MEMORY, RSP, ONLY(0) },              /* pop */
    { 0x90, 0x90, LEGACY | IF_NO_REX_B, KEEPS },                            /* nop, pause */
    { 0x90, 0x97, LEGACY, IN_OPCODE | KEEPS, RAX },                         /* xchg */
    { 0x98, 0x98, LEGACY, KEEPS, RAX },                                     /* cltq */
    { 0x99, 0x99, LEGACY, KEEPS, RAX | RDX },                               /* cqto */
    { 0x9b, 0x9b, LEGACY, FLOATING_STACK },                                 /* fwait */
    { 0x9c, 0x9d, LEGACY, SPECIAL },                                        /* pushf, popf */
    { 0x9e, 0x9f, LEGACY, 0, RAX },                                         /* sahf, lahf */
    { 0xa0, 0xa3, LEGACY, ABSOLUTE | KEEPS | MEMORY, RAX },                 /* movabs */
    { 0xa4, 0xa5, LEGACY | REP, REPEATED | KEEPS | MEMORY, RCX | RSI | RDI },   /* movs */
    { 0xa4, 0xa5, LEGACY, KEEPS | MEMORY, RSI | RDI },
    { 0xa6, 0xa7, LEGACY | REP, REPEATED | MEMORY, RCX | RSI | RDI },       /* cmps */
    { 0xa6, 0xa7, LEGACY, SETS | MEMORY, RSI | RDI },
    { 0xa8, 0xa8, LEGACY, IMM8 | SETS, RAX },                               /* test */
    { 0xa9, 0xa9, LEGACY, IMM32 | SETS, RAX },
    { 0xaa, 0xab, LEGACY | REP, REPEATED | KEEPS | MEMORY, RAX | RCX | RDI },   /* stos */
    { 0xaa, 0xab, LEGACY, KEEPS | MEMORY, RAX | RDI },
    { 0xac, 0xad, LEGACY | REP, REPEATED | KEEPS | MEMORY, RAX | RCX | RSI },   /* lods */
    { 0xac, 0xad, LEGACY, KEEPS | MEMORY, RAX | RSI },
    { 0xae, 0xaf, LEGACY | REP, REPEATED | MEMORY, RAX | RCX | RDI },       /* scas */
    { 0xae, 0xaf, LEGACY, SETS | MEMORY, RAX | RDI },
    { 0xb0, 0xb7, LEGACY, IN_OPCODE8 | IMM8 | KEEPS },                      /* mov */
    { 0xb8, 0xbf, LEGACY, IN_OPCODE | IMM64 | KEEPS },
    { 0xc0, 0xc0, LEGACY, RM8 | IMM8 },                                     /* shifts, rotations */
    { 0xc1, 0xc1, LEGACY, RM | IMM8 },
    { 0xc2, 0xc2, LEGACY, SPECIAL | IMM16 },                                /* ret */
    { 0xc3, 0xc3, LEGACY, RETURN | KEEPS | MEMORY, RSP },
    { 0xc6, 0xc6, LEGACY, RM8 | IMM8 | KEEPS, 0, ONLY(0) },                 /* mov */
    { 0xc6, 0xc6, LEGACY, SPECIAL | MODRM | IMM8, .modrm = 0xf8 },          /* xabort */
    { 0xc7, 0xc7, LEGACY, RM | IMM32 | KEEPS, 0, ONLY(0) },                 /* mov */
    { 0xc7, 0xc7, LEGACY, SPECIAL | MODRM | IMM32, .modrm = 0xf8 },         /* xbegin */
    { 0xc8, 0xc8, LEGACY, IMM24 | KEEPS | MEMORY, RSP | RBP },              /* enter */
    { 0xc9, 0xc9, LEGACY, KEEPS | MEMORY, RSP | RBP },                      /* leave */
    { 0xca, 0xca, LEGACY, SPECIAL | IMM16 },                                /* lret */
    { 0xcb, 0xcc, LEGACY, SPECIAL },                                        /* lret, int3 */
    { 0xcd, 0xcd, LEGACY, SPECIAL | IMM8 },                                 /* int */
    { 0xcf, 0xcf, LEGACY, SPECIAL },                                        /* iret */
    { 0xd0, 0xd0, LEGACY, RM8 },                                            /* shifts, rotations */
    { 0xd1, 0xd1, LEGACY, RM },
    { 0xd2, 0xd2, LEGACY, RM8, RCX },
    { 0xd3, 0xd3, LEGACY, RM, RCX },
    { 0xd7, 0xd7, LEGACY, KEEPS | MEMORY, RAX | RBX },                      /* xlat */
    { 0xd8, 0xdf, LEGACY, FLOATING_STACK | MODRM },
    { 0xe0, 0xe3, LEGACY, SPECIAL | REL8 },                                 /* loop, jrcxz */
    { 0xe4, 0xe7, LEGACY, SPECIAL | IMM8 },                                 /* in, out */
    { 0xe8, 0xe8, LEGACY, CALL | REL32 | KEEPS | MEMORY, RSP },
    { 0xe9, 0xe9, LEGACY, JUMP | REL32 | KEEPS },
    { 0xeb, 0xeb, LEGACY, JUMP | REL8 | KEEPS },
    { 0xec, 0xef, LEGACY, SPECIAL },                                        /* in, out */
    { 0xf1, 0xf1, LEGACY, SPECIAL },                                        /* int1 */
    { 0xf4, 0xf4, LEGACY, SPECIAL },                                        /* hlt */
    { 0xf5, 0xf5, LEGACY, 0 },                                              /* cmc */
    { 0xf6, 0xf6, LEGACY, RM8 | IMM8 | SETS, 0, FROM_TO(0, 1) },            /* test */
    { 0xf6, 0xf6, LEGACY, RM8 | KEEPS, 0, ONLY(2) },                        /* not */
    { 0xf6, 0xf6, LEGACY, RM8 | SETS, 0, ONLY(3) },                         /* neg */
    { 0xf6, 0xf6, LEGACY, RM8, RAX, FROM_TO(4, 5) },                        /* mul, imul */
    { 0xf6, 0xf6, LEGACY, RM8 | FAULTS, RAX },                              /* div, idiv */
    { 0xf7, 0xf7, LEGACY, RM | IMM32 | SETS, 0, FROM_TO(0, 1) },
    { 0xf7, 0xf7, LEGACY, RM | KEEPS, 0, ONLY(2) },
    { 0xf7, 0xf7, LEGACY, RM | SETS, 0, ONLY(3) },
    { 0xf7, 0xf7, LEGACY, RM, RAX | RDX, FROM_TO(4, 5) },
    { 0xf7, 0xf7, LEGACY, RM | FAULTS, RAX | RDX },
    { 0xf8, 0xf9, LEGACY, 0 },                                              /* clc, stc */
    { 0xfa, 0xfb, LEGACY, SPECIAL },                                        /* cli, sti */
    { 0xfc, 0xfd, LEGACY, KEEPS },                                          /* cld, std */
    { 0xfe, 0xfe, LEGACY, RM8, 0, FROM_TO(0, 1) },                          /* inc, dec */
    { 0xff, 0xff, LEGACY, RM, 0, FROM_TO(0, 1) },
    { 0xff, 0xff, LEGACY, CALL_INDIRECT | RM | KEEPS | MEMORY, RSP, ONLY(2) },
    { 0xff, 0xff, LEGACY, JUMP_INDIRECT | RM | KEEPS | FAULTS, 0, ONLY(4) },
    { 0xff, 0xff, LEGACY, RM | KEEPS | MEMORY, RSP, ONLY(6) },              /* push */
    { 0xff, 0xff, LEGACY | IF_MEMORY, SPECIAL | MODRM, 0, ONLY(3) | ONLY(5) },  /* lcall, ljmp */
};

static const struct opcode_rule after_0f[] = {
    { 0x01, 0x01, LEGACY, VECTOR, RAX | RCX | RDX, .modrm = 0xf9 },         /* rdtscp */
    { 0x01, 0x01, LEGACY | BARE, VECTOR, .modrm = 0xe8 },                   /* serialize */
    { 0x00, 0x03, LEGACY, SPECIAL | MODRM },                                /* the system's */
    { 0x05, 0x09, LEGACY, SPECIAL },                                        /* syscall and more */
    { 0x0b, 0x0b, LEGACY, SPECIAL },                                        /* ud2 */
    { 0x0d, 0x0d, LEGACY | IF_MEMORY, QUIET | NO_ACCESS },                  /* prefetchw */
    { 0x0d, 0x0d, LEGACY, VECTOR },
    { 0x0e, 0x0e, LEGACY, FLOATING_STACK },                                 /* femms */
    { 0x10, 0x11, SSE | UNARY, QUIET },                                     /* movups and kin */
    { 0x10, 0x11, VEX | SCALAR | IF_REGISTER, QUIET },
    { 0x12, 0x12, SSE | SCALAR | UNARY, QUIET },                            /* movddup, movsldup */
    { 0x12, 0x12, SSE | BARE | IF_L0, QUIET },                              /* movhlps */
    { 0x14, 0x15, SSE | PACKED, QUIET },                                    /* unpcklps and kin */
    { 0x16, 0x16, SSE | BARE | IF_L0, QUIET },                              /* movlhps */
    { 0x16, 0x16, SSE | PF3 | UNARY, QUIET },                               /* movshdup */
    { 0x10, 0x17, ANY, VECTOR },
    /* Linux has dropped MPX, so its instructions are nops; but some forms stay invalid. */
    { 0x1a, 0x1b, LEGACY, VECTOR | RM | NO_ACCESS },
    { 0x1e, 0x1e, LEGACY | PF3, QUIET | RM | NO_ACCESS, 0, ONLY(1) },       /* rdssp */
    { 0x18, 0x1f, LEGACY, QUIET | NO_ACCESS },                              /* nop, prefetch, endbr */
    { 0x20, 0x23, LEGACY, SPECIAL | NO_MODE },                              /* control registers */
    { 0x28, 0x29, SSE | PACKED | UNARY, QUIET },                            /* movaps, movapd */
    { 0x2a, 0x2a, LEGACY | PACKED, MMX },                                   /* cvtpi2ps */
    { 0x2a, 0x2a, ANY, VECTOR | RM },                                       /* cvtsi2sd */
    { 0x28, 0x2b, ANY, VECTOR },
    { 0x2c, 0x2d, LEGACY | PACKED, MMX },                                   /* cvtps2pi */
    { 0x2c, 0x2d, ANY, VECTOR | REG },                                      /* cvtsd2si */
    { 0x2e, 0x2f, ANY, MODRM | SETS | FAULTS },                             /* comisd and kin */
    { 0x31, 0x31, LEGACY, KEEPS | FAULTS, RAX | RDX },                      /* rdtsc */
    { 0x30, 0x35, LEGACY, SPECIAL },                                        /* sysenter and more */
    { 0x37, 0x37, LEGACY, SPECIAL },                                        /* getsec */
    { 0x40, 0x4f, LEGACY, REG | RM },                                       /* cmov */
    { 0x41, 0x4b, VEX, VECTOR | MASKS },                                    /* kand and kin */
    { 0x50, 0x50, SSE | PACKED | UNARY | IF_REGISTER, QUIET | REG },        /* movmskps */
    { 0x54, 0x57, SSE | PACKED, QUIET },                                    /* andps to xorps */
    { 0x51, 0x5f, ANY, VECTOR },                                            /* floating point */
    { 0x60, 0x6f, LEGACY | BARE, MMX },
    { 0x60, 0x6d, SSE | P66, QUIET },                                       /* punpck, pack, pcmpgt */
    { 0x6e, 0x6e, SSE | P66 | UNARY_128, QUIET | RM },                      /* movd */
    { 0x6e, 0x6e, ANY, VECTOR | RM },
    { 0x6f, 0x6f, SSE | P66 | PF3 | UNARY, QUIET },                         /* movdqa, movdqu */
    { 0x60, 0x6f, AVX, VECTOR },
    { 0x70, 0x73, LEGACY | BARE, MMX | IMM8 },
    { 0x70, 0x70, SSE | P66 | SCALAR | UNARY, QUIET | IMM8 },               /* pshufd and kin */
    { 0x71, 0x72, SSE | P66 | IF_REGISTER, QUIET | IMM8, 0, ONLY(2) | ONLY(4) | ONLY(6) },
    { 0x73, 0x73, SSE | P66 | IF_REGISTER, QUIET | IMM8, 0, FROM_TO(2, 3) | FROM_TO(6, 7) },
    { 0x70, 0x73, EVEX, VECTOR | IMM8 },                                    /* shifts */
    { 0x74, 0x76, LEGACY | BARE, MMX },
    { 0x74, 0x76, SSE | P66, QUIET },                                       /* pcmpeq */
    { 0x74, 0x76, EVEX, VECTOR },
    { 0x77, 0x77, LEGACY | BARE, FLOATING_STACK },                          /* emms */
    { 0x77, 0x77, VEX | BARE | UNARY, KEEPS },                              /* vzeroupper */
    { 0x78, 0x79, LEGACY | BARE, SPECIAL | MODRM },                         /* vmread, vmwrite */
    { 0x78, 0x78, LEGACY | P66 | PF2, VECTOR | IMM16 },                     /* extrq, insertq */
    { 0x79, 0x79, LEGACY | P66 | PF2, VECTOR },
    { 0x78, 0x79, EVEX | SCALAR, VECTOR | REG },                            /* vcvtsd2usi */
    { 0x7b, 0x7b, EVEX | SCALAR, VECTOR | RM },                             /* vcvtusi2sd */
    { 0x78, 0x7b, EVEX, VECTOR },
    { 0x7c, 0x7d, SSE, VECTOR },                                            /* haddps and kin */
    { 0x7e, 0x7f, LEGACY | BARE, MMX },
    { 0x7e, 0x7e, SSE | P66 | UNARY_128, QUIET | RM },                      /* movd */
    { 0x7e, 0x7e, SSE | PF3 | UNARY_128, QUIET },                           /* movq */
    { 0x7e, 0x7e, EVEX | P66, VECTOR | RM },
    { 0x7f, 0x7f, SSE | P66 | PF3 | UNARY, QUIET },                         /* movdqa, movdqu */
    { 0x7e, 0x7f, EVEX, VECTOR },
    { 0x80, 0x8f, LEGACY, BRANCH | REL32 },
    { 0x90, 0x9f, LEGACY, RM8 },                                            /* set */
    { 0x90, 0x91, VEX, VECTOR | MASKS },                                    /* kmov */
    { 0x92, 0x92, VEX, VECTOR | MASKS | RM },
    { 0x93, 0x93, VEX, VECTOR | MASKS | REG },
    { 0x98, 0x99, VEX, MODRM | SETS | FAULTS | MASKS },                     /* kortest, ktest */
    { 0xa0, 0xa2, LEGACY, SPECIAL },                                        /* push %fs, cpuid */
    { 0xa3, 0xa3, LEGACY, REG | RM },                                       /* bt */
    { 0xa4, 0xa4, LEGACY, REG | RM | IMM8 },                                /* shld */
    { 0xa5, 0xa5, LEGACY, REG | RM, RCX },
    { 0xa8, 0xaa, LEGACY, SPECIAL },                                        /* push %gs, rsm */
    { 0xab, 0xab, LEGACY, REG | RM },                                       /* bts */
    { 0xac, 0xac, LEGACY, REG | RM | IMM8 },                                /* shrd */
    { 0xad, 0xad, LEGACY, REG | RM, RCX },
    { 0xae, 0xae, SSE | BARE | IF_MEMORY, VECTOR, 0, FROM_TO(2, 3) },       /* ldmxcsr, stmxcsr */
    { 0xae, 0xae, LEGACY | BARE | IF_MEMORY, VECTOR, 0, ONLY(7) },          /* clflush */
    { 0xae, 0xae, LEGACY | P66 | IF_MEMORY, VECTOR, 0, FROM_TO(6, 7) },     /* clwb, clflushopt */
    { 0xae, 0xae, LEGACY | BARE | IF_REGISTER, QUIET, 0, FROM_TO(5, 7) },   /* fences */
    { 0xae, 0xae, LEGACY, SPECIAL | MODRM },                                /* xsave, rdfsbase... */
    { 0xaf, 0xaf, LEGACY, REG | RM },                                       /* imul */
    { 0xb0, 0xb0, LEGACY, REG8 | RM8 | SETS, RAX },                         /* cmpxchg */
    { 0xb1, 0xb1, LEGACY, REG | RM | SETS, RAX },
    { 0xb3, 0xb3, LEGACY, REG | RM },                                       /* btr */
    { 0xb2, 0xb5, LEGACY, SPECIAL | MODRM },                                /* lss, lfs, lgs */
    { 0xb6, 0xb6, LEGACY, REG | RM8 | KEEPS },                              /* movzx */
    { 0xb7, 0xb7, LEGACY, REG | RM | KEEPS },
    { 0xb8, 0xb8, LEGACY | PF3, REG | RM | SETS },                          /* popcnt */
    { 0xb9, 0xb9, LEGACY, SPECIAL | MODRM },                                /* ud1 */
    { 0xba, 0xba, LEGACY, RM | IMM8, 0, FROM_TO(4, 7) },                    /* bt and kin */
    { 0xbb, 0xbd, LEGACY, REG | RM },                                       /* btc, bsf, bsr */
    { 0xbe, 0xbe, LEGACY, REG | RM8 | KEEPS },                              /* movsx */
    { 0xbf, 0xbf, LEGACY, REG | RM | KEEPS },
    { 0xc0, 0xc0, LEGACY, REG8 | RM8 | SETS },                              /* xadd */
    { 0xc1, 0xc1, LEGACY, REG | RM | SETS },
    { 0xc2, 0xc2, ANY, VECTOR | IMM8 },                                     /* cmpps and kin */
    { 0xc3, 0xc3, LEGACY | BARE | IF_MEMORY, REG | KEEPS },                 /* movnti */
    { 0xc4, 0xc5, LEGACY | BARE, MMX | IMM8 },
    { 0xc4, 0xc4, SSE | P66 | IF_L0, QUIET | RM | IMM8 },                   /* pinsrw */
    { 0xc4, 0xc4, EVEX, VECTOR | RM | IMM8 },
    { 0xc5, 0xc5, SSE | P66 | UNARY_128 | IF_REGISTER, QUIET | REG | IMM8 },    /* pextrw */
    { 0xc5, 0xc5, EVEX, VECTOR | REG | IMM8 },
    { 0xc6, 0xc6, SSE | PACKED, QUIET | IMM8 },                             /* shufps */
    { 0xc6, 0xc6, EVEX, VECTOR | IMM8 },
    { 0xc7, 0xc7, LEGACY | IF_MEMORY, MODRM, RAX | RCX | RDX | RBX, ONLY(1) },  /* cmpxchg16b */
    { 0xc7, 0xc7, LEGACY | PACKED | IF_REGISTER, RM | SETS | FAULTS, 0, FROM_TO(6, 7) }, /* rdrand */
    { 0xc7, 0xc7, LEGACY | PF3 | IF_REGISTER, VECTOR | RM, 0, ONLY(7) },    /* rdpid */
    { 0xc7, 0xc7, LEGACY, SPECIAL | MODRM },                                /* xsavec and more */
    { 0xc8, 0xcf, LEGACY, IN_OPCODE | KEEPS },                              /* bswap */
    { 0xd0, 0xd0, SSE, VECTOR },                                            /* addsubps */
    { 0xd1, 0xfe, LEGACY | BARE, MMX },
    { 0xd6, 0xd6, LEGACY | SCALAR, MMX },                                   /* movq2dq, movdq2q */
    { 0xd6, 0xd6, SSE | P66 | UNARY_128, QUIET },                           /* movq */
    { 0xd7, 0xd7, SSE | P66 | UNARY | IF_REGISTER, QUIET | REG },           /* pmovmskb */
    { 0xe6, 0xe7, ANY, VECTOR },                                            /* cvtdq2pd, movntdq */
    { 0xf0, 0xf0, SSE, VECTOR },                                            /* lddqu */
    { 0xf7, 0xf7, SSE | P66, VECTOR | MEMORY, RDI },                        /* maskmovdqu */
    { 0xd1, 0xd5, SSE | P66, QUIET },                                       /* packed integers */
    { 0xd8, 0xfe, SSE | P66, QUIET },
    { 0xd1, 0xfe, EVEX, VECTOR },
    { 0xff, 0xff, LEGACY, SPECIAL | MODRM },                                /* ud0 */
};

static const struct opcode_rule after_0f38[] = {
    { 0x00, 0x0b, LEGACY | BARE, MMX },
    { 0x00, 0x0b, SSE | P66, QUIET },                                       /* pshufb to pmulhrsw */
    { 0x0c, 0x0d, VEX | P66 | IF_W0, QUIET },                               /* vpermilps */
    { 0x0e, 0x0f, VEX, MODRM | SETS | FAULTS },                             /* vtestps */
    { 0x10, 0x10, LEGACY | P66, QUIET },                                    /* pblendvb */
    { 0x14, 0x15, LEGACY | P66, QUIET },                                    /* blendvps */
    { 0x16, 0x16, VEX | P66 | IF_W0 | IF_L1, QUIET },                       /* vpermps */
    { 0x17, 0x17, SSE | P66 | UNARY, MODRM | SETS },                        /* ptest */
    { 0x18, 0x18, VEX | P66 | UNARY | IF_W0, QUIET },                       /* vbroadcastss */
    { 0x19, 0x19, VEX | P66 | UNARY | IF_W0 | IF_L1, QUIET },               /* vbroadcastsd */
    { 0x1c, 0x1e, LEGACY | BARE, MMX },
    { 0x1c, 0x1e, SSE | P66 | UNARY, QUIET },                               /* pabs */
    { 0x20, 0x25, SSE | P66 | UNARY, QUIET },                               /* pmovsx */
    { 0x28, 0x29, SSE | P66, QUIET },                                       /* pmuldq, pcmpeqq */
    { 0x2a, 0x2a, LEGACY | P66, VECTOR },                                   /* movntdqa */
    { 0x2b, 0x2b, SSE | P66, QUIET },                                       /* packusdw */
    { 0x30, 0x35, SSE | P66 | UNARY, QUIET },                               /* pmovzx */
    { 0x36, 0x36, VEX | P66 | IF_W0 | IF_L1, QUIET },                       /* vpermd */
    { 0x37, 0x40, SSE | P66, QUIET },                                       /* pcmpgtq to pmulld */
    { 0x41, 0x41, LEGACY | P66, QUIET },                                    /* phminposuw */
    /* Nobody keeps the tiles of AMX across a switch of threads. */
    { 0x48, 0x4b, VEX, SPECIAL | MODRM },
    { 0x5c, 0x6f, VEX, SPECIAL | MODRM },
    { 0x58, 0x59, VEX | P66 | UNARY | IF_W0, QUIET },                       /* vpbroadcast */
    { 0x78, 0x79, VEX | P66 | UNARY | IF_W0, QUIET },
    { 0x7a, 0x7c, EVEX, VECTOR | RM },
    { 0x80, 0x82, LEGACY | P66, SPECIAL | MODRM },                          /* invept and kin */
    { 0x90, 0x93, AVX, VECTOR | GATHERS },
    { 0xa0, 0xa3, EVEX, VECTOR | GATHERS },                                 /* scatters */
    { 0xc6, 0xc7, EVEX, VECTOR | GATHERS },                                 /* their prefetches */
    { 0xc8, 0xcd, LEGACY | BARE, VECTOR },                                  /* sha */
    { 0xcf, 0xcf, LEGACY | P66, VECTOR },                                   /* gf2p8mulb */
    { 0xdb, 0xdf, LEGACY | P66, VECTOR },                                   /* aes */
    { 0xd8, 0xdf, LEGACY | PF3, SPECIAL | MODRM },                          /* Key Locker */
    { 0x00, 0xdf, AVX, VECTOR },
    { 0xe0, 0xef, VEX | P66, REG | VVVV | SETS | FAULTS },                  /* cmpxadd */
    { 0xf0, 0xf0, LEGACY | PF2, REG | RM8 | KEEPS },                        /* crc32 */
    { 0xf1, 0xf1, LEGACY | PF2, REG | RM | KEEPS },
    { 0xf0, 0xf1, LEGACY | PACKED | IF_MEMORY, REG | KEEPS },               /* movbe */
    { 0xf2, 0xf2, VEX | BARE | IF_L0, REG | RM | VVVV },                    /* andn */
    { 0xf3, 0xf3, VEX | BARE | IF_L0, RM | VVVV, 0, FROM_TO(1, 3) },        /* blsr and kin */
    { 0xf5, 0xf5, VEX | BARE | IF_L0, REG | RM | VVVV },                    /* bzhi */
    { 0xf5, 0xf5, VEX | SCALAR | IF_L0, REG | RM | VVVV | KEEPS },          /* pext, pdep */
    { 0xf6, 0xf6, VEX | PF2 | IF_L0, REG | RM | VVVV | KEEPS, RDX },        /* mulx */
    { 0xf6, 0xf6, LEGACY | P66 | PF3, REG | RM | FAULTS },                  /* adcx, adox */
    { 0xf7, 0xf7, VEX | BARE | IF_L0, REG | RM | VVVV },                    /* bextr */
    { 0xf7, 0xf7, VEX | IF_L0, REG | RM | VVVV | KEEPS },                   /* shlx and kin */
    { 0xf8, 0xf8, LEGACY | P66, VECTOR | REG },                             /* movdir64b */
    { 0xf9, 0xf9, LEGACY | BARE, VECTOR | REG },                            /* movdiri */
    { 0xfc, 0xfc, LEGACY, VECTOR | REG },                                   /* aadd and kin */
    { 0xf5, 0xfb, LEGACY, SPECIAL | MODRM },                                /* wrss, enqcmd... */
};

static const struct opcode_rule after_0f3a[] = {
    { 0x00, 0x01, VEX | P66 | UNARY | IF_W1 | IF_L1, QUIET | IMM8 },        /* vpermq */
    { 0x02, 0x02, VEX | P66 | IF_W0, QUIET | IMM8 },                        /* vpblendd */
    { 0x04, 0x05, VEX | P66 | UNARY | IF_W0, QUIET | IMM8 },                /* vpermilps */
    { 0x06, 0x06, VEX | P66 | IF_W0 | IF_L1, QUIET | IMM8 },                /* vperm2f128 */
    { 0x0c, 0x0f, SSE | P66, QUIET | IMM8 },                                /* blends, palignr */
    { 0x0f, 0x0f, LEGACY | BARE, MMX | IMM8 },
    { 0x14, 0x17, SSE | P66 | UNARY_128, QUIET | RM | IMM8 },               /* pextr, extractps */
    { 0x14, 0x17, AVX, VECTOR | RM | IMM8 },
    { 0x18, 0x18, VEX | P66 | IF_W0 | IF_L1, QUIET | IMM8 },                /* vinsertf128 */
    { 0x19, 0x19, VEX | P66 | UNARY | IF_W0 | IF_L1, QUIET | IMM8 },        /* vextractf128 */
    { 0x21, 0x21, SSE | P66 | IF_L0, QUIET | IMM8 },                        /* insertps */
    { 0x20, 0x22, SSE | P66 | IF_L0, QUIET | RM | IMM8 },                   /* pinsr */
    { 0x21, 0x21, AVX, VECTOR | IMM8 },
    { 0x20, 0x22, AVX, VECTOR | RM | IMM8 },
    { 0x30, 0x33, VEX, VECTOR | MASKS | IMM8 },                             /* kshift */
    { 0x38, 0x38, VEX | P66 | IF_W0 | IF_L1, QUIET | IMM8 },                /* vinserti128 */
    { 0x39, 0x39, VEX | P66 | UNARY | IF_W0 | IF_L1, QUIET | IMM8 },        /* vextracti128 */
    { 0x46, 0x46, VEX | P66 | IF_W0 | IF_L1, QUIET | IMM8 },                /* vperm2i128 */
    { 0x4a, 0x4c, VEX | P66 | IF_W0, QUIET | IMM8 },                        /* vblendvps and kin */
    { 0x60, 0x61, SSE, MODRM | IMM8 | SETS | FAULTS, RAX | RCX | RDX },     /* pcmpestr */
    { 0x62, 0x63, SSE, MODRM | IMM8 | SETS | FAULTS, RCX },                 /* pcmpistr */
    { 0xcc, 0xcc, LEGACY | BARE, VECTOR | IMM8 },                           /* sha1rnds4 */
    { 0x00, 0xdf, LEGACY | P66, VECTOR | IMM8 },
    { 0x00, 0xdf, AVX, VECTOR | IMM8 },
    { 0xf0, 0xf0, VEX | PF2 | UNARY_128, REG | RM | IMM8 | KEEPS },         /* rorx */
    { 0xf0, 0xf0, LEGACY | PF3, SPECIAL | MODRM | IMM8 },                   /* hreset */
};

/* Half-precision numbers. */
static const struct opcode_rule map_5[] = {
    { 0x2a, 0x2a, EVEX, VECTOR | RM },                                      /* vcvtsi2sh */
    { 0x2c, 0x2d, EVEX, VECTOR | REG },                                     /* vcvtsh2si */
    { 0x2e, 0x2f, EVEX, MODRM | SETS | FAULTS },                            /* vcomish */
    { 0x6c, 0x6d, EVEX | SCALAR, VECTOR | REG },                            /* vcvttsd2sis */
    { 0x6e, 0x6e, EVEX, VECTOR | RM },                                      /* vmovw */
    { 0x78, 0x79, EVEX | SCALAR, VECTOR | REG },                            /* vcvtsh2usi */
    { 0x7b, 0x7b, EVEX | SCALAR, VECTOR | RM },                             /* vcvtusi2sh */
    { 0x7e, 0x7e, EVEX, VECTOR | RM },                                      /* vmovw */
    { 0x00, 0x7f, EVEX, VECTOR },
};

static const struct opcode_rule map_6[] = {
    { 0x00, 0xdf, EVEX, VECTOR },
};
// clang-format on

const struct opcode_map x86_opcode_maps[X86_N_MAPS] = {
    [0] = { one_byte, N_ITEMS(one_byte) },     [1] = { after_0f, N_ITEMS(after_0f) },
    [2] = { after_0f38, N_ITEMS(after_0f38) }, [3] = { after_0f3a, N_ITEMS(after_0f3a) },
    [5] = { map_5, N_ITEMS(map_5) },           [6] = { map_6, N_ITEMS(map_6) },
};
