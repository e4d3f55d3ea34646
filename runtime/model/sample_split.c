#include "runtime/model/sample_split.h"

#include "runtime/model/sample_builder.h"

// The number of rows that a row stands for: its weight if that is whole, and else 1.
static double units_of(const Sample *sample, size_t row) {
    Number weight = sample_weight(sample, row);
    double units = number_to_double(weight);
    return number_is_integer(weight) && units >= 1 && units < 0x1p48 ? units : 1;
}

static double total_units(const Sample *sample) {
    double total = 0;
    for (size_t row = 0; row < sample->count; row++)
        total += units_of(sample, row);
    return total;
}

// How many of `drawn` units, taken without replacement from `total`, are among the `marked` ones.
static double hypergeometric(Random *random, double drawn, double marked, double total) {
    enum { MAX_SINGLE_DRAWS = 256 };
    double fewer = fmin(drawn, marked);
    double more = fmax(drawn, marked);
    double hits = 0;
    if (fewer <= MAX_SINGLE_DRAWS) {
        for (int i = 0; i < (int)fewer; i++)
            hits += random_uniform(random) * (total - i) < more - hits;
        return hits;
    }
    // For large counts the normal approximation keeps the time independent of the weights.
    double share = marked / total;
    double deviation = sqrt(drawn * share * (1 - share) * (total - drawn) / (total - 1));
    double normal = sqrt(2 * random_exponential(random));
    normal *= cos(2 * M_PI * random_uniform(random));
    return fmin(fmax(round(drawn * share + deviation * normal), fmax(drawn + marked - total, 0)), fewer);
}

// The parts that the units are dealt into: how many each still wants, and which is the test part.
typedef struct {
    double *wanted;
    size_t count, test;
    double remaining;
} Parts;

// Deals a row's units out to all parts, and says how many went to the test part.
static double deal(Parts *parts, Random *random, double units) {
    double tested = 0;
    double pool = parts->remaining;
    parts->remaining -= units;
    for (size_t part = 0; part < parts->count && units > 0; part++) {
        double taken = hypergeometric(random, units, parts->wanted[part], pool);
        pool -= parts->wanted[part];
        parts->wanted[part] -= taken;
        units -= taken;
        if (part == parts->test)
            tested = taken;
    }
    return tested;
}

static bool add_share(Context *context, SampleBuilder *builder, const Sample *sample, size_t row,
                      double units) {
    Number weight =
        units == units_of(sample, row) ? sample_weight(sample, row) : number_integer((int64_t)units);
    return units == 0 || sample_builder_add_row(context, builder, sample_word(sample, row), weight,
                                                sample_label(sample, row));
}

static bool split(Context *context, const Sample *sample, Parts parts, Random *random, Sample **train,
                  Sample **test) {
    SCOPED_MEMORY uint32_t *order = ALLOCATE(context, sample->count, uint32_t);
    if (order == NULL)
        return false;
    for (uint32_t row = 0; row < sample->count; row++)
        order[row] = row;
    random_shuffle(random, order, sample->count);
    SCOPED(SampleBuilder) training = {.declared = sample->alphabet};
    SCOPED(SampleBuilder) testing = {.declared = sample->alphabet};
    for (size_t i = 0; i < sample->count; i++) {
        double units = units_of(sample, order[i]);
        double tested = deal(&parts, random, units);
        if (!add_share(context, &training, sample, order[i], units - tested) ||
            !add_share(context, &testing, sample, order[i], tested))
            return false;
    }
    SCOPED(Sample) *trained = sample_builder_finish(context, &training);
    *test = trained ? sample_builder_finish(context, &testing) : NULL;
    *train = *test ? TAKE(trained) : NULL;
    return *test != NULL;
}

bool sample_holdout(Context *context, const Sample *sample, double test_share, Random *random, Sample **train,
                    Sample **test) {
    double total = total_units(sample);
    double tested = round(total * test_share);
    if (test_share > 0 && test_share < 1 && total >= 2)
        tested = fmin(fmax(tested, 1), total - 1);
    double wanted[] = {tested, total - tested};
    return split(context, sample, (Parts){wanted, 2, 0, total}, random, train, test);
}

bool sample_fold(Context *context, const Sample *sample, size_t index, size_t count, Random random,
                 Sample **train, Sample **test) {
    double total = total_units(sample);
    if (count < 2)
        return fail(context, "there must be at least 2 folds");
    if ((double)count > total)
        return fail(context, "%zu folds need as many words, and the sample has %.0f", count, total);
    SCOPED_MEMORY double *wanted = ALLOCATE(context, count, double);
    if (wanted == NULL)
        return false;
    for (size_t part = 0; part < count; part++)
        wanted[part] = floor(total / (double)count) + ((double)part < fmod(total, (double)count));
    return split(context, sample, (Parts){wanted, count, index, total}, &random, train, test);
}
