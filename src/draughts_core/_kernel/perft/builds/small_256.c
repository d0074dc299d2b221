#define KIND_SMALL
#define VECTOR_BITS 256
#include "../kinds.h"
