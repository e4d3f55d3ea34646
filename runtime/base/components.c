#include "runtime/base/components.h"

typedef struct {
    uint32_t order;     // When it was first seen, from 1.
    uint32_t lowest;    // The earliest unassigned node that it is known to reach.
    uint32_t next_edge; //
    uint32_t parent;    // The node to go back to.
} TarjanNode;

typedef struct {
    const uint32_t *rows, *targets;
    TarjanNode *visits;
    uint32_t *pending; // Seen, but not yet in a component.
    uint32_t pending_count, seen;
    Components *components;
} TarjanSearch;

void components_clear(Components *components) {
    RELEASE_ALL(components->starts, components->members, components->of_node);
    *components = (Components){0};
}

static uint32_t enter(TarjanSearch *search, uint32_t node, uint32_t parent) {
    search->seen++;
    search->visits[node] = (TarjanNode){search->seen, search->seen, search->rows[node], parent};
    search->pending[search->pending_count++] = node;
    return node;
}

static void close_component(TarjanSearch *search, uint32_t root) {
    Components *components = search->components;
    uint32_t end = components->starts[components->count];
    for (uint32_t node = NO_INDEX; node != root;) {
        node = search->pending[--search->pending_count];
        components->of_node[node] = components->count;
        components->members[end++] = node;
    }
    components->starts[++components->count] = end;
}

// Follows the node's next edge or leaves it, and says which node the search is at then.
static uint32_t advance(TarjanSearch *search, uint32_t node) {
    TarjanNode *visit = &search->visits[node];
    if (visit->next_edge == search->rows[node + 1]) {
        if (visit->lowest == visit->order)
            close_component(search, node);
        return visit->parent;
    }
    uint32_t target = search->targets[visit->next_edge];
    if (search->visits[target].order == 0)
        return enter(search, target, node);
    if (search->components->of_node[target] == NO_INDEX && search->visits[target].lowest < visit->lowest)
        visit->lowest = search->visits[target].lowest;
    visit->next_edge++;
    return node;
}

bool components_find(Context *context, uint32_t node_count, const uint32_t *rows, const uint32_t *targets,
                     Components *components) {
    SCOPED_MEMORY TarjanNode *visits = ALLOCATE(context, node_count, TarjanNode);
    SCOPED_MEMORY uint32_t *pending = ALLOCATE(context, node_count, uint32_t);
    components->starts = ALLOCATE(context, (size_t)node_count + 1, uint32_t);
    components->members = ALLOCATE(context, node_count, uint32_t);
    components->of_node = indices_filled(context, node_count, NO_INDEX);
    if (!visits || !pending || !components->starts || !components->members || !components->of_node)
        return false;
    TarjanSearch search = {rows, targets, visits, pending, .components = components};
    for (uint32_t root = 0; root < node_count; root++) {
        uint32_t node = visits[root].order == 0 ? enter(&search, root, NO_INDEX) : NO_INDEX;
        for (; node != NO_INDEX; node = advance(&search, node))
            if (!keep_going(context))
                return false;
    }
    return true;
}
