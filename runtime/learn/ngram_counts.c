#include "runtime/learn/ngram_counts.h"

void ngram_counts_clear(NgramCounts *counts) {
    numbers_reset(counts->of_node.items, counts->of_node.count);
    release(counts->of_node.items);
    ngram_builder_clear(&counts->builder);
}

// A symbol or a stop of the sample. Before those of each word there is a place for its start.
typedef struct {
    uint32_t place, row;
    Symbol symbol;
} Position;

typedef struct {
    const Sample *words;
    size_t count;
    Position *by_symbol, *sorted;
    uint32_t *shorter,
        *longer; // For each place, the n-gram that ends there; or a shorter one, if that is all there is.
} Positions;

DEFINE_CLEANUP(Positions, positions) {
    RELEASE_ALL(positions->by_symbol, positions->sorted, positions->shorter, positions->longer);
}

static Number count_of(const NgramCounts *counts, const Sample *words, size_t row) {
    Number weight = sample_weight(words, row);
    return counts->exact                     ? weight
           : number_is_small_integer(weight) ? number_float((double)weight.numerator)
                                             : number_to_float(weight);
}

static bool add_node(Context *context, NgramCounts *counts, uint32_t suffix) {
    return vector_push(context, &counts->of_node, number_whole(0, counts->exact)) &&
           vector_push(context, &counts->builder.suffixes, suffix);
}

static bool count_unigrams(Context *context, NgramCounts *counts, const Positions *positions) {
    const Sample *words = positions->words;
    uint32_t symbol_count = names_count(words->alphabet);
    SCOPED_MEMORY uint32_t *starts = ALLOCATE(context, (size_t)symbol_count + 3, uint32_t);
    bool added = starts && ngram_builder_close(context, &counts->builder, 1);
    for (size_t node = 0; added && node < counts->builder.symbols.count; node++)
        added = add_node(context, counts, NGRAM_ROOT);
    if (!added)
        return false;
    for (size_t i = 0; i < sample_symbol_count(words); i++)
        starts[words->symbols[i] + 1]++;
    for (uint32_t rank = 0; rank <= symbol_count; rank++)
        starts[rank + 1] += starts[rank];
    counts->initial[1] = (ArcRange){1 + symbol_count, 2 + symbol_count};
    for (uint32_t row = 0, place = 0; row < words->count && keep_going(context); row++) {
        Word word = sample_word(words, row);
        positions->shorter[place++] = counts->initial[1].begin;
        for (size_t i = 0; i <= word.length; i++, place++) {
            Symbol symbol = i < word.length ? word.symbols[i] : END_OF_WORD;
            uint32_t rank = ngram_rank(symbol, symbol_count);
            positions->by_symbol[starts[rank]++] = (Position){place, row, symbol};
            number_increase(&counts->of_node.items[positions->shorter[place] = 1 + rank],
                            count_of(counts, words, row));
        }
    }
    return !context_failed(context);
}

static bool count_longer(Context *context, NgramCounts *counts, Positions *positions, uint32_t length) {
    NgramBuilder *builder = &counts->builder;
    uint32_t first = builder->firsts[length - 1];
    uint32_t parents = builder->firsts[length] - first;
    SCOPED_MEMORY uint32_t *ends = ALLOCATE(context, (size_t)parents + 1, uint32_t);
    if (ends == NULL)
        return false;
    // Positions that have no n-gram of this length have no longer one either, and are dropped.
    size_t kept = 0;
    for (size_t i = 0; i < positions->count; i++) {
        uint32_t parent = positions->shorter[positions->by_symbol[i].place - 1];
        if (parent >= first) {
            ends[parent - first + 1]++;
            positions->by_symbol[kept++] = positions->by_symbol[i];
        }
    }
    positions->count = kept;
    for (uint32_t i = 0; i < parents; i++)
        ends[i + 1] += ends[i];
    for (size_t i = 0; i < kept; i++)
        positions->sorted[ends[positions->shorter[positions->by_symbol[i].place - 1] - first]++] =
            positions->by_symbol[i];
    for (uint32_t parent = 0, i = 0; parent < parents; parent++) {
        for (uint32_t begin = i; i < ends[parent]; i++) {
            Position at = positions->sorted[i];
            if ((i == begin || at.symbol != positions->sorted[i - 1].symbol) &&
                !(ngram_builder_append(context, builder, first + parent, at.symbol) &&
                  add_node(context, counts, positions->shorter[at.place])))
                return false;
            positions->longer[at.place] = (uint32_t)counts->of_node.count - 1;
            number_increase(&counts->of_node.items[counts->of_node.count - 1],
                            count_of(counts, positions->words, at.row));
        }
    }
    if (!ngram_builder_close(context, builder, length))
        return false;
    ArcRange before = counts->initial[length - 1];
    counts->initial[length] = (ArcRange){builder->rows.items[before.begin], builder->rows.items[before.end]};
    return true;
}

bool count_ngrams(Context *context, const Sample *words, NgramCounts *counts) {
    size_t count = sample_symbol_count(words) + words->count;
    if (count > INT32_MAX)
        return fail_limit(context, "an n-gram model is learned from at most %d symbols", INT32_MAX);
    SCOPED(Positions)
    positions = {words,
                 count,
                 ALLOCATE(context, count, Position),
                 ALLOCATE(context, count, Position),
                 ALLOCATE(context, count + words->count, uint32_t),
                 ALLOCATE(context, count + words->count, uint32_t)};
    if (context_failed(context) || !count_unigrams(context, counts, &positions))
        return false;
    for (uint32_t length = 2; length <= counts->builder.order; length++) {
        progress(context, "ngram: counting the %u-grams", length);
        if (!count_longer(context, counts, &positions, length))
            return false;
        uint32_t *spare = positions.shorter;
        positions.shorter = positions.longer;
        positions.longer = spare;
    }
    return true;
}
