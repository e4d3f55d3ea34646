// An aperiodic language is locally threshold testable if xzy = yzx whenever, for idempotents e and f of
// nonempty words, x and y are in eSf and z is in fSe (Beauquier and Pin 1989). Few cases need trying. An
// idempotent in the ideal of another inherits the law from it. And once eSe is known to commute, a loop from
// it can be moved to the front of either side, so x, y and z need only run over the elements that start with
// no loop.

#include "runtime/base/components.h"
#include "runtime/measure/subregular/classify.h"

static const double MAX_PRODUCTS = 2e8;

typedef struct {
    Context *context;
    const Monoid *monoid;
    Verdict *verdict;
    IndexVector idempotents;
    IndexVector *loops; // For each of those, generators of eSe.
    uint32_t *marks;    // An element is marked if it has `mark` here.
    uint32_t mark;
    double products;
} ThresholdTest;

DEFINE_CLEANUP(ThresholdTest, test) {
    for (size_t i = 0; test->loops && i < test->idempotents.count; i++)
        release(test->loops[i].items);
    RELEASE_ALL(test->idempotents.items, test->loops, test->marks);
}

static uint32_t times(ThresholdTest *test, uint32_t a, uint32_t b) {
    test->products++;
    return monoid_multiply(test->monoid, a, b);
}

static bool goes_on(ThresholdTest *test) {
    if (test->products > MAX_PRODUCTS)
        return fail_limit(
            test->context,
            "deciding ltt takes more than %.0e products in the syntactic monoid, which has %u elements",
            MAX_PRODUCTS, test->monoid->elements.count);
    return keep_going(test->context) && test->verdict->patterns[0] == NULL;
}

static bool add_if_new(ThresholdTest *test, IndexVector *list, uint32_t element) {
    bool is_new = test->marks[element] != test->mark;
    test->marks[element] = test->mark;
    return !is_new || vector_push(test->context, list, element);
}

// One for each of the topmost classes of Green's relation J that have any.
static bool find_idempotents(ThresholdTest *test) {
    const Monoid *monoid = test->monoid;
    uint32_t count = monoid->elements.count;
    size_t letters = monoid->action->letters.count;
    SCOPED_MEMORY uint32_t *rows = ALLOCATE(test->context, (size_t)count + 1, uint32_t);
    SCOPED_MEMORY uint32_t *targets = ALLOCATE(test->context, size_product(2 * letters, count), uint32_t);
    SCOPED_MEMORY bool *is_covered = ALLOCATE(test->context, count, bool);
    if (!rows || !targets || !is_covered)
        return false;
    bool has_identity = false;
    for (uint32_t element = 0; element < count; element++) {
        TrailStep step = monoid->words.items[element];
        rows[element + 1] = rows[element] + 2 * (uint32_t)letters;
        for (uint32_t letter = 0; letter < letters; letter++) {
            uint32_t right = targets[rows[element] + letter] = monoid_successor(monoid, element, letter);
            targets[rows[element] + letters + letter] =
                element == 0
                    ? right
                    : monoid_successor(monoid, targets[rows[step.parent] + letters + letter], step.symbol);
            has_identity |= right == 0;
        }
    }
    SCOPED(Components) classes = {0};
    if (!components_find(test->context, count, rows, targets, &classes))
        return false;
    for (uint32_t j_class = classes.count; j_class-- > 0;) {
        for (uint32_t i = classes.starts[j_class]; i < classes.starts[j_class + 1] && !is_covered[j_class];
             i++) {
            uint32_t element = classes.members[i];
            is_covered[j_class] = (element != 0 || has_identity) && times(test, element, element) == element;
            if (is_covered[j_class] && !vector_push(test->context, &test->idempotents, element))
                return false;
        }
        for (uint32_t i = classes.starts[j_class]; i < classes.starts[j_class + 1] && is_covered[j_class];
             i++)
            for (uint32_t arc = rows[classes.members[i]]; arc < rows[classes.members[i] + 1]; arc++)
                is_covered[classes.of_node[targets[arc]]] = true;
    }
    return true;
}

static bool list_between(ThresholdTest *test, uint32_t e, uint32_t f, IndexVector *between) {
    SCOPED_MEMORY IndexVector ideal = {0};
    test->mark++;
    bool listed = add_if_new(test, &ideal, e);
    for (size_t i = 0; listed && i < ideal.count; i++)
        for (uint32_t letter = 0; listed && letter < test->monoid->action->letters.count; letter++)
            listed = add_if_new(test, &ideal, monoid_successor(test->monoid, ideal.items[i], letter));
    test->mark++;
    for (size_t i = 0; listed && i < ideal.count; i++)
        listed = add_if_new(test, between, times(test, ideal.items[i], f));
    return listed;
}

