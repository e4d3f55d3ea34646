#include "runtime/formats/rows/row_options.h"

bool chooses_columns(const RowOptions *options) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (is_column_chosen(options, role) || options->columns[role].is_none)
            return true;
    return false;
}

bool names_a_column(const RowOptions *options) {
    for (ColumnRole role = 0; role < ROLE_TOTAL; role++)
        if (options->columns[role].name)
            return true;
    return false;
}

// R, Python and JSON each spell a truth value in their own case.
bool is_negative_label(const RowOptions *options, Slice label) {
    static const char *const truth_values[] = {"false", "true", NULL};
    return options->negative &&
           (slice_is_among(label, truth_values) ? slice_is_like : slice_is)(label, options->negative);
}

void record_guess(const RowOptions *options, const char *format, ...) {
    if (options->guesses == NULL)
        return;
    text_append(options->guesses, options->guesses->length > 0 ? ", " : "");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(options->guesses, format, arguments);
    va_end(arguments);
}

void record_separator(const RowOptions *options, char separator, char usual) {
    if (options->separator == '\0' && separator == '\t' && usual != '\t')
        record_guess(options, "separated by tabs");
    else if (options->separator == '\0' && separator != usual)
        record_guess(options, "separated by \"%c\"", separator);
}
