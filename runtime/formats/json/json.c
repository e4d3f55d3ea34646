#include "runtime/formats/json/json.h"

#include "runtime/algebra/epsilon.h"
#include "runtime/base/number_text.h"
#include "runtime/formats/json/json_cursor.h"
#include "runtime/formats/trial.h"
#include "runtime/learn/gated_learner.h"
#include "runtime/model/factored.h"
#include "runtime/model/hmm.h"
#include "runtime/model/ngram_builder.h"
#include "runtime/model/sample_builder.h"
#include "runtime/model/transducer.h"

static const char *const member_names[] = {
    "format",       "version",     "kind",      "exact",    "alphabet", "states", "start", "arcs",
    "final",        "transitions", "emissions", "factors",  "order",    "ngrams", "rows",  "silent",
    "unnormalized", "units",       "members",   "stand_in", "weights",  NULL};

typedef enum {
    KIND_DFA,
    KIND_NFA,
    KIND_DPFA,
    KIND_PFA,
    KIND_WFA,
    KIND_FST,
    KIND_HMM,
    KIND_CHAIN,
    KIND_HMMT,
    KIND_FACTORED,
    KIND_FACTORED_DFA,
    KIND_NGRAM,
    KIND_GATED,
    KIND_SAMPLE,
    KIND_TOTAL
} DocumentKind;

static const char *const kind_names[KIND_TOTAL] = {"dfa",          "nfa",   "dpfa",  "pfa",   "wfa",
                                                   "fst",          "hmm",   "chain", "hmmt",  "factored",
                                                   "factored dfa", "ngram", "gated", "sample"};

// The whole file, or one of its factors.
typedef struct {
    JsonCursor *cursor;
    Context *context;
    const char *places[COUNT_OF(member_names)];
    DocumentKind kind;
    NumberReading reading;
    const Names *alphabet;
} Document;

// Where the value of one of those members starts, or NULL.
static const char *place_of(const Document *document, const char *member) {
    size_t index = 0;
    while (member_names[index + 1] && strcmp(member_names[index], member) != 0)
        index++;
    return document->places[index];
}

static bool enter(Document *document, const char *member) {
    return cursor_enter(document->cursor, place_of(document, member), member);
}

JsonLayout find_json_layout(Context *context, const LineReader *lines, const char **matrices) {
    static const char *const names[] = {"format", "startprob_", "transmat_", "emissionprob_", NULL};
    const char *places[COUNT_OF(names)];
    SCOPED(Trial) trial = trial_start(context);
    SCOPED(JsonCursor) cursor = cursor_at_start(&trial.context, lines);
    bool is_whole = cursor_members(&cursor, names, places) && cursor_expect_end(&cursor);
    memcpy(matrices, places + 1, HMMLEARN_MATRICES * sizeof *places);
    cursor.next = places[0];
    Slice format;
    if (places[0] && cursor_string(&cursor, &format) && slice_is_like(slice_trim(format), "pfa"))
        return JSON_LAYOUT_OURS;
    return is_whole && places[1] && places[2] && places[3] ? JSON_LAYOUT_HMMLEARN : JSON_LAYOUT_OTHER;
}

// A member that is left out leaves the flag as it is.
static bool read_flag(Document *document, const char *member, bool *flag) {
    if (place_of(document, member) == NULL || !enter(document, member))
        return true;
    *flag = cursor_take(document->cursor, "true");
    return *flag || cursor_take(document->cursor, "false") ||
           fail(document->context, "\"%s\" must be true or false", member);
}

static bool read_kind(Document *document) {
    JsonCursor *cursor = document->cursor;
    Slice name;
    if (!enter(document, "kind") || !cursor_string(cursor, &name))
        return false;
    while (document->kind < KIND_TOTAL && !slice_is(name, kind_names[document->kind]))
        document->kind++;
    if (document->kind == KIND_TOTAL)
        return fail(document->context, "there is no kind %s", slice_brief(name).text);
    bool exact = true;
    if (!read_flag(document, "exact", &exact))
        return false;
    if (place_of(document, "exact"))
        document->reading = exact ? NUMBERS_EXACT : NUMBERS_FLOAT;
    return true;
}

