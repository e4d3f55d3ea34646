#include "runtime/model/ngram.h"

#include "runtime/base/number_text.h"
#include "runtime/model/ngram_builder.h"
#include "runtime/model/stepper.h"

static uint32_t parent_of(const Ngram *ngram, uint32_t node) {
    uint32_t low = 0;
    for (uint32_t high = node < ngram->context_count ? node : ngram->context_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(ngram->rows[middle] <= node ? &low : &high) = middle;
    }
    return low;
}

Word ngram_spell(const Ngram *ngram, uint32_t node, Symbol *buffer) {
    size_t first = NGRAM_MAX_ORDER;
    for (; node != NGRAM_ROOT; node = parent_of(ngram, node))
        buffer[--first] = ngram->symbols[node];
    return (Word){buffer + first, NGRAM_MAX_ORDER - first};
}

const char *ngram_symbol_name(const Names *alphabet, Symbol symbol) {
    if (symbol == START_OF_WORD)
        return "<s>";
    return symbol == END_OF_WORD ? "</s>" : names_text(alphabet, symbol);
}

uint32_t ngram_child(const Ngram *ngram, uint32_t node, Symbol symbol) {
    uint32_t low = ngram_children(ngram, node).begin;
    uint32_t high = ngram_children(ngram, node).end;
    if (symbol < high - low && ngram->symbols[low + symbol] == symbol)
        return low + symbol;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (ngram->symbols[middle] == symbol)
            return middle;
        if (ngram->symbols[middle] < symbol)
            low = middle + 1;
        else
            high = middle;
    }
    return NO_INDEX;
}

Number ngram_conditional(const Ngram *ngram, uint32_t node, Symbol symbol, bool exact, uint32_t *used) {
    Number probability = number_whole(1, exact);
    for (; (*used = ngram_child(ngram, node, symbol)) == NO_INDEX; node = ngram->suffixes[node])
        number_scale(&probability, weights_get_as(&ngram->backoffs, node, exact));
    number_scale(&probability, weights_get_as(&ngram->probabilities, *used, exact));
    return probability;
}

double ngram_backed_off(const Ngram *ngram, uint32_t node, uint32_t child) {
    uint32_t used = ngram->suffixes[child];
    ArcRange row = ngram_children(ngram, ngram->suffixes[node]);
    if (used >= row.begin && used < row.end)
        return ngram->probabilities.doubles[used];
    return number_to_double(
        ngram_conditional(ngram, ngram->suffixes[node], ngram->symbols[child], false, &used));
}

static void append_node(Text *text, const Ngram *ngram, uint32_t node) {
    Symbol buffer[NGRAM_MAX_ORDER];
    Word gram = ngram_spell(ngram, node, buffer);
    if (gram.length == 0)
        text_append(text, "λ");
    for (size_t i = 0; i < gram.length; i++) {
        if (i > 0 && ngram->machine.alphabet->has_long_names)
            text_append_char(text, ' ');
        text_append(text, ngram_symbol_name(ngram->machine.alphabet, gram.symbols[i]));
    }
}

// What the node does not list gets the back-off weight times what is left of its suffix's row.
static double row_sum(const Ngram *ngram, uint32_t node, const double *sums) {
    double listed = 0;
    double left = node == NGRAM_ROOT ? 0 : sums[ngram->suffixes[node]];
    for (uint32_t child = ngram->rows[node]; child < ngram->rows[node + 1]; child++) {
        listed += ngram->probabilities.doubles[child];
        left -= node == NGRAM_ROOT ? 0 : ngram_backed_off(ngram, node, child);
    }
    return left > 1e-12 ? listed + ngram->backoffs.doubles[node] * left : listed;
}

// The first state whose row is far from summing to 1, or NO_INDEX.
static bool find_unsound_row(Context *context, const Ngram *ngram, uint32_t *unsound, double *sum) {
    // The longest contexts are the suffix of none.
    uint32_t kept = 1;
    for (uint32_t node = 1; node < ngram->context_count; node++)
        kept = ngram->suffixes[node] >= kept ? ngram->suffixes[node] + 1 : kept;
    SCOPED_MEMORY double *sums = ALLOCATE(context, kept, double);
    *unsound = NO_INDEX;
    for (uint32_t node = 0; node < ngram->context_count && *unsound == NO_INDEX; node++) {
        if (sums == NULL || !keep_going(context))
            return false;
        *sum = row_sum(ngram, node, sums);
        if (node < kept)
            sums[node] = *sum;
        // A row that is only ever backed off to may be anything, as long as the rows above it are right.
        bool is_only_a_fallback = node == NGRAM_ROOT && ngram_start(ngram) != NGRAM_ROOT;
        if (!(fabs(*sum - 1) <= 0.01) && ngram_is_state(ngram, node) && !is_only_a_fallback)
            *unsound = node;
    }
    return true;
}

