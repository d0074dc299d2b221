#define KIND_FRISIAN
#define METHOD SCALAR_FRISIAN
#include "../kinds.h"
