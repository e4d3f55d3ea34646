#include "runtime/algebra/span/exact.h"

#include <string.h>

#include "runtime/algebra/span/echelon.h"
#include "runtime/algebra/span/modular.h"
#include "runtime/base/rational.h"

#include <flint/fmpq.h>
#include <flint/fmpz.h>

// The reduced basis modulo the product of the primes so far.
typedef struct {
    Echelon basis;
    VECTOR(fmpz) residues;
    fmpz_t modulus;
    size_t prime_count;
} Lifting;

static void lifting_clear(Lifting *lifting) {
    echelon_clear(&lifting->basis);
    for (size_t i = 0; i < lifting->residues.count; i++)
        fmpz_clear(&lifting->residues.items[i]);
    release(lifting->residues.items);
    fmpz_clear(lifting->modulus);
    *lifting = (Lifting){0};
    flint_cleanup();
}

DEFINE_SCOPED_VALUE(Lifting, lifting_clear)

// The rows' columns, without values, in the order of their pivots.
static bool take_pattern(Context *context, const ModularSpan *span, Echelon *pattern) {
    bool going = vector_push(context, &pattern->starts, 0) && vector_reserve(context, &pattern->columns, 1);
    for (uint32_t column = 0; going && column < span->model->state_count; column++) {
        if (span->row_of[column] == NO_INDEX)
            continue;
        RowExtent row = span->rows.items[span->row_of[column]];
        going = index_vector_append(context, &pattern->columns, span->columns.items + row.begin,
                                    row.end - row.begin) &&
                vector_push(context, &pattern->starts, pattern->columns.count);
    }
    return going;
}

static bool same_pattern(const Echelon *a, const Echelon *b) {
    return a->starts.count == b->starts.count && a->columns.count == b->columns.count &&
           memcmp(a->starts.items, b->starts.items, a->starts.count * sizeof(size_t)) == 0 &&
           memcmp(a->columns.items, b->columns.items, a->columns.count * sizeof(uint32_t)) == 0;
}

static bool start_afresh(Context *context, Lifting *lifting, Echelon *pattern) {
    lifting_clear(lifting);
    lifting->basis = *pattern;
    *pattern = (Echelon){0};
    size_t count = lifting->basis.columns.count;
    lifting->basis.values = numbers_create(context, count);
    lifting->residues.items = ALLOCATE(context, count, fmpz);
    lifting->residues.count = lifting->residues.items ? count : 0;
    fmpz_one(lifting->modulus);
    return lifting->basis.values && lifting->residues.items;
}

// FLINT's Chinese remaindering is defined only for moduli above 1, so the first residue is taken as it is.
static void extend_residue(Lifting *lifting, fmpz *residue, uint64_t value, fmpz_t prime) {
    fmpz_t own;
    fmpz_init(own);
    fmpz_set_mpz(lifting->prime_count == 0 ? residue : own, INTEGER_VIEW(value));
    if (lifting->prime_count > 0)
        fmpz_CRT(residue, residue, lifting->modulus, own, prime, 0);
    fmpz_clear(own);
}

// Only finitely many primes give a wrong pattern, so starting again whenever it changes comes to an end.
static bool add_prime(Context *context, Lifting *lifting, ModularSpan *span) {
    SCOPED(Echelon) pattern = {0};
    if (!modular_span_reduce(context, span) || !take_pattern(context, span, &pattern) ||
        ((lifting->prime_count == 0 || !same_pattern(&pattern, &lifting->basis)) &&
         !start_afresh(context, lifting, &pattern)))
        return false;
    fmpz *residue = lifting->residues.items;
    fmpz_t prime;
    fmpz_init(prime);
    fmpz_set_mpz(prime, INTEGER_VIEW(span->prime));
    for (uint32_t i = 0; i < echelon_rank(&lifting->basis) && keep_going(context); i++) {
        uint32_t pivot = lifting->basis.columns.items[lifting->basis.starts.items[i]];
        RowExtent row = span->rows.items[span->row_of[pivot]];
        for (size_t entry = row.begin; entry < row.end; entry++, residue++)
            extend_residue(lifting, residue, span->values.items[entry], prime);
    }
    fmpz_mul(lifting->modulus, lifting->modulus, prime);
    fmpz_clear(prime);
    lifting->prime_count++;
    return keep_going(context);
}

// False if the modulus is still too small for some entry.
static bool read_fractions(Context *context, Lifting *lifting) {
    fmpq_t fraction;
    fmpq_init(fraction);
    size_t entry = 0;
    for (; entry < lifting->residues.count && keep_going(context) &&
           fmpq_reconstruct_fmpz(fraction, &lifting->residues.items[entry], lifting->modulus);
         entry++) {
        mpq_t rational;
        mpq_init(rational);
        fmpq_get_mpq(rational, fraction);
        number_replace(&lifting->basis.values[entry], number_from_rational(rational));
    }
    fmpq_clear(fraction);
    return entry == lifting->residues.count;
}

// Reading fractions costs more than a prime does, so it is tried only when their number has doubled.
static bool should_read_fractions(const Lifting *lifting) {
    return (lifting->prime_count & (lifting->prime_count - 1)) == 0;
}

// A basis of very long fractions would take far longer to prove than to find.
static bool check_digits(Context *context, const Lifting *lifting) {
    enum { FEW_PRIMES = 8, DIGITS_FOR_A_PRIME = 15, MAX_DIGITS = 100000000 };
    size_t digits = DIGITS_FOR_A_PRIME * lifting->prime_count * lifting->residues.count;
    return lifting->prime_count <= FEW_PRIMES || digits <= MAX_DIGITS || fail_long_fractions(context);
}

// Goes on from the span modulo a first prime. No prime can raise the rank, so a full one needs no proof.
static Automaton *lift(Context *context, ModularSpan *span, bool keeps_sums) {
    const Automaton *model = span->model;
    SCOPED(Lifting) lifting = {0};
    while (span->rows.count < model->state_count) {
        if (!add_prime(context, &lifting, span) || !check_digits(context, &lifting))
            return NULL;
        Automaton *projected = should_read_fractions(&lifting) && read_fractions(context, &lifting)
                                   ? echelon_project(context, &lifting.basis, model, keeps_sums)
                                   : NULL;
        if (projected || context_failed(context))
            return projected;
        uint64_t prime = span->prime;
        modular_span_clear(span);
        if (!modular_span_find(context, span, model, prime, NULL))
            return NULL;
    }
    return automaton_retain(model);
}

Automaton *exact_forward_reduce(Context *context, const Automaton *model, bool keeps_sums) {
    SCOPED(ModularSpan) span = {0};
    return modular_span_find(context, &span, model, 0, NULL) ? lift(context, &span, keeps_sums) : NULL;
}

bool exact_forward_rank(Context *context, const Automaton *model, size_t *at_least) {
    SCOPED(ModularSpan) span = {0};
    bool found = modular_span_find(context, &span, model, 0, NULL);
    *at_least = span.rows.count;
    return found;
}

static bool has_final_state(const Automaton *automaton) {
    return memchr(automaton->is_final, true, automaton->state_count) != NULL;
}

bool exact_first_nonzero_word(Context *context, const Automaton *model, Witness *witness) {
    for (uint64_t prime = 0;;) {
        SCOPED(ModularSpan) span = {0};
        if (!modular_span_find(context, &span, model, prime, witness) || witness->found)
            return witness->found;
        prime = span.prime;
        SCOPED(Automaton) *reduced = lift(context, &span, false);
        if (reduced == NULL || !has_final_state(reduced))
            return reduced != NULL;
    }
}
