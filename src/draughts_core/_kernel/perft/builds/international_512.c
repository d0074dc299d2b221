#define KIND_INTERNATIONAL
#define VECTOR_BITS 512
#include "../kinds.h"
