#include "runtime/infer/score.h"
#include "runtime/learn/latent/chain.h"
#include "runtime/learn/latent/fit.h"
#include "runtime/learn/latent/machine.h"
#include "runtime/learn/latent/merge.h"
#include "runtime/learn/latent/split.h"
#include "tests/unit/machines.h"

static Latent *random_latent(Context *context, uint32_t states, uint32_t symbols, bool tied) {
    Latent *latent = latent_create(context, states, symbols, tied);
    latent_randomize(latent, 1e5, &context->random);
    latent_refresh(latent, 0);
    return latent;
}

TEST(a_wide_beam_scores_as_the_written_model_does) {
    SCOPED(Sample) *words =
        sample_from(context, 3, "_ cab abcabcaabbcc c bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbba");
    SCOPED(Corpus) corpus = {0};
    REQUIRE(corpus_make(context, &corpus, words, false, &context->random));
    FOR_EACH_SEED(seed, 20) {
        SCOPED(Latent) *latent = random_latent(context, 7 * seed - 6, 3, seed % 2);
        SCOPED(Machine) *pfa = latent_full_pfa(context, latent, &corpus);
        SCOPED(Beam) beam = {0};
        double scores[2] = {0};
        REQUIRE(pfa && pfa->is_stochastic && beam_start(context, &beam, latent->states, context->random));
        REQUIRE(latent_score(context, latent, &beam, &corpus.distinct, NULL, &scores[0]) &&
                log_likelihood(context, pfa, words, &scores[1]));
        CHECK_CLOSE(scores[0], scores[1], 1e-4);
    }
}

TEST(a_narrow_beam_is_right_on_average) {
    SCOPED(Sample) *words = sample_from(context, 3, "abca");
    SCOPED(Corpus) corpus = {0};
    SCOPED(Beam) beam = {0};
    SCOPED(Latent) *latent = random_latent(context, 12, 3, false);
    double truth = 0;
    REQUIRE(corpus_make(context, &corpus, words, false, &context->random) &&
            beam_start(context, &beam, 12, context->random) &&
            latent_score(context, latent, &beam, &corpus.distinct, NULL, &truth));
    beam.threshold = 0.05F;
    double sum = 0;
    for (int run = 0; run < 20000; run++)
        sum += exp(beam_forward(&beam, latent, corpus.distinct.items));
    CHECK_CLOSE(sum / 20000, exp(truth), 0.005);
}

// Two empty words each take one state, and agree on it with a probability that the prior gives in closed
// form: the second start repeats the first, and its stop is then the likelier for the first one's.
TEST(the_chain_samples_the_exact_posterior) {
    Piece pieces[] = {{NULL, 0, true, true, 1}, {NULL, 0, true, true, 1}};
    Pieces copies = pieces_slice(&(Pieces){pieces}, 0, 2);
    SCOPED(Latent) *latent = latent_create(context, 2, 1, false);
    SCOPED(Beam) beam = {0};
    SCOPED(Chain) chain = {0};
    latent->strengths = (Strengths){.emit = 2, .move = 1, .start = 4};
    latent_refresh(latent, 0);
    REQUIRE(beam_start(context, &beam, 2, context->random) &&
            chain_start(context, &chain, latent, &beam, &copies));
    double agreed = 0;
    for (int sweep = 0; sweep < 50000 && chain_sweep(context, &chain, &(double){0}); sweep++)
        agreed += chain.paths[0] == chain.paths[1];
    double same = 3.0 / 5 * 2 / 3;
    CHECK_CLOSE(agreed / 50000, same / (same + 2.0 / 5 * 1 / 2), 0.015);
}

TEST(merging_undoes_splitting) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    SCOPED(Corpus) corpus = {0};
    REQUIRE(corpus_make(context, &corpus, words, false, &context->random));
    FOR_EACH_SEED(seed, 6) {
        SCOPED(Latent) *latent = random_latent(context, 2 + seed, 3, seed % 2);
        SCOPED(Beam) beam = {0};
        REQUIRE(beam_start(context, &beam, 16, context->random));
        SCOPED(Latent) *split = latent_split(context, latent, &beam, &corpus.copies, 1, 1, &context->random);
        REQUIRE(split && split->states == latent->states + 1);
        Merge merge = {.dropped = latent->states};
        while (fabs(latent_visits(split, merge.kept) - latent_visits(latent, merge.kept)) < 1e-6)
            merge.kept++;
        SCOPED(Latent) *merged = latent_merge(context, split, &merge, 1);
        REQUIRE(merged && merged->states == latent->states);
        double worst = 0;
        for (size_t index = 0; index < latent_move_size(latent); index++)
            worst = fmax(worst, fabs(merged->move_counts[index] - latent->move_counts[index]));
        CHECK(worst < 1e-9);
    }
}

TEST(the_first_merge_is_of_two_states_that_act_alike) {
    SCOPED(Sample) *words = all_words(context, 3, 5);
    SCOPED(Corpus) corpus = {0};
    REQUIRE(corpus_make(context, &corpus, words, false, &context->random));
    FOR_EACH_SEED(seed, 8) {
        SCOPED(Latent) *latent = random_latent(context, 3 + seed, 3, seed % 2);
        for (size_t symbol = 0; symbol <= 3; symbol++)
            latent->emit_counts[symbol * latent->width + 3] = latent->emit_counts[symbol * latent->width + 1];
        for (uint32_t symbol = 0; symbol < latent_rows_per_state(latent); symbol++)
            for (size_t target = 0; target < latent->states; target++)
                latent->move_counts[latent_row(latent, 3, symbol) * latent->width + target] =
                    latent->move_counts[latent_row(latent, 1, symbol) * latent->width + target];
        latent_refresh(latent, 0);
        SCOPED(Beam) beam = {0};
        Merge merges[16];
        size_t count = 0;
        REQUIRE(beam_start(context, &beam, 16, context->random) &&
                latent_rank_merges(context, latent, &beam, &corpus.distinct, merges, &count) && count > 1);
        CHECK(merges[0].kept == 1 && merges[0].dropped == 3 && fabs(merges[0].loss) < 0.01);
        CHECK(merges[1].loss > 1);
    }
}
