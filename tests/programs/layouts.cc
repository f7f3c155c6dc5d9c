// Prints where the compiler has put each field: type, field, first byte, bytes.
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

struct Base {
    long base = 1;
};
struct Left : virtual Base {
    int left = 2;
};
struct Right : virtual Base {
    char right = 3;
};
struct Diamond : Left, Right {
    short own = 4;
};
struct Interface {
    virtual void run()
    {
    }
};
struct Empty {
};
struct Narrow {
    Narrow()
    {
    }
    int wide = 0;
    char narrow = 0;
};
struct Tiny {
    char tiny;
};
struct Mixed : virtual Interface, virtual Empty, virtual Narrow, virtual Tiny {
    char first = 0;
};
struct Members {
    int Left::*data;
    void (Interface::*method)();
    std::nullptr_t none;
    char after;
};
struct Bits {
    char lead;
    unsigned low : 3, across : 11;
    long wide : 40;
    short last : 9;
};
struct __attribute__((packed)) Packed {
    char lead;
    unsigned odd : 30;
    long tail;
};
struct Flexible {
    int n;
    double cells[];
};
struct Statics {
    static int shared;
    static const int fixed = 3;
    union {
        int whole;
        char part;
    };
    int own;
};

template <class T> __attribute__((noinline)) T *make(std::size_t more = 0)
{
    T *object = new (malloc(sizeof(T) + more)) T;
    __asm__ volatile("" : : "r"(object) : "memory");
    return object;
}

#define SHOW(type, field)                                                            \
    printf(#type " " #field " %td %zu\n", (char *)&a##type->field - (char *)a##type, \
           sizeof a##type->field)
#define SHOW_BITS(type, field)        \
    memset(a##type, 0, sizeof(type)); \
    a##type->field = -1;              \
    show_bits(#type " " #field, (const char *)a##type, sizeof(type))

static void show_bits(const char *name, const char *bytes, int end)
{
    int first = 0;
    while (!bytes[first])
        first++;
    while (!bytes[end - 1])
        end--;
    printf("%s %d %d\n", name, first, end - first);
}

int main()
{
    auto aDiamond = make<Diamond>();
    SHOW(Diamond, left), SHOW(Diamond, right), SHOW(Diamond, own), SHOW(Diamond, base);
    auto aMixed = make<Mixed>();
    SHOW(Mixed, first), SHOW(Mixed, wide), SHOW(Mixed, narrow), SHOW(Mixed, tiny);
    auto aMembers = make<Members>();
    SHOW(Members, data), SHOW(Members, method), SHOW(Members, none), SHOW(Members, after);
    auto aBits = make<Bits>();
    SHOW(Bits, lead);
    SHOW_BITS(Bits, low);
    SHOW_BITS(Bits, across);
    SHOW_BITS(Bits, wide);
    SHOW_BITS(Bits, last);
    auto aPacked = make<Packed>();
    SHOW(Packed, lead), SHOW(Packed, tail);
    SHOW_BITS(Packed, odd);
    auto aFlexible = make<Flexible>(80);
    SHOW(Flexible, n);
    printf("Flexible cells %zu 8\n", offsetof(Flexible, cells));
    auto aStatics = make<Statics>();
    SHOW(Statics, whole), SHOW(Statics, part), SHOW(Statics, own);
}
