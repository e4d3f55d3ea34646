// How a model was learned: named entries, in the order in which they were first set.
#pragma once

#include "runtime/base/names.h"
#include "runtime/base/number.h"

typedef enum { ENTRY_NUMBER, ENTRY_TEXT, ENTRY_SERIES } EntryKind;

typedef struct {
    const char *key; // A string literal.
    EntryKind kind;
    Number number;
    char *text;
    double *series;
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

// NULL if it is not there.
const ReportEntry *report_find(const Report *report, const char *key);

void report_clear(Report *report);
DEFINE_SCOPED_VALUE(Report, report_clear)
