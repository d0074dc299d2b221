#define KIND_DIAGONAL
#define VECTOR_BITS 256
#include "../kinds.h"
