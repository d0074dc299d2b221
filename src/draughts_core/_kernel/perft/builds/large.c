#define KIND_LARGE
#include "../kinds.h"
