// Warnings for notation that is valid in the dialect at hand, but means something else.
#include <string.h>

#include "runtime/algebra/regex/reader.h"
#include "runtime/base/unicode.h"

static int32_t character_at(const RegexReader *reader, const char *place) {
    int32_t code_point = 0;
    if (place < reader->end)
        unicode_decode(place, (size_t)(reader->end - place), &code_point);
    return code_point;
}

static int32_t character_before(const RegexReader *reader, const char *place) {
    while (place > reader->text)
        if ((*--place & 0xC0) != 0x80)
            return character_at(reader, place);
    return 0;
}

static bool is_sign(int32_t character) {
    return character == U'ε' || character == U'λ' || character == U'∅';
}

// Whether a sign that is a letter is part of a word, given its neighbour: of any word for eps, but only of a
// Greek one for Σ.
static bool continues(int32_t sign, int32_t neighbour) {
    return unicode_is_letter(sign) && unicode_is_letter(neighbour) &&
           (sign < 0x80 || (neighbour >= 0x80 && neighbour != sign));
}

static void check_signs(RegexReader *reader, const char *place, const char *const *signs, const char *way_out,
                        bool is_textbook_sign) {
    int32_t first = character_at(reader, place);
    for (; *signs; signs++)
        if (**signs == *place && *place != '[' && strncmp(place, *signs, strlen(*signs)) == 0 &&
            !continues(first, character_at(reader, place + strlen(*signs))))
            regex_warn(reader, place,
                       "%s is read as plain text%s; %s, and a symbol that is meant stands in quotes", *signs,
                       is_textbook_sign ? " without `dialect: \"textbook\"`" : "", way_out);
}

#define SIGNS(...) ((const char *const[]){__VA_ARGS__, NULL})

void regex_check_symbol(RegexReader *reader, const char *place) {
    static const char *const ways_out[SIGN_POWER] = {"a union is written |",
                                                     "a sequence needs no sign",
                                                     "the star is written *",
                                                     "one or more is written +",
                                                     "any symbol is written [ab], or . with `alphabet:`",
                                                     "the empty word is written () or ε",
                                                     "no word is written [] or ∅"};
    if (reader->has_warned || continues(character_at(reader, place), character_before(reader, place)))
        return;
    for (int sign = 0; sign < SIGN_POWER && !reader->is_textbook; sign++)
        check_signs(reader, place, textbook_signs[sign], ways_out[sign], true);
    check_signs(reader, place, SIGNS("∩"), "an intersection is written regex(…) & regex(…)", false);
    check_signs(reader, place, SIGNS("eps", "epsilon", "lambda"), ways_out[SIGN_EMPTY_WORD], false);
    if (!reader->is_textbook)
        return;
    check_signs(reader, place, SIGNS("!"), ways_out[SIGN_EMPTY_WORD], false);
    check_signs(reader, place, SIGNS("φ", "ϕ", "Φ", "ø"), "no word is written ∅", false);
    check_signs(reader, place, SIGNS("U", ","), "a union is written + or ∪", false);
    check_signs(reader, place, SIGNS("~", "∼", "¬"), "a complement is written ~regex(…)", false);
    check_signs(reader, place, SIGNS("@"), "any word is written Σ*", false);
}

void regex_check_empty_word(RegexReader *reader, const char *place) {
    int32_t before = character_before(reader, place);
    int32_t after = character_at(reader, reader->next);
    int length = (int)(reader->next - place);
    if ((unicode_is_letter(before) && !is_sign(before)) || (unicode_is_letter(after) && !is_sign(after)))
        regex_warn(reader, place, "%.*s is read as the empty word; the letter is written \"%.*s\", in quotes",
                   length, place, length, place);
}

// A + between two operands is a union if repeating makes no sense, as in a*+b and a+ε. It is probably one if
// it stands apart or in a group, as in a + b and (a+b), unless the rest is in the usual notation.
void regex_check_plus(RegexReader *reader, const char *place) {
    int32_t before = character_before(reader, place);
    bool is_spaced = unicode_is_space(before);
    bool is_postfix = !is_spaced && unicode_is_space(character_at(reader, reader->next));
    if (strchr("|)*+?{", regex_peek(reader)) || is_postfix)
        reader->is_usual |= before != ')';
    else if (before == '*' || is_sign(before) || is_sign(character_at(reader, reader->next)))
        regex_warn_of_plus(reader, place);
    else if (reader->doubtful_plus == NULL && (is_spaced || reader->open_groups > 0))
        reader->doubtful_plus = place;
}

void regex_warn_of_plus(RegexReader *reader, const char *place) {
    regex_warn(
        reader, place,
        reader->is_textbook
            ? "+ is read as a union, though another sign is used for that too; one or more is written ⁺ or ^+"
            : "+ is read as one or more; for a union write a|b or give `dialect: \"textbook\"`, and write a+ "
              "b if repeating is meant");
}
