#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/em/baum_welch.h"
#include "runtime/learn/em/dense.h"
#include "runtime/learn/em/sparse.h"
#include "runtime/measure/l2.h"
#include "runtime/model/sample_builder.h"
#include "tests/unit/machines.h"

static const char *const TRUTH =
    "start 0; 0 a 0 1/2; 0 a 1 1/5; 0 b 1 1/5; 1 b 1 1/10; 1 b 0 1/10; 1 c 1 3/5;"
    "final 0 1/10; final 1 1/5";

static Machine *steps_from(Context *context, const Machine *init, const Sample *words, size_t steps) {
    return learn_baum_welch(context, words, &(BaumWelchOptions){.init = init, .iterations = steps});
}

// Exact expected counts, by walking every path.
typedef struct {
    const Automaton *pfa;
    Word word;
    Number *arcs, *starts, *stops;
} Enumeration;

// Gives the weight of all ways to finish, and counts them, each times `before`.
static Number count_paths(Enumeration *paths, State state, size_t at, Number before) {
    if (at == paths->word.length) {
        number_add_product(&paths->stops[state], before, final_weight(paths->pfa, state));
        return number_copy(final_weight(paths->pfa, state));
    }
    Number total = number_integer(0);
    ArcRange arcs = automaton_arcs_for(paths->pfa, state, paths->word.symbols[at]);
    for (uint32_t arc = arcs.begin; arc < arcs.end; arc++) {
        SCOPED_NUMBER Number through = number_multiply(before, arc_weight(paths->pfa, arc));
        SCOPED_NUMBER Number after = count_paths(paths, paths->pfa->targets[arc], at + 1, through);
        number_add_product(&paths->arcs[arc], through, after);
        number_add_product(&total, arc_weight(paths->pfa, arc), after);
    }
    return total;
}

static void count_word(Enumeration *paths, Word word, Number weight) {
    SCOPED_NUMBER Number probability = weight_by_paths(paths->pfa, word, false);
    SCOPED_NUMBER Number scale = number_divide(weight, probability);
    paths->word = word;
    for (uint32_t start = 0; start < paths->pfa->start_count; start++) {
        SCOPED_NUMBER Number before = number_multiply(scale, start_weight(paths->pfa, start));
        SCOPED_NUMBER Number after = count_paths(paths, paths->pfa->starts[start], 0, before);
        number_add_product(&paths->starts[start], before, after);
    }
}

static double weight_of(const Automaton *pfa, State source, Symbol symbol, State target) {
    uint32_t arc = automaton_find_arc_to(pfa, source, symbol, target);
    return arc == NO_INDEX ? 0 : number_to_double(arc_weight(pfa, arc));
}

static void check_row(const Enumeration *paths, const Automaton *stepped, State state) {
    const Automaton *pfa = paths->pfa;
    double total = number_to_double(paths->stops[state]);
    FOR_EACH_ARC(arc, pfa, state) {
        total += number_to_double(paths->arcs[arc]);
    }
    FOR_EACH_ARC(arc, pfa, state) {
        double expected =
            number_to_double(total > 0 ? paths->arcs[arc] : arc_weight(pfa, arc)) / (total > 0 ? total : 1);
        CHECK_CLOSE(weight_of(stepped, state, pfa->symbols[arc], pfa->targets[arc]), expected, 1e-12);
    }
    FOR_EACH_ARC(arc, stepped, state) {
        CHECK(weight_of(pfa, state, stepped->symbols[arc], stepped->targets[arc]) > 0);
    }
}

TEST(a_step_is_the_exact_one_and_keeps_zeros) {
    FOR_EACH_SEED(seed, 30) {
        SCOPED(Automaton) *pfa = some_pfa(context, 1 + seed % 4, 2, false, false);
        SCOPED(Sample) *words = generate(context, AS_MACHINE(pfa), 12, ANY_LENGTH, seed);
        uint32_t rows[12];
        size_t count = 0;
        for (uint32_t row = 0; row < words->count; row++)
            if (sample_word(words, row).length <= 5)
                rows[count++] = row;
        if (count == 0)
            continue;
        SCOPED(Sample) *short_words = sample_select(context, words, rows, count);
        SCOPED_NUMBERS Number *counts = numbers_create(context, pfa->arc_count + 2 * pfa->state_count);
        Enumeration paths = {
            pfa, {0}, counts, counts + pfa->arc_count, counts + pfa->arc_count + pfa->state_count};
        for (size_t row = 0; row < count; row++)
            count_word(&paths, sample_word(short_words, row), number_integer(1));
        SCOPED(Machine) *stepped = steps_from(context, AS_MACHINE(pfa), short_words, 1);
        REQUIRE(stepped != NULL && stepped->is_stochastic);
        for (State state = 0; state < pfa->state_count; state++)
            check_row(&paths, as_automaton(stepped), state);
    }
}

