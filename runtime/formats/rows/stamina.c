#include "runtime/formats/rows/stamina.h"

#include "runtime/base/unicode.h"

static bool is_sign(Slice field) {
    return slice_is(field, "+") || slice_is(field, "?") || slice_is_minus(field);
}

static bool next_word(LineReader *lines, Slice *sign, Slice *rest) {
    while (line_reader_next_filled(lines)) {
        *sign = (Slice){lines->line.text, unicode_token_length(lines->line.text, lines->line.length)};
        *rest = slice_after(lines->line, sign->length);
        if (!slice_starts_with(*sign, "#"))
            return true;
    }
    return false;
}

static bool read_word(Context *context, SampleBuilder *builder, Slice sign, Slice rest) {
    if (!is_sign(sign))
        return fail(context, "the line starts with %s, not with +, - or ?", slice_brief(sign).text);
    const char *label = slice_is(sign, "+") ? "+" : NEGATIVE_LABEL;
    return sample_builder_add_text(context, builder, rest.text, rest.length, SPLIT_SPACES) &&
           sample_builder_end_row(context, builder, number_integer(1), slice_is(sign, "?") ? NULL : label);
}

Sample *read_stamina(Context *context, LineReader *lines, const RowOptions *options) {
    SCOPED(SampleBuilder) builder = {0};
    if (!line_reader_skip(context, lines, options->skip))
        return NULL;
    for (Slice sign, rest; next_word(lines, &sign, &rest);) {
        if (!read_word(context, &builder, sign, rest)) {
            blame_line(context, lines);
            return NULL;
        }
    }
    return sample_builder_finish(context, &builder);
}

bool looks_like_stamina(LineReader *lines) {
    bool has_symbols = false;
    line_reader_rewind(lines);
    for (Slice sign, rest, field; next_word(lines, &sign, &rest);) {
        if (!is_sign(sign) || slice_has(rest, '\t'))
            return false;
        for (; slice_next_field(&rest, &field); has_symbols = true)
            if (is_sign(field))
                return false;
    }
    return has_symbols;
}
