#include "runtime/formats/json/json.h"
#include "runtime/formats/json/json_cursor.h"
#include "runtime/model/hmm.h"

typedef enum { MATRIX_START, MATRIX_TRANSITIONS, MATRIX_EMISSIONS, MATRIX_TOTAL } Matrix;

static const char *const matrix_names[MATRIX_TOTAL + 1] = {"startprob_", "transmat_", "emissionprob_"};

typedef struct {
    JsonCursor cursor;
    Builder transitions, emissions;
    size_t widths[MATRIX_TOTAL];
} HmmlearnReader;

DEFINE_CLEANUP(HmmlearnReader, reader) {
    cursor_clear(&reader->cursor);
    builder_clear(&reader->transitions);
    builder_clear(&reader->emissions);
}

static bool add_cell(HmmlearnReader *reader, Matrix matrix, State row, uint32_t column, Number value) {
    Context *context = reader->cursor.context;
    if (matrix == MATRIX_START)
        return builder_add_start(context, &reader->transitions, column, value);
    if (matrix == MATRIX_TRANSITIONS)
        return builder_add_arc(context, &reader->transitions, row, 0, column, value);
    return builder_add_arc(context, &reader->emissions, row, column, row, value);
}

// The starts set the width of the transitions, and the first row of the emissions that of the others.
static bool read_row(HmmlearnReader *reader, Matrix matrix, State row) {
    JsonCursor *cursor = &reader->cursor;
    uint32_t count = 0;
    for (; cursor_next(cursor, '[', count); count++) {
        Number value = {0};
        if (!cursor_number(cursor, NUMBERS_FLOAT, &value) || !add_cell(reader, matrix, row, count, value))
            return false;
    }
    if (row == 0)
        reader->widths[matrix] = matrix == MATRIX_TRANSITIONS ? reader->widths[MATRIX_START] : count;
    if (count != reader->widths[matrix])
        fail(cursor->context, "this row of %s has %u number%s, not %zu", matrix_names[matrix], count,
             plural(count), reader->widths[matrix]);
    return !context_failed(cursor->context);
}

static bool read_matrix(HmmlearnReader *reader, Matrix matrix) {
    if (matrix == MATRIX_START)
        return read_row(reader, matrix, 0);
    State count = 0;
    for (; cursor_next(&reader->cursor, '[', count); count++)
        if (!read_row(reader, matrix, count))
            return false;
    if (count != reader->widths[MATRIX_START])
        fail(reader->cursor.context, "%s has %u row%s, but startprob_ has %zu states", matrix_names[matrix],
             count, plural(count), reader->widths[MATRIX_START]);
    return !context_failed(reader->cursor.context);
}

static bool read_matrices(HmmlearnReader *reader) {
    const char *places[MATRIX_TOTAL];
    if (!cursor_members(&reader->cursor, matrix_names, places) || !cursor_expect_end(&reader->cursor))
        return blame_cursor(&reader->cursor);
    for (Matrix matrix = 0; matrix < MATRIX_TOTAL; matrix++)
        if (!cursor_enter(&reader->cursor, places[matrix], matrix_names[matrix]) ||
            !read_matrix(reader, matrix))
            return blame_cursor(&reader->cursor);
    return true;
}

Machine *read_hmmlearn(Context *context, const LineReader *lines) {
    SCOPED(HmmlearnReader)
    reader = {cursor_at_start(context, lines), {.weights = WEIGHTS_FLOAT}, {.weights = WEIGHTS_FLOAT}};
    SCOPED(Names) *alphabet =
        read_matrices(&reader) ? names_numbered(context, reader.widths[MATRIX_EMISSIONS]) : NULL;
    if (alphabet == NULL)
        return NULL;
    Hmm *hmm = hmm_finish(context, &reader.transitions, &reader.emissions, alphabet, (HmmOptions){0});
    if (hmm == NULL)
        blame_file(context, lines);
    return AS_MACHINE(hmm);
}