static Machine *random_model(Context *context, size_t states, bool hmm, uint64_t seed) {
    SCOPED(Sample) *words = sample_from(context, 3, "abc");
    return learn_baum_welch(context, words, &(BaumWelchOptions){.states = states, .hmm = hmm, .seed = seed});
}

// Rabiner's counts for one word of a two-state HMM, where the bits of a number are a path.
static void count_hmm_paths(const Hmm *hmm, Word word, double moves[2][2], double emissions[2][3]) {
    for (unsigned path = 0; path < 1U << word.length; path++) {
        double weight = number_to_double(start_weight(hmm->transitions, path & 1));
        for (size_t at = 0; at < word.length; at++) {
            State state = path >> at & 1;
            weight *= weight_of(hmm->emissions, state, word.symbols[at], state);
            weight *= at > 0 ? weight_of(hmm->transitions, path >> (at - 1) & 1, 0, state) : 1;
        }
        for (size_t at = 0; at < word.length; at++) {
            emissions[path >> at & 1][word.symbols[at]] += weight;
            moves[path >> at & 1][path >> (at + 1) & 1] += at + 1 < word.length ? weight : 0;
        }
    }
}

TEST(a_step_on_an_hmm_is_the_textbook_one) {
    SCOPED(Sample) *words = sample_from(context, 3, "abcaabcbb");
    FOR_EACH_SEED(seed, 5) {
        SCOPED(Machine) *start = random_model(context, 2, true, seed);
        SCOPED(Machine) *stepped = start ? steps_from(context, start, words, 1) : NULL;
        REQUIRE(stepped != NULL && as_hmm(stepped) != NULL);
        double moves[2][2] = {{0}};
        double emissions[2][3] = {{0}};
        count_hmm_paths(as_hmm(start), sample_word(words, 0), moves, emissions);
        for (State state = 0; state < 2; state++) {
            const double *row = emissions[state];
            CHECK_CLOSE(weight_of(as_hmm(stepped)->transitions, state, 0, 1),
                        moves[state][1] / (moves[state][0] + moves[state][1]), 1e-12);
            for (Symbol symbol = 0; symbol < 3; symbol++)
                CHECK_CLOSE(weight_of(as_hmm(stepped)->emissions, state, symbol, state),
                            row[symbol] / (row[0] + row[1] + row[2]), 1e-12);
        }
    }
}

static void check_kernels_agree(Context *context, const Machine *machine, Word word) {
    SCOPED(EmModel) model = {0};
    SCOPED(DenseModel) matrices = {0};
    SCOPED(DensePass) dense = {0};
    SCOPED(SparsePass) sparse = {.model = &model};
    REQUIRE(em_model_start(context, &model, machine) &&
            dense_model_build(context, &model.lattice, true, &matrices) &&
            dense_pass_start(context, &dense, &matrices, word.length));
    SCOPED_MEMORY double *counts = ALLOCATE(context, 2 * model.size, double);
    double logs[2];
    REQUIRE(dense_expect(context, &dense, word, 0.7, &logs[0]) &&
            sparse_expect(context, &sparse, word, 0.7, counts + model.size, &logs[1]));
    dense_collect(&dense, &model, counts);
    CHECK_CLOSE(logs[0], logs[1], 1e-12);
    double worst = 0;
    for (size_t index = 0; index < model.size; index++)
        worst = fmax(worst, fabs(counts[index] - counts[model.size + index]) / (counts[index] + DENSE_NOISE));
    CHECK(worst < 1e-10);
}

