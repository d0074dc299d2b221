/* The scanner. What it takes is a small part of pdn/_model/grammar.py. */
#include "pdn.h"

#include <string.h>

#define MAX_TAGS 64
#define LONGEST_NAME 30
#define LONGEST_KNOWN_VALUE 400
#define LONGEST_GAP 64
#define END 0x110000 /* past every character */

typedef struct {
    Text text;
    size_t at;
    Outline *outline;
    List *words;
} Scan;

INLINE uint32_t char_at(const Scan *scan, size_t at) {
    if (at >= scan->text.size) return END;
    if (scan->text.width == 1) return ((const uint8_t *)scan->text.data)[at];
    if (scan->text.width == 2) return ((const uint16_t *)scan->text.data)[at];
    return ((const uint32_t *)scan->text.data)[at];
}

INLINE uint32_t peek(const Scan *scan) { return char_at(scan, scan->at); }
INLINE bool take(Scan *scan, uint32_t wanted) { return peek(scan) == wanted && ++scan->at; }

INLINE bool is_blank(uint32_t c) { return c == ' ' || c == '\n' || c == '\t'; }
INLINE bool is_digit(uint32_t c) { return c - '0' < 10; }
INLINE bool is_file(uint32_t c) { return c - 'a' < FILES; }
INLINE bool is_letter(uint32_t c) { return (c | 32) - 'a' < 26; }
INLINE bool is_sign(uint32_t c) { return c == '-' || c == 'x' || c == ':'; }
/* A surrogate marks bytes that could not be decoded. */
INLINE bool is_text(uint32_t c) { return c != END && c - 0xd800 >= 0x800; }
INLINE bool ends_word(uint32_t c) { return is_blank(c) || c == '{' || c == ')'; }

/* Returns the line breaks that were passed. */
INLINE int skip_blanks(Scan *scan) {
    int lines = 0;
    for (uint32_t c; is_blank(c = peek(scan)); scan->at++) lines += c == '\n' && lines < 2;
    return lines;
}

/* At most `most` digits, and -1 for none. */
INLINE int take_number(Scan *scan, int most) {
    int number = is_digit(peek(scan)) ? 0 : -1;
    for (; most-- && is_digit(peek(scan)); scan->at++) number = 10 * number + (int)peek(scan) - '0';
    return number;
}

typedef struct {
    char name[LONGEST_NAME + 2]; /* in lower case */
    Span value;
} Tag;

INLINE bool take_tag(Scan *scan, Tag *tag) {
    memset(tag->name, 0, sizeof tag->name);
    if (!take(scan, '[') || !is_letter(peek(scan))) return false;
    size_t size = 0;
    for (uint32_t c; is_letter(c = peek(scan)) || is_digit(c) || c == '_'; scan->at++) {
        if (size == LONGEST_NAME) return false;
        tag->name[size++] = (char)(is_letter(c) ? c | 32 : c);
    }
    for (size = 0; size < LONGEST_GAP && take(scan, ' ');) size++;
    if (!size || !take(scan, '"')) return false;
    tag->value.start = scan->at;
    for (uint32_t c; (c = peek(scan)) != '"'; scan->at++)
        if (c == '\\' || c == '\n' || !is_text(c)) return false;
    tag->value.end = scan->at++;
    return take(scan, ']');
}

INLINE bool take_tags(Scan *scan) {
    static const char KNOWN[KNOWN_TAGS][LONGEST_NAME + 2] = {
        "gametype", "variant", "houserules", "fen", "result", "date", "plycount"};
    Tag tags[MAX_TAGS];
    int count = 0;
    for (; peek(scan) == '['; count++, skip_blanks(scan)) {
        Tag *tag = &tags[count];
        if (count == MAX_TAGS || !take_tag(scan, tag)) return false;
        for (int i = 0; i < count; i++)
            if (!memcmp(tags[i].name, tag->name, sizeof tag->name)) return false;
        for (int i = 0; i < KNOWN_TAGS; i++) {
            if (memcmp(KNOWN[i], tag->name, sizeof tag->name)) continue;
            if (tag->value.end - tag->value.start > LONGEST_KNOWN_VALUE) return false;
            scan->outline->values[i] = tag->value;
        }
        scan->outline->tags_end = scan->at;
    }
    return count > 0;
}

