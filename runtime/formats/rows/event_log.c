#include "runtime/formats/rows/event_log.h"

#include "runtime/base/sort.h"
#include "runtime/base/unicode.h"

void event_log_clear(EventLog *log) {
    key_table_clear(&log->groups);
    RELEASE_ALL(log->firsts.items, log->lasts.items, log->successors.items);
    for (size_t i = 0; i < log->moments.count; i++)
        number_release(&log->moments.items[i].value);
    release(log->moments.items);
    text_clear(&log->name);
}

static bool check_like_first(Context *context, const SampleBuilder *events, Slice group, uint32_t first,
                             uint32_t row) {
    bool same_label = events->labels.count == 0 || events->labels.items[first] == events->labels.items[row];
    if (same_label && (events->weights.count == 0 ||
                       number_equal(events->weights.items[first], events->weights.items[row])))
        return true;
    const char *option = same_label ? "count" : "label";
    fail(context, "the group %s has another %s here than in its first row", slice_brief(group).text, option);
    return hint(context, "a word has one %s; %s: false ignores the column", option, option);
}

bool event_log_link(Context *context, EventLog *log, const SampleBuilder *events, Slice group) {
    if (group.length == 0)
        return fail(context, "this row belongs to no group");
    uint32_t row = (uint32_t)log->successors.count;
    text_truncate(&log->name, 0);
    if (!unicode_append_normalized(context, &log->name, group.text, group.length))
        return false;
    uint32_t index = key_table_add(context, &log->groups, log->name.bytes, log->name.length);
    if (index == NO_INDEX || !vector_push(context, &log->successors, NO_INDEX))
        return false;
    if (index == log->firsts.count)
        return vector_push(context, &log->firsts, row) && vector_push(context, &log->lasts, row);
    log->successors.items[log->lasts.items[index]] = row;
    log->lasts.items[index] = row;
    return check_like_first(context, events, group, log->firsts.items[index], row);
}

static bool read_moment(Context *context, const Notation *notation, Slice text, Moment *moment) {
    if (number_shape(text) != NOT_A_NUMBER)
        return notation_read(context, notation, text, &moment->value);
    if (parse_iso_moment(text, moment))
        return true;
    if (text.length == 0)
        return fail(context, "this row has nothing in the column that order: names");
    fail(context, "%s is neither a number nor a date or time of ISO 8601", slice_brief(text).text);
    return hint(context, "write dates as 2024-12-31 23:59:00, or sort the file and leave order: out");
}

bool event_log_date(Context *context, EventLog *log, const Notation *notation, Slice text) {
    static const char *const kinds[] = {"a number", "a time with no date", "a date with no time zone",
                                        "a date with a time zone"};
    if (!vector_push(context, &log->moments, (Moment){MOMENT_NUMBER}))
        return false;
    Moment *moment = &log->moments.items[log->moments.count - 1];
    const MomentKind *usual = &log->moments.items[0].kind;
    return read_moment(context, notation, slice_trim(text), moment) &&
           (moment->kind == *usual ||
            fail(context, "%s is %s, but the first row has %s, so they cannot be put in order",
                 slice_brief(text).text, kinds[moment->kind], kinds[*usual]));
}

static int compare_events(const void *a, const void *b, void *data) {
    const Moment *moments = data;
    uint32_t left = *(const uint32_t *)a;
    uint32_t right = *(const uint32_t *)b;
    int order = compare_moments(&moments[left], &moments[right]);
    return order != 0 ? order : COMPARE(left, right);
}

static bool list_events(Context *context, const EventLog *log, uint32_t first, IndexVector *rows) {
    rows->count = 0;
    for (uint32_t row = first; row != NO_INDEX; row = log->successors.items[row])
        if (!vector_push(context, rows, row))
            return false;
    return log->moments.count == 0 || sort_items(context, rows->items, rows->count, sizeof(uint32_t),
                                                 compare_events, log->moments.items);
}

Sample *event_log_join(Context *context, const EventLog *log, const Sample *events) {
    SCOPED(SampleBuilder) builder = {.declared = events->alphabet};
    SCOPED_MEMORY IndexVector rows = {0};
    for (size_t group = 0; group < log->firsts.count; group++) {
        uint32_t first = log->firsts.items[group];
        if (!list_events(context, log, first, &rows))
            return NULL;
        for (size_t i = 0; i < rows.count; i++) {
            Word word = sample_word(events, rows.items[i]);
            if (!index_vector_append(context, &builder.symbols, word.symbols, word.length))
                return NULL;
        }
        if (!sample_builder_end_row(context, &builder, sample_weight(events, first),
                                    sample_label(events, first)))
            return NULL;
    }
    return sample_builder_finish(context, &builder);
}
