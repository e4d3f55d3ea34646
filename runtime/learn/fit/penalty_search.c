#include "runtime/learn/fit/penalty_search.h"

#include "runtime/infer/score.h"
#include "runtime/learn/fit/fit.h"
#include "runtime/model/sample_split.h"

// The usual five folds. From so many distinct words on, only the first is used.
enum { FOLDS = 5, SMALL_SAMPLE = 2000 };
enum { MAX_STEP = 8 }; // The penalty stays between 1e-4 and 1e4.

// Held-out scores need no more than this.
#define SEARCH_TOLERANCE 1e-3

typedef struct {
    Structure structure;
    ProductFit *fit;
    Sample *test;
} Fold;

typedef struct {
    Fold folds[FOLDS];
    size_t count;
} PenaltySearch;

DEFINE_CLEANUP(PenaltySearch, search) {
    for (size_t i = 0; i < FOLDS; i++) {
        fit_free(search->folds[i].fit);
        structure_clear(&search->folds[i].structure);
        sample_release(search->folds[i].test);
    }
}

// The rows that the words stand for when they are split, counted only as far as it matters.
static size_t count_units(const Sample *words) {
    size_t units = 0;
    for (size_t row = 0; row < words->count && units < FOLDS; row++) {
        int64_t whole = 0;
        bool splits = number_to_int64(sample_weight(words, row), &whole) && whole < (int64_t)1 << 48;
        units += splits ? (size_t)whole : 1;
    }
    return units < FOLDS ? units : FOLDS;
}

static bool start_search(Context *context, const ModelClass *model_class, const Sample *words,
                         PenaltySearch *search) {
    size_t parts = count_units(words);
    if (parts < 2) {
        fail(context, "penalty: \"auto\" holds some words out, so it needs at least two");
        return hint(context, "give a number, such as penalty: 1");
    }
    search->count = words->count < SMALL_SAMPLE ? parts : 1;
    for (size_t i = 0; i < search->count; i++) {
        Fold *fold = &search->folds[i];
        SCOPED(Sample) *train = NULL;
        if (!sample_fold(context, words, i, parts, random_stream(0, 0), &train, &fold->test) ||
            !structure_trace(context, model_class, train, ALL_FACTORS, &fold->structure))
            return false;
        fold->fit = fit_create(context, &fold->structure, true);
        if (fold->fit == NULL)
            return false;
    }
    return true;
}

// Step 0 is 1, step 1 is 3, and step -1 is 0.3.
static double penalty_at(int step) {
    double decade = floor(step / 2.0);
    double leading = step % 2 == 0 ? 1 : 3;
    return decade < 0 ? leading / pow(10, -decade) : leading * pow(10, decade);
}

static bool cross_validate(Context *context, PenaltySearch *search, int step, double *score) {
    *score = 0;
    for (size_t i = 0; i < search->count; i++) {
        Fold *fold = &search->folds[i];
        FitResult result = {0};
        if (!fit_run(context, fold->fit, penalty_at(step), SEARCH_TOLERANCE, &result))
            return false;
        SCOPED(Machine) *model = fit_machine(context, fold->fit);
        double loglik = 0;
        if (model == NULL || !log_likelihood(context, model, fold->test, &loglik))
            return false;
        *score += loglik;
    }
    return true;
}

bool choose_penalty(Context *context, const ModelClass *model_class, const Sample *words, double *penalty) {
    SCOPED(PenaltySearch) search = {0};
    int best = 0;
    double best_score = 0;
    if (!start_search(context, model_class, words, &search) ||
        !cross_validate(context, &search, best, &best_score))
        return false;
    for (int direction = 1; direction >= -1 && best == 0; direction -= 2) {
        for (int step = direction; step == best + direction && step * direction <= MAX_STEP;
             step += direction) {
            double score = 0;
            if (!cross_validate(context, &search, step, &score))
                return false;
            best = score > best_score ? step : best;
            best_score = fmax(score, best_score);
        }
    }
    *penalty = penalty_at(best);
    return true;
}
