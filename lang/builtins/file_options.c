#include "lang/builtins/file_options.h"

#define OPTION(name) (1U << LOAD_##name)

enum {
    COMMON_OPTIONS = OPTION(PATH) | OPTION(FORMAT) | OPTION(ENCODING),
    ROW_OPTIONS = OPTION(HEADER) | OPTION(SKIP) | OPTION(DECIMAL),
    SAMPLE_OPTIONS =
        ROW_OPTIONS | OPTION(ALPHABET) | OPTION(EMPTY) | OPTION(COUNT) | OPTION(LABEL) | OPTION(NEGATIVE),
    WORD_OPTIONS = SAMPLE_OPTIONS | OPTION(SPLIT) | OPTION(WORD),
    WIDE_OPTIONS = SAMPLE_OPTIONS | OPTION(WIDE) | OPTION(SEPARATOR) | OPTION(ROW_NAMES),
    TABLE_OPTIONS = ROW_OPTIONS | OPTION(TABLE) | OPTION(SEPARATOR) | OPTION(ROW_NAMES),
    CSV_OPTIONS = WORD_OPTIONS | WIDE_OPTIONS | TABLE_OPTIONS | OPTION(GROUP) | OPTION(ORDER),
    ATT_OPTIONS = OPTION(WEIGHTS) | OPTION(SYMBOLS) | OPTION(SIDE),
};

static const unsigned format_options[FORMAT_UNKNOWN] = {[FORMAT_WORDS] = WORD_OPTIONS,
                                                        [FORMAT_CSV] = CSV_OPTIONS,
                                                        [FORMAT_TSV] = CSV_OPTIONS,
                                                        [FORMAT_FEATURES] = OPTION(SKIP) | OPTION(SEPARATOR) |
                                                                            OPTION(ROW_NAMES),
                                                        [FORMAT_PAUTOMAC] = OPTION(HEADER) | OPTION(SKIP),
                                                        [FORMAT_ABBADINGO] = OPTION(HEADER) | OPTION(SKIP),
                                                        [FORMAT_CONLLU] = OPTION(WORD) | OPTION(SKIP),
                                                        [FORMAT_LEXICON] = OPTION(SPLIT) | OPTION(SKIP),
                                                        [FORMAT_XES] = OPTION(WORD),
                                                        [FORMAT_STAMINA] = OPTION(SKIP),
                                                        [FORMAT_ATT] = ATT_OPTIONS};

bool argument_format(Call *call, int index, Format *format) {
    int choice = is_given(call, index) ? argument_choice(call, index, format_names) : FORMAT_UNKNOWN;
    *format = choice < 0 ? FORMAT_UNKNOWN : (Format)choice;
    return choice >= 0;
}

bool argument_scale(Call *call, int index, WeightScale *scale) {
    static const char *const choices[] = {"cost", "probability", NULL};
    if (!is_given(call, index))
        return true;
    int choice = argument_choice(call, index, choices);
    *scale = choice == 0 ? SCALE_COST : SCALE_PROBABILITY;
    return choice >= 0;
}

static unsigned given_options(const Call *call) {
    unsigned given = 0;
    for (int i = 0; i < LOAD_TOTAL; i++)
        given |= is_given(call, i) ? 1U << i : 0;
    given &= is_true_argument(call, LOAD_TABLE) ? ~0U : ~OPTION(TABLE);
    given &= is_true_argument(call, LOAD_WIDE) ? ~0U : ~OPTION(WIDE);
    return given & ~(unsigned)COMMON_OPTIONS;
}

bool is_overruled_by_options(const Call *call, Format format) {
    unsigned given = given_options(call);
    if (format == FORMAT_CONLLU)
        return (given & ~format_options[format]) != 0 || call->arguments[LOAD_WORD].type == VALUE_INTEGER;
    return (format == FORMAT_LEXICON || format == FORMAT_STAMINA) && given != 0;
}

bool wants_table(const Call *call) {
    return is_true_argument(call, LOAD_TABLE) ||
           (is_given(call, LOAD_ROW_NAMES) && !is_true_argument(call, LOAD_WIDE));
}

