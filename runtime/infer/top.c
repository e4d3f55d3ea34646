#include "runtime/infer/top.h"

#include <stdlib.h>

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/trim.h"
#include "runtime/base/heap.h"
#include "runtime/infer/prefixes.h"
#include "runtime/model/ngram.h"
#include "runtime/model/sample_builder.h"

enum { MOST_WORK = 200000000, WORK_FOR_A_WORD = 100000, CANDIDATE_COST = 50 };

// An opened prefix as a word, or all the words that go on from it with a symbol. None of its words comes
// before it in the order of the result.
typedef struct {
    Number weight;
    size_t length;
    uint32_t prefix;
    Symbol symbol; // END_OF_WORD for the word.
} Candidate;

typedef struct {
    Prefixes prefixes;
    VECTOR(Candidate) candidates;
    Heap heap;
    size_t wanted;
    VECTOR(Number) best; // The weights of words met so far, of which the worst are dropped now and then.
    Number least;        // Enough words weigh this much that anything lighter can be ignored.
    SampleBuilder found;
    IndexVector spelling;
} BestWordsSearch;

static void clear_search(BestWordsSearch *search) {
    prefixes_clear(&search->prefixes);
    for (size_t i = 0; i < search->candidates.count; i++)
        number_release(&search->candidates.items[i].weight);
    release(search->candidates.items);
    release(search->heap.indices.items);
    numbers_reset(search->best.items, search->best.count);
    release(search->best.items);
    number_release(&search->least);
    sample_builder_clear(&search->found);
    release(search->spelling.items);
}

DEFINE_SCOPED_VALUE(BestWordsSearch, clear_search)

// Climbs to the prefix that the two share, and compares what follows it. Stopping comes first.
static bool spelled_earlier(Prefixes *prefixes, Candidate a, Candidate b) {
    const Prefix *opened = prefixes->opened.items;
    while (a.prefix != b.prefix) {
        Candidate *longer = opened[a.prefix].length > opened[b.prefix].length ? &a : &b;
        longer->symbol = opened[longer->prefix].symbol;
        longer->prefix = opened[longer->prefix].parent;
        prefixes->work += 0.5;
    }
    return a.symbol == END_OF_WORD || (b.symbol != END_OF_WORD && a.symbol < b.symbol);
}

static bool precedes(void *data, uint32_t first, uint32_t second) {
    BestWordsSearch *search = data;
    Candidate a = search->candidates.items[first];
    Candidate b = search->candidates.items[second];
    int order = compare_weights(a.weight, b.weight);
    if (order != 0)
        return order > 0;
    return a.length != b.length ? a.length < b.length : spelled_earlier(&search->prefixes, a, b);
}

static int compare_descending(const void *a, const void *b) {
    return compare_weights(*(const Number *)b, *(const Number *)a);
}

static bool raise_least(Context *context, BestWordsSearch *search, Number weight) {
    if (!vector_push(context, &search->best, number_copy(weight)))
        return false;
    if (search->best.count / 2 < search->wanted)
        return true;
    qsort(search->best.items, search->best.count, sizeof(Number), compare_descending);
    numbers_reset(search->best.items + search->wanted, search->best.count - search->wanted);
    search->best.count = search->wanted;
    number_replace(&search->least, number_copy(search->best.items[search->wanted - 1]));
    return true;
}

// The candidate's weight is borrowed.
static bool add_candidate(Context *context, BestWordsSearch *search, Candidate candidate) {
    if (number_sign(candidate.weight) <= 0 || compare_weights(candidate.weight, search->least) < 0)
        return true;
    if (!vector_push(context, &search->candidates, candidate))
        return false;
    number_copy(candidate.weight);
    search->prefixes.work += CANDIDATE_COST + (double)number_bits(candidate.weight) / 8;
    return heap_push(context, &search->heap, (uint32_t)search->candidates.count - 1) &&
           (candidate.symbol != END_OF_WORD || raise_least(context, search, candidate.weight));
}