// The number of `[input, output]`, which is added if it is new; NO_INDEX after an error.
static Symbol read_pair(Document *document, Names *pairs) {
    Context *context = document->context;
    SCOPED(Text) sides = {0};
    uint32_t count = 0;
    for (Slice side; cursor_next(document->cursor, '[', count); count++) {
        if (!cursor_string(document->cursor, &side) ||
            (side.length > 0 && !check_symbol_text(context, side.text, side.length)))
            return NO_INDEX;
        text_append_bytes(&sides, side.text, side.length);
        text_append_char(&sides, '\0');
    }
    if (count != 2 || sides.length == 2)
        fail(context, "a transducer's symbol is [input, output], of which at most one is empty");
    return !context_failed(context) && text_check(context, &sides)
               ? pairs_add(context, pairs, text_string(&sides), strchr(text_string(&sides), '\0') + 1)
               : NO_INDEX;
}

static Names *read_pair_list(Document *document) {
    SCOPED(Names) *pairs = enter(document, "alphabet") ? pairs_create(document->context) : NULL;
    for (uint32_t i = 0; pairs && cursor_next(document->cursor, '[', i); i++)
        if (read_pair(document, pairs) == NO_INDEX)
            return NULL;
    return context_failed(document->context) ? NULL : TAKE(pairs);
}

static Names *read_name_list(Document *document, const char *member) {
    Context *context = document->context;
    SCOPED(Names) *names = enter(document, member) ? names_create(context) : NULL;
    for (uint32_t i = 0; names && cursor_next(document->cursor, '[', i); i++) {
        Slice name;
        if (!cursor_string(document->cursor, &name) ||
            !(strcmp(member, "alphabet") == 0 ? check_symbol_text(context, name.text, name.length)
                                              : check_state_count(context, (size_t)i + 1, "the automaton")))
            return NULL;
        if (names_add(context, names, name.text, name.length) != i) {
            fail(context, "\"%s\" lists %s twice", member, slice_brief(name).text);
            return NULL;
        }
    }
    return context_failed(context) ? NULL : TAKE(names);
}

static bool read_index(Document *document, const Names *names, uint32_t *index) {
    Slice name;
    if (!cursor_string(document->cursor, &name))
        return false;
    *index = names_find(names, name.text, name.length);
    return *index != NO_INDEX || fail(document->context, "%s is not listed in \"%s\"", slice_brief(name).text,
                                      names == document->alphabet ? "alphabet" : "states");
}

// A row's shape is a letter for each item: p is the source, a the symbol, q the target and w the weight.
typedef struct {
    ArcEnds ends;
    Number weight;
} JsonRow;

static bool read_item(Document *document, const Names *states, char letter, JsonRow *row) {
    if (letter == 'w')
        return cursor_number(document->cursor, document->reading, &row->weight);
    if (letter == 'a' && cursor_take(document->cursor, "null")) {
        row->ends.symbol = EPSILON;
        return true;
    }
    if (letter == 'a' && document->alphabet->has_pairs)
        return (row->ends.symbol = read_pair(document, (Names *)document->alphabet)) != NO_INDEX;
    if (letter == 'a')
        return read_index(document, document->alphabet, &row->ends.symbol);
    if (!read_index(document, states, &row->ends.target))
        return false;
    row->ends.source = letter == 'p' ? row->ends.target : row->ends.source;
    return true;
}

// Moves to the next item of a list of `count`, or with `index` equal to that, out of the list.
static bool step(Document *document, size_t index, size_t count) {
    bool has_item = cursor_next(document->cursor, '[', index);
    return !context_failed(document->context) &&
           (has_item == (index < count) || fail(document->context, "this list must have %zu items", count));
}

static bool read_row(Document *document, const Names *states, const char *shape, JsonRow *row) {
    size_t count = strlen(shape);
    if (count == 1)
        return read_item(document, states, shape[0], row);
    for (size_t i = 0; i < count; i++)
        if (!step(document, i, count) || !read_item(document, states, shape[i], row))
            return false;
    return step(document, count, count);
}

