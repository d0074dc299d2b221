#define KIND_INTERNATIONAL
#define VECTOR_BITS 256
#include "../kinds.h"
