/* Cuts source text into raw tokens. What depends on the surrounding brackets (newlines, braces, keywords) is
   settled afterwards, in tokens.c, which also chooses between expressions and the labels of a literal. */

%top{
#include "lang/syntax/reader.h"
#define YY_DECL int scan_token(void *yyscanner)
}

%{
#include "lang/syntax/parser.h"

#define YY_USER_ACTION yyextra->token = (Span){yyextra->token.end, yyextra->token.end + (uint32_t)yyleng};
#define KEEP(length) do { int kept = (int)(length); yyless(kept); yyextra->token.end = yyextra->token.start + (uint32_t)kept; } while (0)
%}

%option reentrant 8bit never-interactive nodefault noyywrap nounput noinput nounistd
%option extra-type="Reader *"
%x LABELS

/* Past ASCII, word_length() says what is a letter. A no-break space is a blank, and a mathematical sign stands alone. */
TAIL      [\x80-\xBF]
SIGN      \xE2[\x88-\x8B]{TAIL}
WIDE      \xC2[\x80-\x9F\xA1-\xBF]|[\xC3-\xDF]{TAIL}|\xE2[\x80-\x87\x8C-\xBF]{TAIL}|[\xE0\xE1\xE3-\xEF]{TAIL}{2}|[\xF0-\xF4]{TAIL}{3}
LETTER    [A-Za-z_]|{WIDE}
DIGIT     [0-9]
EXPONENT  [eE][+-]?{DIGIT}+
BLANK     [ \t\r\f]|\xC2\xA0

%%

%{
    BEGIN(expects_labels(yyextra) ? LABELS : INITIAL);
%}

<*>{BLANK}+                            |
<*>#[^\n]*                             ;
<*>\n                                  return TOKEN_NEWLINE;
<*>[;,:{}]                             return yytext[0];
<*>\"\"\"                              return TOKEN_OPEN_RAW_STRING;
<*>\"\"\"([^"]|\"[^"]|\"\"[^"])*\"{3,} |
<*>\"([^"\\\n]|\\.)*\"                 |
<*>'([^'\\\n]|\\.)*'                   return TOKEN_STRING;

<LABELS>{DIGIT}*\.{DIGIT}+             return TOKEN_NUMBER;
<LABELS>({LETTER}|{DIGIT})+'*          { KEEP(word_length(yytext)); return word_token(yytext, TOKEN_LABEL); }
<LABELS>"->"                           return TOKEN_ARROW;
<LABELS>"-"                            return TOKEN_DASH;
<LABELS>"*"                            return TOKEN_ALL;

({DIGIT}+|{DIGIT}*\.{DIGIT}+){EXPONENT}? return TOKEN_NUMBER;
{LETTER}({LETTER}|{DIGIT})*'*          { KEEP(word_length(yytext)); return word_token(yytext, TOKEN_NAME); }
"=="                                   return TOKEN_EQUAL;
"!="                                   return TOKEN_UNEQUAL;
"<="                                   return TOKEN_AT_MOST;
">="                                   return TOKEN_AT_LEAST;
"//"                                   return TOKEN_FLOOR_DIVIDE;
"..."                                  return TOKEN_ELLIPSIS;
([-+*/%^&|]|"//")=                     return TOKEN_UPDATE;
"++"|"->"|"=>"                         return TOKEN_INVALID;
[-+*/%^&|~<>=.()\[\]]                  return yytext[0];

<*>{SIGN}                              return word_token(yytext, TOKEN_INVALID);
<*>.                                   return TOKEN_INVALID;
<*><<EOF>>                             { yyextra->token.start = yyextra->token.end; return TOKEN_END; }