static bool read_rows(Document *document, Builder *builder, const char *member, const char *shape) {
    Context *context = document->context;
    bool are_arcs = strpbrk(shape, "aq") != NULL;
    bool are_starts = strcmp(member, "start") == 0;
    if (!enter(document, member))
        return false;
    for (size_t i = 0; cursor_next(document->cursor, '[', i); i++) {
        JsonRow row = {.weight = number_integer(1)};
        bool added = read_row(document, builder->state_names, shape, &row) &&
                     (are_arcs ? builder_add_arc(context, builder, row.ends.source, row.ends.symbol,
                                                 row.ends.target, row.weight)
                               : (are_starts ? builder_add_start : builder_add_final)(
                                     context, builder, row.ends.source, row.weight));
        number_release(&row.weight);
        if (!added)
            return false;
    }
    return !context_failed(document->context);
}

static Builder builder_for(const Document *document) {
    Builder builder = {.weights = document->reading == NUMBERS_FLOAT ? WEIGHTS_FLOAT : WEIGHTS_EXACT,
                       .rejects_repeats = true};
    if (document->kind <= KIND_NFA || (document->kind == KIND_FST && !place_of(document, "exact")))
        builder.weights = WEIGHTS_NONE;
    if (document->kind == KIND_DPFA || document->kind == KIND_PFA)
        builder.promise = PROMISE_PFA;
    return builder;
}

// An error in the whole of an automaton points at the line that says what it should be.
static Automaton *read_automaton(Document *document) {
    SCOPED(Builder) builder = builder_for(document);
    bool is_acceptor = builder.weights == WEIGHTS_NONE;
    builder.state_names = read_name_list(document, "states");
    if (!builder.state_names || !read_rows(document, &builder, "start", is_acceptor ? "p" : "pw") ||
        !read_rows(document, &builder, "arcs", is_acceptor ? "paq" : "paqw") ||
        !read_rows(document, &builder, "final", is_acceptor ? "p" : "pw") || !enter(document, "kind"))
        return NULL;
    if (document->kind == KIND_DFA && builder.starts.ends.count > 0)
        builder.promise = PROMISE_DFA;
    builder.is_typed = document->kind < KIND_WFA;
    return automaton_keeping_epsilon(document->context,
                                     builder_finish(document->context, &builder, document->alphabet));
}

static bool *read_silent_states(Document *document, const Names *states) {
    SCOPED_MEMORY bool *is_silent = ALLOCATE(document->context, names_count(states), bool);
    bool has_list = is_silent && place_of(document, "silent") && enter(document, "silent");
    State state = 0;
    for (size_t i = 0;
         has_list && cursor_next(document->cursor, '[', i) && read_index(document, states, &state); i++)
        is_silent[state] = true;
    return context_failed(document->context) ? NULL : TAKE(is_silent);
}

static Hmm *read_hmm(Document *document) {
    HmmOptions options = {document->kind == KIND_HMMT, document->kind == KIND_CHAIN};
    SCOPED(Builder) transitions = builder_for(document);
    SCOPED(Builder) emissions = builder_for(document);
    transitions.state_names = read_name_list(document, "states");
    emissions.state_names = names_retain(transitions.state_names);
    if (!transitions.state_names || !read_rows(document, &transitions, "start", "pw") ||
        !read_rows(document, &transitions, "transitions", "pqw") ||
        (!options.is_chain &&
         !read_rows(document, &emissions, "emissions", options.emits_on_transitions ? "paqw" : "paw")) ||
        (place_of(document, "final") && !read_rows(document, &transitions, "final", "pw")))
        return NULL;
    SCOPED_MEMORY bool *is_silent = read_silent_states(document, transitions.state_names);
    options.is_silent = is_silent;
    if (!is_silent || !read_flag(document, "unnormalized", &options.is_unnormalized) ||
        !enter(document, "kind"))
        return NULL;
    if (options.emits_on_transitions && (options.is_unnormalized || place_of(document, "silent"))) {
        fail(document->context, "an hmmt cannot be unnormalized, or have silent states");
        return NULL;
    }
    return hmm_finish(document->context, &transitions, &emissions, document->alphabet, options);
}

static bool read_factor(const Document *product, AutomatonList *factors) {
    JsonCursor *cursor = product->cursor;
    Document factor = {cursor, product->context, .alphabet = product->alphabet};
    if (!cursor_members(cursor, member_names, factor.places))
        return false;
    const char *end = cursor->next;
    if (!read_kind(&factor) ||
        (factor.kind > KIND_WFA && !fail(factor.context, "a factor must be an automaton")) ||
        !automaton_list_adopt(factor.context, factors, read_automaton(&factor)))
        return false;
    cursor->next = end;
    return true;
}

