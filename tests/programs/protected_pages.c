/* A mapped file that can be written only for a while. */
#include <fcntl.h>
#include <sys/mman.h>

int main(int n_words, char **words)
{
    char *bytes = mmap(0, 4096, PROT_READ, MAP_PRIVATE, open(words[n_words - 1], O_RDONLY), 0);
    int sum = bytes[1];
    mprotect(bytes, 4096, PROT_READ | PROT_WRITE);
    sum += bytes[1]; // before
    bytes[1] = 0;    // change
    mprotect(bytes, 4096, PROT_READ);
    sum *= bytes[1]; // after
    return sum;
}
