#define KIND_INTERNATIONAL
#include "../kinds.h"
