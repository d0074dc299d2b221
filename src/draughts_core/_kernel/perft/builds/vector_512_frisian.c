#define KIND_FRISIAN
#define VECTOR_BITS 512
#define METHOD VECTOR_512_FRISIAN
#include "../kinds.h"
