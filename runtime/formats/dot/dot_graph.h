// The nodes and edges of a file in the language of Graphviz, with the attributes that can bear on an
// automaton.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/names.h"
#include "runtime/formats/line_reader.h"

typedef enum {
    DOT_LABEL,
    DOT_SHAPE,
    DOT_STYLE,
    DOT_PERIPHERIES,
    DOT_INITIAL,
    DOT_ATTRIBUTE_TOTAL
} DotAttribute;

// NULL where one is not set. A label is the text that Graphviz would show, with "\n" between its lines.
typedef struct {
    const char *values[DOT_ATTRIBUTE_TOTAL];
    size_t line_number;
} DotAttributes;

typedef struct {
    uint32_t source, target;
    DotAttributes attributes;
} DotEdge;

// One that is all zeros is empty.
typedef struct {
    const char *name;
    const char *caption; // The label of the whole graph, or NULL.
    bool has_subgraphs;
    Names *ids;                  // Of the nodes, in the order in which they are first mentioned.
    VECTOR(DotAttributes) nodes; // In the same order.
    VECTOR(DotEdge) edges;
    Arena texts;
} DotGraph;

// Whether the text opens a directed graph.
bool looks_like_dot(const LineReader *lines);

// The file must hold one directed graph.
bool dot_graph_parse(Context *context, const LineReader *lines, DotGraph *graph);

void dot_graph_clear(DotGraph *graph);
DEFINE_SCOPED_VALUE(DotGraph, dot_graph_clear)
