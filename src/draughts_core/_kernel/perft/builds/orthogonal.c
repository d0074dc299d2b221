#define KIND_ORTHOGONAL
#include "../kinds.h"
