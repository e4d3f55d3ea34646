#include "runtime/learn/spectral/hankel_basis.h"

#include <string.h>

bool joined_words_create(Context *context, JoinedWords *joined, const Sample *words) {
    size_t count = sample_symbol_count(words) + words->count + 1;
    if (count >= NO_INDEX)
        return fail_limit(context, "the sample has too many symbols: %zu", count);
    SCOPED_NUMBER Number total = sample_total_weight(words);
    *joined =
        (JoinedWords){.boundary = names_count(words->alphabet), .total_weight = number_to_double(total)};
    joined->symbols = ALLOCATE(context, count, Symbol);
    joined->rows = ALLOCATE(context, count, uint32_t);
    joined->weights = ALLOCATE(context, words->count, double);
    if (joined->symbols == NULL || joined->rows == NULL || joined->weights == NULL)
        return false;
    joined->symbols[joined->count++] = joined->boundary;
    for (uint32_t row = 0; row < words->count; row++) {
        Word word = sample_word(words, row);
        SCOPED_NUMBER Number share = number_divide(sample_weight(words, row), total);
        joined->weights[row] = number_to_double(share);
        for (size_t i = 0; i <= word.length; i++) {
            joined->rows[joined->count] = row;
            joined->symbols[joined->count++] = i < word.length ? word.symbols[i] : joined->boundary;
        }
    }
    return keep_going(context);
}

void joined_words_clear(JoinedWords *joined) {
    RELEASE_ALL(joined->symbols, joined->rows, joined->weights);
    *joined = (JoinedWords){0};
}

void hankel_basis_clear(HankelBasis *basis) {
    RELEASE_ALL(basis->parents, basis->frequencies, basis->longest);
    *basis = (HankelBasis){0};
}

// A string that could join the basis. It fits the positions from `begin` to `end` - 1 in the search's order.
typedef struct {
    uint32_t parent, length;
    uint32_t begin, end;
    bool has_boundary;
    double frequency;
} BasisCandidate;

typedef struct {
    const JoinedWords *joined;
    Direction direction;
    uint32_t *positions, *spare;
    uint32_t *ends;      // For each symbol.
    double *frequencies; // For each symbol.
    VECTOR(BasisCandidate) candidates;
} BasisSearch;

DEFINE_CLEANUP(BasisSearch, search) {
    RELEASE_ALL(search->positions, search->spare, search->ends, search->frequencies,
                search->candidates.items);
}

static Symbol symbol_beyond(const BasisSearch *search, uint32_t position, uint32_t length) {
    return search->joined
        ->symbols[search->direction == LOOK_AHEAD ? position + length : position - length - 1];
}

// Sorts the string's positions by the symbol beyond it, which gives a candidate for each such symbol.
static bool add_extensions(Context *context, BasisSearch *search, BasisCandidate string, uint32_t index) {
    size_t symbol_count = (size_t)search->joined->boundary + 1;
    memset(search->ends, 0, symbol_count * sizeof *search->ends);
    memset(search->frequencies, 0, symbol_count * sizeof *search->frequencies);
    for (uint32_t i = string.begin; i < string.end; i++) {
        uint32_t position = search->spare[i] = search->positions[i];
        Symbol symbol = symbol_beyond(search, position, string.length);
        search->ends[symbol]++;
        search->frequencies[symbol] += position_weight(search->joined, position);
    }
    for (uint32_t symbol = 0, begin = string.begin; symbol < symbol_count; symbol++) {
        BasisCandidate candidate = {index,
                                    string.length + 1,
                                    begin,
                                    begin + search->ends[symbol],
                                    symbol == search->joined->boundary,
                                    search->frequencies[symbol]};
        if (candidate.frequency > 0 && !vector_push(context, &search->candidates, candidate))
            return false;
        search->ends[symbol] = begin;
        begin = candidate.end;
    }
    for (uint32_t i = string.begin; i < string.end; i++)
        search->positions[search->ends[symbol_beyond(search, search->spare[i], string.length)]++] =
            search->spare[i];
    return keep_going(context);
}

// The most frequent, and of those the shortest.
static BasisCandidate take_best(BasisSearch *search) {
    BasisCandidate *candidates = search->candidates.items;
    size_t best = 0;
    for (size_t i = 1; i < search->candidates.count; i++)
        if (candidates[i].frequency > candidates[best].frequency ||
            (candidates[i].frequency == candidates[best].frequency &&
             candidates[i].length < candidates[best].length))
            best = i;
    BasisCandidate taken = candidates[best];
    candidates[best] = candidates[--search->candidates.count];
    return taken;
}

bool hankel_basis_create(Context *context, HankelBasis *basis, const JoinedWords *joined, Direction direction,
                         uint32_t size) {
    SCOPED(BasisSearch) search = {.joined = joined, .direction = direction};
    basis->parents = ALLOCATE(context, size, uint32_t);
    basis->frequencies = ALLOCATE(context, size, double);
    basis->longest = ALLOCATE(context, joined->count, uint32_t);
    search.positions = indices_ascending(context, joined->count);
    search.spare = ALLOCATE(context, joined->count, uint32_t);
    search.ends = ALLOCATE(context, (size_t)joined->boundary + 1, uint32_t);
    search.frequencies = ALLOCATE(context, (size_t)joined->boundary + 1, double);
    BasisCandidate empty = {.begin = 1, .end = joined->count};
    for (uint32_t position = 1; position < joined->count; position++)
        empty.frequency += position_weight(joined, position);
    if (!basis->parents || !basis->frequencies || !basis->longest || !search.positions || !search.spare ||
        !search.ends || !search.frequencies || !vector_push(context, &search.candidates, empty))
        return false;
    while (basis->size < size && search.candidates.count > 0) {
        BasisCandidate string = take_best(&search);
        uint32_t index = basis->size++;
        basis->parents[index] = string.parent;
        basis->frequencies[index] = string.frequency;
        for (uint32_t i = string.begin; i < string.end; i++)
            basis->longest[search.positions[i]] = index;
        if (!keep_going(context) ||
            (!string.has_boundary && !add_extensions(context, &search, string, index)))
            return false;
        progress(context, "spectral: chose %u of %u strings", basis->size, size);
    }
    return true;
}
