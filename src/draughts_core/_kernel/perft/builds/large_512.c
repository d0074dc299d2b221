#define KIND_LARGE
#define VECTOR_BITS 512
#include "../kinds.h"
