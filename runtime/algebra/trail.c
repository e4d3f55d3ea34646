#include "runtime/algebra/trail.h"

bool witness_spell(Context *context, Witness *witness, const Trail *trail, TrailStep last) {
    size_t length = 0;
    for (TrailStep step = last; step.parent != NO_INDEX; step = trail->items[step.parent])
        length++;
    witness->symbols.count = 0;
    if (!vector_reserve(context, &witness->symbols, length + 1))
        return false;
    witness->found = true;
    witness->symbols.count = length;
    for (TrailStep step = last; step.parent != NO_INDEX; step = trail->items[step.parent])
        witness->symbols.items[--length] = step.symbol;
    return true;
}

void witness_clear(Witness *witness) {
    release(witness->symbols.items);
    *witness = (Witness){0};
}

int compare_words(Word a, Word b) {
    for (size_t i = 0; i < a.length && i < b.length; i++)
        if (a.symbols[i] != b.symbols[i])
            return COMPARE(a.symbols[i], b.symbols[i]);
    return COMPARE(a.length, b.length);
}
