#include "runtime/algebra/unambiguous.h"

#include "runtime/algebra/attempts.h"
#include "runtime/algebra/minimize.h"
#include "runtime/algebra/regular.h"

// A subset construction gets this far in a small part of a second.
enum { MAX_TRIED_STATES = 50000 };

Automaton *automaton_unambiguous(Context *context, const Automaton *acceptor) {
    for (int backwards = 0; backwards < 2 && !acceptor->machine.is_deterministic; backwards++) {
        Context attempt = attempt_context(context, MAX_TRIED_STATES);
        SCOPED(Automaton) *form =
            backwards ? automaton_reverse(context, acceptor) : automaton_retain(acceptor);
        SCOPED(Automaton) *minimal = form ? automaton_minimize(&attempt, form) : NULL;
        if (minimal)
            return backwards ? automaton_reverse(context, minimal) : TAKE(minimal);
        if (form == NULL || !attempt_ended(context, &attempt))
            return NULL;
    }
    return automaton_minimize(context, acceptor);
}
