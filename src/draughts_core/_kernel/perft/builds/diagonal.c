#define KIND_DIAGONAL
#include "../kinds.h"
