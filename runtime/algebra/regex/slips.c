// Warnings for the notation of textbooks, which is valid here but means something else.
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

void regex_check_symbol(RegexReader *reader, const char *place) {
    static const struct {
        const char *signs[7], *way_out;
    } kinds[] = {{{"∪", "∣", "∨"}, "a union is written |"},
                 {{"∗", "⋆"}, "the star is written *"},
                 {{"⁺"}, "one or more is written +"},
                 {{"·", "⋅", "∘", "◦", "•"}, "a sequence needs no sign"},
                 {{"∩"}, "an intersection is written regex(…) & regex(…)"},
                 {{"Σ", "∑"}, "any symbol is written [ab], or . with `alphabet:`"},
                 {{"ϵ", "𝜀", "Λ", "eps", "epsilon", "lambda"}, "the empty word is written () or ε"},
                 {{"Ø", "⌀"}, "no word is written [] or ∅"}};
    int32_t first = character_at(reader, place);
    if (reader->has_warned || continues(first, character_before(reader, place)))
        return;
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (const char *const *sign = kinds[kind].signs; *sign; sign++)
            if (**sign == *place && strncmp(place, *sign, strlen(*sign)) == 0 &&
                !continues(first, character_at(reader, place + strlen(*sign))))
                regex_warn(reader, place,
                           "%s is read as plain text; %s, and a symbol that is meant stands in quotes", *sign,
                           kinds[kind].way_out);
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
    regex_warn(reader, place,
               "+ is read as one or more; write a|b for a union, or a+ b if repeating is meant");
}
