#define KIND_ENGLISH
#include "../kinds.h"
