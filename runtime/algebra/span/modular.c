#include "runtime/algebra/span/modular.h"

#include "runtime/algebra/span/echelon.h"
#include "runtime/base/rational.h"

// Primes of 50 bits leave room in a sum for 2^28 products. The start is far from any round number, since
// weights such as 1 - 2^-50 are not rare.
static const uint64_t BEFORE_FIRST_PRIME = 0x2B7E151628AEDU;

enum { WORD_BITS = 64 };

void modular_span_clear(ModularSpan *span) {
    RELEASE_ALL(span->rows.items, span->columns.items, span->values.items, span->row_of, span->arc_weights,
                span->start_weights, span->final_weights, span->trail.items);
    subsets_clear(&span->subsets);
    RELEASE_ALL(span->sums, span->used);
    *span = (ModularSpan){0};
}

static uint64_t multiply(uint64_t a, uint64_t b, uint64_t prime) {
    return (uint64_t)((__uint128_t)a * b % prime);
}

static uint64_t residue_of(mpz_srcptr integer, uint64_t prime) {
    if (prime <= ULONG_MAX)
        return mpz_fdiv_ui(integer, (unsigned long)prime);
    mpz_t rest;
    mpz_init(rest);
    mpz_fdiv_r(rest, integer, INTEGER_VIEW(prime));
    uint64_t residue = integer_low_bits(rest);
    mpz_clear(rest);
    return residue;
}

// By Euclid's algorithm. Each remainder is its coefficient times the number.
static uint64_t invert(uint64_t number, uint64_t prime) {
    int64_t remainders[] = {(int64_t)prime, (int64_t)number};
    int64_t coefficients[] = {0, 1};
    int last = 1;
    for (; remainders[last] > 1; last = !last) {
        coefficients[!last] -= remainders[!last] / remainders[last] * coefficients[last];
        remainders[!last] %= remainders[last];
    }
    return (uint64_t)(coefficients[last] + (coefficients[last] < 0 ? (int64_t)prime : 0));
}

static uint64_t next_prime(uint64_t number) {
    mpz_t prime;
    mpz_init(prime);
    mpz_nextprime(prime, INTEGER_VIEW(number));
    number = integer_low_bits(prime);
    mpz_clear(prime);
    return number;
}

// False if the prime divides a denominator.
static bool take_residues(uint64_t *residues, const Weights *weights, size_t count, uint64_t prime) {
    // The weights of a row often share their denominator, and an inverse is the costly part.
    uint64_t inverted = 1;
    uint64_t inverse = 1;
    for (size_t i = 0; i < count && alarm_current() < ALARM_TIMEOUT; i++) {
        RationalView view;
        mpq_srcptr weight = rational_view(&view, weights_get(weights, i));
        uint64_t denominator = residue_of(mpq_denref(weight), prime);
        if (denominator == 0)
            return false;
        if (denominator != inverted)
            inverse = invert(denominator, prime);
        inverted = denominator;
        residues[i] = multiply(residue_of(mpq_numref(weight), prime), inverse, prime);
    }
    return true;
}

static bool prepare(Context *context, ModularSpan *span, const Automaton *model, uint64_t previous_prime) {
    *span = (ModularSpan){
        .prime = previous_prime > 0 ? previous_prime : BEFORE_FIRST_PRIME,
        .row_of = indices_filled(context, model->state_count, NO_INDEX),
        .model = model,
        .arc_weights = ALLOCATE(context, model->arc_count, uint64_t),
        .start_weights = ALLOCATE(context, model->start_count, uint64_t),
        .final_weights = ALLOCATE(context, model->state_count, uint64_t),
        .sums = ALLOCATE(context, model->state_count, __uint128_t),
        .used = ALLOCATE(context, model->state_count / WORD_BITS + 1, uint64_t),
        .lowest_used = NO_INDEX,
    };
    if (!span->row_of || !span->arc_weights || !span->start_weights || !span->final_weights || !span->sums ||
        !span->used)
        return false;
    do
        span->prime = next_prime(span->prime);
    while (!take_residues(span->arc_weights, &model->weights, model->arc_count, span->prime) ||
           !take_residues(span->start_weights, &model->start_weights, model->start_count, span->prime) ||
           !take_residues(span->final_weights, &model->final_weights, model->state_count, span->prime));
    return keep_going(context) && subsets_prepare(context, &span->subsets, model);
}

static void add_to_column(ModularSpan *span, uint32_t column, uint64_t a, uint64_t b) {
    span->sums[column] += (__uint128_t)a * b;
    span->used[column / WORD_BITS] |= (uint64_t)1 << (column % WORD_BITS);
    span->lowest_used = column < span->lowest_used ? column : span->lowest_used;
    span->highest_used = column > span->highest_used ? column : span->highest_used;
}

