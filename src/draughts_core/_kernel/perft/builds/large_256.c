#define KIND_LARGE
#define VECTOR_BITS 256
#include "../kinds.h"
