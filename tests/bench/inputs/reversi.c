/* Plays reversi against itself: a recursive search with a hash table, and branches that are hard
 * to predict. It allocates once. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    WIDTH = 10,
    N_SQUARES = WIDTH * WIDTH,
    N_ENTRIES = 1 << 18,
    DEPTH = 7,
    INFINITE = 1 << 20
};
enum {
    EMPTY = 0,
    EDGE = 2
}; /* The players are 1 and -1. */

struct board {
    int8_t squares[N_SQUARES];
    uint64_t hash;
};

struct move {
    int square, promise;
};

struct entry {
    uint64_t hash;
    int best_square;
};

static const int steps[] = { -WIDTH - 1, -WIDTH, -WIDTH + 1, -1, 1, WIDTH - 1, WIDTH, WIDTH + 1 };
static int worth[N_SQUARES];
static uint64_t keys[N_SQUARES][3];
static struct entry *entries;

static void put(struct board *board, int square, int player)
{
    board->hash ^= keys[square][board->squares[square] + 1] ^ keys[square][player + 1];
    board->squares[square] = (int8_t)player;
}

static int count_flips(const struct board *board, int square, int step, int player)
{
    int n_flips = 0;
    for (square += step; board->squares[square] == -player; square += step)
        n_flips++;
    return board->squares[square] == player ? n_flips : 0;
}

static void play(struct board *board, int square, int player)
{
    for (int i = 0; i < 8; i++)
        for (int n = count_flips(board, square, steps[i], player); n > 0; n--)
            put(board, square + n * steps[i], player);
    put(board, square, player);
}

static int list_moves(const struct board *board, int player, struct move *moves)
{
    int n_moves = 0;
    for (int square = WIDTH; square < N_SQUARES - WIDTH; square++)
        for (int i = 0; i < 8 && board->squares[square] == EMPTY; i++)
            if (count_flips(board, square, steps[i], player)) {
                moves[n_moves++] = (struct move){ square, worth[square] };
                break;
            }
    return n_moves;
}

static int evaluate(const struct board *board, int player)
{
    int sum = 0;
    for (int square = 0; square < N_SQUARES; square++)
        sum += worth[square] * board->squares[square];
    return sum * player;
}

static int by_promise(const void *left, const void *right)
{
    const struct move *a = left, *b = right;
    return a->promise != b->promise ? b->promise - a->promise : a->square - b->square;
}

/* Leaves `best_square` alone if there is no move. */
static int search(const struct board *board, int player, int depth, int low, int high,
                  int *best_square)
{
    if (depth == 0)
        return evaluate(board, player);
    struct move moves[64];
    int n_moves = list_moves(board, player, moves), reply;
    if (n_moves == 0)
        return -search(board, -player, depth - 1, -high, -low, &reply);
    struct entry *entry = &entries[board->hash % N_ENTRIES];
    for (int i = 0; i < n_moves; i++)
        if (entry->hash == board->hash && entry->best_square == moves[i].square)
            moves[i].promise = INFINITE;
    qsort(moves, (size_t)n_moves, sizeof *moves, by_promise);
    *best_square = moves[0].square;
    for (int i = 0; i < n_moves && low < high; i++) {
        struct board next = *board;
        play(&next, moves[i].square, player);
        int value = -search(&next, -player, depth - 1, -high, -low, &reply);
        if (value > low) {
            low = value;
            *best_square = moves[i].square;
        }
    }
    *entry = (struct entry){ board->hash, *best_square };
    return low;
}

static struct board set_up(void)
{
    static const int quarter[4][4] = {
        { 90, -15, 9, 4 }, { -15, -35, -3, -2 }, { 9, -3, 2, 1 }, { 4, -2, 1, 1 }
    };
    struct board board = { 0 };
    uint64_t random = 1;
    for (int square = 0; square < N_SQUARES; square++) {
        int row = square / WIDTH - 1, column = square % WIDTH - 1;
        if (row < 0 || row > 7 || column < 0 || column > 7)
            board.squares[square] = EDGE;
        else
            worth[square] = quarter[row < 4 ? row : 7 - row][column < 4 ? column : 7 - column];
        for (int i = 0; i < 3; i++) {
            random = random * 6364136223846793005u + 1;
            keys[square][i] = random >> 16;
        }
    }
    put(&board, 44, -1);
    put(&board, 45, 1);
    put(&board, 54, 1);
    put(&board, 55, -1);
    return board;
}

static int play_game(void)
{
    struct board board = set_up();
    for (int player = 1, n_passes = 0; n_passes < 2; player = -player) {
        int square = 0;
        for (int depth = 1; depth <= DEPTH; depth++)
            search(&board, player, depth, -INFINITE, INFINITE, &square);
        n_passes = square ? 0 : n_passes + 1;
        if (square)
            play(&board, square, player);
    }
    return evaluate(&board, 1);
}

int main(int n_words, char **words)
{
    entries = calloc(N_ENTRIES, sizeof *entries);
    if (n_words != 2 || !entries)
        return 1;
    for (long n_games = 2 * strtol(words[1], NULL, 10); n_games > 0; n_games--)
        printf("%d\n", play_game());
    free(entries);
}
