#ifndef RL_CATALOG_CATALOG_H
#define RL_CATALOG_CATALOG_H
#include "base/text.h"
#include <racklens/racklens.h>
#endif
