// Wherever a learner is stopped, it gives an error and leaks nothing; and what it does finish is whole.

#include <signal.h>
#include <sys/time.h>

#include "runtime/infer/generate.h"
#include "runtime/learn/automatic/automatic.h"
#include "runtime/learn/classes/learner.h"
#include "runtime/learn/em/baum_welch.h"
#include "runtime/learn/latent/gibbs.h"
#include "runtime/learn/merging/state_merging.h"
#include "runtime/learn/ngram_learner.h"
#include "runtime/learn/spectral/spectral.h"
#include "tests/unit/learning.h"

typedef enum { AUTOMATIC, EM_PFA, EM_HMM, GIBBS, SPECTRAL, NGRAM, ALERGIA, MDI, FIT, COUNT, KINDS } Kind;

static Machine *learn_term(Context *context, const Sample *sample, ClassTerm term, ClassOptions options) {
    SCOPED(ModelClass) *model_class = class_of_term(context, term);
    return model_class ? learn_class(context, sample, model_class, &options) : NULL;
}

static Machine *learn_kind(Context *context, const Sample *sample, Kind kind) {
    MergingOptions merging = {.smoothing = {.is_automatic = true}};
    switch (kind) {
    case AUTOMATIC: return learn_automatically(context, sample, (AutomaticOptions){0.1, 1, true});
    case EM_PFA: return learn_baum_welch(context, sample, &(BaumWelchOptions){.states = 20, .iterations = 3});
    case EM_HMM:
        return learn_baum_welch(
            context, sample,
            &(BaumWelchOptions){
                .states = 2, .hmm = true, .iterations = UNTIL_CONVERGED, .tolerance = 1e-3, .restarts = 2});
    case GIBBS:
        return learn_gibbs(context, sample, &(GibbsOptions){.states = 3, .iterations = 20, .restarts = 2});
    case SPECTRAL: return learn_spectral(context, sample, &(SpectralOptions){.rank = 10, .basis = 60});
    case NGRAM: return learn_ngram(context, sample, &(NgramOptions){.order = 12});
    case ALERGIA: return learn_alergia(context, sample, &merging);
    case MDI: return learn_mdi(context, sample, &merging);
    case FIT: return learn_term(context, sample, (ClassTerm){TERM_SLP, 2, 2}, (ClassOptions){.penalty = 1});
    default:
        return learn_term(context, sample, (ClassTerm){TERM_PT, 4},
                          (ClassOptions){.smoothing = number_integer(1)});
    }
}

static Number loglik_of(const Machine *model) {
    return report_find(&model->report, "loglik")->number;
}

static void raise_timeout(int signal_number) {
    (void)signal_number;
    alarm_raise(ALARM_TIMEOUT);
}

static void set_timer(long microseconds) {
    struct itimerval timer = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(ITIMER_REAL, &timer, NULL);
}

// The clock decides only where the learner is stopped, and every place must pass.
static Machine *learn_within_time(Context *context, const Sample *sample, Kind kind, long microseconds) {
    struct sigaction before;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = raise_timeout}, &before);
    set_timer(microseconds);
    Machine *model = learn_kind(context, sample, kind);
    set_timer(0);
    sigaction(SIGALRM, &before, NULL);
    alarm_clear();
    return model;
}

static Machine *learn_within_memory(Context *context, const Sample *sample, Kind kind, long bytes) {
    size_t before = memory_limit();
    memory_set_limit(memory_in_use() + (size_t)bytes);
    Machine *model = learn_kind(context, sample, kind);
    memory_set_limit(before);
    alarm_clear();
    return model;
}

typedef Machine *(*Attempt)(Context *context, const Sample *sample, Kind kind, long allowance);

static void check_growing_allowances(Context *context, Attempt attempt, const char *error) {
    SCOPED(Automaton) *target = three_state_target(context);
    SCOPED(Sample) *sample = generate(context, &target->machine, 150, ANY_LENGTH, 1);
    for (Kind kind = 0; kind < KINDS; kind++) {
        SCOPED(Machine) *whole = learn_kind(context, sample, kind);
        SCOPED(Machine) *model = NULL;
        REQUIRE(whole != NULL);
        for (long allowance = 20; !(model = attempt(context, sample, kind, allowance));
             allowance += allowance / 3)
            REQUIRE(CHECK_ERROR(error));
        CHECK_NUMBER(loglik_of(model), loglik_of(whole));
    }
}

TEST(a_timeout_at_any_moment_gives_an_error_or_the_whole_model) {
    context->limits.threads = 1; // Another thread could take the signal after the alarm is cleared.
    check_growing_allowances(context, learn_within_time, "time limit");
}

TEST(any_memory_limit_gives_an_error_or_the_whole_model) {
    context->limits.threads = 2;
    check_growing_allowances(context, learn_within_memory, "memory");
}

static void interrupt_on_progress(void *reports, MessageKind kind, const char *text) {
    (void)text;
    if (kind != MESSAGE_PROGRESS)
        return;
    ++*(int *)reports;
    alarm_raise(ALARM_INTERRUPT);
}

TEST(an_interrupt_ends_a_learner_before_its_next_report) {
    SCOPED(Automaton) *target = three_state_target(context);
    SCOPED(Sample) *sample = generate(context, &target->machine, 150, ANY_LENGTH, 1);
    const Kind reporting[] = {AUTOMATIC, EM_PFA, EM_HMM, GIBBS, SPECTRAL, ALERGIA, MDI, FIT};
    context->limits.threads = 1;
    for (size_t i = 0; i < COUNT_OF(reporting); i++) {
        int reports = 0;
        context->listener = (Listener){interrupt_on_progress, &reports};
        SCOPED(Machine) *model = learn_kind(context, sample, reporting[i]);
        alarm_clear();
        context->listener = (Listener){0};
        CHECK(model == NULL && reports == 1);
        CHECK_ERROR("interrupted");
    }
}
