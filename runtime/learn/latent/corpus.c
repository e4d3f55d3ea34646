#include "runtime/learn/latent/corpus.h"

#include "runtime/base/key_table.h"
#include "runtime/model/sample_builder.h"

// A sample whose weights are huge gets about this many copies beyond its distinct words, or steps in them.
enum { SPARE_COPIES = 100000, SPARE_STEPS = 20 * SPARE_COPIES };

// See words_as_counted(). The counts must stay within what floats can resolve beside the prior.
static const double NOMINAL_WORDS = 1000, MAX_EVENTS = 2e8, MIN_WEIGHT = 1e-6;

typedef VECTOR(Piece) PieceVector;

Pieces pieces_slice(const Pieces *pieces, size_t first, size_t count) {
    Pieces slice = {.items = pieces->items + first, .count = count};
    for (size_t index = 0; index < count; index++) {
        const Piece *piece = &slice.items[index];
        slice.steps += piece->length + 1;
        slice.weight += piece->weight;
        slice.events += piece->weight * (piece->length + piece->closes);
    }
    return slice;
}

static Pieces take_pieces(PieceVector *vector) {
    return pieces_slice(&(Pieces){.items = TAKE(vector->items)}, 0, vector->count);
}

Pieces pieces_some(const Pieces *pieces, double steps, Random *random) {
    size_t count = (size_t)ceil((double)pieces->count * fmin(1, steps / (double)pieces->steps));
    return pieces_slice(pieces, random_below(random, pieces->count - count + 1), count);
}

static Number counting_factor(const Sample *words) {
    Number one = number_float(1);
    Number least = one;
    Number total = number_float(0);
    Number events = number_float(0);
    for (size_t row = 0; row < words->count; row++) {
        Number weight = number_to_float(sample_weight(words, row));
        least = number_min(least, weight);
        total = number_add(total, weight);
        number_add_product(&events, weight, number_float((double)sample_word(words, row).length + 1));
    }
    Number to_nominal = number_divide(number_float(NOMINAL_WORDS), total);
    Number factor = number_min(number_divide(one, least),
                               number_multiply(to_nominal, number_float((double)words->count)));
    bool is_distribution = !number_equal(least, one) && number_to_double(total) < 1.001;
    return number_min(number_max(factor, is_distribution ? to_nominal : one),
                      number_divide(number_float(MAX_EVENTS), events));
}

static double counted_weight(const Sample *words, size_t row, Number factor) {
    return fmax(number_to_double(number_multiply(sample_weight(words, row), factor)), MIN_WEIGHT);
}

Sample *words_as_counted(Context *context, const Sample *words) {
    Number factor = counting_factor(words);
    if (number_is_one(factor))
        return sample_retain(words);
    SCOPED(SampleBuilder) builder = {.declared = words->alphabet};
    for (size_t row = 0; row < words->count; row++)
        if (!sample_builder_add_row(context, &builder, sample_word(words, row),
                                    number_float(counted_weight(words, row, factor)), NULL))
            return NULL;
    return sample_builder_finish(context, &builder);
}

// Symbols that `whole` has keep its numbers; it may be NULL.
static bool renumber(Context *context, Corpus *corpus, const Corpus *whole, const Sample *words) {
    size_t length = sample_symbol_count(words);
    SCOPED_MEMORY Symbol *numbers = indices_filled(context, names_count(words->alphabet), NO_INDEX);
    corpus->alphabet = words->alphabet;
    corpus->originals = ALLOCATE(context, names_count(words->alphabet), Symbol);
    corpus->text = ALLOCATE(context, length, Symbol);
    if (!numbers || !corpus->originals || !corpus->text)
        return false;
    size_t known = whole ? whole->symbol_count : 0;
    for (size_t at = 0; at < known + length; at++) {
        Symbol symbol = at < known ? whole->originals[at] : words->symbols[at - known];
        if (numbers[symbol] == NO_INDEX) {
            numbers[symbol] = corpus->symbol_count;
            corpus->originals[corpus->symbol_count++] = symbol;
        }
        if (at >= known)
            corpus->text[at - known] = numbers[symbol];
    }
    return true;
}

static bool make_copies(Context *context, Corpus *corpus, Random *random) {
    const Pieces *distinct = &corpus->distinct;
    double unit = fmax(1, (distinct->weight - (double)distinct->count) / SPARE_COPIES);
    unit = fmax(unit, (distinct->events - (double)distinct->steps) / SPARE_STEPS);
    SCOPED_MEMORY PieceVector copies = {0};
    for (size_t index = 0; index < distinct->count; index++) {
        Piece copy = distinct->items[index];
        size_t count = (size_t)ceil(copy.weight / unit);
        copy.weight /= (double)count;
        for (size_t made = 0; made < count; made++) {
            if (!vector_push(context, &copies, copy))
                return false;
            size_t other = random_below(random, copies.count);
            copies.items[copies.count - 1] = copies.items[other];
            copies.items[other] = copy;
        }
    }
    corpus->copies = take_pieces(&copies);
    return true;
}

static bool make_pieces(Context *context, Corpus *corpus, const Sample *words, Number factor, bool endless,
                        Random *random) {
    SCOPED_MEMORY PieceVector pieces = {0};
    for (size_t row = 0; row < words->count; row++) {
        double weight = counted_weight(words, row, factor);
        size_t length = sample_word(words, row).length;
        size_t parts = length == 0 ? 1 : (length + MAX_PIECE_LENGTH - 1) / MAX_PIECE_LENGTH;
        for (size_t part = 0; part < parts; part++) {
            size_t begin = length * part / parts;
            size_t end = length * (part + 1) / parts;
            Piece piece = {corpus->text + words->starts[row] + begin, (uint32_t)(end - begin), part == 0,
                           part + 1 == parts && !endless, weight};
            if (!vector_push(context, &pieces, piece))
                return false;
        }
    }
    corpus->distinct = take_pieces(&pieces);
    return make_copies(context, corpus, random);
}

bool corpus_make(Context *context, Corpus *corpus, const Sample *words, bool endless, Random *random) {
    return renumber(context, corpus, NULL, words) &&
           make_pieces(context, corpus, words, counting_factor(words), endless, random);
}

bool corpus_make_part(Context *context, Corpus *part, const Corpus *whole, const Sample *words,
                      Random *random) {
    return renumber(context, part, whole, words) &&
           make_pieces(context, part, words, number_float(1), false, random);
}

void corpus_clear(Corpus *corpus) {
    RELEASE_ALL(corpus->originals, corpus->text, corpus->distinct.items, corpus->copies.items);
    *corpus = (Corpus){0};
}

bool corpus_prefixes(Context *context, const Corpus *corpus, uint32_t length, double factor,
                     Pieces *prefixes) {
    SCOPED(KeyTable) seen = {0};
    SCOPED_MEMORY Piece *pieces = ALLOCATE(context, corpus->distinct.count, Piece);
    if (pieces == NULL)
        return false;
    for (size_t index = 0; index < corpus->distinct.count; index++) {
        Piece piece = corpus->distinct.items[index];
        if (!piece.opens)
            continue;
        Piece prefix = {piece.symbols, piece.length < length ? piece.length : length, true,
                        piece.length < length};
        uint32_t number = key_table_add_word(context, &seen, (Word){prefix.symbols, prefix.length});
        if (number == NO_INDEX)
            return false;
        prefix.weight = pieces[number].weight + factor * piece.weight;
        pieces[number] = prefix;
    }
    *prefixes = pieces_slice(&(Pieces){.items = TAKE(pieces)}, 0, seen.count);
    return true;
}
