#include "lang/show/working.h"

#include <stdio.h>
#include <stdlib.h>

#include "lang/show/latex.h"
#include "lang/show/printer.h"
#include "lang/value/collections.h"
#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/latex_text.h"
#include "runtime/model/hmm.h"

// What a lecturer could put on a board.
enum { MAX_SECTIONS = 12, MAX_LINES_IN_SECTION = 48, MAX_TABLE_ROWS = 40, MAX_TABLE_COLUMNS = 12 };
enum { FLOAT_DIGITS = 6, MAX_WEIGHTS_EXAMINED = 1000 };

void working_clear(Working *working) {
    text_clear(&working->plain);
    text_clear(&working->latex);
}

static void append_both(Working *working, const char *plain, const char *latex) {
    text_append(&working->plain, plain);
    text_append(&working->latex, latex);
}

static NumberLook look_of(const Working *working) {
    if (working->is_exact)
        return LOOK_EXACT;
    return working->uses_fractions ? LOOK_FRACTIONS : LOOK_BRIEF;
}

static void replace_sign(Text *text, size_t position, const char *sign) {
    SCOPED(Text) rest = {0};
    text_append(&rest, text->failed ? "" : text->bytes + position + 1);
    text_truncate(text, position);
    text_printf(text, "%s%s", sign, text_string(&rest));
    text->failed |= rest.failed;
}

// A side of an equation that has a rounded number follows ≈ in place of =. Elsewhere the number has its own.
static void mark_rounding(Working *working, bool in_math) {
    if (!in_math || working->plain_sign == 0) {
        append_both(working, "≈", in_math ? "{\\approx}" : "$\\approx$");
    } else if (!working->plain.failed && working->plain.bytes[working->plain_sign] == '=') {
        replace_sign(&working->plain, working->plain_sign, "≈");
        replace_sign(&working->latex, working->latex_sign, "\\approx");
    }
}

static void append_number(Working *working, Number number, bool in_math, bool in_quotient) {
    SCOPED(Text) text = {0};
    if (!number_is_exact(number))
        number_append_rounded(&text, number, FLOAT_DIGITS);
    else if (append_in_look(&text, number, look_of(working)))
        mark_rounding(working, in_math);
    // After an operator, a sign of its own needs brackets.
    const Text *plain = &working->plain;
    bool bracketed = in_math && number_sign(number) < 0 && plain->length >= strlen("≈ ") &&
                     strcmp(plain->bytes + plain->length - 2, "= ") != 0 &&
                     strcmp(plain->bytes + plain->length - strlen("≈ "), "≈ ") != 0;
    bracketed |= in_quotient && strchr(text_string(&text), '/') != NULL;
    append_both(working, bracketed ? "(" : "", bracketed ? "(" : in_math ? "" : "$");
    text_append(&working->plain, text_string(&text));
    latex_append_numeral(&working->latex, text_string(&text), FRACTION_SMALL);
    working->plain.failed |= text.failed;
    append_both(working, bracketed ? ")" : "", bracketed ? ")" : in_math ? "" : "$");
}

static void append_subscript(Working *working, size_t index, bool in_math) {
    enum { SUBSCRIPT_ZERO = 0x2080 };
    char digits[24];
    snprintf(digits, sizeof digits, "%zu", index);
    for (const char *digit = digits; *digit; digit++)
        unicode_append(&working->plain, SUBSCRIPT_ZERO + *digit - '0');
    text_printf(&working->latex, in_math ? "_{%s}" : "$_{%s}$", digits);
}

static void append_name(Working *working, const char *name, bool in_math) {
    append_both(working, name, in_math ? "\\text{" : "");
    latex_append_text(&working->latex, name);
    text_append(&working->latex, in_math ? "}" : "");
}

