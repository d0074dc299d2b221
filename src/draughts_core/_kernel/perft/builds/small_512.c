#define KIND_SMALL
#define VECTOR_BITS 512
#include "../kinds.h"
