#define KIND_FRISIAN
#define VECTOR_BITS 512
#include "../kinds.h"
