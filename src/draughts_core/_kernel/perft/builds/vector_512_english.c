#define KIND_ENGLISH
#define VECTOR_BITS 512
#define METHOD VECTOR_512_ENGLISH
#include "../kinds.h"
