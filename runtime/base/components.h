// The strongly connected components of a graph, by Tarjan's algorithm: linear, and without recursion.
#pragma once

#include "runtime/base/vector.h"

// Component c has the nodes members[starts[c]] to members[starts[c + 1] - 1]. No edge leads to a later one.
typedef struct {
    uint32_t count;
    uint32_t *starts, *members;
    uint32_t *of_node;
} Components;

// The edges of node i lead to targets[rows[i]] to targets[rows[i + 1] - 1].
bool components_find(Context *context, uint32_t node_count, const uint32_t *rows, const uint32_t *targets,
                     Components *components);
void components_clear(Components *components);
DEFINE_SCOPED_VALUE(Components, components_clear)
