#define KIND_FRISIAN
#include "../kinds.h"
