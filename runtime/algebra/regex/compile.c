// Each part is built between two given states. It adds no arc into the first and none out of the second, so
// the parts of a choice can share both, and a loop can use one state for both.

#include "runtime/algebra/epsilon.h"
#include "runtime/algebra/regex/parse.h"
#include "runtime/algebra/regex/regex.h"
#include "runtime/algebra/regex/thompson.h"
#include "runtime/algebra/trim.h"
#include "runtime/model/builder.h"

// ε-removal can give each state all the arcs, so it is done only for a small automaton.
enum { MAX_TIDIED_STATES = 300, MAX_TIDIED_ARCS = 10000000, MAX_ARCS_FOR_A_STATE = 20 };

typedef struct {
    Context *context;
    const RegexTree *tree;
    Builder builder;
    State unused;
} RegexCompiler;

DEFINE_CLEANUP(RegexCompiler, compiler) {
    builder_clear(&compiler->builder);
}

// At most what a part adds. Doubles cannot wrap around.
typedef struct {
    double states, arcs;
} Cost;

static Cost cost_of(const RegexNode *node) {
    Cost cost = {0, (double)(node->end - node->begin) + 1};
    if (node->kind == REGEX_REPEAT && node->max == 0)
        return cost;
    for (const RegexNode *part = node->first; part; part = part->next) {
        Cost more = cost_of(part);
        cost.states += more.states + (node->kind == REGEX_SEQUENCE && part->next);
        cost.arcs += more.arcs;
    }
    if (node->kind != REGEX_REPEAT)
        return cost;
    bool loops = node->max == REGEX_UNBOUNDED;
    double copies = loops ? fmax(node->min, 1) : node->max;
    return (Cost){copies * (cost.states + 1) + loops, copies * cost.arcs + 3};
}

static bool add_arc(RegexCompiler *compiler, State from, Symbol symbol, State to) {
    return (symbol == EPSILON && from == to) ||
           builder_add_arc(compiler->context, &compiler->builder, from, symbol, to, number_integer(1));
}

static bool compile(RegexCompiler *compiler, const RegexNode *node, State from, State to);

static bool compile_sequence(RegexCompiler *compiler, const RegexNode *node, State from, State to) {
    for (const RegexNode *part = node->first; part; part = part->next) {
        State after = part->next ? compiler->unused++ : to;
        if (!compile(compiler, part, from, after))
            return false;
        from = after;
    }
    return node->first || add_arc(compiler, from, EPSILON, to);
}

static bool compile_loop(RegexCompiler *compiler, const RegexNode *body, bool may_skip, State from,
                         State to) {
    State entry = compiler->unused++;
    State leaving = may_skip ? entry : compiler->unused++;
    return add_arc(compiler, from, EPSILON, entry) && compile(compiler, body, entry, leaving) &&
           add_arc(compiler, leaving, EPSILON, entry) && add_arc(compiler, leaving, EPSILON, to);
}

static bool compile_repeat(RegexCompiler *compiler, const RegexNode *node, State from, State to) {
    bool loops = node->max == REGEX_UNBOUNDED;
    uint32_t copies = loops ? node->min - (node->min > 0) : node->max;
    for (uint32_t copy = 0; copy < copies; copy++) {
        State after = !loops && copy + 1 == copies ? to : compiler->unused++;
        if ((copy >= node->min && !add_arc(compiler, from, EPSILON, to)) ||
            !compile(compiler, node->first, from, after))
            return false;
        from = after;
    }
    if (loops)
        return compile_loop(compiler, node->first, node->min == 0, from, to);
    return copies > 0 || add_arc(compiler, from, EPSILON, to);
}

static bool compile(RegexCompiler *compiler, const RegexNode *node, State from, State to) {
    if (node->kind == REGEX_SEQUENCE)
        return compile_sequence(compiler, node, from, to);
    if (node->kind == REGEX_REPEAT)
        return compile_repeat(compiler, node, from, to);
    bool going = keep_going(compiler->context);
    for (size_t i = node->begin; going && i < node->end; i++)
        going = add_arc(compiler, from, compiler->tree->symbols.items[i], to);
    for (const RegexNode *part = node->first; going && part; part = part->next)
        going = compile(compiler, part, from, to);
    return going;
}

static bool check_cost(Context *context, Cost cost) {
    double max_states = fmin((double)context->limits.max_states, INT32_MAX);
    if (cost.states + 2 <= max_states && cost.arcs <= MAX_ARCS_FOR_A_STATE * max_states)
        return true;
    fail_limit(context,
               "with its counts written out, this regex would have more than %.0f states or %.0f arcs",
               max_states, MAX_ARCS_FOR_A_STATE * max_states);
    return hint(context, "use smaller counts, or raise --max-states");
}

Automaton *automaton_from_regex(Context *context, const char *text, size_t length, RegexOptions options) {
    const Names *alphabet = options.alphabet;
    SCOPED(RegexTree) tree = {0};
    if (!regex_parse(context, &tree, text, length, options))
        return NULL;
    Cost cost = cost_of(tree.root);
    if (!check_cost(context, cost))
        return NULL;
    // The final state comes last, so that the numbers read from left to right. Trimming closes the gap.
    State final = (State)cost.states + 1;
    SCOPED(RegexCompiler) compiler = {context, &tree, .unused = 1};
    if (options.is_thompson ? !thompson_build(context, &compiler.builder, &tree, options.is_textbook)
                            : !builder_add_start(context, &compiler.builder, 0, number_integer(1)) ||
                                  !builder_add_final(context, &compiler.builder, final, number_integer(1)) ||
                                  !compile(&compiler, tree.root, 0, final))
        return NULL;
    SCOPED(Names) *symbols =
        alphabet ? names_retain(alphabet) : builder_sort_alphabet(context, &compiler.builder, tree.alphabet);
    SCOPED(Automaton) *nfa = symbols ? builder_finish(context, &compiler.builder, symbols) : NULL;
    if (options.is_thompson)
        return TAKE(nfa);
    bool is_small = nfa && nfa->state_count <= MAX_TIDIED_STATES &&
                    (uint64_t)nfa->state_count * nfa->arc_count <= MAX_TIDIED_ARCS;
    SCOPED(Automaton) *closed = is_small ? automaton_remove_epsilon(context, nfa) : TAKE(nfa);
    return closed ? automaton_trim(context, closed) : NULL;
}