Format format_implied_by_options(const Call *call) {
    unsigned given = given_options(call);
    if (given != 0 && (given & ~(unsigned)ATT_OPTIONS) == 0)
        return FORMAT_ATT;
    return (given & ~(unsigned)WORD_OPTIONS) != 0 && (given & ATT_OPTIONS) == 0 ? FORMAT_CSV : FORMAT_UNKNOWN;
}

bool refuse_option(Call *call, int index, const char *reading) {
    blame(call, index);
    return fail(call->context, "%s: is not an option for %s", call->builtin->parameters[index].name, reading);
}

static bool hint_options(Call *call, unsigned allowed) {
    SCOPED(Text) list = {0};
    for (int i = LOAD_ENCODING; i < LOAD_TOTAL; i++)
        if ((allowed | COMMON_OPTIONS) & (1U << i))
            text_printf(&list, "%s%s:", list.length > 0 ? " " : "", call->builtin->parameters[i].name);
    return hint(call->context, "it takes %s and format: chooses another reading", text_string(&list));
}

static bool check_event_options(Call *call) {
    if (is_given(call, LOAD_GROUP))
        return !is_true_argument(call, LOAD_EMPTY) || refuse_option(call, LOAD_EMPTY, "an event log");
    if (!is_given(call, LOAD_ORDER))
        return true;
    blame(call, LOAD_ORDER);
    fail(call->context, "order: sorts the events of each word, so it needs group:");
    return hint(call->context, "group: names the column whose rows form one word");
}

bool check_load_options(Call *call, Format format) {
    unsigned allowed = format_options[format];
    SCOPED(Text) reading = {0};
    if (allowed == CSV_OPTIONS && (wants_table(call) || is_true_argument(call, LOAD_WIDE))) {
        allowed = wants_table(call) ? TABLE_OPTIONS : WIDE_OPTIONS;
        text_append(&reading, wants_table(call) ? "a table" : "a wide file, where each cell is a symbol");
    } else {
        text_printf(&reading, "the format \"%s\"", format_names[format]);
    }
    unsigned refused = given_options(call) & ~allowed;
    if (refused == 0)
        return check_event_options(call);
    refuse_option(call, __builtin_ctz(refused), text_string(&reading));
    return hint_options(call, allowed);
}

static bool read_column(Call *call, int index, ColumnChoice *choice) {
    Value value = call->arguments[index];
    if (is_text(value))
        choice->name = value.string->text;
    else if (value.type == VALUE_INTEGER)
        choice->number = (size_t)value.integer;
    choice->is_none = value.type == VALUE_BOOLEAN;
    if (!choice->is_none || !value.boolean)
        return true;
    blame(call, index);
    return fail(call->context, "%s: takes a column's name, its number from 1, or false for none",
                call->builtin->parameters[index].name);
}

static bool read_mark(Call *call, int index, const char *const *choices, char *mark) {
    int choice = is_given(call, index) ? argument_choice(call, index, choices) : 0;
    if (choice >= 0 && is_given(call, index))
        *mark = choices[choice][0];
    return choice >= 0;
}

bool read_row_options(Call *call, RowOptions *options) {
    static const char *const separators[] = {",", ";", "\t", "|", ":", " ", NULL};
    static const char *const decimals[] = {".", ",", NULL};
    static const int parameters[ROLE_TOTAL] = {LOAD_WORD,  LOAD_COUNT, LOAD_LABEL,
                                               LOAD_GROUP, LOAD_ORDER, LOAD_ROW_NAMES};
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (!read_column(call, parameters[role], &options->columns[role]))
            return false;
    options->skip = is_given(call, LOAD_SKIP) ? (size_t)call->arguments[LOAD_SKIP].integer : 0;
    options->blank_is_word = is_true_argument(call, LOAD_EMPTY);
    options->is_wide = is_true_argument(call, LOAD_WIDE);
    if (is_given(call, LOAD_HEADER))
        options->header = call->arguments[LOAD_HEADER].boolean ? HEADER_PRESENT : HEADER_ABSENT;
    options->has_split = is_given(call, LOAD_SPLIT);
    if (options->has_split &&
        !split_from_name(call->context, call->arguments[LOAD_SPLIT].string->text, &options->split)) {
        blame(call, LOAD_SPLIT);
        return false;
    }
    return read_mark(call, LOAD_SEPARATOR, separators, &options->separator) &&
           read_mark(call, LOAD_DECIMAL, decimals, &options->decimal);
}
