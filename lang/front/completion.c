#include "lang/front/completion.h"

#include "lang/eval/library.h"

Completion complete(Interpreter *interpreter, const char *text) {
    Completion completion = {strlen(text), .words = names_create(NULL)};
    SCOPED(Value) statement = checked_string_value(interpreter->context, text, "the statement");
    SCOPED(Value)
    answer = is_failed(statement) ? FAILED : library_call(interpreter, "_complete", &statement, 1);
    // A failure leaves no words to offer, and nothing to report.
    interpreter_clear_error(interpreter);
    if (is_failed(answer) || !completion.words)
        return completion;
    Value words = map_get(answer.map, "words");
    completion.start -= map_get(answer.map, "typed").string->length;
    completion.is_file_name = is_nil(words);
    for (size_t i = 0; !is_nil(words) && i < words.list->count; i++)
        names_add(NULL, completion.words, words.list->items[i].string->text,
                  words.list->items[i].string->length);
    return completion;
}
