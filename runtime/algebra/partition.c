#include "runtime/algebra/partition.h"
#include "runtime/model/observer.h"

// The members of a block lie together, with the marked ones first.
typedef struct {
    uint32_t begin, marked_end, end;
} Block;

typedef struct {
    uint32_t block, position;
} Seat;

typedef struct {
    State source;
    uint32_t colour;
} Entry;

// The sources of the splitter's arcs are chained by colour.
typedef struct {
    State source;
    uint32_t next;
} Link;

typedef struct {
    State *members;
    Seat *seats;
    Block *blocks;
    uint32_t block_count;
    IndexVector waiting, touched;

    uint32_t *entry_rows; // The arcs by target.
    Entry *entries;
    VECTOR(Link) links;
    uint32_t *chains; // For each colour, its newest link.
    IndexVector chained_colours;
} Refinement;

static void refinement_clear(Refinement *refinement) {
    release(refinement->members);
    release(refinement->seats);
    release(refinement->blocks);
    release(refinement->waiting.items);
    release(refinement->touched.items);
    release(refinement->entry_rows);
    release(refinement->entries);
    release(refinement->links.items);
    release(refinement->chains);
    release(refinement->chained_colours.items);
}

DEFINE_SCOPED_VALUE(Refinement, refinement_clear)

// Unlike IncomingArcs, this keeps each colour beside its source, which saves a cache miss an arc.
static bool find_entries(Context *context, Refinement *refinement, const Automaton *automaton, Colours arcs) {
    uint32_t *rows = refinement->entry_rows = ALLOCATE(context, (size_t)automaton->state_count + 2, uint32_t);
    refinement->entries = ALLOCATE(context, automaton->arc_count, Entry);
    refinement->chains = indices_filled(context, arcs.count, NO_INDEX);
    if (rows == NULL || refinement->entries == NULL || refinement->chains == NULL)
        return false;
    for (uint32_t arc = 0; arc < automaton->arc_count; arc++) {
        if (!keep_going_at(context, arc))
            return false;
        rows[automaton->targets[arc] + 2]++;
    }
    for (State state = 0; state < automaton->state_count; state++)
        rows[state + 2] += rows[state + 1];
    for (State state = 0; state < automaton->state_count; state++) {
        if (!keep_going(context))
            return false;
        FOR_EACH_ARC(arc, automaton, state)
            refinement->entries[rows[automaton->targets[arc] + 1]++] = (Entry){state, arcs.of[arc]};
    }
    return vector_reserve(context, &refinement->chained_colours, arcs.count);
}

static bool seat_by_colour(Context *context, Refinement *refinement, uint32_t count, Colours states) {
    size_t most_blocks = (size_t)count + states.count;
    refinement->members = ALLOCATE(context, count, State);
    refinement->seats = ALLOCATE(context, count, Seat);
    Block *blocks = refinement->blocks = ALLOCATE(context, most_blocks, Block);
    if (refinement->members == NULL || refinement->seats == NULL || blocks == NULL ||
        !vector_reserve(context, &refinement->waiting, most_blocks) ||
        !vector_reserve(context, &refinement->touched, most_blocks))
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
        refinement->seats[state] = (Seat){states.of[state], blocks[states.of[state]].end++};
        refinement->members[refinement->seats[state].position] = state;
    }
    refinement->block_count = states.count;
    return true;
}

static void mark(Refinement *refinement, State state) {
    Seat *seat = &refinement->seats[state];
    Block *block = &refinement->blocks[seat->block];
    if (block->end - block->begin == 1)
        return;
    if (block->marked_end == block->begin)
        refinement->touched.items[refinement->touched.count++] = seat->block;
    State displaced = refinement->members[block->marked_end];
    refinement->members[seat->position] = displaced;
    refinement->seats[displaced].position = seat->position;
    refinement->members[block->marked_end] = state;
    seat->position = block->marked_end++;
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
        refinement->seats[refinement->members[position]].block = refinement->block_count;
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
            Entry entry = refinement->entries[i];
            if (refinement->chains[entry.colour] == NO_INDEX)
                refinement->chained_colours.items[refinement->chained_colours.count++] = entry.colour;
            refinement->links.items[refinement->links.count] =
                (Link){entry.source, refinement->chains[entry.colour]};
            refinement->chains[entry.colour] = (uint32_t)refinement->links.count++;
        }
    }
    return keep_going(context);
}

static bool announce_split(Context *context, const Automaton *automaton, const Refinement *refinement,
                           Block splitter, uint32_t colour, const Block *block) {
    return block->marked_end == block->end ||
           OBSERVE(context, split, automaton,
                   (SplitEvent){colour, refinement->members + splitter.begin,
                                refinement->members + block->begin, splitter.end - splitter.begin,
                                block->marked_end - block->begin, block->end - block->begin});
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
            if (!announce_split(context, automaton, refinement, splitter, colour, block))
                return false;
            split(refinement, block);
        }
    }
    return true;
}

uint32_t *coarsest_partition(Context *context, const Automaton *automaton, Colours states, Colours arcs) {
    SCOPED(Refinement) refinement = {0};
    if (!find_entries(context, &refinement, automaton, arcs) ||
        !seat_by_colour(context, &refinement, automaton->state_count, states) ||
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
        refinement.members[state] = refinement.blocks[refinement.seats[state].block].begin;
    return OBSERVE(context, refined, automaton, refinement.members) ? TAKE(refinement.members) : NULL;
}
