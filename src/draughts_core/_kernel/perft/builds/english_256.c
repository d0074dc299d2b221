#define KIND_ENGLISH
#define VECTOR_BITS 256
#include "../kinds.h"
