#include "runtime/algebra/regex/term.h"

void terms_clear(Terms *terms) {
    key_table_clear(&terms->shapes);
    release(terms->facts.items);
    *terms = (Terms){0};
}

static bool is_kind(const Terms *terms, Term term, TermKind kind) {
    return term_shape(terms, term).kind == kind;
}

static TermFacts facts_within(const Terms *terms, Term part, TermKind kind) {
    TermFacts facts = terms->facts.items[part];
    facts.depth += kind == TERM_SEQUENCE && is_kind(terms, part, TERM_CHOICE);
    return facts;
}

static TermFacts facts_of(const Terms *terms, TermShape shape) {
    if (shape.kind == TERM_EMPTY || shape.kind == TERM_SYMBOL)
        return (TermFacts){shape.kind == TERM_SYMBOL, 0, shape.kind == TERM_EMPTY};
    TermFacts left = facts_within(terms, shape.left, shape.kind);
    if (shape.kind == TERM_REPEAT) {
        uint64_t copies = shape.max != REGEX_UNBOUNDED ? shape.max : shape.min + (shape.min == 0);
        return (TermFacts){left.size * copies, left.depth + 1, left.matches_empty || shape.min == 0};
    }
    TermFacts right = facts_within(terms, shape.right, shape.kind);
    return (TermFacts){left.size + right.size, left.depth > right.depth ? left.depth : right.depth,
                       shape.kind == TERM_CHOICE ? left.matches_empty || right.matches_empty
                                                 : left.matches_empty && right.matches_empty};
}

static Term make(Terms *terms, TermShape shape) {
    if (!vector_reserve(terms->context, &terms->facts, 1))
        return EMPTY_TERM;
    Term term = key_table_add(terms->context, &terms->shapes, &shape, sizeof shape);
    if (term == terms->facts.count)
        terms->facts.items[terms->facts.count++] = facts_of(terms, shape);
    return term == NO_INDEX ? EMPTY_TERM : term;
}

bool terms_start(Context *context, Terms *terms) {
    terms->context = context;
    make(terms, (TermShape){TERM_EMPTY});
    return terms->facts.count == 1;
}

Term term_symbol(Terms *terms, Symbol symbol) {
    return symbol == EMPTY_MOVE ? EMPTY_TERM : make(terms, (TermShape){TERM_SYMBOL, symbol});
}

// Any term as a repeat; one that is not is itself once.
static TermShape as_repeat(const Terms *terms, Term term) {
    return is_kind(terms, term, TERM_REPEAT) ? term_shape(terms, term)
                                             : (TermShape){TERM_REPEAT, term, 0, 1, 1};
}

static Term repeat(Terms *terms, Term body, uint32_t min, uint32_t max) {
    if (body == EMPTY_TERM || (min == 1 && max == 1))
        return body;
    return make(terms, (TermShape){TERM_REPEAT, body, 0, min, max});
}

Term term_star(Terms *terms, Term term) {
    TermShape inner = as_repeat(terms, term);
    return repeat(terms, inner.min <= 1 ? inner.left : term, 0, REGEX_UNBOUNDED);
}

static Term option(Terms *terms, Term term) {
    if (terms->facts.items[term].matches_empty)
        return term;
    TermShape inner = as_repeat(terms, term);
    return inner.min == 1 ? repeat(terms, inner.left, 0, inner.max) : repeat(terms, term, 0, 1);
}

// One term for two repeats of the same thing in a row; else NO_TERM.
static Term fuse(Terms *terms, Term a, Term b) {
    TermShape first = as_repeat(terms, a);
    TermShape second = as_repeat(terms, b);
    if (first.left != second.left)
        return NO_TERM;
    bool is_unbounded = first.max == REGEX_UNBOUNDED || second.max == REGEX_UNBOUNDED;
    return repeat(terms, first.left, first.min + second.min,
                  is_unbounded ? REGEX_UNBOUNDED : first.max + second.max);
}

// One term for a choice of two repeats of the same thing whose counts leave no gap; else NO_TERM.
static Term merge(Terms *terms, Term a, Term b) {
    TermShape first = as_repeat(terms, a);
    TermShape second = as_repeat(terms, b);
    if (first.left != second.left || first.min > (uint64_t)second.max + 1 ||
        second.min > (uint64_t)first.max + 1)
        return NO_TERM;
    return repeat(terms, first.left, first.min < second.min ? first.min : second.min,
                  first.max > second.max ? first.max : second.max);
}

// Any term as a sequence of two. If it is not one, the part that is not asked for is empty.
static TermShape cut(const Terms *terms, Term term, bool wants_last) {
    if (is_kind(terms, term, TERM_SEQUENCE))
        return term_shape(terms, term);
    return wants_last ? (TermShape){TERM_SEQUENCE, EMPTY_TERM, term}
                      : (TermShape){TERM_SEQUENCE, term, EMPTY_TERM};
}

static Term plain_sequence(Terms *terms, Term a, Term b) {
    if (a == EMPTY_TERM || b == EMPTY_TERM)
        return a == EMPTY_TERM ? b : a;
    return make(terms, (TermShape){TERM_SEQUENCE, a, b});
}

Term term_sequence(Terms *terms, Term a, Term b) {
    Term whole = fuse(terms, a, b);
    if (whole != NO_TERM)
        return whole;
    TermShape before = cut(terms, a, true);
    TermShape after = cut(terms, b, false);
    Term middle = fuse(terms, before.right, after.left);
    if (middle == NO_TERM)
        return plain_sequence(terms, a, b);
    return plain_sequence(terms, plain_sequence(terms, before.left, middle), after.right);
}

static Term without_option(const Terms *terms, Term term) {
    TermShape shape = as_repeat(terms, term);
    return shape.max == 1 ? shape.left : term;
}

static Term choice(Terms *terms, Term a, Term b, int factorings);

// xy|xz as x(y|z), or yx|zx as (y|z)x; else NO_TERM.
static Term factor(Terms *terms, Term a, Term b, int factorings) {
    TermShape left = cut(terms, a, false);
    TermShape right = cut(terms, b, false);
    if (left.left == right.left)
        return term_sequence(terms, left.left, choice(terms, left.right, right.right, factorings));
    if (left.left == b || right.left == a)
        return term_sequence(terms, left.left == b ? b : a,
                             option(terms, left.left == b ? left.right : right.right));
    left = cut(terms, a, true);
    right = cut(terms, b, true);
    if (left.right == right.right)
        return term_sequence(terms, choice(terms, left.left, right.left, factorings), left.right);
    return NO_TERM;
}

// The empty word is moved to the outside, where it can turn a + into a *.
static Term choice(Terms *terms, Term a, Term b, int factorings) {
    Term merged = merge(terms, a, b);
    if (merged != NO_TERM)
        return merged;
    if (a == EMPTY_TERM || b == EMPTY_TERM)
        return option(terms, a == EMPTY_TERM ? b : a);
    if (without_option(terms, a) != a || without_option(terms, b) != b)
        return option(terms, choice(terms, without_option(terms, a), without_option(terms, b), factorings));
    Term factored = factorings > 0 ? factor(terms, a, b, factorings - 1) : NO_TERM;
    return factored != NO_TERM ? factored : make(terms, (TermShape){TERM_CHOICE, a, b});
}

Term term_choice(Terms *terms, Term a, Term b) {
    enum { MOST_FACTORINGS = 8 };
    return a == NO_TERM ? b : choice(terms, a, b, MOST_FACTORINGS);
}
