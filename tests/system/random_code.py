"""Writes random x86-64 code for tests/programs/sequences.c.

The code is made of pieces. Each leaves all flags defined and the stack pointer as it was, and keeps
no address that differs between runs, so any right engine ends with the state of a native run.
"""

import itertools
import re

REGISTERS = "r8 r9 r10 r11 r12 r13 r14 r15 rdi rsi rbp rbx rdx rax rcx".split()
CONDITIONS = "o no b ae e ne be a s ns p np l ge le g".split()
# What a line of the program's output has after the sequence's name.
DIGEST = [*REGISTERS, "rsp", "flags", "vectors", "stack", "data", "local", "heap"]
DIGEST += [f"{name} at a fault" for name in [*REGISTERS, "rsp", "rip", "flags"]]
DIGEST += ["signals", "causes", "addresses", "faults"]

# In a piece:
#   {a} {b} {c}     three registers; {a:32} is a part of one      {x} {y} {z}  numbers of vectors
#   {m}             64 aligned bytes of memory, of any kind       {h}          such on the heap
#   {i} {n} {cc}    32 bits, 1 to 31, a condition                 {L}          makes a label unique
#   {r} {k}         8 bytes beside %rip; 0 to 7                   {X} {Y} {Z}  0 to 31
#   {A|B}           either                                        FLAGS        defines all flags
#   SIMPLE, BODY    pieces with no use of the stack, x87, MMX or direction; any pieces
#   SAFE            ends the block and changes nothing            CALLEE       a new function
#
# Valgrind 3.19 loses the carry if a shift by 0 follows inc or adc, so FLAGS comes before those.
# It also clears the upper half of %rax in a 32-bit cmpxchg that succeeds.
INTEGER = """
{add|sub|and|or|xor|cmp|test|adc|sbb|xchg|xadd|mov} {a}, {b}
{add|sub|and|or|xor|cmp|test|adc|sbb|mov} {a:32}, {b:32}
{add|sub|xor|cmp|adc|mov} {a:16}, {b:16}
{add|sub|xor|cmp|sbb|mov} {a:8}, {b:8}
{add|xor|mov|xchg} %{ah|bh|ch|dh}, %{al|bl|ch|dh}
{add|sub|and|or|xor|cmp|test|adc|mov} ${i}, {a}
{add|sub|and|xor|cmp|adc|sbb|mov|xchg} {m}, {a}
{add|sub|or|xor|cmp|test|adc|mov|xadd} {a:32}, {m}
{add|sub|xor|cmp|mov}{b|w|l|q} ${n}, {m}
{|lock} {add|xor|xadd|cmpxchg} {a}, {m}
lock cmpxchg{8b|16b} {m}
{inc|dec|neg|not|bswap} {a}
{inc|dec|neg|not}{b|l|q} {m}
{movzbq|movswq|movslq|popcnt|movbe} {m}, {a}
movabs $0x123456789abcdef, {a}
lea {i}({a},{b},{1|2|4|8}), {c}
{rol|ror|rcl|rcr} {a}
FLAGS; jmp .La{L}; .La{L}: mov $0, %ecx; {shl|sar|rol} %cl, {a}
FLAGS; jmp .La{L}; .La{L}: {shl|shr|sar|rol} {$0|$32}, {a:32}
{shl|shr|sar|rol|ror} {%cl|$5}, {a}; FLAGS
shld ${n}, {a}, {b}; FLAGS
imul {m}, {a}; seto {b:8}; FLAGS
{mul|imul} {a}; FLAGS
mov $0, %edx; or $1, %rbx; div %rbx; FLAGS
bt{|s|r|c}q ${n}, {m}; adc {a}, {b}
{shlx|sarx|pdep|pext|mulx} {a}, {b}, {c}
{lzcnt|tzcnt} {m}, {a}; FLAGS
cmov{cc} {m}, {a}
cmov{cc} {a:32}, {b:32}
set{cc} {a:8}
set{cc} {m}
lahf; seto %al; mov %ax, {m}
{cmc|stc|clc|sahf|cqto|cltq|nop|pause|endbr64|mfence}
prefetcht0 ({a})
mov {a}, {m}
"""
VECTOR = """
{paddd|psubb|pxor|pand|pmullw|pshufb|punpcklbw|packssdw|movdqa|xorps} %xmm{x}, %xmm{y}
{paddq|pxor|pcmpgtb|movdqu|movaps|movq|movhps|aesenc} {m}, %xmm{x}
{movdqa|movups|movq|movd|movntdq} %xmm{x}, {m}
v{paddd|pxor|psubw|pshufb|pmulld|permd|unpcklps} %ymm{x}, %ymm{y}, %ymm{z}
v{paddb|pxor|por} {m}, %ymm{x}, %ymm{y}
v{movdqu|pbroadcastd|pmovzxbw} {m}, %ymm{x}
vmovdqa %ymm{x}, {m}
vpblendd ${n}, {m}, %ymm{x}, %ymm{y}
pinsrq $1, {a}, %xmm{x}
{movq|pmovmskb} %xmm{x}, {a}
vptest %ymm{x}, %ymm{y}
cvtsi2sdl {m}, %xmm{x}; mulsd %xmm{x}, %xmm{x}; sqrtsd %xmm{x}, %xmm{x}; cvttsd2si %xmm{x}, {a}
cvtsi2sd {a}, %xmm{x}; cvtsi2sd {b}, %xmm{y}; ucomisd %xmm{x}, %xmm{y}
vzeroupper
"""
# VEX would drop a load whose value cannot matter, so all these do.
HEAP = """
{mov|add|xchg} {h}, {a}
{mov|add|lock xadd} {a:32}, {h}
inc{b|w|l|q} {h}
vmovdqu {h}, %ymm{x}
movups %xmm{x}, {h}
"""
BRANCHES = """
j{cc} .La{L}; SIMPLE; .La{L}:
{{disp32}} j{cc} .La{L}; SIMPLE; jmp .Lb{L}; .byte 0x06, 0xe8; .La{L}: SIMPLE; .Lb{L}:
j{cc} .La{L} + 1; .La{L}: lock incl {r}
jrcxz .La{L}; not {a}; .La{L}:
mov ${n}, %ecx; .La{L}: lea 1(%rax,%rax,2), %rax; loop .La{L}
movl $3, COUNTER; .La{L}: SIMPLE; decl COUNTER; jnz .La{L}
lea .La{L}(%rip), {a}; lea .Lb{L}(%rip), {b}; cmov{cc} {b}, {a}; {|notrack} jmp *{a}; \
    .La{L}: SIMPLE; .Lb{L}:
mov $0, {a}; set{cc} {a:8}; lea .Lt{L}(%rip), {b}; jmp *({b},{a},8); \
    .Lt{L}: .quad .La{L}, .Lb{L}; .La{L}: SIMPLE; .Lb{L}:
jmp *.Lt{L}(%rip); .Lt{L}: .quad .La{L}; .La{L}:
"""
STRINGS = "lea DATA + {n}(%rip), %rsi; lea DATA + 256(%rip), %rdi; mov ${0|1|2|9|24}, %ecx"
OTHERS = f"""
{STRINGS}; {{|rep}} {{movs|stos}}{{b|w|l|q}}
{STRINGS}; add $200, %rsi; std; SAFE; rep {{movs|stos}}{{b|q}}; cld
{STRINGS}; {{repe cmps|repe scas|repne scas}}{{b|l}}
{STRINGS}; lea 1(%rsi), %rdi; rep movsb; lodsl
{STRINGS}; mov heap(%rip), %rdi; rep {{movs|stos}}{{b|q}}; mov $7, %edi
{STRINGS}; mov heap(%rip), %rsi; {{rep movs|repe cmps}}{{b|w}}; mov $7, %esi
{STRINGS}; mov heap(%rip), %rdi; lea 200(%rdi), %rdi; std; SAFE; rep stos{{b|l}}; cld; mov $7, %edi
"""
OTHERS += """
push {a}; BODY; pop {b}
pushw ${n}; SAFE; popw {a:16}
pushq {m}; BODY; popq {r}
lea -72(%rsp), %rsp; BODY; add {a}, 8(%rsp); lea 72(%rsp), %rsp
push %rbp; mov %rsp, %rbp; sub $40, %rsp; mov {a}, -8(%rbp); leave
pushf; andq $0x8d5, (%rsp); SAFE; pop {a}
fildl {r}; SIMPLE; call nothing; fiaddl {r}; fistpll {r}
movq {a}, %mm{k}; SIMPLE; call nothing; paddb {r}, %mm{k}; movq %mm{k}, {c}; emms
std; SIMPLE; cld
{add %gs:8, {a}|mov {a}, %gs:{n}|incl %gs:16}
mov $0, %eax; cpuid; mov $1, %eax; mov $2, %ebx; mov $3, %ecx; mov $4, %edx
mov $39, %eax; syscall; mov $1, %eax; mov $2, %ecx; mov $3, %r11d
call CALLEE
{.byte 0x67;|bnd} call CALLEE
lea CALLEE(%rip), {a}; call *{a}
lea CALLEE(%rip), {a}; mov {a}, -8(%rsp); call *-8(%rsp)
lea CALLEE(%rip), {a}; mov {a}, %fs:local@tpoff; call *%fs:local@tpoff
call *.Lt{L}(%rip); jmp .La{L}; .Lt{L}: .quad CALLEE; .La{L}:
call nothing; mov -8(%rsp), {a}; mov -16(%rsp), {b}
call .La{L}; .La{L}: pop {a}
lea .La{L}(%rip), {a}; push {a}; ret; .La{L}:
call skip_two; ud2
push {a}; call pop_one
call .La{L}; jmp .Lb{L}; .La{L}: call leave_two; ud2; .Lb{L}:
j{cc} .La{L}; BODY; .La{L}:
movl $2, COUNTER; .La{L}: BODY; decl COUNTER; jnz .La{L}
"""
HELPERS = {
    "nothing": "ret",
    "skip_two": "addq $2, (%rsp); ret",
    "pop_one": "ret $8",
    "leave_two": "lea 8(%rsp), %rsp; ret",
}

