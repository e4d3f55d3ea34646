// One running function or program, and the walk over its tree. This header is for the files of this folder.
//
// evaluate() gives FAILED for an error, and also while a break, continue or return is on its way out, which
// `jump` then tells. Either way the caller frees what it holds and passes FAILED on.
#pragma once

#include "lang/eval/program.h"

typedef enum { JUMP_NONE, JUMP_BREAK, JUMP_CONTINUE, JUMP_RETURN } Jump;

enum { NEAR_SLOTS = 8 };

typedef struct {
    Interpreter *interpreter;
    Context *context;
    const Program *program;
    Value *slots; // `near_slots` if they fit there, so that most calls allocate nothing.
    int slot_count;
    int blamed;              // In the library, the slot of the variable that an error is about, or -1.
    const Node *taking_call; // A call that is being given the last use of its first argument.
    Jump jump;
    Value returned;
    Value near_slots[NEAR_SLOTS];
} Frame;

static inline bool frame_open(Frame *frame, Interpreter *interpreter, const Program *program,
                              int slot_count) {
    frame->interpreter = interpreter;
    frame->context = interpreter->context;
    frame->program = program;
    frame->slot_count = slot_count;
    frame->blamed = -1;
    frame->taking_call = NULL;
    frame->jump = JUMP_NONE;
    for (int i = 0; i < NEAR_SLOTS; i++)
        frame->near_slots[i].type = VALUE_FAILED;
    frame->slots =
        slot_count <= NEAR_SLOTS ? frame->near_slots : ALLOCATE(frame->context, (size_t)slot_count, Value);
    return frame->slots != NULL;
}

static inline void frame_close(Frame *frame) {
    for (int i = 0; i < frame->slot_count; i++)
        value_release(frame->slots[i]);
    if (frame->slots != frame->near_slots)
        release(frame->slots);
}

// Places the error here, unless it has a place or this is the standard library. Returns FAILED.
Value failed_at(Frame *frame, Span span) __attribute__((cold));

// Makes warnings point here.
static inline void frame_mark(Frame *frame, Span span) {
    if (!frame->program->is_library)
        frame->interpreter->place = program_place(frame->program, span);
}

static inline const char *frame_text(const Frame *frame) {
    return frame->program->tree.source.text;
}

// Where a name is assigned.
static inline Value *variable_place(const Frame *frame, const Node *name) {
    return name->slot >= 0 ? &frame->slots[name->slot] : &((Global *)name->binding)->value;
}

typedef Value Evaluator(Frame *frame, const Node *node);
extern Evaluator *const evaluators[];

static inline Value evaluate(Frame *frame, const Node *node) {
    if (node->kind == NODE_NAME && !is_failed(*variable_place(frame, node)))
        return value_copy(*variable_place(frame, node));
    if (node->kind == NODE_NUMBER && node->binding)
        return value_copy(*(const Value *)node->binding);
    Value value = evaluators[node->kind](frame, node);
    return is_failed(value) ? failed_at(frame, node->span) : value;
}

// True or false, or else FAILED.
Value evaluate_condition(Frame *frame, const Node *node);

Value read_number(Context *context, const Program *program, const Node *node);

// assign.c
bool assign(Frame *frame, const Node *target, Value owned);
Evaluator evaluate_assignment, evaluate_update;

// control.c
Evaluator evaluate_block, evaluate_if, evaluate_for, evaluate_while, evaluate_comprehension, evaluate_jump;

// A block of one statement takes no frame of the C stack, of which a browser has little.
static inline Value evaluate_body(Frame *frame, const Node *body) {
    return evaluate(frame,
                    body->kind == NODE_BLOCK && body->items && !body->items->next ? body->items : body);
}

static inline bool is_too_deep(const Interpreter *interpreter) {
    return interpreter->call_depth >= MAX_CALL_DEPTH ||
           (uintptr_t)__builtin_frame_address(0) < interpreter->stack_floor;
}

// Evaluated arguments, which the callee moves out. The nodes give their names and spans; C passes none.
typedef struct {
    Value *values;
    size_t count;
    const Node *nodes;
    Frame *caller;
    bool feeds_loop;
} Arguments;

// cached.c
Value call_cached(Interpreter *interpreter, Function *cache, Arguments *arguments);

// call.c
Value call_uncached(Interpreter *interpreter, Function *function, Arguments *arguments);
// A built-in, or `args`, as a value.
Value evaluate_provided(Frame *frame, Value provided);
Value refuse_recursion(Interpreter *interpreter) __attribute__((cold));
Evaluator evaluate_call, evaluate_function;
// The same as evaluate(), but a built-in that is called may make its items one by one.
Value evaluate_for_loop(Frame *frame, const Node *node);

// literal.c
Evaluator evaluate_literal;

// unknown.c: errors, with a guess at what was meant.
Value refuse_unknown_name(Frame *frame, const Node *name, bool is_called);
