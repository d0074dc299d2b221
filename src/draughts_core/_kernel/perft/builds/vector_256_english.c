#define KIND_ENGLISH
#define VECTOR_BITS 256
#define METHOD VECTOR_256_ENGLISH
#include "../kinds.h"
