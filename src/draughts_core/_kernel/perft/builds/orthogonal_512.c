#define KIND_ORTHOGONAL
#define VECTOR_BITS 512
#include "../kinds.h"
