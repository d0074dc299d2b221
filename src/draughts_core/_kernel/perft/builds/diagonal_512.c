#define KIND_DIAGONAL
#define VECTOR_BITS 512
#include "../kinds.h"
