#define KIND_10_WIDE
#define METHOD SCALAR_10_WIDE
#include "../kinds.h"
