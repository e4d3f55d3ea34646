// Warnings for a literal that is valid but probably not as meant. Declaring a label always says that it is.
#include "lang/eval/literal.h"
#include "lang/syntax/spelling.h"
#include "runtime/base/unicode.h"

static void warn_of_stray(Literal *literal, const Names *names, uint32_t stray, uint32_t known,
                          const char *cause) {
    Suggestion suggestion = {.word = names_text(names, stray)};
    bool is_long = names_length(names, stray) > 1;
    for (uint32_t i = 0; is_long && i < known; i++)
        if (i != stray)
            suggestion_offer(&suggestion, names_text(names, i));
    bool is_state = names == literal->states;
    warn(literal->context, "the %s %s %s; correct it%s%s, or list it after `%s`",
         is_state ? "state" : "symbol", suggestion.word, cause, suggestion.best ? ", perhaps to " : "",
         suggestion.best ? suggestion.best : "", is_state ? "states" : "alphabet");
}

static bool check_states(Literal *literal) {
    uint32_t count = names_count(literal->states);
    uint32_t declared = literal->declared_states;
    if (declared > 0) {
        if (declared < count) {
            frame_mark(literal->frame, find_mention(literal, declared));
            warn_of_stray(literal, literal->states, declared, declared, "is not among the declared ones");
        }
        return true;
    }
    const Builder *builder = &literal->arcs;
    SCOPED_MEMORY bool *is_used = ALLOCATE(literal->context, count, bool);
    if (is_used == NULL)
        return false;
    for (size_t i = 0; i < builder->starts.ends.count; i++)
        is_used[builder->starts.ends.items[i].source] = true;
    for (size_t i = 0; i < builder->arcs.ends.count; i++)
        is_used[builder->arcs.ends.items[i].source] = is_used[builder->arcs.ends.items[i].target] = true;
    const bool *unused = memchr(is_used, false, count);
    if (unused && builder->starts.ends.count > 0 && !is_hidden_markov(literal)) {
        State stray = (State)(unused - is_used);
        frame_mark(literal->frame, find_mention(literal, stray));
        warn_of_stray(literal, literal->states, stray, count, "is final, but nothing else mentions it");
    }
    return true;
}

// Whether the source of the arc has one for each character of its symbol too, as in -t,s,ts->.
static bool has_arcs_for_parts(const Literal *literal, size_t arc) {
    const ArcEnds *ends = literal->arcs.arcs.ends.items;
    for (const char *part = names_text(literal->alphabet, ends[arc].symbol); *part; part++) {
        Symbol symbol = names_find(literal->alphabet, part, 1);
        size_t i = 0;
        while (i < literal->arcs.arcs.ends.count &&
               (ends[i].source != ends[arc].source || ends[i].symbol != symbol))
            i++;
        if (i == literal->arcs.arcs.ends.count)
            return false;
    }
    return true;
}

static void warn_of_list(Literal *literal, const char *name) {
    SCOPED(Text) list = {0};
    for (const char *part = name; *part; part++)
        text_printf(&list, "%s%c", part > name ? "," : "", *part);
    if (text_check(literal->context, &list))
        warn(literal->context,
             "%s is read as one symbol; write -%s-> for an arc on each, or -\"%s\"-> if it is one", name,
             text_string(&list), name);
}

static void check_symbols(Literal *literal) {
    const Names *alphabet = literal->alphabet;
    uint32_t declared = literal->declared_symbols;
    bool may_list = !is_hidden_markov(literal) && long_symbols_look_like_lists(alphabet);
    bool is_suspect = declared > 0 || may_list;
    for (Symbol symbol = 0; !is_suspect && symbol < names_count(alphabet); symbol++)
        is_suspect = looks_like_epsilon(names_text(alphabet, symbol));
    if (!is_suspect || declared == names_count(alphabet))
        return;
    size_t arcs = 0;
    for (const Fact *fact = literal->node->facts; fact && keep_going(literal->context); fact = fact->next) {
        arcs += fact->kind == FACT_ARC || fact->kind == FACT_MOVE;
        Span span = fact->symbol;
        if ((fact->kind != FACT_ARC && fact->kind != FACT_EMISSION) ||
            !read_label(literal->context, &literal->label, frame_text(literal->frame), &span))
            continue;
        const char *name = text_string(&literal->label);
        bool is_bare = fact->kind == FACT_ARC && !is_quoted(frame_text(literal->frame), fact->symbol);
        Symbol symbol = names_find(alphabet, name, literal->label.length);
        if (symbol < declared || (is_bare && is_epsilon(name)))
            continue;
        bool is_long =
            is_bare && unicode_grapheme_length(name, literal->label.length) < literal->label.length;
        frame_mark(literal->frame, fact->symbol);
        if (is_bare && looks_like_epsilon(name))
            warn(literal->context,
                 "%s is read as a symbol; an ε-transition is p -> q or p -eps-> q; write -\"%s\"-> if "
                 "the symbol is meant",
                 name, name);
        else if (is_long && may_list && (may_list = !has_arcs_for_parts(literal, arcs - 1)))
            warn_of_list(literal, name);
        else if (declared > 0)
            warn_of_stray(literal, alphabet, symbol, declared, "is not in the declared alphabet");
        else
            continue;
        return;
    }
}

bool warn_of_slips(Literal *literal) {
    if (check_states(literal) && literal->node->family != LITERAL_FST)
        check_symbols(literal);
    return !context_failed(literal->context);
}
