#include "runtime/model/report.h"

#include <stdio.h>
#include <string.h>

#include "runtime/base/text.h"

static void clear_entry(ReportEntry *entry) {
    number_release(&entry->number);
    sample_release(entry->sample);
    RELEASE_ALL(entry->text, entry->series);
}

const ReportEntry *report_find(const Report *report, const char *key) {
    for (size_t i = 0; i < report->count; i++)
        if (strcmp(report->items[i].key, key) == 0)
            return &report->items[i];
    return NULL;
}

static bool set_entry(Context *context, Report *report, const char *key, ReportEntry entry) {
    (void)snprintf(entry.key, sizeof entry.key, "%s", key);
    ReportEntry *old = (ReportEntry *)report_find(report, entry.key);
    if (old) {
        clear_entry(old);
        *old = entry;
    } else if (!vector_push(context, report, entry)) {
        clear_entry(&entry);
        return false;
    }
    return true;
}

bool report_set_number(Context *context, Report *report, const char *key, Number number) {
    return set_entry(context, report, key,
                     (ReportEntry){.kind = ENTRY_NUMBER, .number = number_copy(number)});
}

bool report_set_text(Context *context, Report *report, const char *key, const char *format, ...) {
    SCOPED(Text) text = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&text, format, arguments);
    va_end(arguments);
    return text_check(context, &text) &&
           set_entry(context, report, key, (ReportEntry){.kind = ENTRY_TEXT, .text = TAKE(text.bytes)});
}

bool report_set_series(Context *context, Report *report, const char *key, const double *series,
                       size_t length) {
    double *copy = duplicate(context, series, length, sizeof *series);
    return copy && set_entry(context, report, key,
                             (ReportEntry){.kind = ENTRY_SERIES, .series = copy, .length = length});
}

bool report_set_sample(Context *context, Report *report, const char *key, const Sample *sample) {
    return set_entry(context, report, key,
                     (ReportEntry){.kind = ENTRY_SAMPLE, .sample = sample_retain(sample)});
}

bool report_set_texts(Context *context, Report *report, const char *key, const Text *list) {
    char *copy = text_check(context, list) ? duplicate_text(context, text_string(list), list->length) : NULL;
    size_t count = 0;
    for (size_t i = 0; copy && i < list->length; i++)
        count += copy[i] == '\0';
    return copy &&
           set_entry(context, report, key, (ReportEntry){.kind = ENTRY_TEXTS, .text = copy, .length = count});
}

void report_clear(Report *report) {
    for (size_t i = 0; i < report->count; i++)
        clear_entry(&report->items[i]);
    release(report->items);
    *report = (Report){0};
}
