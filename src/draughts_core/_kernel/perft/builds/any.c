#define KIND_ANY
#include "../kinds.h"
