#include "runtime/learn/automatic/automatic.h"

#include "runtime/algebra/trim.h"
#include "runtime/base/parallel.h"
#include "runtime/infer/score.h"
#include "runtime/learn/automatic/contest.h"
#include "runtime/learn/automatic/stacking.h"
#include "runtime/learn/latent/machine.h"
#include "runtime/model/rewrite.h"

enum { MAX_EFFORT = 1000 };

// The constants below are empirical, as are those of contest.c. Only so small a model can displace a mixture.
enum { MAX_READABLE_STATES = 100 };

// An arc is kept if the sample would use it this often: in a model to read, and in one only to predict with.
static const double READABLE_USES = 0.5, THOROUGH_USES = 0.005;

// What fitting one more mixing proportion gains on the held-out words by luck alone.
static const double SLACK_PER_MEMBER = 0.5;

// The members share the work of one search when they are refitted, and none gets more than this part.
static const double MIN_REFIT_PARTS = 3;

// A gated product is harder to work with, so it must gain this share of the held-out log-likelihood.
static const double MIN_GATED_GAIN = 0.002;

typedef struct {
    Contest *contest;
    Candidate *members[MAX_MIXTURE_SIZE];
    double proportions[MAX_MIXTURE_SIZE];
    size_t count;
    double held_loglik;
    double min_uses;
    Machine *models[MAX_MIXTURE_SIZE];
    double *logs[MAX_MIXTURE_SIZE]; // What each of those gives the words.
} ChosenMixture;

DEFINE_CLEANUP(ChosenMixture, choice) {
    for (size_t index = 0; index < choice->count; index++) {
        machine_release(choice->models[index]);
        release(choice->logs[index]);
    }
}

static bool choose_mixture(Context *context, ChosenMixture *choice, double *mixed_logs) {
    const Contest *contest = choice->contest;
    SCOPED_MEMORY const double **logs = allocate(context, contest->candidates.count, sizeof(double *));
    SCOPED_MEMORY double *proportions = ALLOCATE(context, contest->candidates.count, double);
    size_t count = 0;
    if (!logs || !proportions)
        return false;
    for (size_t index = 0; index < contest->candidates.count; index++)
        if (contest->candidates.items[index].is_mixable)
            logs[count++] = contest->candidates.items[index].held_logs;
    if (!stack_models(context, &contest->held.distinct, logs, count, proportions, mixed_logs))
        return false;
    for (size_t index = 0, place = 0; index < contest->candidates.count; index++) {
        if (!contest->candidates.items[index].is_mixable || proportions[place++] == 0)
            continue;
        choice->members[choice->count] = &contest->candidates.items[index];
        choice->proportions[choice->count++] = proportions[place - 1];
    }
    choice->held_loglik = held_loglik(&contest->held.distinct, mixed_logs);
    return true;
}

// At equal size an automaton is easier to read than an n-gram model, and evidence prefers few arcs.
static bool is_simpler(const Candidate *a, const Candidate *b) {
    if (a->states != b->states)
        return a->states < b->states;
    if (a->latent && b->latent)
        return a->evidence > b->evidence;
    return a->latent || b->latent ? a->latent != NULL : a->held_loglik > b->held_loglik;
}

// The smallest readable model that fits as well as the rival; NULL if there is none.
static Candidate *smallest_match(const Contest *contest, const double *rival_logs, double slack) {
    const Candidate *best = best_candidate(contest, FAMILY_ANY);
    Candidate *smallest = NULL;
    for (size_t index = 0; index < contest->candidates.count; index++) {
        Candidate *candidate = &contest->candidates.items[index];
        bool is_eligible =
            (candidate == best || candidate->is_finalist) && candidate->states <= MAX_READABLE_STATES;
        if (is_eligible && (!smallest || is_simpler(candidate, smallest)) &&
            fits_as_well(&contest->held.distinct, candidate->held_logs, rival_logs, slack))
            smallest = candidate;
    }
    return smallest;
}

