#define KIND_FRISIAN
#define VECTOR_BITS 256
#define METHOD VECTOR_256_FRISIAN
#include "../kinds.h"
