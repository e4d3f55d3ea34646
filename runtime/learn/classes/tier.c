#include "runtime/learn/classes/tier.h"

#include <string.h>

#include "runtime/base/parallel.h"
#include "runtime/base/sort.h"
#include "runtime/learn/learner.h"

enum {
    MAX_SYMBOLS = 256,
    MAX_POSITIONS = 200000, // A larger sample is thinned evenly.
    MAX_CELLS = 1 << 21,    // A tier whose contexts times the symbols are more is not tried.
    MAX_PAIRED = 64,        // Only the most frequent symbols are paired to start from.
    CLIMBS = 6,
};

typedef struct {
    bool has[MAX_SYMBOLS];
    double worth;
} Tier;

typedef struct {
    const Sample *words;
    uint32_t k;
    uint32_t
        edge; // The number after the last symbol's, which is the start before a word and the stop after it.
    size_t stride;
    double scale;    // From weights to counts.
    double *bigrams; // The probability of each event after each symbol.
    double totals[MAX_SYMBOLS + 1];
    VECTOR(Tier) tiers; // Those that are being scored.
} TierSearch;

DEFINE_CLEANUP(TierSearch, search) {
    RELEASE_ALL(search->bigrams, search->tiers.items);
}

static void count_bigrams(TierSearch *search) {
    size_t width = search->edge + 1;
    for (size_t row = 0; row < search->words->count; row += search->stride) {
        Word word = sample_word(search->words, row);
        double count = search->scale * number_to_double(sample_weight(search->words, row));
        for (size_t i = 0; i <= word.length; i++) {
            Symbol before = i > 0 ? word.symbols[i - 1] : search->edge;
            search->bigrams[before * width + (i < word.length ? word.symbols[i] : search->edge)] += count;
            search->totals[before] += count;
        }
    }
    for (size_t cell = 0; cell < width * width; cell++)
        search->bigrams[cell] /= fmax(search->totals[cell / width], DBL_MIN);
}

// For each context on the tier: how often each symbol came last, on it or not, and each event came next.
typedef struct {
    double *lasts, *nexts;
    size_t contexts;
    uint32_t size;                    // Of the tier, with the edge.
    uint32_t places[MAX_SYMBOLS + 1]; // On it, where the edge is 0; or NO_INDEX.
} TierCounts;

static void count_on_tier(const TierSearch *search, const TierCounts *counts) {
    size_t width = search->edge + 1;
    for (size_t row = 0; row < search->words->count; row += search->stride) {
        Word word = sample_word(search->words, row);
        double count = search->scale * number_to_double(sample_weight(search->words, row));
        size_t window = 0;
        Symbol last = search->edge;
        for (size_t i = 0; i <= word.length; i++) {
            counts->lasts[window * width + last] += count;
            last = i < word.length ? word.symbols[i] : search->edge;
            uint32_t place = counts->places[last];
            if (place == NO_INDEX)
                continue;
            counts->nexts[window * counts->size + place] += count;
            window = (window * counts->size + place) % counts->contexts;
        }
    }
}

static double sum_gaps(const TierSearch *search, const TierCounts *counts) {
    size_t width = search->edge + 1;
    double threshold = search->k * log((double)width) + 1;
    double worth = 0;
    for (size_t window = 0; window < counts->contexts; window++) {
        double expected[MAX_SYMBOLS + 1] = {0};
        for (Symbol last = 0; last < width; last++)
            for (Symbol next = 0; counts->lasts[window * width + last] > 0 && next < width; next++)
                expected[next] += counts->lasts[window * width + last] * search->bigrams[last * width + next];
        for (Symbol next = 0; next < width; next++) {
            if (counts->places[next] == NO_INDEX)
                continue;
            double observed = counts->nexts[window * counts->size + counts->places[next]];
            double deviance =
                expected[next] - observed + (observed > 0 ? observed * log(observed / expected[next]) : 0);
            worth += observed < expected[next] ? fmax(0, deviance - threshold) : 0;
        }
    }
    return worth;
}

