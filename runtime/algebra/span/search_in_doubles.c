typedef double Real;
#define FLOAT_SEARCH search_in_doubles

#include "runtime/algebra/span/float_search_body.h"