static bool choose_single(Context *context, ChosenMixture *choice, Candidate *candidate) {
    const Contest *contest = choice->contest;
    choice->members[0] = candidate;
    choice->proportions[0] = 1;
    choice->count = 1;
    choice->held_loglik = candidate->held_loglik;
    if (candidate->latent == NULL)
        return true;
    SCOPED(Automaton) *pfa = latent_pruned_pfa(context, candidate->latent, &contest->train, READABLE_USES);
    SCOPED_MEMORY double *logs =
        pfa ? log_probabilities(context, AS_MACHINE(pfa), contest->held_words) : NULL;
    if (logs && fits_as_well(&contest->held.distinct, logs, candidate->held_logs, SLACK))
        choice->min_uses = READABLE_USES;
    return logs != NULL;
}

// On a long word one member of a mixture takes over for good, so there a mixture gains nothing.
static bool choose(Context *context, ChosenMixture *choice) {
    const Contest *contest = choice->contest;
    SCOPED_MEMORY double *mixed_logs = ALLOCATE(context, contest->held.distinct.count, double);
    if (!mixed_logs || (!contest->has_long_words && !choose_mixture(context, choice, mixed_logs)))
        return false;
    Candidate *best = best_candidate(contest, FAMILY_ANY);
    bool mixture_leads = choice->count > 1 && choice->held_loglik > best->held_loglik;
    double slack = SLACK + (mixture_leads ? SLACK_PER_MEMBER * (double)(choice->count - 1) : 0);
    Candidate *single = smallest_match(contest, mixture_leads ? mixed_logs : best->held_logs, slack);
    if (single == NULL && !mixture_leads)
        single = best;
    return single == NULL || choose_single(context, choice, single);
}

// It need not beat a mixture too, since it gains more than that does from the rest of the work.
static bool choose_gated_if_ahead(Context *context, ChosenMixture *choice) {
    Contest *contest = choice->contest;
    Candidate *gated = &contest->gated;
    if (gated->held_logs == NULL)
        return true;
    gated->held_loglik = held_loglik(&contest->held.distinct, gated->held_logs);
    double needed = (1 - MIN_GATED_GAIN) * best_candidate(contest, FAMILY_ANY)->held_loglik + SLACK;
    return gated->held_loglik < needed || choose_single(context, choice, gated);
}

static Machine *refit(Context *context, const ChosenMixture *choice, size_t index) {
    const Contest *contest = choice->contest;
    Candidate *member = choice->members[index];
    progress(context, "learn: refitting to the whole sample");
    if (member->latent == NULL) {
        SCOPED(Sample) *counted = words_as_counted(context, contest->words);
        if (counted == NULL || member->family == FAMILY_NGRAM)
            return counted ? learn_ngram(context, counted, &member->ngram) : NULL;
        GatedOptions options = contest_plan_gated(contest, counted);
        return train_gated(context, counted, &options);
    }
    double work = contest->work / fmax(MIN_REFIT_PARTS, (double)choice->count);
    if (!latent_polish(context, member->latent, &contest->whole, work,
                       random_stream(contest->options.seed, index + 1)))
        return NULL;
    SCOPED(Automaton) *pfa = latent_pruned_pfa(context, member->latent, &contest->whole, choice->min_uses);
    return pfa ? AS_MACHINE(automaton_trim(context, pfa)) : NULL;
}

static bool refit_member(Context *context, size_t index, void *data) {
    ChosenMixture *choice = data;
    choice->models[index] = refit(context, choice, index);
    if (choice->models[index])
        choice->logs[index] = log_probabilities(context, choice->models[index], choice->contest->words);
    return choice->logs[index] != NULL;
}

// Scoring the members one by one is many times faster than scoring the automaton that holds them all.
static double mixture_loglik(const ChosenMixture *choice) {
    const Sample *words = choice->contest->words;
    double loglik = 0;
    for (size_t row = 0; row < words->count; row++) {
        Number sum = number_float(0);
        for (size_t index = 0; index < choice->count; index++)
            number_add_product(&sum, number_float(choice->proportions[index]),
                               number_exp(choice->logs[index][row]));
        // A weight may be infinite as a double.
        loglik += number_is_one(sum) ? 0 : number_to_double(sample_weight(words, row)) * number_log(sum);
    }
    return loglik;
}

