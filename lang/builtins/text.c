// Text: printing, converting, joining and splitting.
#include "lang/builtins/format.h"
#include "lang/eval/interpreter.h"
#include "lang/show/show.h"
#include "runtime/base/number_text.h"
#include "runtime/base/system.h"
#include "runtime/base/unicode.h"

static bool append_joined(Context *context, Text *out, const List *items, const String *separator) {
    for (size_t i = 0; i < items->count; i++) {
        text_append(out, i > 0 ? separator->text : "");
        if (!show_value(context, out, items->items[i], SHOW_PRINTED) || !keep_going(context))
            return false;
    }
    return true;
}

static Value builtin_print(Call *call) {
    SCOPED(Text) text = {0};
    if (!append_joined(call->context, &text, call->arguments[0].list, call->arguments[1].string))
        return FAILED;
    text_append_char(&text, '\n');
    return interpreter_print(call->interpreter, &text) ? NIL : FAILED;
}

static Value builtin_join(Call *call) {
    SCOPED(Text) text = {0};
    bool joined = append_joined(call->context, &text, call->arguments[0].list, call->arguments[1].string);
    return joined ? text_value(call->context, &text) : FAILED;
}

static Value builtin_str(Call *call) {
    SCOPED(Text) text = {0};
    bool shown = show_value(call->context, &text, call->arguments[0], SHOW_PRINTED);
    return shown ? text_value(call->context, &text) : FAILED;
}

static Value builtin_format(Call *call) {
    SCOPED(Text) text = {0};
    bool formatted =
        append_formatted(call->context, &text, call->arguments[0].string->text, call->arguments[1].list);
    return formatted ? text_value(call->context, &text) : FAILED;
}

static Value builtin_fraction(Call *call) {
    Number number = value_number(call->arguments[0]);
    if (!number_is_finite(number))
        return FAIL(call->context, "%s is not a fraction", number_brief(number).text);
    SCOPED(Text) text = {0};
    number_append(&text, number, STYLE_FRACTION);
    return text_value(call->context, &text);
}

static Value builtin_number(Call *call) {
    if (is_number(call->arguments[0]))
        return value_copy(call->arguments[0]);
    const String *string = call->arguments[0].string;
    size_t start = unicode_space_length(string->text, string->length);
    size_t length = unicode_token_length(string->text + start, string->length - start);
    size_t end = start + length;
    Number number = {0};
    if (end + unicode_space_length(string->text + end, string->length - end) == string->length &&
        number_parse(string->text + start, length, &number))
        return number_value_taking(call->context, number);
    fail(call->context, "%s is not a number", value_brief(call->arguments[0]).text);
    return HINT(call->context, "numbers are written as 3, -0.4, 1e-6, 1/3 or inf, with a plain - and point");
}

static Value change_case(Call *call, bool to_upper) {
    SCOPED(Text) text = {0};
    const String *string = call->arguments[0].string;
    return unicode_append_in_case(call->context, &text, string->text, string->length, to_upper)
               ? text_value(call->context, &text)
               : FAILED;
}

static Value builtin_lower(Call *call) {
    return change_case(call, false);
}

static Value builtin_upper(Call *call) {
    return change_case(call, true);
}

static Value split_at_spaces(Context *context, const String *string) {
    Value parts = list_value(context);
    size_t start = unicode_space_length(string->text, string->length);
    while (start < string->length && !is_failed(parts)) {
        size_t length = unicode_token_length(string->text + start, string->length - start);
        list_add(context, &parts, string_value_sized(context, string->text + start, length));
        start += length;
        start += unicode_space_length(string->text + start, string->length - start);
    }
    return parts;
}