// Adds a multiple of the row without its first entry. This is the hot loop.
static void add_tail(ModularSpan *span, RowExtent row, uint64_t factor) {
    if (row.end - row.begin == 1)
        return;
    const uint32_t *columns = span->columns.items;
    const uint64_t *values = span->values.items;
    __uint128_t *sums = span->sums;
    add_to_column(span, columns[row.begin + 1], 0, 0);
    add_to_column(span, columns[row.end - 1], 0, 0);
    for (size_t entry = row.begin + 1; entry < row.end;) {
        uint32_t word = columns[entry] / WORD_BITS;
        uint64_t bits = 0;
        for (; entry < row.end && columns[entry] / WORD_BITS == word; entry++) {
            sums[columns[entry]] += (__uint128_t)factor * values[entry];
            bits |= (uint64_t)1 << (columns[entry] % WORD_BITS);
        }
        span->used[word] |= bits;
    }
}

static bool append_entry(Context *context, ModularSpan *span, uint32_t column, uint64_t value) {
    return vector_push(context, &span->columns, column) && vector_push(context, &span->values, value);
}

// Empties the vector at hand from left to right, taking out the rows and appending what is left to the
// entries.
static bool eliminate(Context *context, ModularSpan *span) {
    for (uint32_t word = span->lowest_used / WORD_BITS; word <= span->highest_used / WORD_BITS; word++) {
        while (span->used[word] != 0) {
            uint32_t column = word * WORD_BITS + (uint32_t)__builtin_ctzll(span->used[word]);
            span->used[word] &= span->used[word] - 1;
            uint64_t value = (uint64_t)(span->sums[column] % span->prime);
            span->sums[column] = 0;
            if (value != 0 && span->row_of[column] != NO_INDEX)
                add_tail(span, span->rows.items[span->row_of[column]], span->prime - value);
            else if (value != 0 && !append_entry(context, span, column, value))
                return false;
        }
    }
    span->lowest_used = NO_INDEX;
    span->highest_used = 0;
    return keep_going(context);
}

// What was taken out of the vector weighs 0, so what is left weighs 0 just if the word does.
static bool consider(Context *context, ModularSpan *span, TrailStep word, Witness *witness) {
    RowExtent row = {.begin = span->columns.count};
    if (!eliminate(context, span))
        return false;
    row.end = span->columns.count;
    if (row.begin == row.end)
        return true;
    uint64_t inverse = invert(span->values.items[row.begin], span->prime);
    __uint128_t weight = 0;
    for (size_t entry = row.begin; entry < row.end; entry++) {
        span->values.items[entry] = multiply(span->values.items[entry], inverse, span->prime);
        weight += (__uint128_t)span->values.items[entry] * span->final_weights[span->columns.items[entry]];
    }
    if (witness && weight % span->prime != 0)
        return witness_spell(context, witness, &span->trail, word);
    span->row_of[span->columns.items[row.begin]] = (uint32_t)span->rows.count;
    return check_basis_size(context, span->rows.count + 1, row.end, span->model->state_count) &&
           vector_push(context, &span->rows, row) && vector_push(context, &span->trail, word);
}

static void load_successor(ModularSpan *span, RowExtent row, Symbol symbol) {
    for (size_t entry = row.begin; entry < row.end; entry++) {
        ArcRange arcs = automaton_arcs_for(span->model, span->columns.items[entry], symbol);
        for (uint32_t arc = arcs.begin; arc < arcs.end; arc++)
            add_to_column(span, span->model->targets[arc], span->values.items[entry], span->arc_weights[arc]);
    }
}

static bool is_finished(const ModularSpan *span, const Witness *witness) {
    return (witness && witness->found) || span->rows.count == span->model->state_count;
}

bool modular_span_find(Context *context, ModularSpan *span, const Automaton *model, uint64_t previous_prime,
                       Witness *witness) {
    if (!prepare(context, span, model, previous_prime))
        return false;
    for (uint32_t start = 0; start < model->start_count; start++)
        add_to_column(span, model->starts[start], span->start_weights[start], 1);
    bool going = consider(context, span, EMPTY_TRAIL, witness);
    for (uint32_t next = 0; going && next < span->rows.count && !is_finished(span, witness); next++) {
        RowExtent row = span->rows.items[next];
        going = subsets_step(context, &span->subsets,
                             (StateSet){span->columns.items + row.begin, row.end - row.begin});
        for (size_t i = 0; going && i < span->subsets.symbols.count && !is_finished(span, witness); i++) {
            load_successor(span, row, span->subsets.symbols.items[i]);
            going = consider(context, span, (TrailStep){next, span->subsets.symbols.items[i]}, witness);
        }
        progress(context, "independent words: %zu of at most %u", span->rows.count, model->state_count);
    }
    return going;
}

bool modular_span_reduce(Context *context, ModularSpan *span) {
    for (uint32_t column = span->model->state_count; column-- > 0;) {
        if (span->row_of[column] == NO_INDEX)
            continue;
        RowExtent *row = &span->rows.items[span->row_of[column]];
        size_t begin = span->columns.count;
        add_tail(span, *row, 1);
        if (!append_entry(context, span, column, 1) || !eliminate(context, span))
            return false;
        *row = (RowExtent){begin, span->columns.count};
    }
    return true;
}
