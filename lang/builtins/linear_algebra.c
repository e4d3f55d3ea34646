// What stdlib/linear_algebra.pfa and stdlib/chains.pfa need to be fast. A table's cells are all exact or all
// floats, and none is empty. A graph is a map from each state to a map from states to weights.

#include "lang/value/builtin.h"
#include "runtime/base/components.h"
#include "runtime/base/simd/lanes.h"
#include "runtime/base/solvers/solvers.h"

static Number *cell_numbers(Context *context, const Table *table) {
    size_t count = table->row_count * table_column_count(table);
    Number *numbers = numbers_create(context, count);
    for (size_t i = 0; numbers && i < count; i++)
        numbers[i] = number_copy(value_number(table->cells[i]));
    return numbers;
}

static bool multiply_floats(Context *context, const Number *left, const Number *right, ProductShape shape,
                            Number *product) {
    SCOPED_MEMORY double *rows = ALLOCATE(context, size_product(shape.inner + 1, shape.width), double);
    for (size_t i = 0; rows && i < shape.inner * shape.width; i++)
        rows[shape.width + i] = number_to_double(right[i]);
    for (size_t row = 0; rows && row < shape.height && keep_going(context); row++) {
        memset(rows, 0, shape.width * sizeof *rows);
        for (size_t i = 0; i < shape.inner; i++)
            if (!number_is_zero(left[row * shape.inner + i]))
                add_multiple(rows, number_to_double(left[row * shape.inner + i]),
                             rows + (i + 1) * shape.width, shape.width);
        for (size_t i = 0; i < shape.width; i++)
            product[row * shape.width + i] = number_float(rows[i]);
    }
    return !context_failed(context);
}

static Value builtin_matrix_product(Call *call) {
    Context *context = call->context;
    const Table *x = call->arguments[0].table;
    const Table *y = call->arguments[1].table;
    ProductShape shape = {x->row_count, y->row_count, table_column_count(y)};
    SCOPED_NUMBERS Number *left = cell_numbers(context, x);
    SCOPED_NUMBERS Number *right = cell_numbers(context, y);
    SCOPED_NUMBERS Number *product = numbers_create(context, size_product(shape.height, shape.width));
    if (!left || !right || !product ||
        !(number_is_exact(*left) && number_is_exact(*right) ? multiply_exactly : multiply_floats)(
            context, left, right, shape, product))
        return FAILED;
    return numbers_table(context, x->rows, x->row_count, y->columns, product);
}

// X·x = b is x = b + (I - X)·x.
static Value builtin_solve_dense(Call *call) {
    Context *context = call->context;
    const Table *x = call->arguments[0].table;
    const Table *b = call->arguments[1].table;
    SCOPED(SparseMatrix) matrix = {.width = (uint32_t)table_column_count(b)};
    SCOPED_NUMBERS Number *values = cell_numbers(context, b);
    for (uint32_t row = 0; values && row < x->row_count; row++) {
        for (uint32_t column = 0; column < x->row_count; column++) {
            SCOPED_NUMBER Number entry =
                number_subtract(number_integer(row == column), value_number(table_cell(x, row, column)));
            if (!number_is_zero(entry) && !sparse_matrix_add(context, &matrix, column, entry))
                return FAILED;
        }
        if (!sparse_matrix_end_row(context, &matrix))
            return FAILED;
    }
    SolverStatus outcome =
        values ? (number_is_exact(*values) ? solve_exactly : solve_in_floats)(context, &matrix, values)
               : SOLVER_FAILED;
    if (outcome == SOLVED)
        return numbers_table(context, b->rows, b->row_count, b->columns, values);
    return outcome == SOLVER_FAILED ? FAILED : NIL;
}

// The graph among the rows of the table. What leads elsewhere is a leak.
static bool read_graph(Context *context, const Map *graph, const Names *states, SparseMatrix *matrix,
                       Number *leaks) {
    for (uint32_t state = 0; state < names_count(states); state++) {
        const Map *row = map_get(graph, names_text(states, state)).map;
        for (size_t i = 0; i < row->count; i++) {
            const String *name = row->items[i].key.string;
            uint32_t target = names_find(states, name->text, name->length);
            if (target == NO_INDEX)
                number_increase(&leaks[state], value_number(row->items[i].value));
            else if (!sparse_matrix_add(context, matrix, target, value_number(row->items[i].value)))
                return false;
        }
        if (!sparse_matrix_end_row(context, matrix))
            return false;
    }
    return true;
}

static Value builtin_solve_chain(Call *call) {
    Context *context = call->context;
    const Table *b = call->arguments[1].table;
    bool is_forward = call->arguments[2].boolean;
    SCOPED_NUMBERS Number *values = cell_numbers(context, b);
    SCOPED_NUMBERS Number *leaks = numbers_create(context, b->row_count);
    SCOPED(SparseMatrix) matrix = {.leaks = leaks, .width = (uint32_t)table_column_count(b)};
    SCOPED(SparseMatrix) transposed = {0};
    if (!values || !leaks || !read_graph(context, call->arguments[0].map, b->rows, &matrix, leaks) ||
        (is_forward && !sparse_matrix_transpose(context, &matrix, &transposed)) ||
        !sum_series(context, is_forward ? &transposed : &matrix, values,
                    &(SeriesOptions){number_is_exact(*values)}))
        return FAILED;
    // Here, floats still have their wide exponents.
    SCOPED_NUMBER Number total =
        call->arguments[3].boolean ? numbers_sum(values, b->row_count) : number_integer(1);
    divide_row(values, b->row_count, 0, total);
    return numbers_table(context, b->rows, b->row_count, b->columns, values);
}

static Value builtin_components(Call *call) {
    Context *context = call->context;
    const Names *states = call->arguments[1].table->rows;
    SCOPED_NUMBERS Number *leaks = numbers_create(context, names_count(states));
    SCOPED(SparseMatrix) matrix = {0};
    SCOPED(Components) components = {0};
    if (!leaks || !read_graph(context, call->arguments[0].map, states, &matrix, leaks) ||
        !components_find(context, matrix.size, matrix.rows.items, matrix.columns.items, &components))
        return FAILED;
    Value numbers = list_value(context);
    for (uint32_t state = 0; state < matrix.size; state++)
        list_add(context, &numbers, integer_value(components.of_node[state]));
    return numbers;
}

static const Builtin builtins[] = {
    {"_matrix_product",
     builtin_matrix_product,
     {{"X", TAKES_TABLE}, {"Y", TAKES_TABLE}},
     "X * Y by the positions of the cells."},
    {"_solve_dense",
     builtin_solve_dense,
     {{"X", TAKES_TABLE}, {"B", TAKES_TABLE}},
     "X^-1 * B by position, with the names of B; nil if X is singular."},
    {"_solve_chain",
     builtin_solve_chain,
     {{"P", TAKES_MAP},
      {"B", TAKES_TABLE},
      {"forward", TAKES_BOOLEAN, "false"},
      {"shares", TAKES_BOOLEAN, "false"}},
     "The X for which X = B + QX, or `forward` X = B + QᵀX, where Q is the graph P among the rows of B, "
     "which "
     "are sure to be left. With `shares`, its one column is scaled to sum to 1."},
    {"_components",
     builtin_components,
     {{"P", TAKES_MAP}, {"T", TAKES_TABLE}},
     "For each row of T, the number of its strongly connected component in the graph P."},
};

const Topic linear_algebra_topic = {"Tables", SECTION_GENERAL, BUILTINS(builtins)};