bool has_sound_rows(Context *context, const Machine *model, bool *is_sound) {
    uint32_t unsound = NO_INDEX;
    double sum = 0;
    bool answered = !as_ngram(model) || find_unsound_row(context, as_ngram(model), &unsound, &sum);
    *is_sound = unsound == NO_INDEX;
    return answered;
}

bool ngram_warn_unless_normalized(Context *context, const Ngram *ngram) {
    uint32_t node = NO_INDEX;
    double sum = 0;
    if (!find_unsound_row(context, ngram, &node, &sum))
        return false;
    if (node == NO_INDEX)
        return true;
    SCOPED(Text) name = {0};
    append_node(&name, ngram, node);
    warn(context,
         "the n-gram model is not normalised: the probabilities after \"%s\" sum to %.4g; they are used as "
         "they "
         "stand",
         node == NGRAM_ROOT ? "" : text_string(&name), sum);
    return text_check(context, &name);
}

static bool visit(Context *context, IndexVector *queue, bool *seen, State state) {
    bool is_new = !seen[state];
    seen[state] = true;
    return !is_new || vector_push(context, queue, state);
}

// Follows back-off arcs as if they were moves, so it may count a few states that no word reaches.
bool ngram_check_expansion(Context *context, const Ngram *ngram) {
    enum { ARCS_FOR_A_STATE = 4 };
    SCOPED_MEMORY bool *seen = ALLOCATE(context, ngram->node_count, bool);
    SCOPED_MEMORY IndexVector queue = {0};
    if (seen == NULL || !visit(context, &queue, seen, ngram_start(ngram)))
        return false;
    double arcs = 0;
    for (size_t i = 0; i < queue.count; i++) {
        if (!keep_going(context))
            return false;
        State state = queue.items[i];
        bool backs_off = !number_is_zero(ngram_backoff(ngram, state));
        arcs +=
            backs_off ? machine_symbol_count(&ngram->machine) : ngram->rows[state + 1] - ngram->rows[state];
        if (backs_off && !visit(context, &queue, seen, ngram_target(ngram, ngram->suffixes[state])))
            return false;
        for (uint32_t child = ngram->rows[state]; child < ngram->rows[state + 1]; child++)
            if (ngram->symbols[child] < START_OF_WORD && !number_is_zero(ngram_probability(ngram, child)) &&
                !visit(context, &queue, seen, ngram_target(ngram, child)))
                return false;
    }
    if (arcs <= ARCS_FOR_A_STATE * (double)context->limits.max_states)
        return true;
    fail_limit(context, "written out, this n-gram model would have about %.0f arcs", arcs);
    return hint(context,
                "prob, predict and generate need no expansion; --max-states raises the limit, which is "
                "%d arcs for each state that it allows",
                ARCS_FOR_A_STATE);
}

static const char *kind(const Machine *machine) {
    (void)machine;
    return "ngram";
}

static void clear(Machine *machine) {
    Ngram *ngram = (Ngram *)machine;
    RELEASE_ALL(ngram->symbols, ngram->rows, ngram->suffixes);
    weights_clear(&ngram->probabilities);
    weights_clear(&ngram->backoffs);
}

static Number converted(Number number, bool exact) {
    return exact ? number_to_exact(number) : number_to_float(number);
}

// Parents come first, so the builder gives every node the number that it has.
static Machine *convert(Context *context, const Machine *machine, bool exact) {
    const Ngram *ngram = as_ngram(machine);
    SCOPED(NgramBuilder) builder = {ngram->order, machine->alphabet};
    bool added = ngram_builder_close(context, &builder, 1);
    for (uint32_t parent = 1; added && parent < ngram->context_count; parent++) {
        added = parent < builder.firsts[builder.closed + 1] ||
                ngram_builder_close(context, &builder, builder.closed + 1);
        for (uint32_t node = ngram->rows[parent]; added && node < ngram->rows[parent + 1]; node++)
            added = ngram_builder_append(context, &builder, parent, ngram->symbols[node]);
    }
    for (uint32_t node = 1; added && node < ngram->node_count; node++)
        added = ngram_builder_set(context, &builder, &builder.probabilities, node,
                                  converted(ngram_probability(ngram, node), exact)) &&
                ngram_builder_set(context, &builder, &builder.backoffs, node,
                                  converted(ngram_backoff(ngram, node), exact));
    return added ? AS_MACHINE(ngram_finish(context, &builder)) : NULL;
}

