// Joins events into words. Each is first read as a row of its own, and linked to the next of its group.
#pragma once

#include "runtime/formats/rows/notation.h"
#include "runtime/formats/rows/timestamp.h"
#include "runtime/model/sample_builder.h"

// One that is all zeros is empty.
typedef struct {
    KeyTable groups;
    IndexVector firsts, lasts, successors;
    VECTOR(Moment) moments; // One for each event, or none.
    Text name;
} EventLog;

// Puts the builder's last row in the group. It must have the count and the label of the group's first.
bool event_log_link(Context *context, EventLog *log, const SampleBuilder *events, Slice group);

// Gives that row its place in time: a number or ISO 8601.
bool event_log_date(Context *context, EventLog *log, const Notation *notation, Slice text);

// A word for each group, in the order of their first rows. Events of one moment keep the file's order.
Sample *event_log_join(Context *context, const EventLog *log, const Sample *events);

void event_log_clear(EventLog *log);
DEFINE_SCOPED_VALUE(EventLog, event_log_clear)
