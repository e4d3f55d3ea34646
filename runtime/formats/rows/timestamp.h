// The dates and times of event logs.
#pragma once

#include "runtime/base/number.h"
#include "runtime/formats/slice.h"

// Only moments of one kind can be compared.
typedef enum { MOMENT_NUMBER, MOMENT_TIME_OF_DAY, MOMENT_LOCAL, MOMENT_ZONED } MomentKind;

typedef struct {
    MomentKind kind;
    uint32_t nanoseconds;
    Number value; // Owned. In seconds, unless the file gave a plain number.
} Moment;

// A calendar date, a time of day or both, as ISO 8601 writes them; a space may stand for the T.
bool parse_iso_moment(Slice text, Moment *moment);

int compare_moments(const Moment *a, const Moment *b);

// Whether it starts as a date or a time does in any usual notation, or is a count of seconds since 1970.
bool looks_like_timestamp(Slice text);
