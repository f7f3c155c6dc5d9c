/* A clause is for a whole variable, though the loop writes only a part of it. */
struct pair {
    double first, second;
} global = { 0, 5 };
double in[100], out[100], result;

static void parts(void)
{
    double array[2] = { 0, 5 };
    struct pair record = { 0, 5 };
    struct pair kept = { 0, 5 };
    for (int i = 0; i < 100; i++) { /* @array */
        array[0] = in[i];
        out[i] = array[0] + array[1];
    }
    for (int i = 0; i < 100; i++) { /* @record */
        record.first = in[i];
        out[i] = record.first + record.second;
    }
    for (int i = 0; i < 100; i++) { /* @global */
        global.first = in[i];
        out[i] = global.first + global.second;
    }
    for (int i = 0; i < 100; i++) { /* @kept */
        kept.first = in[i];
        out[i] = kept.first;
        if (i == 3)
            kept.second = 4;
    }
    result = kept.second;
}

int main(void)
{
    parts();
    return 0;
}
