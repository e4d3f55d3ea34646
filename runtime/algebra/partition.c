#include "runtime/algebra/partition.h"

#include "runtime/algebra/trim.h"
#include "runtime/model/observer.h"

// The members of a block lie together, with the marked ones first.
typedef struct {
    uint32_t begin, marked_end, end;
} Block;

typedef struct {
    uint32_t block, position;
} Location;

typedef struct {
    State source;
    uint32_t colour;
} ColouredArc;

// The sources of the splitter's arcs are chained by colour.
typedef struct {
    State source;
    uint32_t next;
} Link;

typedef struct {
    State *members;
    Location *locations;
    Block *blocks;
    uint32_t block_count;
    IndexVector waiting, touched;

    uint32_t *entry_rows; // The arcs by target.
    ColouredArc *entries;
    VECTOR(Link) links;
    uint32_t *chains; // For each colour, its newest link.
    IndexVector chained_colours;
} Refinement;

DEFINE_CLEANUP(Refinement, refinement) {
    RELEASE_ALL(refinement->members, refinement->locations, refinement->blocks, refinement->waiting.items,
                refinement->touched.items, refinement->entry_rows, refinement->entries,
                refinement->links.items, refinement->chains, refinement->chained_colours.items);
}

// Unlike IncomingArcs, this keeps each colour beside its source, which saves a cache miss an arc.
static bool find_entries(Context *context, Refinement *refinement, const Automaton *automaton, Colours arcs) {
    uint32_t *rows = refinement->entry_rows = count_incoming_arcs(context, automaton);
    refinement->entries = ALLOCATE(context, automaton->arc_count, ColouredArc);
    refinement->chains = indices_filled(context, arcs.count, NO_INDEX);
    if (rows == NULL || refinement->entries == NULL || refinement->chains == NULL)
        return false;
    for (State state = 0; state < automaton->state_count; state++) {
        if (!keep_going(context))
            return false;
        FOR_EACH_ARC(arc, automaton, state)
            refinement->entries[rows[automaton->targets[arc] + 1]++] = (ColouredArc){state, arcs.of[arc]};
    }
    return vector_reserve(context, &refinement->chained_colours, arcs.count);
}

static bool partition_by_colour(Context *context, Refinement *refinement, uint32_t count, Colours states) {
    size_t max_blocks = (size_t)count + states.count;
    refinement->members = ALLOCATE(context, count, State);
    refinement->locations = ALLOCATE(context, count, Location);
    Block *blocks = refinement->blocks = ALLOCATE(context, max_blocks, Block);
    if (refinement->members == NULL || refinement->locations == NULL || blocks == NULL ||
        !vector_reserve(context, &refinement->waiting, max_blocks) ||
        !vector_reserve(context, &refinement->touched, max_blocks))
        return false;
    for (State state = 0; state < count; state++)
        blocks[states.of[state]].end++;
    for (uint32_t block = 0, begin = 0; block < states.count; block++) {
        uint32_t size = blocks[block].end;
        blocks[block] = (Block){begin, begin, begin};
        begin += size;
        refinement->waiting.items[refinement->waiting.count++] = block;
    }
    for (State state = 0; state < count; state++) {
        refinement->locations[state] = (Location){states.of[state], blocks[states.of[state]].end++};
        refinement->members[refinement->locations[state].position] = state;
    }
    refinement->block_count = states.count;
    return true;
}

static void mark(Refinement *refinement, State state) {
    Location *location = &refinement->locations[state];
    Block *block = &refinement->blocks[location->block];
    if (block->end - block->begin == 1)
        return;
    if (block->marked_end == block->begin)
        refinement->touched.items[refinement->touched.count++] = location->block;
    State displaced = refinement->members[block->marked_end];
    refinement->members[location->position] = displaced;
    refinement->locations[displaced].position = location->position;
    refinement->members[block->marked_end] = state;
    location->position = block->marked_end++;
}

// The smaller part becomes a new block, and waits. The larger one waits on if the whole did.
static void split(Refinement *refinement, Block *block) {
    uint32_t middle = block->marked_end;
    block->marked_end = block->begin;
    if (middle == block->end)
        return;
    Block first = {block->begin, block->begin, middle};
    Block second = {middle, middle, block->end};
    bool first_is_smaller = middle - block->begin <= block->end - middle;
    Block smaller = first_is_smaller ? first : second;
    *block = first_is_smaller ? second : first;
    for (uint32_t position = smaller.begin; position < smaller.end; position++)
        refinement->locations[refinement->members[position]].block = refinement->block_count;
    refinement->waiting.items[refinement->waiting.count++] = refinement->block_count;
    refinement->blocks[refinement->block_count++] = smaller;
}

static bool chain_sources(Context *context, Refinement *refinement, Block splitter) {
    refinement->links.count = 0;
    for (uint32_t position = splitter.begin; position < splitter.end; position++) {
        const uint32_t *row = refinement->entry_rows + refinement->members[position];
        if (!keep_going_at(context, position) ||
            !vector_reserve(context, &refinement->links, row[1] - row[0]))
            return false;
        for (uint32_t i = row[0]; i < row[1]; i++) {
            ColouredArc entry = refinement->entries[i];
            if (refinement->chains[entry.colour] == NO_INDEX)
                refinement->chained_colours.items[refinement->chained_colours.count++] = entry.colour;
            refinement->links.items[refinement->links.count] =
                (Link){entry.source, refinement->chains[entry.colour]};
            refinement->chains[entry.colour] = (uint32_t)refinement->links.count++;
        }
    }
    return keep_going(context);
}

static bool split_by_chains(Context *context, const Automaton *automaton, Refinement *refinement,
                            Block splitter) {
    while (refinement->chained_colours.count > 0) {
        uint32_t colour = refinement->chained_colours.items[--refinement->chained_colours.count];
        for (uint32_t link = refinement->chains[colour]; link != NO_INDEX;
             link = refinement->links.items[link].next) {
            if (!keep_going_at(context, link))
                return false;
            mark(refinement, refinement->links.items[link].source);
        }
        refinement->chains[colour] = NO_INDEX;
        while (refinement->touched.count > 0) {
            Block *block = &refinement->blocks[refinement->touched.items[--refinement->touched.count]];
            if (block->marked_end < block->end &&
                !OBSERVE(context, split, automaton,
                         (SplitEvent){colour, refinement->members + splitter.begin,
                                      refinement->members + block->begin, splitter.end - splitter.begin,
                                      block->marked_end - block->begin, block->end - block->begin}))
                return false;
            split(refinement, block);
        }
    }
    return true;
}

uint32_t *coarsest_partition(Context *context, const Automaton *automaton, Colours states, Colours arcs) {
    SCOPED(Refinement) refinement = {0};
    if (!find_entries(context, &refinement, automaton, arcs) ||
        !partition_by_colour(context, &refinement, automaton->state_count, states) ||
        !OBSERVE(context, refining, automaton))
        return NULL;
    while (refinement.waiting.count > 0) {
        Block splitter = refinement.blocks[refinement.waiting.items[--refinement.waiting.count]];
        if (!chain_sources(context, &refinement, splitter) ||
            !split_by_chains(context, automaton, &refinement, splitter))
            return NULL;
    }
    // A class goes by the position at which its block begins, which is below the number of states.
    for (State state = 0; state < automaton->state_count; state++)
        refinement.members[state] = refinement.blocks[refinement.locations[state].block].begin;
    return OBSERVE(context, refined, automaton, refinement.members) ? TAKE(refinement.members) : NULL;
}
