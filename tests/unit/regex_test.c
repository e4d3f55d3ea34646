#include <regex.h>
#include <string.h>

#include "runtime/algebra/regex/regex.h"
#include "runtime/model/rewrite.h"
#include "tests/unit/acceptors.h"

// musl misreads a count within a count: it matches "abb" with ((.{2,}){0,2}[^a]){2}.
#ifdef __GLIBC__
enum { REPEATS = 8 };
#else
enum { REPEATS = 3 };
#endif

static void append_some_regex(Text *text, Random *random, int depth) {
    static const char *const atoms[] = {"a", "b", "c", ".", "[ab]", "[^a]", "[b-c]", "()"};
    static const char *const repeats[] = {"*", "+", "?", "{2}", "{0,2}", "{1,}", "{2,}", "{0}"};
    uint64_t choice = depth == 0 ? 0 : random_below(random, 6);
    if (choice == 0) {
        text_append(text, atoms[random_below(random, COUNT_OF(atoms))]);
        return;
    }
    text_append(text, choice > 2 ? "(" : "");
    append_some_regex(text, random, depth - 1);
    if (choice < 4) {
        text_append(text, choice == 3 ? "|" : "");
        append_some_regex(text, random, depth - 1);
    }
    text_append(text, choice > 2 ? ")" : "");
    text_append(text, choice > 3 ? repeats[random_below(random, REPEATS)] : "");
}

static void check_dialect(Context *context, const Automaton *acceptor, bool is_textbook) {
    SCOPED(Text) text = {0};
    REQUIRE(automaton_append_regex(context, &text, acceptor, is_textbook));
    SCOPED(Automaton) *with = automaton_from_regex(context, text.bytes, text.length,
                                                   (RegexOptions){acceptor->machine.alphabet, is_textbook});
    SCOPED(Automaton) *without =
        automaton_from_regex(context, text.bytes, text.length, (RegexOptions){NULL, is_textbook});
    report_check(are_equal(context, with, acceptor) && are_equal(context, without, acceptor), __FILE__,
                 __LINE__, "%s reads back equal", text.bytes);
}

static void check_reads_back(Context *context, const Automaton *acceptor) {
    check_dialect(context, acceptor, false);
    check_dialect(context, acceptor, true);
}

TEST(regex_agrees_with_the_c_library) {
    SCOPED(Sample) *words = all_words(context, 3, 4);
    FOR_EACH_SEED(seed, 400) {
        SCOPED(Text) pattern = {0};
        text_append(&pattern, "^(");
        append_some_regex(&pattern, &context->random, 4);
        text_append(&pattern, ")$");
        SCOPED(Automaton) *nfa =
            automaton_from_regex(context, pattern.bytes + 1, pattern.length - 2,
                                 (RegexOptions){words->alphabet, .is_thompson = seed % 2});
        regex_t matcher;
        REQUIRE(nfa != NULL && regcomp(&matcher, pattern.bytes, REG_EXTENDED | REG_NOSUB) == 0);
        for (size_t row = 0; row < words->count; row++) {
            SCOPED(Text) word = {0};
            word_append(&word, words->alphabet, sample_word(words, row));
            bool is_matched = regexec(&matcher, text_string(&word), 0, NULL, 0) == 0;
            report_check(accepts_by_paths(nfa, sample_word(words, row)) == is_matched, __FILE__, __LINE__,
                         "%s on \"%s\"", pattern.bytes, text_string(&word));
        }
        regfree(&matcher);
        check_reads_back(context, nfa);
    }
}

static Names *awkward_alphabet(Context *context, size_t count) {
    static const char *const symbols[] = {
        "a",   "b",   "Σ",      "∪",       "·",      "⁺", "²", "Λ",      "Ø",      "c",  "d",  "ab",
        "t s", " ",   "\n",     "*",       "(",      "]", "[", "^",      "-",      "\\", "\"", "'",
        ".",   "{",   "}",      "2",       ",",      "$", "ε", "λ",      "∅",      "εa", "é",  "t͡ʃ",
        "a|b", "\\n", "\u0301", "*\u0301", "\u00A0", "🇩", "🇪", "\u1100", "\u1161",
    };
    Names *alphabet = names_create(context);
    while (names_count(alphabet) < count) {
        const char *symbol = symbols[random_below(&context->random, COUNT_OF(symbols))];
        names_add(context, alphabet, symbol, strlen(symbol));
    }
    return alphabet;
}

TEST(to_regex_reads_back_equal) {
    FOR_EACH_SEED(seed, 1500) {
        size_t symbol_count = 1 + seed % 4;
        SCOPED(Automaton) *plain = some_nfa(context, 6, symbol_count);
        SCOPED(Names) *alphabet = awkward_alphabet(context, symbol_count);
        SCOPED(Builder) builder = {0};
        builder_add_copy(context, &builder, plain, (Renumbering){0});
        SCOPED(Automaton) *awkward = builder_finish(context, &builder, alphabet);
        check_reads_back(context, seed % 5 == 0 ? plain : awkward);
    }
}

TEST(any_text_is_a_regex_or_an_error_with_a_place) {
    static const char characters[] = "ab2,-^$ .|*+?(){}[]\\\"";
    SCOPED(Names) *alphabet = letters(context, 2);
    FOR_EACH_SEED(seed, 5000) {
        char text[8];
        size_t length = 1 + seed % sizeof text;
        for (size_t i = 0; i < length; i++)
            text[i] = characters[random_below(&context->random, sizeof characters - 1)];
        SCOPED(Automaton) *nfa = automaton_from_regex(
            context, text, length, (RegexOptions){seed % 3 == 0 ? alphabet : NULL, seed % 2});
        if (nfa)
            check_reads_back(context, nfa);
        else
            CHECK_ERROR("at character");
    }
}

TEST(regex_reports_failed_allocations) {
    const char *pattern = "(a|[b-d]+)* \"xy\"{2,3}";
    for (long successes = 0;; successes++) {
        memory_fail_after(successes);
        SCOPED(Automaton) *nfa = automaton_from_regex(context, pattern, strlen(pattern), (RegexOptions){0});
        memory_fail_after(-1);
        if (nfa) {
            check_reads_back(context, nfa);
            return;
        }
        REQUIRE(CHECK_ERROR("out of memory"));
    }
}
