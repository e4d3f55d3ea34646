// faults [--all] [NAME...]: runs scripts with each allocation failing in turn, with an interrupt at each
// check in turn, and with the memory running out at every level.
//
// The scripts are those below and the example of each built-in. A run must give the right output, or a first
// part of it and the error that belongs to the fault. The variables must then be as they were, and in the end
// no memory may stay allocated. A script with many turns gets an even spread of them, which
// --all makes a hundred times as dense.
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include <flint/flint.h>

#include "lang/builtins/manual.h"
#include "lang/front/session.h"
#include "lang/show/show.h"

static const char setup[] =
    "kept = {list: [1, 2^70], text: \"aé\", table: table([{x: 1}]), pair: word([1, 2])}\n"
    "kept.model = pfa { start p;  p -a-> p : 1/4;  p -a,b-> q : 1/4;  final p : 1/4, q }\n"
    "copy = kept;  left = 1;  right = 2";
static const char variables[] = "print(kept, kept.table, copy, left, right)";

typedef struct {
    const char *name, *code;
    bool fails;      // Even with no fault.
    bool is_example; // Parsing is then left out, and so is running it again after each fault.
    bool is_first;   // Each run has a new interpreter, which has yet to read its library.
} Script;

static const Script scripts[] = {
    {"append", "kept.list += [1/3]"},
    {"extend", "kept.list += kept.list"},
    {"concatenate", "kept.text += \"more\""},
    {"item", "kept.list[1] *= 3^50"},
    {"entry", "kept[12] = {a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8, i: 9, j: 10}"},
    {"cell", "kept.table[0, \"x\"] = [nil]"},
    {"unpack", "left, right = kept.pair"},
    {"functions",
     "fn adder(n, step: [1]) { fn inner(x) { if x > n { return x };  inner(x + step[0]) };  inner }\n"
     "fn wide(a, b, c, d, e, f, g, h, i) { [x * a for x in [b, i] if x > 0] }\n"
     "adder(3)(1);  wide(1, 2, 3, 4, 5, 6, 7, 8, i: 2^80)\n"
     "for k, v in items({a: 1, b: 2}) { while true { print(k + str(v));  break } }"},
    {"values",
     "[kept.text[1:], kept.pair[1:] + \"1\", kept.list[:1], kept.table[0], sample([\"ab\"])[0:] + [\"b\"]]\n"
     "[kept == copy, [1, \"a\"] < [1, \"b\"], \"1\" in kept.pair, 7/2 % 2^-70, 3^90 // 7, \"é\" in kept]\n"
     "kept.table;  sample({ab: 2}, negative: [\"b\"]);  format(\"{:.3e} {:,d} {:g}\", 1/3, 2^70, 1e-9)"},
    {"literals", "nfa { start p;  p -> q;  q -a,\"t s\"-> p;  final * }\n"
                 "hmmt { start p;  p -> p : 1 emits a : 1/3, b : 2/3 }\n"
                 "wfa { float;  alphabet b;  start p : -1;  p -a-> p : 0.25;  final p : sqrt(2) }"},
    {"epsilon",
     "E = pfa { start p;  p -> q : 1/2;  q -> p : 1/3;  q -> r : 2/3;  p -a-> r : 1/2;  final r }\n"
     "[trim(E), float(E), remove_epsilon(E)];  prob(E, \"a\");  viterbi(E, \"\")"},
    {"operators", "M = kept.model;  L = regex(\"a*b\");  K = minimize(~L)\n"
                  "mass(M & L);  mass(0.3 * M + M / 2 - K);  prob(M * M, \"ab\");  \"ab\" in K * K\n"
                  "[M == M + 0 * M, L <= L | K, float(M) == M]"},
    {"scoring", "logprob(kept.model, [\"aab\", \"c\"]);  generate(kept.model, 3);  top(kept.model, 2)"},
    {"surprisal", "surprisal(kept.model, [\"ab\", \"c\"]);  predictions(kept.model, \"ab\")"},
    {"hierarchy", "classify(regex(\"b*ab*ab*\"));  syntactic_monoid(regex(\"(ab)*\"))"},
    {"classes of machines", "learn(kept.model, sl(2));  learn([\"ab\", \"b\"], tsl(2))"},
    {"transducers", "T = fst { start p;  p -a:b,b:eps-> p : 1/2;  final p };  str(compose(T, invert(T)))\n"
                    "apply(T, \"ab\");  align(T, \"ab\", \"b\");  decode(kept.model, T, \"b\");  T == T + T"},
    {"word keys",
     "w = word([\"a b\", \"c\"]);  w += \"c\";  w += word(\"d\");  D = sample([w, str(w)])\n"
     "D += {e: 2};  D += sample([], negative: [\"c\"]);  counts([word(\"ab\"), word([\"ab\"])])\n"
     "prefix_prob(learn([\"<s> a to <unk> </s>\"], ngram(1)), [\"<s> a </s>\", \"xyz\"])"},
    {"gated", "G = learn([\"ab\", \"b\"], gated(order: 2, units: 1, members: 1));  predict(G, \"a\")"},
    {"slips", "dfa { start p;  p -ab-> p;  final q };  regex(\"(0+1)*\")"},
    {"explain", "explain prob(kept.model, \"ab\");  latex(explain mass(kept.model))"},
    {"library", "close(1, 2);  mean([1, 2]);  pautomac_score(kept.model, [\"a\"], [1])\n"
                "compare([\"ab\", \"b\"], [ngram(1)], folds: 2)"},
    {"reading the library", "enumerate([1]);  cached(close)(1, 2)", .is_first = true},
    {"column", "kept.table[0, \"new\"] = [nil]"},
    {"types", "fn f(M is model, w is word, A is alphabet: \"ab\", rest... is sample, k is \"x\": \"x\") { "
              "[w, A, rest] }\n"
              "f(kept.model, \"ab\", nil, [\"a\"], [\"b\"]);  {str(x): [x] for x in kept.list}"},
    {"cached", "f = cached(fn(x, y: 1) { [x] });  f(kept, y: 2^70);  f(kept, y: 2^70)[0].text"},
    {"files",
     "for name in [\"m.json\", \"m.pfa.gz\", \"m.att\"] { save(kept.model, name);  print(load(name)) }\n"
     "save(\"fn f() { 1 }\", \"f.pfa\", format: \"text\");  import \"f.pfa\";  f()"},
    {"drawings", "for A in [kept.model, hmm { start p;  p -> p;  p emits a }] { save(A, \"m.dot\");  "
                 "print(load(\"m.dot\")) }\n"
                 "save(\"digraph { q [shape=doublecircle];  __start0 -> p;  p -> {p q} [label=<a, "
                 "&epsilon;>] }\", \"t\", "
                 "format: \"text\")\n"
                 "load(\"t\")"},
    {"jflap", "save(nfa { start p;  p -> q;  q -\"[\"-> p;  final q }, \"l.jff\");  load(\"l.jff\")\n"
              "save(\"<structure type='regex'><exp>if+a*</exp><symbol>if</symbol></structure>\", \"r.jff\"); "
              " load(\"r.jff\")\n"
              "save(\"<structure type='fsa'><state><id>0</id></state><structure "
              "type='start_state'><state><id>0</id>\" +\n"
              "     \"</state></structure><fsa_trans><input>a "
              "b</input><from><id>0</id></from><to><id>0</id></to>\" +\n"
              "     \"</fsa_trans></structure>\", \"8.jff\");  load(\"8.jff\")"},
    {"foreign file", "save(\"HMMER3/f\", \"h\", format: \"text\");  load(\"h\")", .fails = true},
    {"corpora",
     "fn back(text, name) { save(text, name);  print(load(name)) }\n"
     "back(\"# x\\n1\\té\" + repeat(\"\\t_\", 8), \"t.conllu\");  back(\"a(2) 0.5 é B # x\\n\", \"w.dict\")\n"
     "back(\"<log><trace><event><string key='concept:name' value='a'/></event></trace></log>\", \"l.xes\")\n"
     "back(\"+ a b\\n- b\\n\", \"s.txt\");  back(\"\\tid\\tnasal\\nmb\\t7\\t+,-\\n|\\n\", \"f.features\")"},
    {"rows",
     "save(\"case,event,at\\n1,b,2.5\\n2,a,1e30\\n1,a,1\\n\", \"l.csv\")\n"
     "load(\"l.csv\", group: 1, order: \"at\");  load(\"l.csv\", wide: true, label: 2, negative: \"a\")\n"
     "load(\"l.csv\", row_names: \"at\");  save([[1/3, 2^70]], \"m.csv\");  load(\"m.csv\", table: true)"},
    {"catching", "try(fn() { prob(kept.model, \"c\") / 0 });  run(fn() { print(1) }, timeout: inf)"},
    {"unknown name", "fn f(count) { cuont };  f(1)", .fails = true},
    {"wrong literal", "pfa { start p;  p -a-> p : 0.5;  final p : 0.4 }", .fails = true},
    {"wrong call", "generate(kept.model, lenght: 2)", .fails = true},
    {"wrong syntax", "x = [1, 2}", .fails = true},
};

