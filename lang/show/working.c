#include "lang/show/working.h"

#include <stdio.h>

#include "lang/show/show.h"
#include "runtime/base/number_text.h"
#include "runtime/base/unicode.h"
#include "runtime/formats/latex_text.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"

// What a lecturer could put on a board. A longer exact number is shown as a float.
enum { MAX_SECTIONS = 12, MAX_LINES_IN_SECTION = 48, MAX_TABLE_ROWS = 12, MAX_TABLE_COLUMNS = 10 };
enum { FLOAT_DIGITS = 6, MAX_EXACT_BITS = 160, MAX_WEIGHTS_EXAMINED = 1000 };

void working_clear(Working *working) {
    text_clear(&working->plain);
    text_clear(&working->latex);
}

static void append_both(Working *working, const char *plain, const char *latex) {
    text_append(&working->plain, plain);
    text_append(&working->latex, latex);
}

static void append_plain_number(Text *text, const Working *working, Number number) {
    if (number_is_exact(number) && number_bits(number) <= MAX_EXACT_BITS)
        number_append(text, number, working->uses_fractions ? STYLE_FRACTION : STYLE_SHOWN);
    else if (number_is_double(number_to_float(number)))
        text_printf(text, "%.*g", FLOAT_DIGITS, number_to_double(number));
    else
        number_append(text, number_to_float(number), STYLE_SHOWN);
}

static void append_number(Working *working, Number number, bool in_math, bool in_quotient) {
    SCOPED(Text) text = {0};
    append_plain_number(&text, working, number);
    // After an operator, a sign of its own needs brackets.
    const Text *plain = &working->plain;
    bool bracketed = in_math && number_sign(number) < 0 && plain->length >= 2 &&
                     strcmp(plain->bytes + plain->length - 2, "= ") != 0;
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
        {U'α', "\\alpha "}, {U'β', "\\beta "}, {U'δ', "\\delta "}, {U'·', "\\cdot "}, {U'→', "\\to "},
        {U'…', "\\ldots "}, {U'−', "-"},       {U'√', "\\surd "},  {U'²', "{}^2"},    {U'∅', "\\emptyset "},
        {U'≤', "\\le "},    {'{', "\\{"},      {'}', "\\}"},       {'<', "<"},        {'>', ">"},
        {'|', "|"},         {'&', "\\&"},
    };
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (signs[i].sign == sign)
            return signs[i].latex;
    return NULL;
}

// Appends the character or the upright word at the start of the format, and gives its length.
static size_t append_literal(Working *working, const char *format, bool in_math) {
    if (in_math && *format == '`') {
        size_t length = strcspn(format + 1, "`");
        text_append_bytes(&working->plain, format + 1, length);
        text_printf(&working->latex, "\\text{%.*s}", (int)length, format + 1);
        return length + 2;
    }
    int32_t character = 0;
    size_t length = unicode_decode(format, strlen(format), &character);
    text_append_bytes(&working->plain, format, length);
    if (in_math && character == '=' && !working->is_aligned) {
        working->is_aligned = true;
        text_append_char(&working->latex, '&');
    }
    if (latex_of_sign(character))
        text_printf(&working->latex, in_math ? "%s" : "$%s$", latex_of_sign(character));
    else
        text_append_bytes(&working->latex, format, length);
    return length;
}

static void close_equations(Working *working) {
    text_append(&working->latex, working->in_equations ? "\n\\end{align*}\n" : "");
    working->in_equations = false;
}

static void start_equation(Working *working) {
    Text *latex = &working->latex;
    // A blank line before a display would leave an empty paragraph above it.
    if (!working->in_equations && latex->length > 1 && latex->bytes[latex->length - 2] == '\n')
        text_truncate(latex, latex->length - 1);
    append_both(working, "  ", working->in_equations ? " \\\\\n" : "\\begin{align*}\n");
    working->in_equations = true;
    working->is_aligned = false;
}

void working_write(Working *working, bool in_math, bool is_last, const char *format, ...) {
    if (!in_math)
        close_equations(working);
    else if (!working->in_equation)
        start_equation(working);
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
        append_both(working, "\n", in_math ? "" : "\n\n");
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
    if (++working->section_count > MAX_SECTIONS)
        return false;
    close_equations(working);
    if (working->section_count > 1)
        append_both(working, "\n", "\\medskip\n");
    working->uses_fractions = model == NULL || needs_fractions(working, model);
    if (model && model->with_epsilon)
        say(working,
            "The ε-transitions are summed out first, so the arcs below are those of remove_epsilon.");
    return true;
}

