#define KIND_8X8
#define VECTOR_BITS 512
#define METHOD VECTOR_512_8X8
#include "../kinds.h"
