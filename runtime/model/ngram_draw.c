#include "runtime/model/ngram_draw.h"

void ngram_sums_clear(NgramSums *sums) {
    key_table_clear(&sums->contexts);
    RELEASE_ALL(sums->starts.items, sums->sums.items);
}

typedef struct {
    ArcRange children;
    size_t start; // Of its sums, which begin with 0.
    double scale; // The back-off weights on the way to it.
} Level;

static bool find_level(Context *context, const Ngram *ngram, NgramSums *sums, uint32_t node, Level *level) {
    uint32_t number = key_table_add(context, &sums->contexts, &node, sizeof node);
    level->children = ngram_children(ngram, node);
    if (number == sums->starts.count) {
        if (!vector_push(context, &sums->starts, sums->sums.count) || !vector_push(context, &sums->sums, 0))
            return false;
        double sum = 0;
        double backoff = number_to_double(ngram_backoff(ngram, node));
        for (uint32_t child = level->children.begin; child < level->children.end; child++) {
            sum += ngram->probabilities.doubles[child];
            sum -= node == NGRAM_ROOT ? 0 : backoff * ngram_backed_off(ngram, node, child);
            if (!vector_push(context, &sums->sums, sum))
                return false;
        }
    }
    if (number != NO_INDEX)
        level->start = sums->starts.items[number];
    return number != NO_INDEX;
}

// The probability of the events up to and including that one.
static double cumulative(const Ngram *ngram, const NgramSums *sums, const Level *levels, size_t count,
                         Symbol event) {
    double total = 0;
    for (const Level *level = levels; level < levels + count; level++) {
        ArcRange range = level->children;
        while (range.begin < range.end) {
            uint32_t middle = range.begin + (range.end - range.begin) / 2;
            *(ngram->symbols[middle] <= event ? &range.begin : &range.end) =
                middle + (ngram->symbols[middle] <= event);
        }
        total += level->scale * sums->sums.items[level->start + range.begin - level->children.begin];
    }
    return total;
}

bool ngram_draw(Context *context, const Ngram *ngram, NgramSums *sums, State state, double uniform,
                Symbol *event) {
    Level levels[NGRAM_MAX_ORDER + 1];
    size_t count = 0;
    double scale = 1;
    for (uint32_t node = state;; node = ngram->suffixes[node]) {
        levels[count].scale = scale;
        if (!find_level(context, ngram, sums, node, &levels[count++]))
            return false;
        scale *= number_to_double(ngram_backoff(ngram, node));
        if (node == NGRAM_ROOT)
            break;
    }
    double total = cumulative(ngram, sums, levels, count, END_OF_WORD);
    ArcRange range = ngram_children(ngram, NGRAM_ROOT);
    for (range.end--; range.begin < range.end;) {
        uint32_t middle = range.begin + (range.end - range.begin) / 2;
        bool is_passed = cumulative(ngram, sums, levels, count, ngram->symbols[middle]) <= uniform * total;
        *(is_passed ? &range.begin : &range.end) = middle + is_passed;
    }
    *event = ngram->symbols[range.begin];
    uint32_t used = 0;
    if (!(total > 0.5 && total < 2) || number_is_zero(ngram_conditional(ngram, state, *event, false, &used)))
        *event = NO_INDEX;
    return true;
}