bool working_has_room(Working *working) {
    bool has_room =
        working->section_count <= MAX_SECTIONS && working->lines_in_section++ < MAX_LINES_IN_SECTION;
    working->left_out += !has_room && working->section_count <= MAX_SECTIONS;
    return has_room;
}

void working_resume(Working *working) {
    if (working->left_out > 0)
        say(working,
            working->left_out == 1 ? "  … %z more step is left out." : "  … %z more steps are left out.",
            working->left_out);
    working->lines_in_section = working->left_out = 0;
}

static void append_cell(Working *working, const char *name, const Number *number, size_t width, bool first) {
    size_t start = working->plain.length;
    append_both(working, "  ", first ? "" : " & ");
    text_append(&working->latex, "{");
    if (number)
        append_number(working, *number, false, false);
    else
        append_name(working, name, false);
    text_append(&working->latex, "}");
    size_t used = working->plain.failed
                      ? width
                      : unicode_width(working->plain.bytes + start, working->plain.length - start);
    text_append_repeated(&working->plain, ' ', used < width ? width - used : 0);
}

static size_t column_width(Working *working, const Names *rows, const Names *columns, const Number *cells,
                           size_t column) {
    size_t width = column == 0 ? 0
                               : unicode_width(names_text(columns, (uint32_t)column - 1),
                                               names_length(columns, (uint32_t)column - 1));
    for (uint32_t row = 0; row < names_count(rows) && row < MAX_TABLE_ROWS; row++) {
        SCOPED(Text) text = {0};
        if (column == 0)
            text_append(&text, names_text(rows, row));
        else
            append_plain_number(&text, working, cells[(size_t)row * names_count(columns) + column - 1]);
        working->plain.failed |= text.failed;
        size_t own = unicode_width(text_string(&text), text.length);
        width = own > width ? own : width;
    }
    return width + 2;
}

void say_table(Working *working, const Names *rows, const Names *columns, const Number *cells) {
    uint32_t height = names_count(rows) < MAX_TABLE_ROWS ? names_count(rows) : MAX_TABLE_ROWS;
    uint32_t width = names_count(columns) < MAX_TABLE_COLUMNS ? names_count(columns) : MAX_TABLE_COLUMNS;
    size_t widths[MAX_TABLE_COLUMNS + 1] = {0};
    for (size_t column = 0; column < width; column++)
        widths[column] = column_width(working, rows, columns, cells, column);
    close_equations(working);
    text_printf(&working->latex, "\\begin{center}\\begin{tabular}{l|*{%u}{c}}\n", width);
    append_cell(working, "", NULL, widths[0], true);
    for (uint32_t column = 0; column < width; column++)
        append_cell(working, names_text(columns, column), NULL, widths[column + 1], false);
    append_both(working, "\n", " \\\\ \\hline\n");
    for (uint32_t row = 0; row < height; row++) {
        append_cell(working, names_text(rows, row), NULL, widths[0], true);
        for (uint32_t column = 0; column < width; column++)
            append_cell(working, NULL, &cells[(size_t)row * names_count(columns) + column],
                        widths[column + 1], false);
        append_both(working, "\n", " \\\\\n");
    }
    text_append(&working->latex, "\\end{tabular}\\end{center}\n");
    if (height < names_count(rows) || width < names_count(columns))
        say(working, "  … %z rows and %z columns are left out.", (size_t)names_count(rows) - height,
            (size_t)names_count(columns) - width);
}

static void show_working(Text *out, const void *data) {
    text_append(out, ((const Working *)data)->plain.bytes);
}

static void free_working(void *data) {
    working_clear(data);
}

static const ObjectType working_type = {"working", show_working, .free = free_working};

Value working_value(Context *context, Working *working, Value result) {
    working_resume(working);
    if (working->section_count > MAX_SECTIONS)
        say(working, "… %z more parts are left out.", working->section_count - MAX_SECTIONS);
    // A page has other ways to show a table or an automaton, so LaTeX gets only a summary of them.
    size_t start = working->plain.length;
    working->uses_fractions = false;
    if (is_number(result) && result.type != VALUE_FLOAT)
        say(working, "Result: %n", value_number(result));
    else
        say(working, "Result: %s", value_brief(result).text);
    text_truncate(&working->plain, start);
    text_append(&working->plain, result.type == VALUE_TABLE ? "Result:\n" : "Result: ");
    if (!show_value(context, &working->plain, result, SHOW_TERMINAL) || !keep_going(context) ||
        !text_check(context, &working->plain) || !text_check(context, &working->latex))
        return FAILED;
    Working finished = *working;
    *working = (Working){0};
    return object_value(context, &working_type, &finished, sizeof finished);
}

const char *working_latex(Value value) {
    const Working *working = object_data(value, &working_type);
    return working ? working->latex.bytes : NULL;
}