static const char *latex_of_sign(int32_t sign) {
    static const struct {
        int32_t sign;
        const char *latex;
    } signs[] = {
        {U'α', "\\alpha "}, {U'β', "\\beta "},     {U'δ', "\\delta "}, {U'·', "\\cdot "},
        {U'→', "\\to "},    {U'…', "\\ldots "},    {U'−', "-"},        {U'√', "\\surd "},
        {U'²', "{}^2"},     {U'∅', "\\emptyset "}, {U'≤', "\\le "},    {U'γ', "\\gamma "},
        {U'ξ', "\\xi "},    {U'π', "\\pi "},       {U'∪', "\\cup "},   {U'ε', "\\varepsilon "},
        {'{', "\\{"},       {'}', "\\}"},          {'<', "<"},         {'>', ">"},
        {'|', "|"},         {'&', "\\&"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].sign == sign)
            return signs[i].latex;
    return NULL;
}

// Appends the character or the upright word at the start of the format, and gives its length.
static size_t append_literal(Working *working, const char *format, bool in_math) {
    if (*format == '`') {
        size_t length = strcspn(format + 1, "`");
        text_append_bytes(&working->plain, format + 1, length);
        text_printf(&working->latex, in_math ? "\\text{%.*s}" : "%.*s", (int)length, format + 1);
        return length + 2;
    }
    int32_t character = 0;
    size_t length = unicode_decode(format, strlen(format), &character);
    if (character == ' ' && working->plain.length > 0 &&
        working->plain.bytes[working->plain.length - 1] == '\n')
        text_append(&working->latex, "\\hangindent=5em\\qquad");
    if (in_math && character == '=') {
        working->plain_sign = working->plain.length;
        working->latex_sign = working->latex.length;
    }
    text_append_bytes(&working->plain, format, length);
    char alone[8];
    snprintf(alone, sizeof alone, "%.*s", (int)length, format);
    if (latex_of_sign(character))
        text_printf(&working->latex, in_math ? "%s" : "$%s$", latex_of_sign(character));
    else if (length > 1 || (!in_math && strchr("_#$%^~\\\"", character)))
        latex_append_text(&working->latex, alone);
    else
        text_append_bytes(&working->latex, format, length);
    text_append(&working->latex, in_math && character == ',' ? "\\allowbreak " : "");
    return length;
}

void working_write(Working *working, bool in_math, bool is_last, const char *format, ...) {
    // An equation is a paragraph with a formula in it, which unlike a display can break at the margin.
    if (in_math && !working->in_equation) {
        append_both(working, "  ", "\\hangindent=5em\\qquad$");
        working->plain_sign = 0;
    }
    working->in_equation = in_math && !is_last;
    va_list arguments;
    va_start(arguments, format);
    while (*format) {
        if (*format != '%') {
            format += append_literal(working, format, in_math);
            continue;
        }
        if (format[1] == 's')
            append_name(working, va_arg(arguments, const char *), in_math);
        else if (format[1] == 'i')
            append_subscript(working, va_arg(arguments, size_t), in_math);
        else if (format[1] == 'z')
            append_number(working, number_integer((int64_t)va_arg(arguments, size_t)), in_math, false);
        else
            append_number(working, va_arg(arguments, Number), in_math, format[1] == 'q');
        format += 2;
    }
    va_end(arguments);
    if (is_last)
        append_both(working, "\n", in_math ? "$\n\n" : "\n\n");
}

static void write_value(Working *working, bool in_math, const char *format, Value value) {
    if (value.type == VALUE_LIST)
        working_write_phrase(working, in_math, value.list->items, value.list->count);
    else if (is_number(value))
        working_write(working, in_math, false, format, value_number(value));
    else if (!is_nil(value))
        append_name(working, is_text(value) ? value.string->text : value_brief(value).text, in_math);
}

