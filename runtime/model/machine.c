#include "runtime/model/machine.h"

#include "runtime/model/hmm.h"

void *machine_allocate(Context *context, size_t size, const MachineOperations *operations,
                       const Names *alphabet) {
    Machine *machine = allocate(context, 1, size);
    if (machine == NULL)
        return NULL;
    machine->references = 1;
    machine->operations = operations;
    machine->alphabet = names_retain(alphabet);
    machine->unknown_symbol = NO_INDEX;
    machine->key_width = 1;
    return machine;
}

Machine *machine_retain(const Machine *machine) {
    Machine *shared = (Machine *)machine;
    if (shared)
        shared->references++;
    return shared;
}

void machine_release(Machine *machine) {
    if (machine == NULL || --machine->references > 0)
        return;
    machine->operations->clear(machine);
    names_release(machine->alphabet);
    report_clear(&machine->report);
    numbers_free(machine->completions.weights);
    machine_release(machine->completions.expansion);
    release(machine);
}

static const char *automaton_kind(const Machine *machine) {
    if (machine->is_acceptor)
        return machine->is_deterministic ? "dfa" : "nfa";
    if (!machine->is_stochastic)
        return "wfa";
    return machine->is_deterministic ? "dpfa" : "pfa";
}

const char *machine_kind(const Machine *machine) {
    switch (machine_form(machine)) {
    case FORM_HMM: return as_hmm(machine)->joint ? "hmmt" : "hmm";
    case FORM_FACTORED: return machine->is_acceptor ? "factored dfa" : "factored";
    case FORM_NGRAM: return "ngram";
    case FORM_AUTOMATON: break;
    }
    return automaton_kind(machine);
}

Machine *machine_convert(Context *context, const Machine *machine, bool exact) {
    if (machine->is_acceptor || machine->is_exact == exact)
        return machine_retain(machine);
    return machine->operations->convert(context, machine, exact);
}
