#include "runtime/model/gated/gated.h"

#include <string.h>

#include "runtime/model/gated/factors.h"
#include "runtime/model/stepper.h"

// A key is the state of the trie, how many symbols are remembered, and those.
enum { KEY_TRIE, KEY_LENGTH, KEY_SYMBOLS, KEY_WIDTH = KEY_SYMBOLS + HISTORY };

static const MachineOperations gated_operations;

Gated *gated_create(Context *context, GatedShape shape, const Sample *words, const Machine *trie,
                    const Machine *stand_in) {
    SCOPED(Gated) *gated = machine_allocate(context, sizeof *gated, &gated_operations, words->alphabet);
    if (gated == NULL)
        return NULL;
    gated->machine.key_width = KEY_WIDTH;
    gated->machine.unknown_symbol = trie->unknown_symbol;
    gated->machine.is_deterministic = gated->machine.is_stochastic = true;
    gated->shape = shape;
    gated->words = sample_retain(words);
    gated->trie = (Ngram *)machine_retain(trie);
    gated->stand_in = (Ngram *)machine_retain(stand_in);
    gated->network = gated_network(shape, names_count(words->alphabet));
    gated->counts = ALLOCATE(context, gated->trie->node_count, uint32_t);
    gated->weights =
        ALLOCATE_ALIGNED(context, size_product(gated->network.weight_count, shape.members), float);
    for (size_t row = 0; !context_failed(context) && row < words->count && keep_going(context); row++) {
        Word word = sample_word(words, row);
        count_events(gated->trie, gated->counts, ngram_start(gated->trie), word,
                     (ArcRange){0, (uint32_t)word.length + 1}, counted_times(words, row));
    }
    return context_failed(context) ? NULL : TAKE(gated);
}

const Ngram *gated_stand_in(Context *context, const Gated *gated) {
    warn(context,
         "a gated product has too many states to write out, so ngram(%u) of the same words stands in for it "
         "here; learn(D, gated: false) gives the best model that can be written out",
         gated->stand_in->order);
    return gated->stand_in;
}

static const char *kind(const Machine *machine) {
    (void)machine;
    return "gated";
}

static void clear(Machine *machine) {
    Gated *gated = (Gated *)machine;
    sample_release(gated->words);
    ngram_release(gated->trie);
    ngram_release(gated->stand_in);
    release(gated->counts);
    release_aligned(gated->weights);
}

static Machine *convert(Context *context, const Machine *machine, bool exact) {
    return machine_convert(context, &gated_stand_in(context, as_gated(machine))->machine, exact);
}

static size_t parameter_count(const Machine *machine) {
    const Gated *gated = as_gated(machine);
    return gated->trie->node_count - 2 + gated->network.weight_count * gated->shape.members;
}

static MachineSize stored_size(const Machine *machine) {
    return machine_size(&as_gated(machine)->trie->machine);
}

static bool has_full_support(const Machine *machine) {
    (void)machine;
    return true;
}

static Automaton *expand(Context *context, const Machine *machine) {
    return machine_expand(context, &gated_stand_in(context, as_gated(machine))->machine);
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    const Machine *trie = &as_gated(machine)->trie->machine;
    trie->operations->append_state_name(text, trie, &key[KEY_TRIE]);
}

static bool list_starts(Stepper *stepper) {
    State key[KEY_WIDTH] = {ngram_start(as_gated(stepper->machine)->trie)};
    return stepper_add_move(stepper, key, number_integer(1));
}

// The stepper's scratch then holds the probability of each event.
static void find_probabilities(const Gated *gated, GatedStep *step, const State *key, Number *probabilities) {
    const Layer *last = &gated->network.layers[LAYER_COUNT - 1];
    read_factors(step, gated->counts, key[KEY_TRIE], (Word){key + KEY_SYMBOLS, key[KEY_LENGTH]});
    // The features have no sums, so the mean of the outputs can lie where those would.
    float *mean = memset(step->signals.sums, 0, last->width * sizeof(float));
    for (uint32_t member = 0; member < gated->shape.members; member++)
        add_floats(mean, 1 / (float)gated->shape.members,
                   network_forward(&gated->network, gated->weights + member * gated->network.weight_count,
                                   &step->signals),
                   last->width);
    double sum = multiply_factors(step, mean);
    for (uint32_t event = 0; event < step->event_count; event++)
        probabilities[event] = number_float(step->scores[event] / sum);
}

static bool prepare_scratch(Stepper *stepper, const State *key) {
    const Gated *gated = as_gated(stepper->machine);
    if (stepper_remembers(stepper, key))
        return true;
    if (stepper->workspace == NULL)
        stepper->workspace = gated_step_create(stepper->context, gated);
    if (stepper->workspace == NULL ||
        !stepper_remember(stepper, key, (size_t)machine_symbol_count(stepper->machine) + 1))
        return false;
    find_probabilities(gated, stepper->workspace, key, stepper->scratch);
    return true;
}

static bool list_predictions(Stepper *stepper, const State *key) {
    return prepare_scratch(stepper, key) && stepper_add_scratch(stepper);
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    Symbol symbol_count = machine_symbol_count(stepper->machine);
    if (!prepare_scratch(stepper, key))
        return false;
    if (symbol >= symbol_count)
        return symbol != END_OF_WORD || stepper_add_move(stepper, key, stepper->scratch[symbol_count]);
    State next[KEY_WIDTH];
    Symbol *window = (Symbol *)memcpy(next, key, sizeof next) + KEY_SYMBOLS + FIRST_SYMBOLS;
    if (next[KEY_LENGTH] == HISTORY)
        memmove(window, window + 1, (--next[KEY_LENGTH] - FIRST_SYMBOLS) * sizeof(Symbol));
    next[KEY_SYMBOLS + next[KEY_LENGTH]++] = symbol;
    next[KEY_TRIE] = trie_advance(as_gated(stepper->machine)->trie, key[KEY_TRIE], symbol);
    return stepper_add_move(stepper, next, stepper->scratch[symbol]);
}

static const MachineOperations gated_operations = OPERATIONS_OF(FORM_GATED);