// A probability for each n-gram but the start, and a back-off weight for each context but the empty one.
static size_t parameter_count(const Machine *machine) {
    const Ngram *ngram = as_ngram(machine);
    size_t count = ngram->node_count - 2;
    for (uint32_t node = 1; node < ngram->node_count; node++)
        count += ngram_is_state(ngram, node);
    return count;
}

static MachineSize stored_size(const Machine *machine) {
    return (MachineSize){as_ngram(machine)->node_count, as_ngram(machine)->node_count - 1};
}

static bool has_full_support(const Machine *machine) {
    const Ngram *ngram = as_ngram(machine);
    for (uint32_t node = NGRAM_ROOT + 1; node < ngram->node_count; node++) {
        Symbol symbol = ngram->symbols[node];
        if ((symbol != START_OF_WORD && number_is_zero(ngram_probability(ngram, node))) ||
            (symbol != END_OF_WORD && number_is_zero(ngram_backoff(ngram, node))))
            return false;
    }
    return true;
}

static Automaton *expand(Context *context, const Machine *machine) {
    return ngram_check_expansion(context, as_ngram(machine)) ? expand_by_steps(context, machine, NULL) : NULL;
}

static void append_state_name(Text *text, const Machine *machine, const State *key) {
    append_node(text, as_ngram(machine), *key);
}

static bool list_starts(Stepper *stepper) {
    State start = ngram_start(as_ngram(stepper->machine));
    return stepper_add_move(stepper, &start, number_integer(1));
}

// Merges the sorted rows of the state and of its suffixes. The longest that has a symbol decides.
static bool list_predictions(Stepper *stepper, const State *key) {
    const Ngram *ngram = as_ngram(stepper->machine);
    if (stepper->scratch == NULL)
        stepper->scratch = numbers_create(stepper->context, NGRAM_MAX_ORDER + 1);
    Number *factors = stepper->scratch;
    if (factors == NULL)
        return false;
    ArcRange rows[NGRAM_MAX_ORDER + 1];
    size_t depth = 0;
    number_replace(&factors[0], number_whole(1, stepper->exact));
    for (uint32_t node = *key; node != NGRAM_ROOT; node = ngram->suffixes[node], depth++) {
        rows[depth] = (ArcRange){ngram->rows[node], ngram->rows[node + 1]};
        Number backoff = weights_get_as(&ngram->backoffs, node, stepper->exact);
        number_replace(&factors[depth + 1], number_multiply(factors[depth], backoff));
    }
    for (uint32_t unigram = ngram->rows[NGRAM_ROOT]; unigram < ngram->rows[NGRAM_ROOT + 1]; unigram++) {
        Symbol symbol = ngram->symbols[unigram];
        uint32_t used = unigram;
        size_t used_level = depth;
        for (size_t level = depth; level-- > 0;)
            if (rows[level].begin < rows[level].end && ngram->symbols[rows[level].begin] == symbol) {
                used = rows[level].begin++;
                used_level = level;
            }
        SCOPED_NUMBER Number probability =
            number_multiply(factors[used_level], weights_get_as(&ngram->probabilities, used, stepper->exact));
        if (!stepper_add_prediction(stepper, symbol, probability))
            return false;
    }
    return true;
}

static bool list_moves(Stepper *stepper, const State *key, Symbol symbol) {
    const Ngram *ngram = as_ngram(stepper->machine);
    if (symbol != END_OF_WORD && symbol >= machine_symbol_count(stepper->machine))
        return true;
    uint32_t used = 0;
    SCOPED_NUMBER Number probability = ngram_conditional(ngram, *key, symbol, stepper->exact, &used);
    State target = symbol == END_OF_WORD ? *key : ngram_target(ngram, used);
    return stepper_add_move(stepper, &target, probability);
}

const MachineOperations ngram_operations = OPERATIONS_OF(FORM_NGRAM);
