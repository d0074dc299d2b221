#define KIND_ENGLISH
#define VECTOR_BITS 512
#include "../kinds.h"
