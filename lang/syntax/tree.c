#include "lang/syntax/tree.h"

const char *operator_text(Operator operation) {
    static const char *const texts[] = {
        "+", "-", "*", "/", "//", "%", "^", "|", "&", "==", "!=", "<", "<=", ">", ">=", "in", "-", "+", "~"};
    return texts[operation];
}

const char *literal_keyword(LiteralKind kind) {
    static const char *const keywords[] = {"dfa", "nfa", "pfa", "wfa", "fst", "hmm", "hmmt", "chain"};
    return keywords[kind];
}

size_t count_nodes(const Node *first) {
    size_t count = 0;
    for (; first; first = first->next)
        count++;
    return count;
}
