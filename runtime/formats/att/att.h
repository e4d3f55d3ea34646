// The AT&T text form of OpenFst, foma and HFST: a line `source target label [label] [weight]` for each arc,
// and `state [weight]` for each final state. The start is the first line's state.
#pragma once

#include "runtime/formats/line_reader.h"
#include "runtime/formats/output_file.h"
#include "runtime/model/automaton.h"

// Unless it is said, a file is a transducer if some arc's two labels differ.
typedef enum { SIDE_UNSTATED, SIDE_INPUT, SIDE_OUTPUT, SIDE_BOTH } Side;

// A cost is -ln p. To name either scale says that the file has weights.
typedef enum { SCALE_UNSTATED, SCALE_COST, SCALE_PROBABILITY } WeightScale;

typedef struct {
    Side side;
    WeightScale scale;
    LineReader *symbols; // A symbol table, or NULL.
} AttOptions;

// An acceptor if there is no weight, and else a model of floats, in which parallel paths add up.
Automaton *read_att(Context *context, LineReader *lines, const AttOptions *options);

// States are numbered afresh, with the one start as 0. `symbols` gets the table, and may be NULL.
bool write_att(Context *context, OutputFile *output, OutputFile *symbols, const Automaton *automaton,
               WeightScale scale);