# By the flag in /proc/cpuinfo. VEX has none of these.
EXTENSIONS = {
    "lm": f"{{lea DATA(%rip), %rbx; xlat|{STRINGS}; repne cmpsb}}",
    "sha_ni": "sha{1msg1|1nexte|256msg1|256msg2|256rnds2} {%xmm3|%xmm12|{m}}, %xmm{x}",
    "vaes": "vaes{enc|dec|enclast} {%ymm9|{m}}, %ymm{x}, %ymm{y}",
    "vpclmulqdq": "vpclmulqdq $0x{00|01|10|11}, {%ymm2|{m}}, %ymm{x}, %ymm{y}",
    "rdpid": "rdpid {a}; shr $32, {a}; FLAGS",
    "sse4a": "{extrq $8, $16, %xmm{x}|insertq $4, $8, %xmm{y}, %xmm{x}|movntsd %xmm{x}, {m}}",
    "gfni": "gf2p8mulb {%xmm5|{m}}, %xmm{x}",
    "avx512bw": """
vp{addd|xorq|mulld|subb} %zmm{X}, %zmm{Y}, %zmm{Z}{|{{%k1}}|{{%k5}}{{z}}}
vp{addq|xord} {m}, %zmm{X}, %zmm{Y}
vpternlogd ${n}, %zmm{X}, %zmm{Y}, %zmm{Z}
vmovdqu{8|32} %zmm{X}, {m}{|{{%k2}}}
vpcmpgt{b|d} %zmm{X}, %zmm{Y}, %k{0|1|2|5|7}
vpbroadcastq {a}, %zmm{X}
vextracti64x4 $1, %zmm{X}, %ymm{x}
kmovq {{a}, %k{1|2|5}|%k{0|1|7}, {a}}
k{and|xor|add}q %k1, %k{2|7}, %k{3|5}
kortestq %k1, %k5
""",
}