typedef enum { FAULT_ALLOCATION, FAULT_INTERRUPT, FAULT_FULL, FAULT_NONE } Fault;

static const char *const fault_names[] = {"allocation", "check", "level of memory"};

// A level of memory is so many bytes.
enum { LEVEL_SIZE = 32, MAX_TURNS = 400, FEW_TURNS = 20 };

// It holds no counted memory, so no fault reaches it.
typedef struct {
    char *output;
    size_t length;
    Error error;
    long left; // Of the count before the fault.
} Outcome;

static void outcome_clear(Outcome *outcome) {
    free(outcome->output);
}

DEFINE_SCOPED_VALUE(Outcome, outcome_clear)

static Context context;
static Session session;
static bool tries_all;
static long passed, failed;

static bool keep_output(void *stream, Context *unused, const char *text, size_t length) {
    (void)unused;
    return fwrite(text, 1, length, stream) == length;
}

static bool keep_value(void *stream, Context *own, Value value) {
    SCOPED(Text) text = {0};
    return show_value(own, &text, value, SHOW_ECHOED) && keep_output(stream, own, text.bytes, text.length);
}

static void arm(Fault fault, long turn) {
    if (fault == FAULT_ALLOCATION)
        memory_fail_after(turn);
    else if (fault == FAULT_INTERRUPT)
        alarm_interrupt_after(turn);
    else if (fault == FAULT_FULL)
        memory_set_limit(memory_in_use() + (size_t)turn * LEVEL_SIZE);
}

