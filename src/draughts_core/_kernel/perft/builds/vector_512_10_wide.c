#define KIND_10_WIDE
#define VECTOR_BITS 512
#define METHOD VECTOR_512_10_WIDE
#include "../kinds.h"
