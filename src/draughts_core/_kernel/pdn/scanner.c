/* The scanner. What it accepts is a small part of pdn/_grammar.py. */
#include "pdn.h"

#include <string.h>

#define MAX_TAGS 64
#define MAX_TAG_NAME 30
#define MAX_KNOWN_VALUE 400
#define MAX_TAG_SPACES 64
#define END 0x110000 /* past every character */

typedef struct {
    Text text;
    size_t at;
    ScannedGame *game;
    List *packed;
    char first_tag[MAX_TAG_NAME + 2];
} Scanner;

INLINE uint32_t char_at(const Scanner *scanner, size_t at) {
    if (at >= scanner->text.size) return END;
    if (scanner->text.width == 1) return ((const uint8_t *)scanner->text.data)[at];
    if (scanner->text.width == 2) return ((const uint16_t *)scanner->text.data)[at];
    return ((const uint32_t *)scanner->text.data)[at];
}

INLINE uint32_t peek(const Scanner *scanner) { return char_at(scanner, scanner->at); }

INLINE bool accept(Scanner *scanner, uint32_t wanted) {
    if (peek(scanner) != wanted) return false;
    scanner->at++;
    return true;
}

INLINE bool is_blank(uint32_t c) { return c == ' ' || c == '\n' || c == '\t'; }
INLINE bool is_digit(uint32_t c) { return c - '0' < 10; }
INLINE bool is_file(uint32_t c) { return c - 'a' < FILES; }
INLINE bool is_letter(uint32_t c) { return (c | 32) - 'a' < 26; }
INLINE bool is_name(uint32_t c) { return is_letter(c) || is_digit(c) || c == '_'; }
INLINE bool is_separator(uint32_t c) { return c == '-' || c == 'x' || c == ':'; }
/* A surrogate marks bytes that could not be decoded. */
INLINE bool is_text(uint32_t c) { return c != END && c - 0xd800 >= 0x800; }
INLINE bool ends_word(uint32_t c) { return is_blank(c) || c == '{' || c == ')'; }

/* Returns the line breaks that were passed, up to two. */
INLINE int skip_blanks(Scanner *scanner) {
    int lines = 0;
    for (; is_blank(peek(scanner)); scanner->at++)
        if (peek(scanner) == '\n' && lines < 2) lines++;
    return lines;
}

/* At most `max_digits` digits, and -1 for none. */
INLINE int scan_number(Scanner *scanner, int max_digits) {
    int number = is_digit(peek(scanner)) ? 0 : -1;
    for (int i = 0; i < max_digits && is_digit(peek(scanner)); i++, scanner->at++)
        number = 10 * number + (int)peek(scanner) - '0';
    return number;
}

typedef struct {
    char name[MAX_TAG_NAME + 2]; /* in lower case */
    Span value;
} Tag;

INLINE bool scan_tag(Scanner *scanner, Tag *tag) {
    memset(tag->name, 0, sizeof tag->name);
    if (!accept(scanner, '[') || !is_letter(peek(scanner))) return false;
    for (size_t size = 0; is_name(peek(scanner)); scanner->at++) {
        if (size == MAX_TAG_NAME) return false;
        tag->name[size++] = (char)(is_letter(peek(scanner)) ? peek(scanner) | 32 : peek(scanner));
    }
    int spaces = 0;
    while (spaces < MAX_TAG_SPACES && accept(scanner, ' ')) spaces++;
    if (!spaces || !accept(scanner, '"')) return false;
    tag->value.start = scanner->at;
    for (; peek(scanner) != '"'; scanner->at++)
        if (peek(scanner) == '\\' || peek(scanner) == '\n' || !is_text(peek(scanner))) return false;
    tag->value.end = scanner->at++;
    return accept(scanner, ']');
}

INLINE bool is_listed(const char *name, const char *names) {
    size_t size = strlen(name);
    for (const char *at = names; (at = strstr(at, name)) != NULL; at++)
        if (at > names && at[-1] == ' ' && at[size] == ' ') return true;
    return false;
}

