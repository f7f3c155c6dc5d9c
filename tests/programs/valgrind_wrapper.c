/* With -DWRAPPER, wraps libc's labs by Valgrind's means. With -DMAIN, exits with the result. */
#include <stdlib.h>
#include <valgrind/valgrind.h>

#ifdef WRAPPER
long I_WRAP_SONAME_FNNAME_ZU(libcZdsoZa, labs)(long number)
{
    OrigFn original;
    long result;
    VALGRIND_GET_ORIG_FN(original);
    CALL_FN_W_W(result, original, number);
    return result + 1;
}
#endif

#ifdef MAIN
int main(void)
{
    long (*volatile call)(long) = labs;
    return (int)call(-41);
}
#endif
