#define KIND_ENGLISH
#define METHOD SCALAR_ENGLISH
#include "../kinds.h"