TEST(the_vector_kernel_agrees_with_the_plain_one) {
    Symbol symbols[2100];
    const size_t sizes[][2] = {{1, 1},  {2, 2100}, {5, 1024}, {3, 1025}, {4, 1026}, {13, 40},
                               {30, 7}, {61, 10},  {7, 30},   {64, 600}, {27, 50}};
    FOR_EACH_SEED(seed, 2 * COUNT_OF(sizes)) {
        const size_t *size = sizes[(seed - 1) / 2];
        for (size_t at = 0; at < size[1]; at++)
            symbols[at] = (Symbol)random_below(&context->random, 3);
        SCOPED(Machine) *machine = random_model(context, size[0], seed % 2, seed);
        REQUIRE(machine != NULL);
        check_kernels_agree(context, machine, (Word){symbols, size[1]});
    }
}

// Short words wait to be counted together, and a long one may be refused after part of it has been counted.
TEST(a_refused_word_leaves_the_counts_of_the_others) {
    SCOPED(Automaton) *loops = automaton_from(context, WEIGHTS_EXACT, 2,
                                              "start 0 1/2; start 1 1/2; 0 a 0 10/12; 0 b 0 1/12; 1 a 1 "
                                              "1/12; 1 b 1 10/12; final 0 1/12; final 1 1/12");
    static Symbol symbols[6100];
    for (size_t at = 0; at < COUNT_OF(symbols); at++)
        symbols[at] = at < 1500 ? 0 : at < 3200 ? 1 : at % 2;
    SCOPED(EmModel) model = {0};
    SCOPED(DenseModel) matrices = {0};
    SCOPED(DensePass) dense = {0};
    SCOPED(SparsePass) sparse = {.model = &model};
    REQUIRE(em_model_start(context, &model, AS_MACHINE(loops)) &&
            dense_model_build(context, &model.lattice, true, &matrices) &&
            dense_pass_start(context, &dense, &matrices, COUNT_OF(symbols)));
    SCOPED_MEMORY double *counts = ALLOCATE(context, 2 * model.size, double);
    for (size_t i = 0; i < 400; i++) {
        bool is_refused = i % 100 == 50;
        Word word = is_refused ? (Word){symbols, COUNT_OF(symbols)} : (Word){symbols + 1490 + i % 11, i % 23};
        double weight = 1 / (double)(1 + i % 3);
        double logprob = 0;
        REQUIRE(dense_expect(context, &dense, word, weight, &logprob));
        CHECK((bool)isnan(logprob) == is_refused);
        REQUIRE(is_refused || sparse_expect(context, &sparse, word, weight, counts + model.size, &logprob));
    }
    dense_collect(&dense, &model, counts);
    for (size_t index = 0; index < model.size; index++)
        CHECK_CLOSE(counts[index], counts[model.size + index], 1e-12);
}

// Runs of a and b in turn, as one word.
static Sample *runs(Context *context, const size_t *lengths, size_t count) {
    SCOPED(Names) *alphabet = letters(context, 2);
    SCOPED(SampleBuilder) builder = {.declared = alphabet};
    for (size_t run = 0; run < count; run++)
        for (size_t at = 0; at < lengths[run]; at++)
            sample_builder_add_symbol(context, &builder, run % 2 ? "b" : "a", 1);
    sample_builder_end_row(context, &builder, number_integer(1), NULL);
    return sample_builder_finish(context, &builder);
}

// Each a makes state 1 ten times less likely than state 0, and each b ten times more. In the second word the
// winner is far behind as seen from either end.
TEST(a_path_that_was_once_hopeless_can_win) {
    SCOPED(Automaton) *loops = automaton_from(context, WEIGHTS_EXACT, 2,
                                              "start 0 1/2; start 1 1/2; 0 a 0 10/12; 0 b 0 1/12; 1 a 1 "
                                              "1/12; 1 b 1 10/12; final 0 1/12; final 1 1/12");
    const size_t lengths[][3] = {{400, 500, 0}, {400, 900, 400}, {1500, 3100, 1500}};
    for (size_t index = 0; index < COUNT_OF(lengths); index++) {
        const size_t *length = lengths[index];
        SCOPED(Sample) *word = runs(context, length, 3);
        SCOPED(Machine) *stepped = steps_from(context, AS_MACHINE(loops), word, 1);
        REQUIRE(stepped != NULL);
        double events = (double)(length[0] + length[1] + length[2] + 1);
        const Automaton *pfa = as_automaton(stepped);
        CHECK_CLOSE(number_to_double(start_weight(pfa, pfa->start_count - 1)), 1, 1e-12);
        CHECK(pfa->starts[pfa->start_count - 1] == 1);
        CHECK_CLOSE(weight_of(pfa, 1, 1, 1), (double)length[1] / events, 1e-10);
        CHECK_CLOSE(report_find(&stepped->report, "history")->series[0],
                    (double)length[1] * log(10) - events * log(12) - log(2), 1e-12);
    }
}