static Factored *read_factored(Document *document) {
    SCOPED(AutomatonList) factors = {0};
    if (!enter(document, "factors"))
        return NULL;
    for (size_t i = 0; cursor_next(document->cursor, '[', i); i++)
        if (!read_factor(document, &factors))
            return NULL;
    if (factors.count == 0)
        fail(document->context, "a product needs at least one factor");
    return context_failed(document->context)
               ? NULL
               : factored_create(document->context, factors.items, factors.count);
}

static bool read_gram(Document *document, Symbol *symbols, size_t *length) {
    JsonCursor *cursor = document->cursor;
    for (*length = 0; cursor_next(cursor, '[', *length); ++*length) {
        if (*length == NGRAM_MAX_ORDER)
            return fail(document->context, "this n-gram is too long");
        if (cursor_take(cursor, "null"))
            symbols[*length] = START_OF_WORD;
        else if (cursor_take(cursor, "\"" END_OF_WORD_NAME "\"") ||
                 cursor_take(cursor, "\"\\u003cend\\u003e\""))
            symbols[*length] = END_OF_WORD;
        else if (!read_index(document, document->alphabet, &symbols[*length]))
            return false;
    }
    return !context_failed(document->context);
}

static bool read_ngram_row(Document *document, NgramBuilder *builder) {
    Symbol symbols[NGRAM_MAX_ORDER];
    size_t length = 0;
    SCOPED_NUMBER Number probability = {0};
    SCOPED_NUMBER Number backoff = {0};
    return step(document, 0, 3) && read_gram(document, symbols, &length) && step(document, 1, 3) &&
           cursor_number(document->cursor, document->reading, &probability) && step(document, 2, 3) &&
           cursor_number(document->cursor, document->reading, &backoff) && step(document, 3, 3) &&
           ngram_builder_add(document->context, builder, (Word){symbols, length}, probability, backoff);
}

static bool read_size(Document *document, const char *member, uint32_t most, uint32_t *size) {
    SCOPED_NUMBER Number number = {0};
    int64_t whole = 0;
    if (!enter(document, member) || !cursor_number(document->cursor, NUMBERS_EXACT, &number))
        return false;
    if (!number_to_int64(number, &whole) || whole < 1 || whole > most)
        return fail(document->context, "the %s must be a whole number from 1 to %u", member, most);
    *size = (uint32_t)whole;
    return true;
}

static Ngram *read_ngram(Document *document) {
    SCOPED(NgramBuilder) builder = {.alphabet = document->alphabet};
    if (!read_size(document, "order", NGRAM_MAX_ORDER, &builder.order) || !enter(document, "ngrams"))
        return NULL;
    for (size_t i = 0; cursor_next(document->cursor, '[', i); i++)
        if (!read_ngram_row(document, &builder))
            return NULL;
    Context *context = document->context;
    SCOPED(Ngram) *ngram = context_failed(context) ? NULL : ngram_finish(context, &builder);
    return ngram && ngram_warn_unless_normalized(context, ngram) ? TAKE(ngram) : NULL;
}

static bool read_word(Document *document, SampleBuilder *builder) {
    for (size_t i = 0; cursor_next(document->cursor, '[', i); i++) {
        Symbol symbol = 0;
        if (!read_index(document, document->alphabet, &symbol) ||
            !vector_push(document->context, &builder->symbols, symbol))
            return false;
    }
    return !context_failed(document->context);
}

static bool read_sample_row(Document *document, SampleBuilder *builder, Text *label) {
    static const char *const names[] = {"word", "weight", "label", NULL};
    const char *places[COUNT_OF(names)];
    JsonCursor *cursor = document->cursor;
    if (!cursor_members(cursor, names, places))
        return false;
    const char *end = cursor->next;
    SCOPED_NUMBER Number weight = number_integer(1);
    Slice name = {0};
    if (!cursor_enter(cursor, places[0], "word") || !read_word(document, builder) ||
        (places[1] && cursor_enter(cursor, places[1], "weight") &&
         !cursor_number(cursor, NUMBERS_AS_WRITTEN, &weight)) ||
        (places[2] && cursor_enter(cursor, places[2], "label") && !cursor_take(cursor, "null") &&
         !cursor_string(cursor, &name)))
        return false;
    text_truncate(label, 0);
    if (name.text)
        text_append_slice(label, name);
    cursor->next = end;
    return text_check(document->context, label) &&
           sample_builder_end_row(document->context, builder, weight, name.text ? text_string(label) : NULL);
}

