#define KIND_FRISIAN
#define VECTOR_BITS 256
#include "../kinds.h"
