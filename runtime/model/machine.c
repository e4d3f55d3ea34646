#include "runtime/model/machine.h"

// Since the stand-in goes by its name, it survives every operation and every file format.
#define UNSEEN_SYMBOL "<unseen>"

void *machine_allocate(Context *context, size_t size, const MachineOperations *operations,
                       const Names *alphabet) {
    Machine *machine = allocate(context, 1, size);
    if (machine == NULL)
        return NULL;
    machine->references = 1;
    machine->operations = operations;
    machine->alphabet = names_retain(alphabet);
    machine->unknown_symbol = names_find(alphabet, UNSEEN_SYMBOL, sizeof UNSEEN_SYMBOL - 1);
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
    number_release(&machine->own_inner);
    machine_release(machine->with_epsilon);
    release(machine);
}

Machine *machine_convert(Context *context, const Machine *machine, bool exact) {
    if (machine->is_acceptor || machine->is_exact == exact)
        return machine_retain(machine);
    return machine->operations->convert(context, machine, exact);
}
