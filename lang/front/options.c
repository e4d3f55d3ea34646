#include "lang/front/options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>

#include "lang/syntax/spelling.h"
#include "runtime/base/number_text.h"

const char usage[] = "Usage: pfa [OPTION...] [FILE | -e CODE] [ARG...]\n"
                     "A language for probabilistic automata. With no FILE or CODE it starts the REPL on a\n"
                     "terminal, and otherwise runs standard input. The script finds the ARGs in `args`.\n\n"
                     "  -e CODE              run CODE\n"
                     "  -i                   start the REPL after FILE or CODE has run\n"
                     "  --seed N             start the random stream from N (default 0)\n"
                     "  --threads N          use at most N threads (default: every processor)\n"
                     "  --quiet              show no progress, notes or warnings\n"
                     "  --max-states N       refuse to build a larger automaton (default 5000000)\n"
                     "  --max-memory SIZE    such as 500M or 4G (default: most of the memory at hand)\n"
                     "  --timeout SECONDS    stop the script, or a statement of the REPL, after that long\n"
                     "  --safe               write no file and start no program\n"
                     "  --json               answer one JSON request a line, for notebooks and editors\n"
                     "  --reference          print the reference of the built-ins, as Markdown\n"
                     "  --help, --version\n\n"
                     "Exit status: 0; 1 after an error; 2 for a wrong command line; n after exit(n).\n"
                     "To learn the language, try: pfa -e 'help()'\n";

enum { SEED = 256, THREADS, QUIET, MAX_STATES, MAX_MEMORY, TIMEOUT, SAFE, JSON, REFERENCE, VERSION };

static const struct option long_options[] = {
    {"seed", required_argument, NULL, SEED},
    {"threads", required_argument, NULL, THREADS},
    {"quiet", no_argument, NULL, QUIET},
    {"max-states", required_argument, NULL, MAX_STATES},
    {"max-memory", required_argument, NULL, MAX_MEMORY},
    {"timeout", required_argument, NULL, TIMEOUT},
    {"safe", no_argument, NULL, SAFE},
    {"json", no_argument, NULL, JSON},
    {"reference", no_argument, NULL, REFERENCE},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

static bool read_whole(Context *context, const char *option, int64_t least, int64_t *whole) {
    SCOPED_NUMBER Number number = {0};
    if (number_parse(optarg, strlen(optarg), &number) && keep_going(context) &&
        number_to_int64(number, whole) && *whole >= least)
        return true;
    return fail(context, "--%s needs a whole number%s, not \"%s\"", option, least == 1 ? ", 1 or more" : "",
                optarg);
}

// As in 500M, 1.5G or 64KB, in powers of 1024; a bare number is bytes.
static bool read_memory_limit(Context *context) {
    static const char units[] = "KMGT";
    char *unit = NULL;
    double bytes = strtod(optarg, &unit);
    const char *found = *unit ? strchr(units, toupper((unsigned char)*unit)) : NULL;
    if (found) {
        bytes *= pow(1024, (double)(found - units + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    if (!(bytes >= 1 && bytes < 0x1p62) || (*unit && strcasecmp(unit, "B") != 0))
        return fail(context, "--max-memory needs a size such as 500M or 4G, not \"%s\"", optarg);
    if (bytes < 1 << 20)
        return fail(context, "--max-memory needs at least 1M, not \"%s\"; a number with no unit is bytes",
                    optarg);
    memory_set_limit((size_t)bytes);
    return true;
}

static bool read_timeout(Context *context, Options *options) {
    char *end = NULL;
    options->timeout = strtod(optarg, &end);
    return (options->timeout > 0 && isfinite(options->timeout) && !*end) ||
           fail(context, "--timeout needs a positive number of seconds, not \"%s\"", optarg);
}

static bool apply_number(Context *context, int option) {
    int64_t whole = 0;
    if (!read_whole(context, long_options[option - SEED].name, option == SEED ? INT64_MIN : 1, &whole))
        return false;
    if (option == SEED)
        context->random = random_stream((uint64_t)whole, 0);
    else if (option == MAX_STATES)
        context->limits.max_states = (size_t)whole;
    else if (whole < context->limits.threads)
        context->limits.threads = (int)whole;
    return true;
}

static bool apply(Context *context, Options *options, int option) {
    switch (option) {
    case 'e':
        if (options->code)
            return fail(context, "-e is given twice; separate statements with ; in one -e");
        options->code = optarg;
        break;
    case 'i': options->interactive = true; break;
    case 'h': options->action = ACTION_HELP; break;
    case VERSION: options->action = ACTION_VERSION; break;
    case REFERENCE: options->action = ACTION_REFERENCE; break;
    case JSON: options->action = ACTION_JSON; break;
    case QUIET: options->quiet = true; break;
    case SAFE: context->limits.safe = true; break;
    case MAX_MEMORY: return read_memory_limit(context);
    case TIMEOUT: return read_timeout(context, options);
    default: return apply_number(context, option);
    }
    return true;
}

static bool refuse_option(Context *context, const char *word) {
    Suggestion suggestion = {.word = word + strspn(word, "-")};
    for (const struct option *option = long_options; option->name; option++)
        suggestion_offer(&suggestion, option->name);
    fail(context, "there is no option %s", word);
    return suggestion.best && hint(context, "did you mean --%s?", suggestion.best);
}

bool read_options(Context *context, Options *options, int count, char **words) {
    *options = (Options){0};
    int next = optind;
    // The + stops at the first word that is no option: what follows FILE is the script's.
    for (int option = 0; (option = getopt_long(count, words, "+:e:ih", long_options, NULL)) != -1;
         next = optind) {
        if (option == '?' && options->code) {
            optind = next;
            break;
        }
        if (option == '?')
            return refuse_option(context, words[next]);
        if (option == ':')
            return fail(context, "%s needs a value", words[next]);
        if (!apply(context, options, option))
            return false;
    }
    options->arguments = words + optind;
    if (!options->code && *options->arguments)
        options->path = *options->arguments++;
    if (options->action == ACTION_JSON && (options->code || options->path || options->interactive))
        return fail(context, "--json takes its code from requests, so it goes with no FILE, -e or -i");
    return true;
}
