#define KIND_8X8
#define VECTOR_BITS 256
#define METHOD VECTOR_256_8X8
#include "../kinds.h"