TEST(the_likelihood_never_falls) {
    FOR_EACH_SEED(seed, 24) {
        SCOPED(Automaton) *source = some_pfa(context, 3, 3, false, false);
        SCOPED(Sample) *words = generate(context, AS_MACHINE(source), 40, ANY_LENGTH, seed);
        BaumWelchOptions options = {.states = 1 + seed % 7, .hmm = seed % 2, .iterations = 60, .seed = seed};
        if (sample_symbol_count(words) == 0)
            continue;
        SCOPED(Machine) *model = learn_baum_welch(context, words, &options);
        REQUIRE(model != NULL && model->is_stochastic);
        const ReportEntry *history = report_find(&model->report, "history");
        REQUIRE(history->length == 61);
        for (size_t step = 1; step < history->length; step++)
            CHECK(history->series[step] >= history->series[step - 1] - 1e-9);
        CHECK_TEXT(report_find(&model->report, "stopped")->text, "iteration limit");
    }
}

TEST(baum_welch_nears_its_target_as_the_sample_grows) {
    SCOPED(Automaton) *truth = automaton_from(context, WEIGHTS_EXACT, 3, TRUTH);
    for (size_t count = 200; count <= 20000; count *= 10) {
        SCOPED(Sample) *words = generate(context, AS_MACHINE(truth), count, ANY_LENGTH, count);
        SCOPED(Machine) *model = learn_baum_welch(
            context, words,
            &(BaumWelchOptions){
                .states = 2, .iterations = UNTIL_CONVERGED, .tolerance = 1e-6, .restarts = 2});
        Number distance;
        REQUIRE(model && l2_distance(context, (Distribution){AS_MACHINE(truth)}, (Distribution){model},
                                     ANY_LENGTH, &distance));
        CHECK(number_to_double(distance) < 1 / sqrt((double)count));
        CHECK_TEXT(report_find(&model->report, "stopped")->text, "converged");
    }
}

TEST(baum_welch_gives_the_same_on_any_number_of_threads) {
    SCOPED(Automaton) *truth = automaton_from(context, WEIGHTS_EXACT, 3, TRUTH);
    SCOPED(Sample) *words = generate(context, AS_MACHINE(truth), 8000, ANY_LENGTH, 1);
    double logliks[2];
    for (int index = 0; index < 2; index++) {
        context->limits.threads = 1 + index;
        SCOPED(Machine) *model =
            learn_baum_welch(context, words, &(BaumWelchOptions){.states = 4, .iterations = 5});
        REQUIRE(model != NULL);
        logliks[index] = number_to_double(report_find(&model->report, "loglik")->number);
    }
    CHECK(logliks[0] == logliks[1]);
}

TEST(baum_welch_names_a_word_that_its_start_rules_out) {
    SCOPED(Automaton) *truth = automaton_from(context, WEIGHTS_EXACT, 3, TRUTH);
    SCOPED(Sample) *words = sample_from(context, 3, "ab ca");
    CHECK(steps_from(context, AS_MACHINE(truth), words, 1) == NULL);
    CHECK_ERROR("\"ca\" probability 0");
}

TEST(baum_welch_reports_failed_allocations) {
    SCOPED(Sample) *words = sample_from(context, 3, "ab ca _ abc");
    context->limits.threads = 1;
    for (long successes = 0;; successes++) {
        memory_fail_after(successes);
        SCOPED(Machine) *model = learn_baum_welch(
            context, words, &(BaumWelchOptions){.states = 2, .hmm = true, .iterations = 2, .restarts = 2});
        memory_fail_after(-1);
        if (model != NULL)
            return;
        REQUIRE(CHECK_ERROR("out of memory"));
    }
}