static long disarm(Fault fault) {
    long left = fault == FAULT_INTERRUPT ? alarm_interrupt_after(0) : memory_fail_after(-1);
    memory_set_limit(SIZE_MAX);
    alarm_clear();
    return left;
}

static Outcome run(Script script, Fault fault, long turn) {
    Interpreter *interpreter = &session.interpreter;
    Outcome outcome = {0};
    FILE *stream = open_memstream(&outcome.output, &outcome.length);
    interpreter->console.write = keep_output;
    interpreter->console.echo = keep_value;
    interpreter->console.output_data = stream;
    context.random = random_stream(0, 0);
    bool spares_parser = script.is_example || fault == FAULT_FULL;
    arm(spares_parser ? FAULT_NONE : fault, turn);
    Program *program = program_parse(interpreter, "script", script.code, strlen(script.code));
    arm(spares_parser ? fault : FAULT_NONE, turn);
    SCOPED(Value) result = program ? program_run(interpreter, program, true) : FAILED;
    outcome.left = disarm(fault);
    if (is_failed(result) != context_failed(&context))
        (void)fputs(is_failed(result) ? "<a failure with no error>" : "<an error with no failure>", stream);
    (void)fclose(stream);
    outcome.error = context.error;
    interpreter->exiting = false;
    interpreter_clear_error(interpreter);
    return outcome;
}

static Outcome run_plainly(const char *code) {
    return run((Script){.code = code}, FAULT_NONE, 0);
}

static void start_session(void) {
    static char *no_arguments[] = {NULL};
    static const Options options = {.quiet = true, .arguments = no_arguments};
    context = context_default();
    context.limits.threads = 1;
    if (!session_start(&session, &context, &options))
        abort();
}

static Outcome run_afresh(Script script, Fault fault, long turn) {
    if (script.is_first) {
        interpreter_clear(&session.interpreter);
        start_session();
    }
    session.interpreter.scope = interpreter_new_scope(&session.interpreter);
    SCOPED(Outcome) nothing = run_plainly(setup);
    return run(script, fault, turn);
}

static bool is_same(const Outcome *a, const Outcome *b) {
    return strcmp(a->output, b->output) == 0 && strcmp(a->error.message, b->error.message) == 0;
}

static bool is_cut_short(const Outcome *outcome, const Outcome *expected, Fault fault) {
    bool is_start = strncmp(outcome->output, expected->output, outcome->length) == 0;
    if (fault == FAULT_INTERRUPT)
        return is_start && outcome->error.kind == ERROR_INTERRUPT;
    return is_start && outcome->error.kind == ERROR_LIMIT && strstr(outcome->error.message, "out of memory");
}

// The error that was due comes all the same, though its wording may then lack a part.
static bool fails_anyway(const Outcome *outcome, const Outcome *expected, Fault fault) {
    return fault != FAULT_INTERRUPT && expected->error.kind == ERROR_INPUT &&
           outcome->error.kind == ERROR_INPUT && strcmp(outcome->output, expected->output) == 0;
}

static bool is_caught(Script script, const Outcome *outcome, Fault fault) {
    if (fault != FAULT_INTERRUPT && strstr(script.code, "grade("))
        return true; // It is in a column that the example does not show.
    return fault != FAULT_INTERRUPT && (strstr(script.code, "try(") || strstr(script.code, "run(")) &&
           (strstr(outcome->output, "out of memory") || strstr(outcome->error.message, "out of memory"));
}