static Machine *assemble(Context *context, ChosenMixture *choice) {
    if (!parallel_for(context, choice->count, refit_member, choice))
        return NULL;
    if (choice->count == 1)
        return TAKE(choice->models[0]);
    SCOPED(Builder) builder = {.weights = WEIGHTS_FLOAT};
    for (size_t index = 0; index < choice->count; index++) {
        SCOPED(Automaton) *pfa = machine_expand(context, choice->models[index]);
        State offset = builder.state_count;
        if (!pfa || !builder_add_copy(context, &builder, pfa, (Renumbering){offset, .without_starts = true}))
            return NULL;
        Number proportion = number_float(choice->proportions[index]);
        for (uint32_t start = 0; start < pfa->start_count; start++)
            if (!builder_add_start(context, &builder, offset + pfa->starts[start],
                                   number_multiply(start_weight(pfa, start), proportion)))
                return NULL;
    }
    return AS_MACHINE(builder_finish(context, &builder, choice->contest->words->alphabet));
}

static void describe(Text *text, const Candidate *candidate) {
    if (candidate->latent)
        text_printf(text, "%s of %zu state%s", candidate->family == FAMILY_HMM ? "HMM" : "PFA",
                    candidate->states, plural(candidate->states));
    else if (candidate->family == FAMILY_GATED)
        text_append(text, "gated product");
    else
        text_printf(text, "ngram(%zu%s)", candidate->ngram.order,
                    candidate->ngram.smoothing == SMOOTHING_WITTEN_BELL ? ", smoothing: \"witten-bell\""
                                                                        : "");
}

static double held_perplexity(const Contest *contest, double loglik) {
    return exp(-loglik / contest->held.distinct.events);
}

static bool write_report(Context *context, Machine *model, const ChosenMixture *choice) {
    const Contest *contest = choice->contest;
    SCOPED(Text) chosen = {0};
    SCOPED(Text) among = {0};
    for (size_t index = 0; index < choice->count; index++) {
        if (choice->count > 1)
            text_printf(&chosen, "%s%.2f × ", index == 0 ? "mixture of " : " + ", choice->proportions[index]);
        describe(&chosen, choice->members[index]);
    }
    for (size_t index = 0; index < contest->candidates.count + (contest->gated.held_logs != NULL); index++) {
        const Candidate *candidate =
            index < contest->candidates.count ? &contest->candidates.items[index] : &contest->gated;
        if (!candidate->is_finalist)
            continue;
        text_append(&among, among.length > 0 ? "; " : "");
        describe(&among, candidate);
        text_printf(&among, ": %.5g", held_perplexity(contest, candidate->held_loglik));
    }
    double loglik = mixture_loglik(choice);
    LearningOutcome outcome = {"automatic",
                               contest->converged[contest->leader] ? "converged" : "effort spent",
                               contest->candidates.count, .loglik = &loglik};
    return text_check(context, &chosen) && text_check(context, &among) &&
           finish_learning(context, model, contest->words, &outcome) &&
           report_set_text(context, &model->report, "chosen", "%s", text_string(&chosen)) &&
           report_set_number(context, &model->report, "held_out_perplexity",
                             number_float(held_perplexity(contest, choice->held_loglik))) &&
           report_set_text(context, &model->report, "candidates", "%s", text_string(&among));
}

Machine *learn_automatically(Context *context, const Sample *sample, AutomaticOptions options) {
    if (!(options.effort > 0 && options.effort <= MAX_EFFORT)) {
        fail(context, "the effort must be above 0 and at most %d", MAX_EFFORT);
        hint(context, "1 is the default, and 2 takes about twice as long");
        return NULL;
    }
    SCOPED(Sample) *words = training_words(context, sample);
    SCOPED(Contest) contest = {0};
    SCOPED(ChosenMixture) choice = {.contest = &contest, .min_uses = THOROUGH_USES};
    // The candidates' working would not explain the result.
    const Observer *observer = TAKE(context->observer);
    bool is_chosen =
        words && contest_start(context, &contest, words, options) &&
        choose_gated_if_ahead(context, &choice) &&
        (choice.count > 0 || (contest_run_later_rounds(context, &contest) && choose(context, &choice)));
    SCOPED(Machine) *model = is_chosen ? assemble(context, &choice) : NULL;
    context->observer = observer;
    return model && write_report(context, model, &choice) ? TAKE(model) : NULL;
}
