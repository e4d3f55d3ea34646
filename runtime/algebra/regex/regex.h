// Between regular expressions and acceptors.
#pragma once

#include "runtime/model/automaton.h"

enum { REGEX_MAX_SYMBOLS = 1000000 };

typedef struct {
    const Names *alphabet; // Optional.
    bool is_textbook;      // The dialect in which + is union.
    bool is_thompson;      // Asks for the NFA of thompson.h, with nothing tidied away.
    bool is_generated;     // No person typed the text, so nothing in it is a slip to warn of.
} RegexOptions;

// An NFA whose size is linear in the expression once its counts are written out (after Thompson 1968). A
// small one has no ε-transitions. Without an alphabet, the symbols are those that occur, sorted.
Automaton *automaton_from_regex(Context *context, const char *text, size_t length, RegexOptions options);

// Appends an expression that reads back as the same language, with the acceptor's alphabet or with none. It
// eliminates states, the cheapest first (Delgado and Morais 2004), from the acceptor and from its minimal
// DFAs forwards and backwards if those are small, and keeps the shortest result. That can be exponentially
// long: past REGEX_MAX_SYMBOLS it is an error.
bool automaton_append_regex(Context *context, Text *text, const Automaton *acceptor, bool is_textbook);

// The same from the trimmed acceptor alone.
bool append_by_elimination(Context *context, Text *text, const Automaton *trimmed, bool is_textbook);