static Value builtin_split(Call *call) {
    Context *context = call->context;
    const String *string = call->arguments[0].string;
    if (!is_given(call, 1))
        return split_at_spaces(context, string);
    const String *separator = call->arguments[1].string;
    if (separator->length == 0)
        return sequence_list(context, call->arguments[0]);
    Value parts = list_value(context);
    const char *rest = string->text;
    const char *end = rest + string->length;
    for (const char *found = NULL;
         !is_failed(parts) &&
         (found = find_bytes(rest, (size_t)(end - rest), separator->text, separator->length));
         rest = found + separator->length)
        list_add(context, &parts, string_value_sized(context, rest, (size_t)(found - rest)));
    list_add(context, &parts, string_value(context, rest));
    return parts;
}

static Value builtin_characters(Call *call) {
    int32_t ends[2] = {0};
    for (size_t i = 0; i < COUNT_OF(ends); i++)
        unicode_decode(call->arguments[i].string->text, call->arguments[i].string->length, &ends[i]);
    SCOPED(Text) text = {0};
    for (int32_t code_point = ends[0]; code_point <= ends[1]; code_point++)
        unicode_append(&text, code_point);
    return text_value(call->context, &text);
}

static const Builtin builtins[] = {
    {"_characters",
     builtin_characters,
     {{"first", TAKES_STRING}, {"last", TAKES_STRING}},
     "The string of the code points from one to the other, with no surrogates between."},
    {"print",
     builtin_print,
     {{"values", TAKES_ANY | TAKES_MANY}, {"sep", TAKES_STRING, "\" \""}},
     "Writes its arguments on one line. Strings are written bare, and an automaton as a literal that reads "
     "back equal.",
     "print(\"p =\", 1/3)  #=> p = 1/3\n"
     "print(1, [2, \"a\"], sep: \"; \")  #=> 1; [2, \"a\"]"},
    {"format",
     builtin_format,
     {{"pattern", TAKES_STRING}, {"values", TAKES_ANY | TAKES_MANY}},
     "Fills each `{}` of a pattern with the next value, and `{1}` with the value of that position. After a "
     "colon "
     "come, as in Python, a fill and an alignment (`<`, `>`, `^`), `+`, `0`, a width, `,`, a precision and "
     "one of "
     "`f e g % d s`. `{{` and `}}` are braces.",
     "format(\"{} is {:.3f}\", 1/3, 1/3)  #=> \"1/3 is 0.333\"\n"
     "format(\"{:<4}|{:>6.1%}\", \"ab\", 0.25)  #=> \"ab  | 25.0%\""},
    {"str",
     builtin_str,
     {{"x", TAKES_ANY}},
     "The text that `print` would write.",
     "str([0.5, 1/3])  #=> \"[0.5, 1/3]\""},
    {"number",
     builtin_number,
     {{"text", TAKES_STRING | TAKES_NUMBER}},
     "The exact number that a string spells, as a decimal or a fraction.",
     "number(\"1e-2\") + number(\"1/4\")  #=> 0.26"},
    {"fraction",
     builtin_fraction,
     {{"x", TAKES_NUMBER}},
     "A number as the text `n/d`, or `n` if it is whole.",
     "fraction(0.125)  #=> \"1/8\""},
    {"lower",
     builtin_lower,
     {{"text", TAKES_STRING}},
     "The text in lower case.",
     "lower(\"Él ΟΔΟΣ\")  #=> \"él οδος\""},
    {"upper",
     builtin_upper,
     {{"text", TAKES_STRING}},
     "The text in upper case.",
     "upper(\"größe\")  #=> \"GRÖSSE\""},
    {"join",
     builtin_join,
     {{"xs", TAKES_ITEMS}, {"sep", TAKES_STRING, "\"\""}},
     "The items as one string, with a separator between them.",
     "join([\"a\", \"b\", 3], \"-\")  #=> \"a-b-3\""},
    {"split",
     builtin_split,
     {{"text", TAKES_STRING}, {"sep", TAKES_STRING, OPTIONAL}},
     "The parts of a string between separators; with none given, between runs of white space.",
     "split(\"a,,b\", \",\")  #=> [\"a\", \"\", \"b\"]\n"
     "split(\" t  s \")  #=> [\"t\", \"s\"]"},
};

const Topic text_topic = {"Text", SECTION_GENERAL, BUILTINS(builtins)};