void working_write_phrase(Working *working, bool in_math, const Value *phrase, size_t count) {
    working_write(working, in_math, false, "");
    size_t next = 1;
    for (const char *pattern = count > 0 && is_text(*phrase) ? phrase->string->text : ""; *pattern;) {
        size_t hole = next == count                                                        ? 0
                      : strncmp(pattern, "{}", 2) == 0                                     ? 2
                      : strncmp(pattern, "_{}", 3) == 0 || strncmp(pattern, "{/}", 3) == 0 ? 3
                                                                                           : 0;
        if (hole > 0 && *pattern == '_')
            append_subscript(working, (size_t)phrase[next++].integer, in_math);
        else if (hole > 0)
            write_value(working, in_math, hole == 2 ? "%n" : "%q", phrase[next++]);
        pattern += hole > 0 ? hole : append_literal(working, pattern, in_math);
    }
}

static bool has_fraction(Working *working, const Weights *weights, size_t count) {
    SCOPED(Text) text = {0};
    for (size_t i = 0; weights->numbers && i < count && i < MAX_WEIGHTS_EXAMINED; i++)
        number_append(&text, weights->numbers[i], STYLE_SHOWN);
    working->plain.failed |= text.failed;
    return strchr(text_string(&text), '/') != NULL;
}

static bool needs_fractions(Working *working, const Machine *model) {
    const Automaton *automaton = as_automaton(model);
    const Hmm *hmm = as_hmm(model);
    if (hmm)
        return needs_fractions(working, &hmm->transitions->machine) ||
               needs_fractions(working, &hmm->emissions->machine);
    return automaton == NULL || has_fraction(working, &automaton->weights, automaton->arc_count) ||
           has_fraction(working, &automaton->start_weights, automaton->start_count) ||
           has_fraction(working, &automaton->final_weights, automaton->state_count);
}

bool working_section(Working *working, const Machine *model) {
    working_resume(working);
    working->section_count++;
    if (working_is_full(working))
        return false;
    if (working->section_count > 1)
        append_both(working, "\n", "\\medskip\n");
    working->uses_fractions = model == NULL || needs_fractions(working, model);
    if (model && model->with_epsilon)
        say(working,
            "The ε-transitions are summed out first, so the arcs below are those of remove_epsilon.");
    return true;
}

bool working_is_full(const Working *working) {
    return !working->shows_all && working->section_count > MAX_SECTIONS;
}

size_t working_shown(Working *working, size_t count, size_t usual) {
    working->is_cut |= count > usual && !working->shows_all;
    return count > usual && !working->shows_all ? usual : count;
}

bool working_has_room(Working *working) {
    if (working_is_full(working))
        return false;
    size_t lines = ++working->lines_in_section;
    bool has_room = working_shown(working, lines, MAX_LINES_IN_SECTION) == lines;
    working->left_out += !has_room;
    return has_room;
}

void working_resume(Working *working) {
    if (working->left_out > 0)
        say(working,
            working->left_out == 1 ? "  … %z more step is left out." : "  … %z more steps are left out.",
            working->left_out);
    working->lines_in_section = working->left_out = 0;
}

void working_end_sections(Working *working) {
    working_resume(working);
    if (working_is_full(working))
        say(working, "… %z more parts are left out.", working->section_count - MAX_SECTIONS);
    if (working->is_cut || working_is_full(working))
        say(working, "To see what is left out, write explain(…, all: true).");
    working->is_cut = false;
}

// The corner of a table that a board has room for, with its floats rounded.
static Value board_table(Context *context, const Table *table, size_t height, size_t width) {
    SCOPED(Names) *columns = names_create(context);
    for (uint32_t column = 0; columns && column < width; column++)
        names_add_unique(context, columns, names_text(table->columns, column));
    Value corner = context_failed(context) ? FAILED : table_value(context, table->rows, height, columns);
    for (size_t i = 0; i < height * width && !is_failed(corner); i++) {
        Value cell = table_cell(table, i / width, i % width);
        char digits[32];
        if (cell.type == VALUE_FLOAT && snprintf(digits, sizeof digits, "%.*g", FLOAT_DIGITS, cell.real) > 0)
            cell.real = strtod(digits, NULL);
        table_put(context, &corner, i / width, i % width, value_copy(cell));
    }
    if (!is_failed(corner))
        corner.table->first_position = table->first_position;
    return corner;
}

