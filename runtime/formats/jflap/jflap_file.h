// What a JFLAP file says, in either layout. JFLAP 7 marks each <state> as initial or final; JFLAP 8 has a
// <structure> for each set, in any order, and declares its alphabet.
#pragma once

#include "runtime/base/arena.h"
#include "runtime/base/names.h"
#include "runtime/formats/line_reader.h"

typedef enum { JFLAP_STATE, JFLAP_START, JFLAP_FINAL, JFLAP_TRANSITION, JFLAP_EXPRESSION } JflapKind;

// The id of a state, or those of a transition's ends, and the name, label or expression. NULL where there is
// none.
typedef enum { JFLAP_ID, JFLAP_TARGET, JFLAP_TEXT, JFLAP_PART_TOTAL } JflapPart;

typedef struct {
    JflapKind kind;
    const char *parts[JFLAP_PART_TOTAL];
    size_t line_number;
} JflapItem;

// One that is all zeros is empty.
typedef struct {
    bool is_version_8, is_expression;
    Names *alphabet; // What it declares.
    VECTOR(JflapItem) items;
    Arena texts;
} JflapFile;

// Any structure but a finite automaton or a regular expression is refused by name.
bool jflap_file_parse(Context *context, LineReader *lines, JflapFile *file);

// The length of the first symbol: the longest that is declared, or else one character.
size_t jflap_symbol_length(const JflapFile *file, Slice text);

void jflap_file_clear(JflapFile *file);
DEFINE_SCOPED_VALUE(JflapFile, jflap_file_clear)
