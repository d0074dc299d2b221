#define KIND_SMALL
#include "../kinds.h"
