// What the rest needs to know about Unicode, through utf8proc. Lengths are in bytes.
#pragma once

#include "runtime/base/text.h"

// The length of the longest prefix that is valid UTF-8.
size_t unicode_valid_length(const char *text, size_t length);

// Reads one code point and returns its length. An invalid byte reads as U+FFFD, one byte long.
size_t unicode_decode(const char *text, size_t length, int32_t *code_point);
void unicode_append(Text *text, int32_t code_point);

// Appends the NFC form. Compatibility forms are never used: they would turn tʰ into th.
// Invalid UTF-8 is an error, and so are hundreds of marks on one character.
bool unicode_append_normalized(Context *context, Text *out, const char *text, size_t length);

// Appends the text in upper or lower case, in which a letter may become several: ß is SS.
bool unicode_append_in_case(Context *context, Text *out, const char *text, size_t length, bool to_upper);

bool unicode_is_space(int32_t code_point);
bool unicode_is_letter(int32_t code_point);

// The length of the white space at the start, and of what stands before the first white space.
size_t unicode_space_length(const char *text, size_t length);
size_t unicode_token_length(const char *text, size_t length);

// The length of the first grapheme cluster.
size_t unicode_grapheme_length(const char *text, size_t length);

// The length of the first IPA segment: tie bars and modifier letters stay with their base, a prenasal mark
// goes with the letter after it, and a tone contour is one segment.
size_t unicode_segment_length(const char *text, size_t length);

// Whether the text ends in a tie bar, which joins it to the next letter.
bool unicode_ends_in_tie(const char *text, size_t length);

// The columns that the text takes on a terminal.
size_t unicode_width(const char *text, size_t length);

// Whether two different symbols are easily taken for each other: g and ɡ, ' and ʼ, A and a.
bool unicode_look_alike(const char *a, const char *b);