# SKIP and RETRY mark the instruction that faults, and say what the handler does.
BAD_STACK = "mov %rsp, COUNTER; lea CLOSED + 64(%rip), %rsp; SKIP {0}; mov COUNTER, %rsp"
NEAR_LAZY = "lea LAZY - 16(%rip), {0}; lea DATA(%rip), {1}; mov $40, %ecx"
FAULTS = {
    "load": "SKIP {mov|add|cmp|adc|imul} CLOSED(%rip), {a}; FLAGS",
    "store": "SKIP mov {a}, {CLOSED|READ_ONLY}(%rip)",
    "by_register": "lea CLOSED(%rip), {a}; mov ${n}, {b}; SKIP {mov|sub} 8({a},{b},8), {c}",
    "update": "SKIP {|lock} {addl $1,|incq|xadd {a},} READ_ONLY(%rip)",
    "null": "mov $0, {a}; SKIP mov {n}({a}), {b}",
    "by_fs": "movabs $0x100000000000000, {a}; SKIP mov %fs:({a}), {b}",
    "vector": "SKIP {vmovdqu CLOSED(%rip), %ymm{x}|movups %xmm{x}, READ_ONLY(%rip)}",
    "misaligned": "lea DATA + 8(%rip), {a}; SAFE; SKIP movaps ({a}), %xmm{x}",
    "x87": "fld1; SKIP fstpl CLOSED(%rip); fstp %st(0)",
    "bus": "SKIP {mov PAST_END(%rip), {a}|incl PAST_END + 8(%rip)}",
    "retried": "RETRY {mov|add|xadd} {a}, LAZY(%rip); mov LAZY(%rip), {b}; movq $0, LAZY(%rip)",
    "retried_call": "mov %rsp, COUNTER; lea LAZY + 64(%rip), %rsp; RETRY call nothing; "
    "mov COUNTER, %rsp; movq $0, LAZY + 56(%rip)",
    "on_heap": "mov heap(%rip), {b}; mov {a}, 8({b}); mov $1, {b}; lea CLOSED(%rip), {c}; "
    "SKIP add {a}, ({c}); mov heap(%rip), {b}; add 16({b}), {a}; mov $2, {b}",
    "push_from": "SKIP pushq CLOSED(%rip)",
    "call_through": "SKIP call *CLOSED(%rip)",
    "jump_through": "lea CLOSED(%rip), {a}; SKIP jmp *8({a})",
    "call_to": "lea CLOSED + {W}(%rip), {a}; call *{a}; LANDING; pop {b}",
    "call_directly_to": "call CLOSED + {W}; LANDING; pop {b}",
    "jump_to": "lea READ_ONLY + {W}(%rip), {a}; SAFE; jmp *{a}; LANDING",
    "branch_to": "j{cc} CLOSED + {W}; LANDING",
    "return_to": "lea CLOSED + {W}(%rip), {a}; push {a}; ret; LANDING",
    "stack_of_push": BAD_STACK.replace("{0}", "{push|pop} {a}"),
    "stack_of_call": BAD_STACK.replace("{0}", "call nothing"),
    "stack_of_indirect_call": "lea nothing(%rip), {a};" + BAD_STACK.replace("{0}", "call *{a}"),
    "stack_of_return": BAD_STACK.replace("{0}", "ret"),
    "rep_skipped": "lea CLOSED(%rip), %rdi; lea DATA(%rip), %rsi; mov ${n}, %ecx; "
    "SKIP rep {movs|stos}{b|q}",
    "rep_midway": NEAR_LAZY.format("%rdi", "%rsi")
    + "; RETRY rep {movs|stos}{b|q}; lea LAZY(%rip), %rdi; mov $0, %eax; mov $64, %ecx; rep stosq",
    "rep_reading": NEAR_LAZY.format("%rsi", "%rdi") + "; RETRY rep movs{b|q}",
    "division": "mov $0, %ebx; SKIP {div|idiv} {%rbx|%ebx|%bl}",
    "overflow": "mov $-1, %edx; mov $2, %ebx; SKIP div %ebx",
    "ud2": "SKIP ud2",
    "invalid": "SKIP .byte {0x06|0x8d, 0xc0|0xf0, 0x90}",
    "int3": "int3; SKIP",
}
PLACES = {"DATA": 3584, "LAZY": 4096, "CLOSED": 8192, "READ_ONLY": 12288, "PAST_END": 16384}