/* One that could not be the start of a game with its own brace missing. */
INLINE bool take_comment(Scan *scan) {
    bool line_is_blank = false;
    for (uint32_t c; (c = char_at(scan, ++scan->at)) != '}';) {
        if (c == '{' || !is_text(c) || (c == '%' && line_is_blank)) return false;
        if (c == '[' && char_at(scan, scan->at + 1) != '%') return false;
        line_is_blank = c == '\n' || (line_is_blank && (c <= ' ' || c > '~'));
    }
    return ++scan->at;
}

INLINE bool take_word(Scan *scan, const char *word) {
    size_t size = 0;
    for (; word[size]; size++)
        if (char_at(scan, scan->at + size) != (uint8_t)word[size]) return false;
    uint32_t next = char_at(scan, scan->at + size);
    return (is_blank(next) || next == END) && (scan->at += size);
}

INLINE bool take_terminator(Scan *scan) {
    static const char *const WORDS[] = {"*",   "1-0", "0-1", "1/2-1/2", "2-0", "0-2",
                                        "1-1", "0-0", "1:0", "0:1",     "1/2:1/2"};
    scan->outline->terminator.start = scan->at;
    for (size_t i = 0; i < sizeof WORDS / sizeof *WORDS; i++) {
        if (!take_word(scan, WORDS[i])) continue;
        scan->outline->terminator.end = scan->at;
        return true;
    }
    return false;
}

/* `first` has been taken. Returns the number of squares, or 0. */
INLINE int take_numbered_squares(Scan *scan, int first, uint8_t *move) {
    int count = 1;
    bool spaced = false;
    for (move[1] = (uint8_t)first; is_sign(peek(scan)); count++) {
        if (peek(scan) != '-') move[0] = HAS_CAPTURE_SIGN;
        scan->at++;
        if (spaced || ((spaced = take(scan, ' ')) && count > 1)) return 0; /* as in 1- 6 */
        int square = take_number(scan, 2);
        if (square < 1 || count == MAX_PLAIN_SQUARES) return 0;
        move[1 + count] = (uint8_t)square;
    }
    if (count < 2 || first < 1 || first >= FIRST_LETTERED) return 0;
    for (int i = 1; i <= count; i++)
        if (move[i] > scan->outline->largest) scan->outline->largest = move[i];
    return first <= 2 && move[2] <= 2 ? 0 : count; /* that may be a result */
}

INLINE int take_lettered_squares(Scan *scan, uint8_t *move) {
    for (int count = 0;;) {
        if (!is_file(peek(scan)) || count == MAX_PLAIN_SQUARES) return 0;
        int file = (int)char_at(scan, scan->at++) - 'a', row = take_number(scan, 2);
        if (row == 0 || row > FILES || (row < 0 && count) || char_at(scan, scan->at - 2) == '0')
            return 0;
        move[++count] = (uint8_t)(row < 0 ? FIRST_FILE + file : FIRST_LETTERED + file * FILES + row - 1);
        if (is_sign(peek(scan))) {
            if (char_at(scan, scan->at++) != '-') move[0] = HAS_CAPTURE_SIGN;
        } else if (!is_file(peek(scan))) {
            return count < 2 ? 0 : count;
        }
    }
}

