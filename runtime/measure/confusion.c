#include "runtime/measure/confusion.h"

#include "runtime/base/number_text.h"
#include "runtime/infer/score.h"

void confusion_clear(Confusion *confusion) {
    number_release(&confusion->agreement);
    number_release(&confusion->excess);
    number_release(&confusion->shortfall);
}

// Selects the first row of each word, and adds the weights of its rows up in `totals`.
static Sample *distinct_words(Context *context, const Sample *truth, Number *totals) {
    SCOPED(KeyTable) seen = {0};
    SCOPED_MEMORY IndexVector rows = {0};
    for (uint32_t row = 0; row < truth->count; row++) {
        Word word = sample_word(truth, row);
        uint32_t index = key_table_add(context, &seen, word.symbols, word.length * sizeof(Symbol));
        if (index == NO_INDEX || (index == rows.count && !vector_push(context, &rows, row)))
            return NULL;
        if (!sample_is_negative(truth, row))
            number_increase(&totals[index], sample_weight(truth, row));
    }
    return sample_select(context, truth, rows.items, rows.count);
}

static Number *predictions(Context *context, const Machine *machine, const Sample *words) {
    if (!machine->is_acceptor)
        return distribution_weights(context, (Distribution){.model = machine}, words);
    SCOPED(Sample) *renumbered = sample_over(context, words, machine->alphabet);
    SCOPED_NUMBERS Number *answers = renumbered ? numbers_create(context, words->count) : NULL;
    for (size_t row = 0; answers && row < words->count; row++) {
        bool accepted = false;
        if (!machine_accepts(context, machine, sample_word(renumbered, row), &accepted))
            return NULL;
        answers[row] = number_integer(accepted);
    }
    return TAKE(answers);
}

static bool check_probabilities(Context *context, const Sample *words, const Number *weights,
                                const char *source, const char *way_out) {
    for (size_t row = 0; row < words->count; row++) {
        if (number_to_double(weights[row]) <= 1 + 1e-5)
            continue;
        fail(context, "%s gives %s the weight %s, which is no probability", source,
             word_brief(words->alphabet, sample_word(words, row)).text, number_brief(weights[row]).text);
        return hint(context, "%s", way_out);
    }
    return true;
}

static void count_word(Confusion *confusion, Number truth, Number predicted) {
    bool is_word = number_sign(truth) > 0;
    bool is_predicted = number_sign(predicted) > 0;
    if (is_word && is_predicted) {
        SCOPED_NUMBER Number difference = number_subtract(truth, predicted);
        SCOPED_NUMBER Number error = number_abs(difference);
        SCOPED_NUMBER Number agreement = number_subtract(number_integer(1), error);
        number_increase(&confusion->agreement, agreement);
        confusion->true_positives++;
    } else if (is_predicted) {
        number_increase(&confusion->excess, predicted);
        confusion->false_positives++;
    } else if (is_word) {
        number_increase(&confusion->shortfall, truth);
        confusion->false_negatives++;
    } else {
        confusion->true_negatives++;
    }
}

bool confusion_find(Context *context, const Machine *machine, const Sample *truth,
                    bool weights_are_probabilities, Confusion *confusion) {
    SCOPED_NUMBERS Number *totals = numbers_create(context, truth->count);
    SCOPED(Sample) *words = totals ? distinct_words(context, truth, totals) : NULL;
    SCOPED_NUMBERS Number *predicted = words ? predictions(context, machine, words) : NULL;
    if (predicted == NULL ||
        !check_probabilities(context, words, predicted, "the model", "normalize(M) gives a PFA"))
        return false;
    if (weights_are_probabilities &&
        !check_probabilities(context, words, totals, "the truth", "for a map of counts, pass sample(counts)"))
        return false;
    SCOPED_NUMBER Number whole =
        weights_are_probabilities ? number_integer(1) : numbers_sum(totals, words->count);
    for (size_t row = 0; row < words->count && keep_going(context); row++) {
        SCOPED_NUMBER Number probability = number_divide(totals[row], whole);
        count_word(confusion, probability, predicted[row]);
    }
    return !context_failed(context) && keep_going(context);
}
