// One loop, of which main has a copy for each instance.
namespace
{

template <int Step> inline __attribute__((always_inline)) void follow(int length)
{
    volatile unsigned *last = new unsigned();
    for (int i = 0; i < length; i++) // @loop
        last[0] = last[0] * Step + i;
    delete last;
}

} // namespace

int main(int n_words, char **)
{
    follow<3>(100 * n_words);
    follow<5>(100 * n_words);
    follow<7>(100 * n_words);
}
