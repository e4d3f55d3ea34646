#include "runtime/formats/pictures/label.h"

#include <stdlib.h>
#include <string.h>

#include "runtime/base/unicode.h"

enum { MAX_SYMBOL_WIDTH = 60, LINE_COLUMNS = 18 };

bool label_add(Context *context, Label *label, const Text *text, const Number *weight, bool is_lit) {
    Line line = {NULL, weight ? legible_number(*weight) : (BriefNumber){""}, is_lit};
    line.is_exact = weight && number_is_exact(*weight);
    SCOPED_NUMBER Number shown = {0};
    line.is_lossy = weight && !((line.is_exact ? number_parse : number_parse_float)(
                                    line.weight.text, strlen(line.weight.text), &shown) &&
                                number_equal(shown, *weight));
    if (!text_check(context, text) || !vector_reserve(context, label, 1))
        return false;
    line.text = duplicate_text(context, text_string(text), text->length);
    return line.text && vector_push(context, label, line);
}

void label_clear(Label *label) {
    for (size_t i = 0; i < label->count; i++)
        release(label->items[i].text);
    release(label->items);
    *label = (Label){0};
}

bool label_has_fraction(const Label *label) {
    for (size_t i = 0; i < label->count; i++)
        if (strchr(label->items[i].weight.text, '/'))
            return true;
    return false;
}

// A weight that was rounded does not parse, and stays.
void label_use_fractions(Label *label) {
    for (size_t i = 0; i < label->count; i++) {
        Line *line = &label->items[i];
        SCOPED_NUMBER Number weight = {0};
        if (line->is_exact && number_parse(line->weight.text, strlen(line->weight.text), &weight))
            line->weight = legible_fraction(weight);
    }
}

static const char *separator(const Line *line) {
    return line->text[0] && line->weight.text[0] ? " : " : "";
}

void line_append(Text *out, const Line *line) {
    text_printf(out, "%s%s%s", line->text, separator(line), line->weight.text);
}

size_t line_width(const Line *line) {
    return unicode_width(line->text, strlen(line->text)) + strlen(separator(line)) +
           unicode_width(line->weight.text, strlen(line->weight.text));
}

size_t label_width(const Label *label) {
    size_t widest = 0;
    for (size_t i = 0; i < label->count; i++)
        if (line_width(&label->items[i]) > widest)
            widest = line_width(&label->items[i]);
    return widest;
}

static int compare_entries(const void *first, const void *second) {
    const Entry *a = first;
    const Entry *b = second;
    int order = a->is_lit != b->is_lit ? b->is_lit - a->is_lit : number_compare(b->weight, a->weight);
    return order != 0 ? order : COMPARE(a->symbol, b->symbol);
}

static int compare_lines(const void *a, const void *b) {
    return COMPARE(((const Line *)a)->first_symbol, ((const Line *)b)->first_symbol);
}

// A symbol is quoted if it could be taken for an empty move or for the punctuation between symbols.
// False if it could be taken for another all the same.
static bool append_symbol(Text *out, const Names *alphabet, Symbol symbol) {
    size_t start = out->length;
    const char *name = symbol_name(alphabet, symbol);
    bool misleads = (symbol != EMPTY_MOVE && strcmp(name, symbol_name(alphabet, EMPTY_MOVE)) == 0) ||
                    strcmp(name, ",") == 0 || strcmp(name, ":") == 0 || strstr(name, ", ");
    text_append(out, misleads ? "\"" : "");
    append_legible_name(out, name, MAX_SYMBOL_WIDTH);
    text_append(out, misleads ? "\"" : "");
    return !out->failed && strstr(text_string(out) + start, name) && !(strchr(name, '"') && name[1]) &&
           !strstr(name, " :") && !strstr(name, ": ") && strncmp(name, ", ", 2) != 0;
}

// Takes one line of entries from `*next` on.
static bool add_line(Context *context, Label *label, const Entries *entries, size_t *next, EntryStyle style) {
    Entry first = entries->items[(*next)++];
    SCOPED(Text) text = {0};
    text_append(&text, style.prefix);
    bool is_plain = append_symbol(&text, style.alphabet, first.symbol);
    for (; *next < entries->count && unicode_width(text_string(&text), text.length) < LINE_COLUMNS; ++*next) {
        Entry entry = entries->items[*next];
        if (entry.is_lit != first.is_lit || !number_equal(entry.weight, first.weight))
            break;
        text_append(&text, ", ");
        is_plain &= append_symbol(&text, style.alphabet, entry.symbol);
    }
    if (!label_add(context, label, &text, style.shows_weights ? &first.weight : NULL, first.is_lit))
        return false;
    label->items[label->count - 1].first_symbol = first.symbol;
    label->items[label->count - 1].is_lossy |= !is_plain;
    return true;
}

bool label_add_entries(Context *context, Label *label, Entries *entries, EntryStyle style) {
    if (entries->count == 0)
        return true;
    qsort(entries->items, entries->count, sizeof(Entry), compare_entries);
    size_t before = label->count;
    size_t next = 0;
    while (next < entries->count && (label->count - before < style.max_lines || next + 1 == entries->count))
        if (!keep_going(context) || !add_line(context, label, entries, &next, style))
            return false;
    qsort(label->items + before, label->count - before, sizeof(Line), compare_lines);
    if (next == entries->count)
        return true;
    SCOPED(Text) rest = {0};
    text_printf(&rest, "… %zu more", entries->count - next);
    return label_add(context, label, &rest, NULL, false);
}
