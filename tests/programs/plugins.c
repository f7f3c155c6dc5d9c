/* Loads each library, deletes its file, calls it, and unloads it. Prints where its code was. */
#include "program.h"
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

typedef void (*work)(void (*callback)(void));

volatile int sink;

NI void called_back(void)
{
    sink++;
}

NI void run(work function, int n_calls)
{
    for (int i = 0; i < n_calls; i++)
        function(called_back);
    sink++;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *library = dlopen(argv[i], RTLD_LAZY);
        unlink(argv[i]);
        work function = *(work *)dlsym(library, "entry");
        run(function, 10 * i);
        dlclose(library);
        printf("%p\n", (void *)function);
    }
    return 0;
}
