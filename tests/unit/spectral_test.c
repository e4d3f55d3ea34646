#include <string.h>

#include "runtime/infer/generate.h"
#include "runtime/infer/score.h"
#include "runtime/learn/spectral/spectral.h"
#include "runtime/learn/spectral/truncated_svd.h"
#include "tests/unit/learning.h"

// Rows of a cosine transform, which are orthonormal.
static double wave(size_t frequency, size_t index, size_t size) {
    return sqrt(2.0 / (double)size) *
           cos(M_PI * (double)(frequency + 1) * ((double)index + 0.5) / (double)size);
}

TEST(the_truncated_svd_finds_planted_values_and_vectors) {
    enum { HEIGHT = 70, WIDTH = 50, PLANTED = 30, WANTED = 5 };
    SCOPED(Matrix) matrix = {0};
    SCOPED(Svd) svd = {0};
    REQUIRE(matrix_create(context, &matrix, HEIGHT, WIDTH));
    for (size_t cell = 0; cell < (size_t)HEIGHT * WIDTH; cell++)
        for (size_t k = 0; k < PLANTED; k++)
            matrix.cells[cell] +=
                pow(0.7, (double)k) * wave(k, cell / WIDTH, HEIGHT) * wave(k, cell % WIDTH, WIDTH);
    REQUIRE(truncated_svd(context, &matrix, WANTED, &svd) && svd.count == WANTED);
    for (size_t k = 0; k < WANTED; k++) {
        CHECK_CLOSE(svd.values[k], pow(0.7, (double)k), 1e-10);
        CHECK_CLOSE(matrix_row(&svd.left, 1)[k] * matrix_row(&svd.right, 2)[k],
                    wave(k, 1, HEIGHT) * wave(k, 2, WIDTH), 1e-8);
    }
}

TEST(at_full_rank_the_model_is_the_sample) {
    SCOPED(Sample) *sample = sample_from(context, 2, "ab ab _ bba a");
    SCOPED(Machine) *model = learn_spectral(context, sample, &(SpectralOptions){.rank = 20});
    CHECK(strstr(received_messages(), "has only the rank") != NULL);
    SCOPED_NUMBERS Number *weights = word_weights(context, model, sample);
    for (size_t row = 0; row < sample->count; row++)
        CHECK_CLOSE(number_to_double(weights[row]), row < 2 ? 0.4 : 0.2, 1e-9);
    CHECK_CLOSE(mass_as_double(context, model), 1, 1e-9);
}

TEST(a_target_and_its_rank_are_recovered_as_the_sample_grows) {
    SCOPED(Automaton) *deterministic = three_state_target(context);
    SCOPED(Automaton) *mixture = automaton_from(
        context, WEIGHTS_FLOAT, 2,
        "start 0 0.5; start 1 0.5; 0 a 0 0.7; 0 b 0 0.1; 1 a 1 0.1; 1 b 1 0.6; final 0 0.2; final 1 0.3");
    const Automaton *targets[] = {deterministic, mixture};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        const Machine *target = &targets[i]->machine;
        SCOPED(Sample) *few = generate(context, target, 100, ANY_LENGTH, 1);
        SCOPED(Sample) *many = generate(context, target, 20000, ANY_LENGTH, 2);
        SCOPED(Machine) *rough = learn_spectral(context, few, &(SpectralOptions){.basis = 60});
        SCOPED(Machine) *close = learn_spectral(context, many, &(SpectralOptions){.basis = 60});
        REQUIRE(rough && close);
        CHECK(as_automaton(close)->state_count == targets[i]->state_count);
        double distance = distance_between(context, target, close);
        CHECK(distance < 0.01 && distance < distance_between(context, target, rough));
    }
}

static Machine *attempt_spectral(Context *context, const void *sample) {
    return learn_spectral(context, sample, &(SpectralOptions){.basis = 8});
}

TEST(spectral_learning_survives_each_failed_allocation) {
    SCOPED(Sample) *sample = sample_from(context, 2, "ab abb ba _ aab");
    check_every_allocation(context, attempt_spectral, sample);
}
