// How a model was learned: named entries, in the order in which they were first set. One whose key starts
// with `_` is for the library, and is not shown.
#pragma once

#include "runtime/model/sample.h"

typedef enum { ENTRY_NUMBER, ENTRY_TEXT, ENTRY_SERIES, ENTRY_TEXTS, ENTRY_SAMPLE } EntryKind;

typedef struct {
    char key[24];
    EntryKind kind;
    Number number;
    char *text; // Or `length` of them, each with its zero byte.
    double *series;
    Sample *sample;
    size_t length;
} ReportEntry;

// One that is all zeros is empty.
typedef VECTOR(ReportEntry) Report;

// Each copies its value, and replaces an entry with that key.
bool report_set_number(Context *context, Report *report, const char *key, Number number);
bool report_set_text(Context *context, Report *report, const char *key, const char *format, ...)
    PRINTF_LIKE(4);
bool report_set_series(Context *context, Report *report, const char *key, const double *series,
                       size_t length);

bool report_set_sample(Context *context, Report *report, const char *key, const Sample *sample);

// Every text in the list has a zero byte after it.
bool report_set_texts(Context *context, Report *report, const char *key, const Text *list);

// NULL if it is not there.
const ReportEntry *report_find(const Report *report, const char *key);

void report_clear(Report *report);
DEFINE_SCOPED_VALUE(Report, report_clear)