/* Takes a move and any strength mark. `number` is its first square if that has been taken. */
INLINE bool take_move(Scan *scan, size_t start, int number) {
    if (!reserve(scan->words, 1 + MAX_PLAIN_SQUARES, 1)) return false;
    uint8_t *move = (uint8_t *)scan->words->items + scan->words->size;
    move[0] = 0;
    int count = number < 0 ? take_lettered_squares(scan, move)
                           : take_numbered_squares(scan, number, move);
    if (!count) return false;
    move[0] |= (uint8_t)count;
    if (!scan->words->size) {
        scan->outline->first_move = start;
        scan->outline->opening = number < 0 ? LETTERED : number;
    }
    scan->words->size += 1 + (size_t)count;
    while (take(scan, '!') || take(scan, '?')) continue;
    return ends_word(peek(scan));
}

INLINE bool add_word(Scan *scan, uint8_t word) {
    if (!reserve(scan->words, 1, 1)) return false;
    ((uint8_t *)scan->words->items)[scan->words->size++] = word;
    return ++scan->at;
}

INLINE bool take_movetext(Scan *scan) {
    int depth = 0;
    bool line_has_move = false, after_number = false;
    for (;;) {
        skip_blanks(scan);
        size_t start = scan->at;
        uint32_t c = peek(scan);
        bool stands_apart = is_blank(char_at(scan, start - 1));
        bool may_end = c == '*' || (c - '0' < 3 && !is_digit(char_at(scan, start + 1)) &&
                                    char_at(scan, start + 1) != '.');
        if (may_end && take_terminator(scan)) return !depth && stands_apart;

        int number = take_number(scan, 3);
        bool is_number = number >= 0 && take(scan, '.');
        if (is_number) {
            /* Another move 1 may begin another game. */
            if (after_number || (number == 1 && line_has_move && peek(scan) != '.')) return false;
            while (take(scan, '.')) continue;
        } else if (number >= 0 || is_file(c)) {
            if (scan->at - start > 2 || !take_move(scan, start, number)) return false;
            line_has_move = true;
        } else if (c == '{') {
            if (!take_comment(scan)) return false;
        } else if (c == '$') {
            scan->at++;
            if (!line_has_move || take_number(scan, 3) < 0 || !ends_word(peek(scan))) return false;
        } else if (c == '(') {
            if (!line_has_move || ++depth > MAX_PLAIN_NESTING || !add_word(scan, OPEN_VARIATION))
                return false;
            line_has_move = false;
        } else if (c != ')' || !line_has_move || --depth < 0 || !add_word(scan, CLOSE_VARIATION)) {
            return false;
        }
        after_number = is_number;
    }
}

/* Only another game's tags may follow, or the end of the file. */
INLINE bool take_gap(Scan *scan, bool is_final) {
    Outline *outline = scan->outline;
    outline->end = scan->at;
    int lines = skip_blanks(scan);
    outline->following = scan->at;
    if (peek(scan) == END) {
        outline->end = scan->at;
        return is_final;
    }
    Tag tag;
    if (!take_tag(scan, &tag)) return false;
    /* A lone tag right below the moves may belong to them. */
    int more_lines = skip_blanks(scan);
    return lines > 1 || (peek(scan) != END && peek(scan) <= '~' && peek(scan) > ' ' &&
                         (more_lines < 2 || peek(scan) != '['));
}

INLINE bool outline_as(Text text, size_t at, bool is_final, Outline *outline, List *words) {
    Scan scan = {text, at, outline, words};
    *outline = (Outline){.opening = NO_MOVE};
    return take_tags(&scan) && take_movetext(&scan) && take_gap(&scan, is_final);
}

bool outline_game(const Text *text, size_t at, bool is_final, Outline *outline, List *words) {
    if (at > text->size) return false;
    size_t size = text->size - at > MAX_PLAIN_SIZE ? at + MAX_PLAIN_SIZE : text->size;
    is_final = is_final && size == text->size;
    /* The usual width gets code of its own. */
    return text->width == 1
               ? outline_as((Text){text->data, 1, size}, at, is_final, outline, words)
               : outline_as((Text){text->data, text->width, size}, at, is_final, outline, words);
}
