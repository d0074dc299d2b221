#define KIND_ORTHOGONAL
#define VECTOR_BITS 256
#include "../kinds.h"
