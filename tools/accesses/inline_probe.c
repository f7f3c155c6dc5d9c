#include "tools/accesses/inline_probe.h"

#if defined(VGA_amd64)

#include "core/native/shortcodes.h"
#include "tools/accesses/express.h"
#include "tools/accesses/long_way.h"

_Static_assert(ROW_BYTES == 16 && EXPRESS_SLOTS == 256 && EXPRESS_PAGES == 65536,
               "the shifts and widths below");

/* A variant is twice the size's logarithm, plus the kind. */
__attribute__((used)) void inline_probe_missed(Addr address, uint32_t variant);

void inline_probe_missed(Addr address, uint32_t variant)
{
    long_way_count_and_open(address, 1U << variant / 2, variant % 2);
}

/* Keeps the registers that VEX may have in use. The address is in %r11, and the variant is the
 * eighth byte before the return address. */
static __attribute__((naked)) void take_detour(void)
{
    __asm__("mov (%rsp), %rax\n"
            ".irp r, rsi, rdi, r8, r9, r10\n push %\\r\n .endr\n"
            "sub $160, %rsp\n"
            ".irp n, 3,4,5,6,7,8,9,10,11,12\n movups %xmm\\n, 16*(\\n-3)(%rsp)\n .endr\n"
            "mov %r11, %rdi\n"
            "movzbl -8(%rax), %esi\n"
            "call inline_probe_missed\n"
            ".irp n, 3,4,5,6,7,8,9,10,11,12\n movups 16*(\\n-3)(%rsp), %xmm\\n\n .endr\n"
            "add $160, %rsp\n"
            ".irp r, r10, r9, r8, rdi, rsi\n pop %\\r\n .endr\n"
            "ret");
}

/* The call hides in the constant of an idle move, so that a hit need not jump over it. */
static uint8_t *put_detour(uint8_t *at, uint8_t variant, uint8_t *jump_ends[2])
{
    at = PUT(at, "\x48\xb9"); /* movabs $, %rcx */
    *at++ = variant;
    for (size_t i = 0; i < 2; i++)
        jump_ends[i][-1] = (uint8_t)(at - jump_ends[i]);
    at = PUT_32(at, "\xba", take_detour); /* mov $, %edx */
    return PUT(at, "\xff\xd2");           /* call *%rdx */
}

/* The tool is linked below 2 GiB, so 32 bits address its tables. */
static uint8_t *assemble(uint8_t *at, uint8_t variant, uint32_t address_register)
{
    enum access_kind kind = variant % 2;
    uint8_t *misses[2];
    at = put_copy(put_copy(at, address_register, R11), address_register, RAX);
    at = PUT(at, "\x48\xc1\xe8\x04");                     /* shr $4, %rax */
    at = PUT(at, "\x0f\xb6\xd0");                         /* movzbl %al, %edx */
    at = PUT(at, "\x48\xc1\xe8\x08");                     /* shr $8, %rax */
    at = PUT(at, "\x0f\xb7\xc8");                         /* movzwl %ax, %ecx */
    at = PUT_32(at, "\x48\x39\x04\xcd", express_numbers); /* cmp %rax, (,%rcx,8) */
    misses[0] = at = PUT(at, "\x75?");                    /* jne */
    at = PUT_32(at, "\x8b\x0c\xcd", express_pages);       /* mov (,%rcx,8), %ecx */
    at = PUT(at, "\x0f\xb7\x04\x51");                     /* movzwl (%rcx,%rdx,2), %eax */
    if (kind == ACCESS_READ) {
        misses[1] = at = PUT(at, "\xa8\x01\x74?"); /* test $1, %al; jz */
    } else {
        misses[1] = at = PUT(at, "\x85\xc0\x74?"); /* test %eax, %eax; jz */
        at = PUT(at, "\x83\xc8\x01");              /* or $1, %eax */
    }
    Addr counts = (Addr)rows_counts[kind][variant / 2] - ROW_BYTES / 2 * sizeof(uint32_t);
    at = PUT(at, "\x41\x83\xe3\x0f");                            /* and $15, %r11d */
    at = PUT(at, "\x41\x8d\x04\xc3");                            /* lea (%r11,%rax,8), %eax */
    at = PUT_32(at, "\x8b\x0c\x25", &heap_is_outside_allocator); /* mov, %ecx */
    at = PUT_32(at, "\x01\x0c\x85", counts);                     /* add %ecx, (,%rax,4) */
    return put_detour(at, variant, misses);
}

bool inline_probe_add(IRSB *out, IRExpr *address, enum access_kind kind, unsigned size_log2)
{
    return shortcodes_add(out, assemble, (uint8_t)(size_log2 * 2 + kind), address);
}

#else

bool inline_probe_add(IRSB *out, IRExpr *address, enum access_kind kind, unsigned size_log2)
{
    (void)out, (void)address, (void)kind, (void)size_log2;
    return false;
}

#endif