INLINE bool scan_tags(Scanner *scanner, const char *declined_tags) {
    static const char KNOWN[KNOWN_TAGS][MAX_TAG_NAME + 2] = {
        "gametype", "variant", "houserules", "guessedrules", "fen", "result", "date", "plycount"};
    Tag tags[MAX_TAGS];
    int count = 0, gap = 0;
    for (; peek(scanner) == '['; count++) {
        Tag *tag = &tags[count];
        if (count == MAX_TAGS || !scan_tag(scanner, tag)) return false;
        if (is_listed(tag->name, declined_tags)) return false;
        if (gap > 1 && !strcmp(tag->name, "event")) return false; /* those above may be a game with no moves */
        for (int i = 0; i < count; i++)
            if (!memcmp(tags[i].name, tag->name, sizeof tag->name)) return false;
        for (int i = 0; i < KNOWN_TAGS; i++) {
            if (memcmp(KNOWN[i], tag->name, sizeof tag->name)) continue;
            if (tag->value.end - tag->value.start > MAX_KNOWN_VALUE) return false;
            scanner->game->values[i] = tag->value;
        }
        if (!count) memcpy(scanner->first_tag, tag->name, sizeof tag->name);
        scanner->game->tags_end = scanner->at;
        gap = skip_blanks(scanner);
    }
    return count > 0;
}

/* Refuses a comment that may lack its closing brace and have run into another game. */
INLINE bool scan_comment(Scanner *scanner) {
    bool line_is_blank = false;
    for (scanner->at++; peek(scanner) != '}'; scanner->at++) {
        uint32_t c = peek(scanner);
        if (c == '{' || !is_text(c) || (c == '%' && line_is_blank)) return false;
        if (c == '[' && char_at(scanner, scanner->at + 1) != '%') return false;
        line_is_blank = c == '\n' || (line_is_blank && (c <= ' ' || c > '~'));
    }
    return accept(scanner, '}');
}

INLINE bool accept_word(Scanner *scanner, const char *text) {
    size_t size = 0;
    for (; text[size]; size++)
        if (char_at(scanner, scanner->at + size) != (uint8_t)text[size]) return false;
    uint32_t next = char_at(scanner, scanner->at + size);
    if (!is_blank(next) && next != END) return false;
    scanner->at += size;
    return true;
}

INLINE bool scan_terminator(Scanner *scanner) {
    static const char *const TERMINATORS[] = {"*",   "1-0", "0-1", "1/2-1/2", "2-0", "0-2",
                                              "1-1", "0-0", "1:0", "0:1",     "1/2:1/2"};
    scanner->game->terminator.start = scanner->at;
    for (size_t i = 0; i < sizeof TERMINATORS / sizeof *TERMINATORS; i++) {
        if (!accept_word(scanner, TERMINATORS[i])) continue;
        scanner->game->terminator.end = scanner->at;
        return true;
    }
    return false;
}

/* `first` has been scanned. Returns the number of squares, or 0. */
INLINE int scan_numeric_squares(Scanner *scanner, int first, uint8_t *move) {
    int count = 1;
    bool spaced = false;
    for (move[1] = (uint8_t)first; is_separator(peek(scanner)); count++) {
        if (peek(scanner) != '-') move[0] = HAS_CAPTURE_SIGN;
        scanner->at++;
        if (spaced) return 0;
        spaced = accept(scanner, ' '); /* as in 1- 6, and only between two squares */
        if (spaced && count > 1) return 0;
        int square = scan_number(scanner, 2);
        if (square < 1 || count == MAX_MOVE_SQUARES) return 0;
        move[1 + count] = (uint8_t)square;
    }
    if (count < 2 || first < 1 || first >= FIRST_ALGEBRAIC) return 0;
    for (int i = 1; i <= count; i++)
        if (move[i] > scanner->game->max_square) scanner->game->max_square = move[i];
    return first <= 2 && move[2] <= 2 ? 0 : count; /* that may be a result */
}

INLINE int scan_algebraic_squares(Scanner *scanner, uint8_t *move) {
    for (int count = 0;;) {
        if (!is_file(peek(scanner)) || count == MAX_MOVE_SQUARES) return 0;
        int file = (int)peek(scanner) - 'a';
        scanner->at++;
        int row = scan_number(scanner, 2);
        if (row == 0 || row > FILES || (row < 0 && count) || char_at(scanner, scanner->at - 2) == '0')
            return 0;
        move[++count] = (uint8_t)(row < 0 ? FIRST_FILE + file : FIRST_ALGEBRAIC + file * FILES + row - 1);
        if (is_separator(peek(scanner))) {
            if (peek(scanner) != '-') move[0] = HAS_CAPTURE_SIGN;
            scanner->at++;
        } else if (!is_file(peek(scanner))) {
            return count < 2 ? 0 : count;
        }
    }
}

/* Scans a move and any strength mark. `number` is its first square if that has been scanned. */
INLINE bool scan_move(Scanner *scanner, size_t start, int number) {
    if (!reserve(scanner->packed, 1 + MAX_MOVE_SQUARES, 1)) return false;
    uint8_t *move = (uint8_t *)scanner->packed->items + scanner->packed->size;
    move[0] = 0;
    int count = number < 0 ? scan_algebraic_squares(scanner, move)
                           : scan_numeric_squares(scanner, number, move);
    if (!count) return false;
    move[0] |= (uint8_t)count;
    if (!scanner->packed->size) {
        scanner->game->first_move = start;
        scanner->game->first_square = number < 0 ? ALGEBRAIC : number;
    }
    scanner->packed->size += 1 + (size_t)count;
    while (accept(scanner, '!') || accept(scanner, '?')) continue;
    return ends_word(peek(scanner));
}

