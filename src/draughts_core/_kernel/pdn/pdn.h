/* Reading well-formed games in the common subset of PDN. It knows nothing of Python.
 *
 * It never finds a fault: it either is sure of a game, or leaves it to the Python reader in pdn/.
 * So each function here may refuse anything, and must agree with that reader on all it accepts.
 */
#pragma once

#include "../engine/engine.h"

#define MAX_NESTING 32
#define MAX_GAME_SIZE (1 << 21)
#define MAX_MOVE_SQUARES 24

typedef struct {
    const void *data;
    int width; /* of a character, in bytes */
    size_t size;
} Text;

typedef struct {
    size_t start, end;
} Span;

enum { GAME_TYPE, VARIANT, HOUSE_RULES, GUESSED_RULES, FEN, RESULT, DATE, PLY_COUNT, KNOWN_TAGS };
enum { NO_MOVE = -1, ALGEBRAIC = -2 };

/* A game's moves are packed into bytes. A move is the number of its squares, with
 * HAS_CAPTURE_SIGN where it has one, and then a code for each square. */
enum { HAS_CAPTURE_SIGN = 0x40, OPEN_VARIATION = 0x80, CLOSE_VARIATION };
/* A square's code is its number, or one of these plus its file and row. */
#define FILES 12
enum { FIRST_ALGEBRAIC = 100, FIRST_FILE = FIRST_ALGEBRAIC + FILES * FILES };

typedef struct {
    Span values[KNOWN_TAGS], terminator;
    size_t tags_end, first_move, end;
    size_t next_start; /* where the next game starts */
    int first_square;  /* of the first move, or NO_MOVE or ALGEBRAIC */
    int max_square;
} ScannedGame;

/* Scans the game at an offset, and fills a list of bytes with its packed moves. It refuses one
 * that has a tag of `declined_tags`: names in lower case, with a blank on either side of each. */
bool scan_game(const Text *text, size_t at, bool is_final, const char *declined_tags, ScannedGame *game,
               List *packed);

/* For each code, the squares that it can mean on one board. */
typedef struct {
    Bitboard of_code[256];
} SquareCodes;

void add_square_codes(SquareCodes *codes, int index, int number, const char *coordinates);

/* Reads a FEN from a text that ends with a zero. `white` is White's side. */
bool read_fen(const Movement *movement, const SquareCodes *codes, int white, bool algebraic, const char *text,
              size_t size, State *state);

/* Packs a text that is one move and no more, into room for 1 + MAX_MOVE_SQUARES bytes. */
bool scan_one_move(const char *text, size_t size, uint8_t *packed);
/* Finds the legal move that a packed one means. */
bool find_packed_move(const Movement *movement, const Generator *generator, const SquareCodes *codes,
                      const State *state, const uint8_t *packed, Move *move);

/* Called for each move. False ends the replay. */
typedef bool MoveVisitor(void *context, const Route *route, const State *after, bool in_main_line);

/* Plays every line, and leaves the main line's last position in `state`. */
bool replay_packed(const Movement *movement, const SquareCodes *codes, const uint8_t *packed,
                   size_t size, State *state, MoveVisitor *visit, void *context);
