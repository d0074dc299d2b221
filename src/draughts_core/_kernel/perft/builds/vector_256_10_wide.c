#define KIND_10_WIDE
#define VECTOR_BITS 256
#define METHOD VECTOR_256_10_WIDE
#include "../kinds.h"