static bool open_prefix(Context *context, BestWordsSearch *search, uint32_t parent, Symbol symbol) {
    Prefixes *prefixes = &search->prefixes;
    uint32_t prefix = (uint32_t)prefixes->opened.count;
    if (!prefixes_open(prefixes, parent, symbol))
        return false;
    size_t length = prefixes->opened.items[prefix].length;
    for (size_t i = 0; i < prefixes->branches.count; i++) {
        Branch branch = prefixes->branches.items[i];
        if (!add_candidate(context, search,
                           (Candidate){branch.ceiling, length + 1 + branch.shortest, prefix, branch.symbol}))
            return false;
    }
    if (prefix % 4096 == 4095)
        progress(context, "searching: %zu words found", sample_builder_row_count(&search->found));
    return add_candidate(context, search, (Candidate){prefixes->weight, length, prefix, END_OF_WORD});
}

static bool add_word(Context *context, BestWordsSearch *search, Candidate word) {
    return prefixes_spell(&search->prefixes, word.prefix, &search->spelling) &&
           sample_builder_add_row(context, &search->found,
                                  (Word){search->spelling.items, search->spelling.count}, word.weight, NULL);
}

static bool check_work(Context *context, const BestWordsSearch *search) {
    size_t found = sample_builder_row_count(&search->found);
    if (search->prefixes.work < MOST_WORK + (double)WORK_FOR_A_WORD * (double)found)
        return true;
    fail_limit(
        context,
        "after %zu prefixes, only %zu of the %zu likeliest words are certain: too many others may still "
        "weigh more",
        search->prefixes.opened.count, found, search->wanted);
    return hint(context, "%s%s",
                search->prefixes.trellis.stepper.exact ? "float(M) is searched further; " : "",
                search->prefixes.length == ANY_LENGTH ? "counts(generate(M, 100000)) shows the frequent words"
                                                      : "the work grows steeply with the length");
}

static Sample *search_words(Context *context, const Machine *model, const Ceilings *ceilings, size_t count,
                            size_t length) {
    SCOPED(BestWordsSearch) search = {.wanted = count, .found = {.declared = model->alphabet}};
    search.prefixes = prefixes_of(context, model, model->is_exact, length);
    search.prefixes.ceilings = ceilings;
    search.heap = (Heap){.precedes = precedes, .data = &search};
    if (count > 0 && !open_prefix(context, &search, NO_INDEX, 0))
        return NULL;
    while (search.heap.indices.count > 0 && sample_builder_row_count(&search.found) < count) {
        Candidate next = search.candidates.items[heap_pop(&search.heap)];
        if (!check_work(context, &search) ||
            !(next.symbol == END_OF_WORD ? add_word(context, &search, next)
                                         : open_prefix(context, &search, next.prefix, next.symbol)))
            return NULL;
    }
    return sample_builder_finish(context, &search.found);
}

static Sample *search_compact(Context *context, const Machine *model, size_t count, size_t length) {
    bool is_sound = false;
    if (!has_sound_rows(context, model, &is_sound))
        return NULL;
    if (!is_sound)
        warn(context,
             "this n-gram model is not normalised, so top may miss a word that weighs more than its prefix");
    return search_words(context, model, NULL, count, length);
}

Sample *top_words(Context *context, const Machine *model, size_t count, size_t length) {
    if (model->is_endless && length == ANY_LENGTH) {
        fail(context, "this model never stops, so it has likeliest words only at each length");
        hint(context, "give top a length, as in `length: 5`");
        return NULL;
    }
    SCOPED(Automaton) *expanded = NULL;
    SCOPED(Automaton) *trimmed = NULL;
    if ((length != ANY_LENGTH && !attempt_unrolling(context, model, length, &trimmed)) ||
        (trimmed == NULL && !model->is_endless && !attempt_expansion(context, model, &expanded)))
        return NULL;
    if (expanded == NULL && trimmed == NULL)
        return search_compact(context, model, count, length);
    if (trimmed == NULL)
        trimmed = automaton_trim(context, expanded);
    SCOPED(Ceilings) ceilings = {0};
    if (trimmed == NULL || !ceilings_find(context, trimmed, model->is_exact, &ceilings))
        return NULL;
    return search_words(context, &trimmed->machine, &ceilings, count, length);
}