static Sample *read_sample_document(Document *document) {
    SCOPED(SampleBuilder) builder = {.declared = document->alphabet};
    SCOPED(Text) label = {0};
    JsonCursor *cursor = document->cursor;
    cursor->unknown = NULL;
    if (!enter(document, "rows"))
        return NULL;
    for (size_t i = 0; cursor_next(document->cursor, '[', i); i++)
        if (!read_sample_row(document, &builder, &label))
            return NULL;
    if (cursor->unknown)
        warn(document->context,
             "%s:%zu: a row's members are \"word\", \"weight\" and \"label\"; others are ignored",
             cursor->lines->name, line_reader_line_at(cursor->lines, cursor->unknown));
    return context_failed(document->context) ? NULL : sample_builder_finish(document->context, &builder);
}

static Gated *read_gated(Document *document) {
    Context *context = document->context;
    GatedShape shape = {0};
    bool has_shape = read_size(document, "order", GATED_MAX_ORDER, &shape.order) &&
                     read_size(document, "units", GATED_MAX_UNITS, &shape.units) &&
                     read_size(document, "members", GATED_MAX_MEMBERS, &shape.members) &&
                     read_size(document, "stand_in", shape.order, &shape.stand_in_order);
    SCOPED(Sample) *rows = has_shape ? read_sample_document(document) : NULL;
    SCOPED(Sample) *words = rows ? training_words(context, rows) : NULL;
    SCOPED(Gated) *gated =
        words && enter(document, "weights") ? gated_from_words(context, words, shape) : NULL;
    size_t count = gated ? gated->network.weight_count * shape.members : 0;
    for (size_t i = 0; gated && step(document, i, count) && i < count; i++) {
        SCOPED_NUMBER Number weight = {0};
        if (cursor_number(document->cursor, NUMBERS_FLOAT, &weight) &&
            fabs(number_to_double(weight)) > GATED_MAX_WEIGHT)
            fail(context, "a weight of a gated product must lie within ±%d", GATED_MAX_WEIGHT);
        if (context_failed(context))
            return NULL;
        gated->weights[i] = (float)number_to_double(weight);
    }
    return context_failed(context) ? NULL : TAKE(gated);
}

static bool check_version(Document *document) {
    SCOPED_NUMBER Number version = {0};
    if (!enter(document, "version") || !cursor_number(document->cursor, NUMBERS_EXACT, &version))
        return false;
    if (number_equal(version, number_integer(1)) || number_equal(version, number_integer(JSON_VERSION)))
        return true;
    fail(document->context, "this file has version %s of the format, and this program reads up to version %d",
         number_brief(version).text, JSON_VERSION);
    return hint(document->context, "a later release of pfa may open it");
}

bool read_our_json(Context *context, const LineReader *lines, Machine **machine, Sample **sample) {
    SCOPED(JsonCursor) cursor = cursor_at_start(context, lines);
    Document document = {&cursor, context};
    bool has_head = cursor_members(&cursor, member_names, document.places) && cursor_expect_end(&cursor) &&
                    check_version(&document) && read_kind(&document);
    SCOPED(Names) *alphabet = !has_head                   ? NULL
                              : document.kind == KIND_FST ? read_pair_list(&document)
                                                          : read_name_list(&document, "alphabet");
    document.alphabet = alphabet;
    *sample = NULL;
    *machine = NULL;
    if (alphabet == NULL)
        return blame_cursor(&cursor);
    if (document.kind <= KIND_FST)
        *machine = AS_MACHINE(read_automaton(&document));
    else if (document.kind <= KIND_HMMT)
        *machine = AS_MACHINE(read_hmm(&document));
    else if (document.kind <= KIND_FACTORED_DFA)
        *machine = AS_MACHINE(read_factored(&document));
    else if (document.kind == KIND_NGRAM)
        *machine = AS_MACHINE(read_ngram(&document));
    else if (document.kind == KIND_GATED)
        *machine = AS_MACHINE(read_gated(&document));
    else
        *sample = read_sample_document(&document);
    return *sample || *machine || blame_cursor(&cursor);
}
