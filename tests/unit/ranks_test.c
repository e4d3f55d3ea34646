#include "runtime/measure/ranks.h"

#include "tests/unit/support.h"

enum { COUNT = 30 };

static Number some_score(Context *context) {
    uint64_t level = random_below(&context->random, 8);
    return level == 0 ? number_float(-INFINITY) : number_ratio((int64_t)level, 3);
}

TEST(the_area_is_the_share_of_pairs_in_the_right_order) {
    FOR_EACH_SEED(seed, 20) {
        Number scores[COUNT];
        bool is_positive[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            scores[i] = some_score(context);
            is_positive[i] = i % 3 == 0;
        }
        double right = 0;
        for (size_t i = 0; i < COUNT; i++)
            for (size_t j = 0; j < COUNT; j++)
                if (is_positive[i] && !is_positive[j])
                    right +=
                        number_equal(scores[i], scores[j]) ? 0.5 : number_compare(scores[i], scores[j]) > 0;
        double area = 0;
        CHECK(area_under_curve(context, scores, is_positive, COUNT, &area));
        CHECK_CLOSE(area, right / (10 * 20), 1e-15);
    }
}

// A mid-rank, less the mean rank, is half of how many items lie below less how many lie above.
static double centred_rank(const Number *scores, size_t i) {
    double balance = 0;
    for (size_t j = 0; j < COUNT; j++)
        balance += (number_compare(scores[i], scores[j]) > 0) - (number_compare(scores[i], scores[j]) < 0);
    return balance / 2;
}

TEST(spearman_correlates_the_mid_ranks) {
    FOR_EACH_SEED(seed, 20) {
        Number xs[COUNT];
        Number ys[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            xs[i] = some_score(context);
            ys[i] = i % 2 ? xs[i] : some_score(context);
        }
        double sums[3] = {0};
        for (size_t i = 0; i < COUNT; i++) {
            sums[0] += centred_rank(xs, i) * centred_rank(ys, i);
            sums[1] += pow(centred_rank(xs, i), 2);
            sums[2] += pow(centred_rank(ys, i), 2);
        }
        double value = 0;
        CHECK(spearman_correlation(context, xs, ys, COUNT, &value));
        CHECK_CLOSE(value, sums[0] / sqrt(sums[1] * sums[2]), 1e-12);
    }
}
