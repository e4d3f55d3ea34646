#include "runtime/formats/att/att_lines.h"

#include "runtime/base/system.h"
#include "runtime/formats/rows/notation.h"

// foma writes the space as a symbol, which only its tabs keep apart from the rest.
static void split_at_tabs(Slice rest, AttLine *line) {
    for (line->count = 0; rest.length > 0;) {
        const char *tab = memchr(rest.text, '\t', rest.length);
        Slice field = {rest.text, tab ? (size_t)(tab - rest.text) : rest.length};
        rest = slice_after(rest, field.length + (tab != NULL));
        bool is_space = slice_is(field, " ") && (line->count == 2 || line->count == 3);
        field = is_space ? slice_of(ATT_SPACE) : slice_trim(field);
        if (field.length > 0 && line->count++ < ATT_MAX_FIELDS)
            line->fields[line->count - 1] = field;
    }
}

bool att_next_line(LineReader *lines, AttLine *line) {
    line->follows_separator = false;
    while (line_reader_next(lines)) {
        Slice text = lines->line;
        line->count = slice_split(text, line->fields, ATT_MAX_FIELDS);
        if (line->count >= 2 && line->count <= 4 && find_bytes(text.text, text.length, "\t \t", 3) &&
            !find_bytes(text.text, text.length, ATT_SPACE_FOR_ALL, strlen(ATT_SPACE_FOR_ALL)))
            split_at_tabs(text, line);
        if (line->count == 1 && slice_is(line->fields[0], "--"))
            line->follows_separator = true;
        else if (line->count > 0)
            return true;
    }
    return false;
}

bool att_is_epsilon(Slice label) {
    return slice_is(label, "<eps>") || slice_is(label, "<epsilon>") || slice_is(label, ATT_EPSILON) ||
           slice_is(label, "@_EPSILON_SYMBOL_@");
}

bool att_is_flag_diacritic(Slice label) {
    return label.length > 4 && label.text[0] == '@' && strchr("PNRDCUE", label.text[1]) &&
           label.text[2] == '.' && label.text[label.length - 1] == '@';
}

static bool is_infinity(Slice text) {
    return slice_is_like(text, "infinity") || slice_is_like(text, "inf");
}

static bool is_whole(Slice text) {
    size_t value = 0;
    return slice_to_count(text, &value);
}

static bool survey_state(AttSurvey *survey, Slice text) {
    size_t state = 0;
    if (!slice_to_count(text, &state))
        return false;
    survey->largest_state = state > survey->largest_state ? state : survey->largest_state;
    return true;
}

static void survey_fourth(AttSurvey *survey, const AttLine *line, size_t line_number, Slice *first) {
    Slice fourth = line->fields[3];
    if (survey->unequal_line == 0 && !slice_equal(line->fields[2], fourth))
        survey->unequal_line = line_number;
    if (first->length == 0)
        *first = fourth;
    survey->fourth_varies |= !slice_equal(*first, fourth);
    if (survey->fourth_has_text || is_whole(fourth))
        return;
    bool is_number = number_shape(fourth) == NUMBER_PLAIN || is_infinity(fourth) || slice_has(fourth, '/');
    survey->fourth_has_decimal |= is_number;
    survey->fourth_has_text |= !is_number || slice_is(fourth, "/");
}

static void survey_line(AttSurvey *survey, const AttLine *line, size_t line_number) {
    bool is_arc = line->count >= 3;
    bool fits = line->count <= ATT_MAX_FIELDS && survey_state(survey, line->fields[0]) &&
                (!is_arc || survey_state(survey, line->fields[1]));
    survey->misfits += !fits;
    survey->arcs += is_arc;
    survey->finals += !is_arc;
    if (is_arc) {
        survey->named_labels += !is_whole(line->fields[2]);
        survey->has_zero_label |= slice_is(line->fields[2], "0");
    }
    if (line->count == 2 || line->count == ATT_MAX_FIELDS) {
        Slice weight = line->fields[line->count - 1];
        survey->final_weights += line->count == 2 && !is_infinity(weight);
        survey->real_weights += slice_has(weight, '.');
        survey->last_weight_line = line_number;
    }
}

AttSurvey att_survey(LineReader *lines) {
    AttSurvey survey = {0};
    Slice first_fourth = {0};
    line_reader_rewind(lines);
    for (AttLine line; att_next_line(lines, &line); survey.lines++) {
        size_t *first = &survey.first_with[line.count <= ATT_MAX_FIELDS ? line.count : ATT_MAX_FIELDS + 1];
        *first = *first ? *first : lines->line_number;
        survey_line(&survey, &line, lines->line_number);
        if (line.follows_separator && survey.lines > 0 && survey.second_automaton == 0)
            survey.second_automaton = lines->line_number;
        if (line.count == 4) {
            survey_fourth(&survey, &line, lines->line_number, &first_fourth);
            survey.fourth_has_tabs |= slice_has(slice_trim(lines->line), '\t');
        }
        if (survey.lines == 0)
            survey.has_tabs = slice_has(slice_trim(lines->line), '\t');
    }
    return survey;
}

// Whether the first lines could be an automaton's, which spares most other files the pass over them all.
static bool starts_like_arcs(LineReader *lines, bool *starts_at_zero) {
    enum { SAMPLED_LINES = 20 };
    size_t seen = 0;
    size_t fitting = 0;
    line_reader_rewind(lines);
    for (AttLine line; seen < SAMPLED_LINES && att_next_line(lines, &line); seen++) {
        Slice state = line.fields[0];
        if (seen == 0)
            *starts_at_zero = slice_is(state, "0");
        fitting +=
            line.count <= ATT_MAX_FIELDS && is_whole(state) && (state.length == 1 || state.text[0] != '0') &&
            (line.count < 2 || is_infinity(line.fields[1]) || number_shape(line.fields[1]) == NUMBER_PLAIN);
    }
    return fitting > 0 && fitting + 1 >= seen;
}

AttLikeness att_likeness(LineReader *lines) {
    bool starts_at_zero = false;
    if (!starts_like_arcs(lines, &starts_at_zero))
        return ATT_UNLIKELY;
    AttSurvey survey = att_survey(lines);
    bool has_long_lines = survey.first_with[4] > 0 || survey.first_with[ATT_MAX_FIELDS] > 0;
    if (survey.arcs == 0 || 4 * survey.misfits > survey.lines)
        return ATT_UNLIKELY;
    // With tabs, three fields may be a word of digits, its count and its label.
    if (survey.has_tabs && !has_long_lines && survey.first_with[1] == 0)
        return starts_at_zero && survey.finals > 0 ? ATT_POSSIBLE : ATT_UNLIKELY;
    if (2 * survey.named_labels > survey.arcs || survey.fourth_has_decimal || survey.real_weights > 0)
        return survey.finals > 0 || starts_at_zero ? ATT_LIKELY : ATT_POSSIBLE;
    if (survey.misfits > 0 || survey.finals == 0 || !starts_at_zero || survey.largest_state > survey.arcs ||
        survey.finals > survey.largest_state + 1 ||
        (survey.first_with[3] && survey.first_with[ATT_MAX_FIELDS]))
        return ATT_UNLIKELY;
    return survey.has_tabs || (survey.first_with[3] == 0 && survey.unequal_line == 0) ? ATT_LIKELY
                                                                                      : ATT_POSSIBLE;
}