void say_table_value(Working *working, const Table *whole) {
    Context spare = context_default();
    SCOPED(Value) shown = table_as_shown(&spare, whole);
    const Table *table = is_failed(shown) ? whole : shown.table;
    size_t height = working_shown(working, table->row_count, MAX_TABLE_ROWS);
    size_t width = working_shown(working, table_column_count(table), MAX_TABLE_COLUMNS);
    SCOPED(Value) corner = board_table(&spare, table, height, width);
    NumberLook look = working->is_exact || is_failed(corner) ? LOOK_EXACT : table_look(corner.table);
    text_append(&working->latex, "\\begin{center}");
    working->plain.failed |=
        context_failed(&spare) ||
        !print_table(&(Printer){&spare, &working->plain, false, SIZE_MAX, look, .hides_nil = true},
                     corner.table, "  ") ||
        !append_latex(&spare, &working->latex, corner, look);
    append_both(working, "\n", "\\end{center}\n");
    if (height < table->row_count)
        say(working, "  … %z of the %z rows are shown.", height, table->row_count);
    if (width < table_column_count(table))
        say(working, "  … %z of the %z columns are shown.", width, table_column_count(table));
}

void say_table(Working *working, const Names *rows, const Names *columns, const Number *cells) {
    Context spare = context_default();
    SCOPED(Value) table = numbers_table(&spare, rows, names_count(rows), columns, cells);
    working->plain.failed |= is_failed(table);
    if (!is_failed(table))
        say_table_value(working, table.table);
}

static void show_working(Text *out, const void *data) {
    text_append(out, ((const Working *)data)->plain.bytes);
}

static void free_working(void *data) {
    working_clear(data);
}

static const ObjectType working_type = {"working", show_working, .free = free_working};

static bool say_result(Context *context, Working *working, Value result) {
    SCOPED(Text) text = {0};
    if (result.type == VALUE_TABLE) {
        say(working, "Result:");
        say_table_value(working, result.table);
    } else if (is_number(result) && result.type != VALUE_FLOAT) {
        bool is_rounded =
            append_in_look(&text, value_number(result), working->is_exact ? LOOK_EXACT : LOOK_READABLE);
        text_printf(&working->plain, "Result: %s%s\n", is_rounded ? "≈" : "", text_string(&text));
        text_append(&working->latex, "Result: ");
        append_latex(context, &working->latex, result, working->is_exact ? LOOK_EXACT : LOOK_READABLE);
    } else if (show_value(context, &text, result, working->is_exact ? SHOW_ECHOED : SHOW_READABLE)) {
        // A page has no room for the text of a machine, so LaTeX gets only a summary.
        text_printf(&working->plain, "Result: %s\n", text_string(&text));
        text_append(&working->latex, "Result: ");
        latex_append_text(&working->latex,
                          strchr(text_string(&text), '\n') ? value_brief(result).text : text_string(&text));
    }
    return text_check(context, &text) && !context_failed(context);
}

Value working_value(Context *context, Working *working, Value result) {
    if (!is_failed(result) && !say_result(context, working, result))
        return FAILED;
    if (working->is_cut)
        say(working, "To see all of the result, write explain(…, all: true).");
    text_truncate(&working->plain, working->plain.length > 0 ? working->plain.length - 1 : 0);
    SCOPED(Text) body = working->latex;
    working->latex = (Text){.failed = body.failed};
    text_printf(&working->latex, "{\\raggedright\\lineskip=3pt\\lineskiplimit=3pt\n%s\\par}",
                text_string(&body));
    if (!keep_going(context) || !text_check(context, &working->plain) ||
        !text_check(context, &working->latex))
        return FAILED;
    Working finished = *working;
    *working = (Working){0};
    return object_value(context, &working_type, &finished, sizeof finished);
}

const char *working_latex(Value value) {
    const Working *working = object_data(value, &working_type);
    return working ? working->latex.bytes : NULL;
}