static bool score_tier(Context *context, size_t index, void *data) {
    const TierSearch *search = data;
    Tier *tier = &search->tiers.items[index];
    TierCounts counts = {.size = 1};
    for (Symbol symbol = 0; symbol < search->edge; symbol++)
        counts.places[symbol] = tier->has[symbol] ? counts.size++ : NO_INDEX;
    double contexts = pow(counts.size, search->k - 1);
    tier->worth = 0;
    if (contexts * (search->edge + 1) > MAX_CELLS)
        return true;
    counts.contexts = (size_t)contexts;
    SCOPED_MEMORY double *cells =
        ALLOCATE(context, size_product(counts.contexts, search->edge + 1 + counts.size), double);
    if (cells == NULL)
        return false;
    counts.lasts = cells;
    counts.nexts = cells + counts.contexts * (search->edge + 1);
    count_on_tier(search, &counts);
    tier->worth = sum_gaps(search, &counts);
    return keep_going(context);
}

static int compare_tiers(const void *a, const void *b, void *data) {
    (void)data;
    return COMPARE(((const Tier *)b)->worth, ((const Tier *)a)->worth);
}

static bool rank_tiers(Context *context, TierSearch *search) {
    return parallel_for(context, search->tiers.count, score_tier, search) &&
           sort_items(context, search->tiers.items, search->tiers.count, sizeof(Tier), compare_tiers, NULL);
}

// The tier itself is among those tried, and comes first, so that it wins a tie.
static bool climb(Context *context, TierSearch *search, Tier *tier) {
    for (bool has_moved = true; has_moved;) {
        search->tiers.count = 0;
        if (!vector_push(context, &search->tiers, *tier))
            return false;
        for (Symbol symbol = 0; symbol < search->edge; symbol++) {
            Tier other = *tier;
            other.has[symbol] = !other.has[symbol];
            if (!vector_push(context, &search->tiers, other))
                return false;
        }
        if (!rank_tiers(context, search))
            return false;
        has_moved = memcmp(tier->has, search->tiers.items[0].has, sizeof tier->has) != 0;
        *tier = search->tiers.items[0];
        progress(context, "looking for the tier: its gaps are worth %.0f", tier->worth);
    }
    return true;
}

static int compare_frequencies(const void *a, const void *b, void *data) {
    const double *totals = data;
    return COMPARE(totals[*(const uint32_t *)b], totals[*(const uint32_t *)a]);
}

static bool rank_pairs(Context *context, TierSearch *search) {
    SCOPED_MEMORY uint32_t *order =
        sorted_indices(context, search->edge, compare_frequencies, search->totals);
    for (uint32_t i = 0; order && i < search->edge && i < MAX_PAIRED; i++) {
        for (uint32_t j = 0; j <= i; j++) {
            Tier pair = {0};
            pair.has[order[i]] = pair.has[order[j]] = true;
            if (!vector_push(context, &search->tiers, pair))
                return false;
        }
    }
    return order && rank_tiers(context, search);
}

Names *find_tier(Context *context, const Sample *words, uint32_t k) {
    SCOPED(TierSearch)
    search = {words, k, names_count(words->alphabet), 1 + sample_symbol_count(words) / MAX_POSITIONS, 1};
    if (search.edge > MAX_SYMBOLS) {
        fail_limit(context, "a tier is searched for among at most %d symbols, and the sample has %u",
                   MAX_SYMBOLS, search.edge);
        hint(context, "list the tier, as in tsl(%u, [\"s\", \"ʃ\"])", k);
        return NULL;
    }
    SCOPED_NUMBER Number total = sample_total_weight(words);
    search.scale = weights_are_counts(words) ? 1 : (double)words->count / number_to_double(total);
    search.bigrams = ALLOCATE(context, size_product(search.edge + 1, search.edge + 1), double);
    if (search.bigrams == NULL)
        return NULL;
    count_bigrams(&search);
    if (!rank_pairs(context, &search))
        return NULL;
    Tier starts[CLIMBS + 1] = {0};
    memset(starts[0].has, true, search.edge);
    for (size_t i = 0; i < CLIMBS && i < search.tiers.count; i++)
        starts[i + 1] = search.tiers.items[i];
    Tier best = starts[0];
    for (size_t i = 0; i <= CLIMBS; i++) {
        if (!climb(context, &search, &starts[i]))
            return NULL;
        best = starts[i].worth > best.worth ? starts[i] : best;
    }
    if (best.worth == 0)
        note(context, "no tier shows a gap that neighbours or chance do not explain, so the tier is the "
                      "whole alphabet");
    SCOPED(Names) *tier = names_create(context);
    for (Symbol symbol = 0; tier && symbol < search.edge; symbol++)
        if (best.has[symbol] && names_add(context, tier, names_text(words->alphabet, symbol),
                                          names_length(words->alphabet, symbol)) == NO_INDEX)
            return NULL;
    return TAKE(tier);
}