bool scan_one_move(const char *text, size_t size, uint8_t *packed) {
    ScannedGame unused;
    unused.max_square = 0;
    Scanner scanner = {{text, 1, size}, 0, &unused, NULL, ""};
    int number = scan_number(&scanner, 2);
    packed[0] = 0;
    int count = number < 0 ? scan_algebraic_squares(&scanner, packed) : scan_numeric_squares(&scanner, number, packed);
    packed[0] |= (uint8_t)count;
    return count && scanner.at == size;
}

INLINE bool scan_parenthesis(Scanner *scanner, uint8_t code) {
    if (!reserve(scanner->packed, 1, 1)) return false;
    ((uint8_t *)scanner->packed->items)[scanner->packed->size++] = code;
    scanner->at++;
    return true;
}

INLINE bool scan_movetext(Scanner *scanner) {
    int depth = 0, last_number = 999;
    bool line_has_move = false, after_number = false;
    for (;;) {
        skip_blanks(scanner);
        size_t start = scanner->at;
        uint32_t c = peek(scanner);
        bool stands_apart = is_blank(char_at(scanner, start - 1));
        bool may_end = c == '*' || (c - '0' < 3 && !is_digit(char_at(scanner, start + 1)) &&
                                    char_at(scanner, start + 1) != '.');
        if (may_end && scan_terminator(scanner)) return !depth && stands_apart;

        int number = scan_number(scanner, 3);
        bool is_number = number >= 0 && accept(scanner, '.');
        if (is_number) {
            /* Another move 1 may begin another game. */
            if (after_number || (number == 1 && line_has_move && peek(scanner) != '.')) return false;
            if (!depth && number > last_number + 1) return false; /* moves may be missing */
            if (!depth) last_number = number;
            while (accept(scanner, '.')) continue;
        } else if (number >= 0 || is_file(c)) {
            if (scanner->at - start > 2 || !scan_move(scanner, start, number)) return false;
            line_has_move = true;
        } else if (c == '{') {
            if (!scan_comment(scanner)) return false;
        } else if (c == '$') {
            scanner->at++;
            if (!line_has_move || scan_number(scanner, 3) < 0 || !ends_word(peek(scanner))) return false;
        } else if (c == '(') {
            if (!line_has_move || depth == MAX_NESTING || !scan_parenthesis(scanner, OPEN_VARIATION)) return false;
            depth++;
            line_has_move = false;
        } else {
            if (c != ')' || !line_has_move || depth == 0) return false;
            if (!scan_parenthesis(scanner, CLOSE_VARIATION)) return false;
            depth--;
        }
        after_number = is_number;
    }
}

/* Only another game's tags may follow, or the end of the file. */
INLINE bool scan_gap(Scanner *scanner, bool is_final) {
    ScannedGame *game = scanner->game;
    game->end = scanner->at;
    int lines = skip_blanks(scanner);
    game->next_start = scanner->at;
    if (peek(scanner) == END) {
        game->end = scanner->at;
        return is_final;
    }
    Tag tag;
    if (!scan_tag(scanner, &tag)) return false;
    /* Other tags right below the moves may belong to them. */
    return lines > 1 || !memcmp(tag.name, scanner->first_tag, sizeof tag.name) || !strcmp(tag.name, "event");
}

INLINE bool scan_game_as(Text text, size_t at, bool is_final, const char *declined_tags, ScannedGame *game,
                         List *packed) {
    Scanner scanner = {text, at, game, packed, ""};
    *game = (ScannedGame){.first_square = NO_MOVE};
    return scan_tags(&scanner, declined_tags) && scan_movetext(&scanner) && scan_gap(&scanner, is_final);
}

bool scan_game(const Text *text, size_t at, bool is_final, const char *declined_tags, ScannedGame *game,
               List *packed) {
    if (at > text->size) return false;
    size_t size = text->size - at > MAX_GAME_SIZE ? at + MAX_GAME_SIZE : text->size;
    is_final = is_final && size == text->size;
    /* The usual width gets code of its own. */
    return text->width == 1
               ? scan_game_as((Text){text->data, 1, size}, at, is_final, declined_tags, game, packed)
               : scan_game_as((Text){text->data, text->width, size}, at, is_final, declined_tags, game, packed);
}
