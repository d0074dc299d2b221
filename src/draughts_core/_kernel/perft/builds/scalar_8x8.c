#define KIND_8X8
#define METHOD SCALAR_8X8
#include "../kinds.h"
