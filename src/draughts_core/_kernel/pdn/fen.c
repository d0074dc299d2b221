/* Reading the FENs that programs write: the plain cases of _core/fen.py. */
#include "pdn.h"

INLINE bool is_digit(char c) { return c >= '0' && c <= '9'; }

/* Reads a number with no leading zero, of one or two digits. Otherwise it gives 0. */
INLINE int read_number(const char **text) {
    const char *digits = *text;
    if (digits[0] == '0' || !is_digit(digits[0])) return 0;
    *text += is_digit(digits[1]) ? 2 : 1;
    return is_digit(digits[1]) ? 10 * (digits[0] - '0') + digits[1] - '0' : digits[0] - '0';
}

/* A k may mean a king or a file, which is for Python to tell. */
INLINE Bitboard read_named_square(const SquareCodes *codes, const char **text) {
    int file = **text - 'a';
    if (file < 0 || file >= 'k' - 'a') return 0;
    (*text)++;
    int row = read_number(text);
    return row && row <= FILES ? codes->of_code[FIRST_ALGEBRAIC + file * FILES + row - 1] : 0;
}

/* Reads a square or a range. */
INLINE Bitboard read_numbered_squares(const Movement *movement, const SquareCodes *codes, const char **text) {
    Bitboard first = codes->of_code[read_number(text)];
    if (**text != '-') return first;
    (*text)++;
    Bitboard last = codes->of_code[read_number(text)];
    return first && last >= first ? ((last - first) | last) & movement->all_squares : 0;
}

bool read_fen(const Movement *movement, const SquareCodes *codes, int white, bool algebraic, const char *text,
              size_t size, State *state) {
    const char *end = text + size;
    if (*text != 'W' && *text != 'B') return false;
    int side = *text++ == 'W' ? white : !white;
    Bitboard of_side[2] = {0, 0}, kings = 0, occupied = 0;
    for (int list = 0, previous = -1; list < 2; list++) {
        if (text[0] != ':' || (text[1] != 'W' && text[1] != 'B')) return false;
        int owner = text[1] == 'W' ? white : !white;
        if (owner == previous) return false;
        previous = owner;
        text += 2;
        for (bool more = *text && *text != ':'; more; text += more) {
            bool is_king = *text == 'K';
            text += is_king;
            Bitboard set = algebraic ? read_named_square(codes, &text) : read_numbered_squares(movement, codes, &text);
            if (!set || (set & occupied)) return false;
            occupied |= set;
            if (is_king) kings |= set;
            more = *text == ',';
        }
        of_side[owner] = occupied ^ of_side[!owner];
    }
    *state = (State){of_side[side], of_side[!side], kings, side, {{0}, {0}}};
    return text == end && occupied && !has_uncrowned_man(movement, state);
}