def lines_of(text):
    return text.strip().splitlines()


class Register(str):
    def __format__(self, bits):
        if self[1].isdigit():
            return "%" + self + {"": "", "32": "d", "16": "w", "8": "b"}[bits]
        low = self[1:].rstrip("x") + "l"
        return "%" + {"": self, "32": "e" + self[1:], "16": self[1:], "8": low}[bits]


class Writer:
    def __init__(self, random, extensions=(), sets_x87_apart=False):
        """VEX runs a whole block that has x87 or MMX code, so a fault there has VEX's flags."""
        self.random = random
        self.others = [
            f"SAFE; {piece}; SAFE" if sets_x87_apart and re.search("fild|emms", piece) else piece
            for piece in lines_of(OTHERS)
        ]
        self.simple = lines_of(INTEGER) * 2 + lines_of(VECTOR) * 2 + lines_of(HEAP)
        for name in extensions:
            self.simple += lines_of(EXTENSIONS[name]) * 5
        self.numbers = itertools.count(1)
        self.text, self.faults, self.sequences = [], [], []
        for name, code in HELPERS.items():
            self.add_function(name, code)

    def add_function(self, name, code):
        self.text += [f".type {name}, @function", f"{name}:", *code.split(";")]
        self.text.append(f".size {name}, . - {name}")
        return name

    def choose_among(self, piece):
        """Innermost first. Meanwhile other braces are hidden."""
        piece = re.sub(r"\{\{([^{}|]*)\}\}", r"<<\1>>", piece)
        while found := re.search(r"\{([^{}]*)\}", piece):
            options = found[1].split("|")
            chosen = self.random.choice(options) if options[1:] else f"<{found[1]}>"
            piece = piece[: found.start()] + chosen + piece[found.end() :]
        return piece.replace("<", "{").replace(">", "}")

    def memory(self, base, index):
        """What prepares an operand, and that operand."""
        offset = 64 * self.random.randrange(4)
        return self.random.choice(
            [
                ("", f"DATA + {offset}(%rip)"),
                ("", f"%fs:local@tpoff + {offset}"),
                (f"lea DATA(%rip), {base};", f"{offset}({base})"),
                (f"lea DATA(%rip), {base}; mov $32, {index};", f"{offset}({base},{index},8)"),
                (f"mov $local@tpoff, {base};", f"%fs:{offset}({base})"),
            ]
        )

    def expand(self, piece, depth):
        random, number = self.random, next(self.numbers)
        piece = self.choose_among(piece)
        a, b, c = map(Register, random.sample(REGISTERS, 3))
        # No piece changes these before it uses its operand.
        free = [name for name in REGISTERS if name not in (a, b, c, "rax")]
        base, index = map(Register, random.sample(free, 2))
        before, memory = self.memory(base, index)
        is_small = not re.search(r"mm|16b|push", piece)
        if is_small and random.random() < 0.3:
            before, memory = "", f"-{random.randrange(8, 129, 8)}(%rsp)"
        piece = before + piece if "{m}" in piece else piece
        if "{h}" in piece:
            piece = f"mov heap(%rip), {base}; {piece}; mov $9, {base}"
        fields = dict(zip("xyz", random.choices(range(16), k=3)), a=a, b=b, c=c, m=memory)
        fields |= dict(zip("XYZ", random.choices(range(32), k=3)), L=number, W=len(self.faults))
        fields |= {"i": random.randrange(-(2**31), 2**31), "n": random.randrange(1, 32)}
        fields |= {"k": random.randrange(8)}
        fields |= {"h": f"{8 * random.randrange(50)}({base})", "cc": random.choice(CONDITIONS)}
        piece = piece.format(**fields, r=f"DATA + {8 * random.randrange(60)}(%rip)")
        piece = piece.replace("COUNTER", f"counters + {8 * number}(%rip)")
        piece = self.note_fault(piece, number)
        return re.sub(
            "FLAGS|SAFE|SIMPLE|BODY|CALLEE", lambda word: self.fill(word[0], depth), piece
        )

    def note_fault(self, piece, number):
        if "LANDING" in piece:
            target = re.search(r"(CLOSED|READ_ONLY) \+ \d+", piece)[0]
            self.faults.append(f"{target}, .Ln{number}")
            return piece.replace("LANDING", f".Ln{number}:")
        if found := re.search(r"(SKIP|RETRY)([^;]*)", piece):
            self.faults.append(f".Lf{number}, " + (f".Ln{number}" if found[1] == "SKIP" else "0"))
            return piece.replace(found[0], f".Lf{number}: {found[2]}; .Ln{number}:")
        return piece

    def fill(self, word, depth):
        if word == "FLAGS":
            return self.expand("{cmp|add|sub|test} {a}, {b}", depth)
        if word == "SAFE":
            return self.expand("jmp .La{L}; .La{L}: {|call nothing}", depth)
        if word == "CALLEE":
            return self.function(f"callee_{next(self.numbers)}", depth - 1, 4)
        return self.pieces(self.random.randrange(4), depth - 1, is_simple=word == "SIMPLE")

    def pieces(self, count, depth, is_simple=False):
        kinds = [self.simple] * 4 + [lines_of(BRANCHES)] * (depth > 0)
        kinds += [self.others] * 2 * (depth > 0 and not is_simple)
        chosen = [self.random.choice(self.random.choice(kinds)) for _ in range(count)]
        return ";".join(self.expand(piece, depth) for piece in chosen)

    def function(self, name, depth, length, middle=None):
        parts = [self.pieces(length, depth) for _ in range(2 if middle else 1)]
        code = f";{self.expand(middle, depth)};".join(parts) if middle else parts[0]
        endings = ["{|rep|bnd} ret"] * 3 + ["jmp CALLEE", "j{cc} CALLEE; ret"] * (depth > 0)
        return self.add_function(name, f"{code}; {self.expand(self.random.choice(endings), depth)}")

    def add_sequence(self, name, length, middle=None, depth=3):
        """At depth 0, only `middle` can branch."""
        self.sequences.append(self.function(name, depth, length, middle))

    def source(self, is_writable=False):
        """An engine must then check the code as it runs."""
        lines = [f"{name} = area + {offset}" for name, offset in PLACES.items()]
        lines += [".globl sequences, faults, sequences_start, sequences_end"]
        lines += ['.section .changing, "awx"' if is_writable else ".text"]
        lines += ["sequences_start: nop", *self.text, "sequences_end: nop"]
        lines += [".data", *(f'.L{name}: .asciz "{name}"' for name in self.sequences)]
        lines += [
            ".balign 8",
            "sequences:",
            *(f".quad .L{name}, {name}" for name in self.sequences),
        ]
        lines += [".quad 0", "faults:", *(f".quad {fault}" for fault in self.faults), ".quad 0"]
        lines += [f".lcomm counters, {8 * next(self.numbers)}", '.section .note.GNU-stack, ""']
        return "\n".join(line.strip() for line in lines) + "\n"
