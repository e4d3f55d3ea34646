#include "lang/builtins/literal_file.h"

#include "lang/eval/program.h"
#include "lang/show/literal.h"
#include "runtime/formats/json/json.h"
#include "runtime/model/gated/gated.h"

// Both give the first node that is not allowed, or NULL.
static const Node *check_weight(const Node *node) {
    if (node->kind == NODE_UNARY && node->operation != OPERATOR_COMPLEMENT)
        return check_weight(node->left);
    if (node->kind != NODE_BINARY || node->operation > OPERATOR_DIVIDE)
        return node->kind == NODE_NUMBER ? NULL : node;
    const Node *left = check_weight(node->left);
    return left ? left : check_weight(node->right);
}

static const Node *check_product(const Node *node) {
    if (node->kind == NODE_BINARY && node->operation == OPERATOR_MULTIPLY) {
        const Node *left = check_product(node->left);
        return left ? left : check_product(node->right);
    }
    if (node->kind != NODE_LITERAL)
        return node;
    for (const Fact *fact = node->facts; fact; fact = fact->next)
        if (fact->weight && check_weight(fact->weight))
            return check_weight(fact->weight);
    return NULL;
}

static Value evaluate_file(Interpreter *interpreter, LineReader *lines) {
    Context *context = interpreter->context;
    Program *program = program_parse(interpreter, lines->name, text_string(&lines->text), lines->text.length);
    text_clear(&lines->text);
    if (program == NULL)
        return FAILED;
    const Node *first = program->tree.root->items;
    const Node *refused = first ? check_product(first) : NULL;
    refused = first && !refused ? first->next : refused;
    if (first && !refused)
        return program_run(interpreter, program, false);
    program_abandon(program);
    if (first == NULL)
        return FAIL(context, "%s holds no automaton", lines->name);
    fail(context,
         "a file that is loaded holds one automaton literal, or a product of them, with numbers for weights");
    hint(context, "load never runs code; `import` runs a script that you trust");
    return interpreter_locate_error(interpreter, program_place(program, refused->span));
}

// As for any other format, the message names the file and the line, and the error points at the call.
Value load_literal_file(Interpreter *interpreter, LineReader *lines) {
    Value value = evaluate_file(interpreter, lines);
    Place place = interpreter->trace.place;
    if (is_failed(value) && place.source) {
        blame_line_number(interpreter->context, lines, source_position(place.source, place.span.start).line);
        interpreter->trace = (Trace){0};
    }
    return value;
}

bool write_literal_file(Context *context, OutputFile *output, const Machine *machine) {
    if (as_ngram(machine) || as_gated(machine)) {
        note(context,
             "no literal can hold this model, so the file has it as JSON; load reads it all the same");
        return write_machine_json(context, output, machine);
    }
    if (!append_literal(context, &output->text, machine, STYLE_FULL, true))
        return false;
    text_append_char(&output->text, '\n');
    return true;
}
