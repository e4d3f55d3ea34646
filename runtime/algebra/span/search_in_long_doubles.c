typedef long double Real;
#define FLOAT_SEARCH search_in_long_doubles

#include "runtime/algebra/span/float_search_body.h"
