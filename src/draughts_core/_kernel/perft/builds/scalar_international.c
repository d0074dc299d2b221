#define KIND_INTERNATIONAL
#define METHOD SCALAR_INTERNATIONAL
#include "../kinds.h"