static bool complain(Script script, Fault fault, long turn, const char *complaint, const Outcome *outcome) {
    printf("FAIL %s, %s %ld: %s\n  output: %s\n  error: %s\n", script.name, fault_names[fault], turn,
           complaint, outcome->output, outcome->error.message);
    return false;
}

static bool try_turn(Script script, Fault fault, long turn, const Outcome *expected, const Outcome *before) {
    SCOPED(Outcome) outcome = run_afresh(script, fault, turn);
    if (is_same(&outcome, expected) || fails_anyway(&outcome, expected, fault))
        return true;
    if (!is_cut_short(&outcome, expected, fault) && !is_caught(script, &outcome, fault))
        return complain(script, fault, turn, "the result is wrong", &outcome);
    if (script.is_example)
        return true;
    SCOPED(Outcome) after = run_plainly(variables);
    if (!is_same(&after, before))
        return complain(script, fault, turn, "the variables have changed", &after);
    SCOPED(Outcome) again = run_plainly(script.code);
    return is_same(&again, expected) || complain(script, fault, turn, "the next run is wrong", &again);
}

static long count_turns(Script script, Fault fault, const Outcome *expected) {
    if (fault != FAULT_FULL) {
        SCOPED(Outcome) whole = run_afresh(script, fault, LONG_MAX);
        return LONG_MAX - whole.left;
    }
    long levels = 1;
    for (bool suffices = false; !suffices && levels < INT_MAX; levels *= 2) {
        SCOPED(Outcome) outcome = run_afresh(script, fault, levels);
        suffices = is_same(&outcome, expected);
    }
    return levels / 2;
}

static bool try_turns(Script script, Fault fault) {
    SCOPED(Outcome) before = run_afresh((Script){.code = variables}, FAULT_NONE, 0);
    SCOPED(Outcome) expected = run_afresh(script, FAULT_NONE, 0);
    if (before.error.kind != ERROR_NONE)
        return complain(script, fault, 0, "the setup fails", &before);
    if (!script.is_example && (expected.error.kind != ERROR_NONE) != script.fails)
        return complain(script, fault, 0, "with no fault it does not end as it should", &expected);
    long count = count_turns(script, fault, &expected);
    long most = script.is_example || fault == FAULT_FULL ? FEW_TURNS : MAX_TURNS;
    long step = 1 + count / (tries_all ? 100 * most : most);
    for (long turn = 0; turn < count; turn += step)
        if (!try_turn(script, fault, turn, &expected, &before))
            return false;
    passed++;
    return true;
}

static void try_script(Script script, char **names) {
    bool is_chosen = *names == NULL;
    for (; *names; names++)
        is_chosen |= strcmp(*names, script.name) == 0;
    // What waits for a time limit is not the same twice.
    if (!is_chosen || (script.is_example && strstr(script.code, "timeout:")))
        return;
    for (Fault fault = 0; fault < FAULT_NONE; fault++) {
        size_t used = memory_in_use();
        start_session();
        failed += !try_turns(script, fault);
        interpreter_clear(&session.interpreter);
        flint_cleanup();
        if (memory_in_use() > used) {
            printf("FAIL %s, some %s: %zu bytes leak\n", script.name, fault_names[fault],
                   memory_in_use() - used);
            failed++;
        }
    }
}

// The reference has them all, whichever language a built-in is written in.
static void try_examples(char **names) {
    SCOPED(Text) reference = {0};
    start_session();
    failed += !append_reference(&session.interpreter, &reference);
    interpreter_clear(&session.interpreter);
    for (char *rest = reference.bytes; rest && (rest = strstr(rest, "\n#### "));) {
        rest += strlen("\n#### ");
        const char *name = rest;
        rest = strchr(rest, '\n');
        *rest++ = '\0';
        char *code = strstr(rest, "```pfa\n") + strlen("```pfa\n");
        rest = strstr(code, "```\n");
        *rest++ = '\0';
        try_script((Script){name, code, .is_example = true}, names);
    }
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

int main(int count, char **words) {
    char folder[] = P_tmpdir "/pfa-faults-XXXXXX";
    // With no PATH to speak of, no drawing program is started thousands of times.
    if (!mkdtemp(folder) || chdir(folder) != 0 || setenv("PATH", folder, 1) != 0 ||
        setvbuf(stdout, NULL, _IOLBF, 0) != 0) {
        perror(folder);
        return 1;
    }
    memory_start();
    tries_all = count > 1 && strcmp(words[1], "--all") == 0;
    char **names = words + 1 + tries_all;
    for (size_t i = 0; i < COUNT_OF(scripts); i++)
        try_script(scripts[i], names);
    try_examples(names);
    nftw(folder, remove_entry, FOPEN_MAX, FTW_DEPTH | FTW_PHYS);
    printf("%ld passed, %ld failed\n", passed, failed);
    return failed > 0 || passed == 0;
}