// The identity stands for a letter that moves nothing, since e and f must not be empty.
static bool spell(const ThresholdTest *test, PatternPart part, uint32_t element) {
    const Monoid *monoid = test->monoid;
    TrailStep last = monoid->words.items[element];
    for (uint32_t letter = 0; element == 0 && letter < monoid->action->letters.count; letter++)
        last = monoid_successor(monoid, 0, letter) == 0 ? (TrailStep){0, letter} : last;
    return witness_spell(test->context, &test->verdict->parts[part], &monoid->words, last);
}

// False if the law fails, or after an error. `parts` are e, f, x, y and z.
static bool check_law(ThresholdTest *test, const uint32_t *parts) {
    uint32_t left = times(test, times(test, parts[2], parts[4]), parts[3]);
    uint32_t right = times(test, times(test, parts[3], parts[4]), parts[2]);
    if (left == right)
        return goes_on(test);
    State state = 0;
    while (monoid_targets(test->monoid, left)[state] == monoid_targets(test->monoid, right)[state])
        state++;
    *test->verdict = (Verdict){{"u(e)x(f)z(e)y(f)", "u(e)y(f)z(e)x(f)"}};
    bool spelled = word_to(test->context, test->monoid->action, state, &test->verdict->parts[PART_U]);
    for (PatternPart part = PART_E; spelled && part <= PART_Z; part++)
        spelled = spell(test, part, parts[part - PART_E]);
    return false;
}

// Takes as a generator each element of eSe that the earlier ones do not give.
static bool find_loops(ThresholdTest *test, uint32_t e, IndexVector *loops) {
    SCOPED_MEMORY IndexVector local = {0};
    SCOPED_MEMORY IndexVector generated = {0};
    if (!list_between(test, e, e, &local))
        return false;
    test->mark++;
    bool is_going = add_if_new(test, &generated, e);
    for (size_t i = 0; is_going && i < local.count; i++) {
        uint32_t loop = local.items[i];
        if (test->marks[loop] == test->mark)
            continue;
        for (size_t j = 0; is_going && j < loops->count; j++)
            is_going = check_law(test, (uint32_t[]){e, e, loop, loops->items[j], e});
        is_going = is_going && vector_push(test->context, loops, loop);
        for (size_t j = 0; is_going && j < generated.count; j++)
            is_going = add_if_new(test, &generated, times(test, generated.items[j], loop)) && goes_on(test);
    }
    return is_going;
}

// The elements of eSf that are not a loop followed by another. The two are given by their places.
static bool list_bare(ThresholdTest *test, size_t e, size_t f, IndexVector *bare) {
    if (!list_between(test, test->idempotents.items[e], test->idempotents.items[f], bare))
        return false;
    test->mark++;
    for (size_t i = 0; i < bare->count && goes_on(test); i++) {
        for (size_t j = 0; j < test->loops[e].count; j++) {
            uint32_t product = times(test, test->loops[e].items[j], bare->items[i]);
            test->marks[product] = product != bare->items[i] ? test->mark : test->marks[product];
        }
    }
    size_t kept = 0;
    for (size_t i = 0; i < bare->count; i++)
        if (test->marks[bare->items[i]] != test->mark)
            bare->items[kept++] = bare->items[i];
    bare->count = kept;
    return goes_on(test);
}

static bool check_between(ThresholdTest *test, size_t e, size_t f) {
    SCOPED_MEMORY IndexVector there = {0};
    SCOPED_MEMORY IndexVector back = {0};
    bool holds = list_bare(test, e, f, &there) && (there.count < 2 || list_bare(test, f, e, &back));
    const uint32_t *idempotents = test->idempotents.items;
    for (size_t x = 0; holds && x < there.count; x++)
        for (size_t y = 0; holds && y < x; y++)
            for (size_t z = 0; holds && z < back.count; z++)
                holds = check_law(test, (uint32_t[]){idempotents[e], idempotents[f], there.items[x],
                                                     there.items[y], back.items[z]});
    return holds;
}

bool test_thresholds(Context *context, const Monoid *monoid, Verdict *verdict) {
    SCOPED(ThresholdTest)
    test = {context, monoid, verdict, .marks = ALLOCATE(context, monoid->elements.count, uint32_t)};
    if (test.marks == NULL || !find_idempotents(&test))
        return false;
    size_t count = test.idempotents.count;
    test.loops = ALLOCATE(context, count, IndexVector);
    bool holds = test.loops != NULL;
    for (size_t e = 0; holds && e < count; e++)
        holds = find_loops(&test, test.idempotents.items[e], &test.loops[e]);
    for (size_t e = 0; holds && e < count; e++)
        for (size_t f = 0; holds && f < count; f++)
            holds = e == f || check_between(&test, e, f);
    return !context_failed(context);
}
