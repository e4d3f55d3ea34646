#include "runtime/formats/fasta.h"

#include <ctype.h>

#include "runtime/base/unicode.h"
#include "runtime/model/sample_builder.h"

enum { ASCII_SIZE = 128 };

static bool next_content(LineReader *lines) {
    while (line_reader_next_filled(lines))
        if (lines->line.text[0] != ';')
            return true;
    return false;
}

// A star is a stop codon, and a hyphen or a full stop a gap.
static bool is_residue(char character) {
    return (unsigned char)character < ASCII_SIZE &&
           (isalpha((unsigned char)character) || strchr("*-.", character));
}

bool looks_like_fasta(LineReader *lines) {
    line_reader_rewind(lines);
    if (!next_content(lines) || lines->line.text[0] != '>')
        return false;
    while (next_content(lines))
        if (lines->line.text[0] != '>')
            return is_residue(lines->line.text[0]);
    return false;
}

// `numbers` has each character's symbol plus one, or 0 until it is seen.
static bool read_residues(Context *context, SampleBuilder *builder, Slice line, Symbol *numbers) {
    for (size_t i = 0; i < line.length && keep_going(context); i++) {
        char residue = (char)toupper((unsigned char)line.text[i]);
        if (is_blank(residue))
            continue;
        if (!is_residue(residue)) {
            Slice character = {line.text + i, unicode_grapheme_length(line.text + i, line.length - i)};
            return fail(context, "a sequence holds letters, * and gaps, but not %s",
                        slice_brief(character).text);
        }
        Symbol *number = &numbers[(unsigned char)residue];
        if (*number == 0)
            *number = sample_builder_number(context, builder, &residue, 1) + 1;
        if (*number == 0 || !vector_push(context, &builder->symbols, *number - 1))
            return false;
    }
    return !context_failed(context);
}

// Starts at the record's first line, and ends at that of the next if there is one.
static bool read_record(Context *context, LineReader *lines, SampleBuilder *builder, Symbol *numbers,
                        bool *more) {
    Slice rest = slice_after(lines->line, 1);
    Slice name;
    slice_next_field(&rest, &name);
    size_t first_line = lines->line_number;
    size_t before = builder->symbols.count;
    while ((*more = next_content(lines)) && lines->line.text[0] != '>')
        if (!read_residues(context, builder, lines->line, numbers))
            return blame_line(context, lines);
    if (builder->symbols.count == before && !context_failed(context))
        warn(context, "%s:%zu: the record %s has no sequence, and is read as the empty word", lines->name,
             first_line, slice_brief(name).text);
    SCOPED(Text) label = {0};
    return unicode_append_normalized(context, &label, name.text, name.length) &&
           sample_builder_end_row(context, builder, number_integer(1), name.length > 0 ? label.bytes : NULL);
}

Sample *read_fasta(Context *context, LineReader *lines) {
    SCOPED(SampleBuilder) builder = {0};
    Symbol numbers[ASCII_SIZE] = {0};
    line_reader_rewind(lines);
    bool more = next_content(lines);
    if (more && lines->line.text[0] != '>') {
        fail_at_line(context, lines, "a FASTA record must start with a line such as \">name\"");
        return NULL;
    }
    while (more)
        if (!read_record(context, lines, &builder, numbers, &more))
            return NULL;
    return sample_builder_finish(context, &builder);
}
