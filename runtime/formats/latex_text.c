#include "runtime/formats/latex_text.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/unicode.h"

// A longer word, such as a strand of DNA, may be broken between lines.
enum { SUBSCRIPT_ZERO = 0x2080, MAX_UNBROKEN = 30 };

// Brackets and stars are in braces because a \\ before them would take them as its own. The double quote is
// taken from the typewriter font, where every encoding has it and babel leaves it alone.
static const char *const ascii_commands[128] = {
    ['#'] = "\\#",
    ['$'] = "\\$",
    ['%'] = "\\%",
    ['&'] = "\\&",
    ['_'] = "\\_",
    ['{'] = "\\{",
    ['}'] = "\\}",
    ['['] = "{[}",
    [']'] = "{]}",
    ['*'] = "{*}",
    ['\\'] = "\\textbackslash{}",
    ['^'] = "\\textasciicircum{}",
    ['~'] = "\\textasciitilde{}",
    ['<'] = "\\textless{}",
    ['>'] = "\\textgreater{}",
    ['|'] = "\\textbar{}",
    ['\''] = "\\textquotesingle{}",
    ['`'] = "\\textasciigrave{}",
    ['"'] = "\\texttt{\\char34}",
    ['\t'] = "\\textbackslash{}t",
    ['\n'] = "\\\\",
};

static const struct {
    int32_t code_point;
    const char *command;
} math_commands[] = {
    {U'α', "alpha"},     {U'β', "beta"},       {U'γ', "gamma"},  {U'δ', "delta"},    {U'ε', "varepsilon"},
    {U'ζ', "zeta"},      {U'η', "eta"},        {U'θ', "theta"},  {U'ι', "iota"},     {U'κ', "kappa"},
    {U'λ', "lambda"},    {U'μ', "mu"},         {U'ν', "nu"},     {U'ξ', "xi"},       {U'π', "pi"},
    {U'ρ', "rho"},       {U'σ', "sigma"},      {U'τ', "tau"},    {U'υ', "upsilon"},  {U'φ', "varphi"},
    {U'χ', "chi"},       {U'ψ', "psi"},        {U'ω', "omega"},  {U'Γ', "Gamma"},    {U'Δ', "Delta"},
    {U'Θ', "Theta"},     {U'Λ', "Lambda"},     {U'Ξ', "Xi"},     {U'Π', "Pi"},       {U'Σ', "Sigma"},
    {U'Φ', "Phi"},       {U'Ψ', "Psi"},        {U'Ω', "Omega"},  {U'≤', "leq"},      {U'≥', "geq"},
    {U'≠', "neq"},       {U'≈', "approx"},     {U'∞', "infty"},  {U'∅', "emptyset"}, {U'∈', "in"},
    {U'∩', "cap"},       {U'∪', "cup"},        {U'⊗', "otimes"}, {U'⊆', "subseteq"}, {U'√', "surd"},
    {U'←', "leftarrow"}, {U'→', "rightarrow"}, {U'⊥', "bot"},    {U'⊤', "top"},      {U'∑', "sum"},
};

static const char *math_command(int32_t code_point) {
    for (size_t i = 0; i < COUNT_OF(math_commands); i++)
        if (math_commands[i].code_point == code_point)
            return math_commands[i].command;
    return NULL;
}

// A letter beyond ASCII, or a combining mark. Beside one, a Greek letter is part of a word and no variable.
static bool is_foreign_letter(int32_t code_point) {
    return code_point >= 128 &&
           (unicode_is_letter(code_point) || (code_point >= 0x300 && code_point < 0x370));
}

// 0 stands for the start of the text before, and for its end after.
static void append_character(Text *out, int32_t before, int32_t character, int32_t after) {
    bool in_word = is_foreign_letter(character) && (is_foreign_letter(before) || is_foreign_letter(after));
    if (character < 128 && ascii_commands[character])
        text_append(out, ascii_commands[character]);
    else if (character < ' ' || (character >= 0x7f && character < 0xa0))
        text_printf(out, "\\textbackslash{}u\\{%x\\}", (unsigned)character);
    else if (character == ' ' && (before <= ' ' || after < ' '))
        text_append(out, "\\ {}");
    else if ((character == '-' || character == ',') && after == character)
        text_printf(out, "%c\\kern0pt", (char)character); // Two in a row would make one dash or quote.
    else if (character >= SUBSCRIPT_ZERO && character <= SUBSCRIPT_ZERO + 9)
        text_printf(out, "\\textsubscript{%d}", character - SUBSCRIPT_ZERO);
    else if (character == U'−')
        text_append(out, "\\ensuremath{-}");
    else if (character >= 128 && !in_word && math_command(character))
        text_printf(out, "\\ensuremath{\\%s}", math_command(character));
    else
        unicode_append(out, character);
}

void latex_append_text(Text *out, const char *text) {
    const char *end = text + strlen(text);
    bool has_lines = strchr(text, '\n') != NULL;
    text_append(out, has_lines ? "{\\shortstack[l]{" : "");
    int32_t before = 0;
    size_t unbroken = 0;
    while (text < end && !out->failed) {
        out->failed = alarm_current() >= ALARM_TIMEOUT;
        int32_t character = 0;
        int32_t after = 0;
        text += unicode_decode(text, (size_t)(end - text), &character);
        if (text < end)
            unicode_decode(text, (size_t)(end - text), &after);
        append_character(out, before, character, after);
        before = character;
        unbroken = character == ' ' ? 0 : unbroken + 1;
        if (unbroken >= MAX_UNBROKEN && after > ' ' && after < 128) {
            text_append(out, "\\allowbreak{}");
            unbroken = 0;
        }
    }
    text_append(out, has_lines ? "}}" : "");
}

void latex_append_numeral(Text *out, const char *numeral, FractionSize size) {
    if (*numeral == '-')
        text_append_char(out, *numeral++);
    int head = (int)strcspn(numeral, "/e");
    if (strcmp(numeral, "inf") == 0) {
        text_append(out, "\\infty");
    } else if (numeral[head] == '/') {
        text_printf(out, "\\%s{%.*s}{%s}", size == FRACTION_SMALL ? "tfrac" : "frac", head, numeral,
                    numeral + head + 1);
    } else if (numeral[head] == 'e') {
        if (head != 1 || *numeral != '1')
            text_printf(out, "%.*s \\times ", head, numeral);
        text_printf(out, "10^{%lld}", strtoll(numeral + head + 1, NULL, 10));
    } else {
        text_append(out, numeral);
    }
}
