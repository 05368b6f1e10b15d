#pragma once
#include "../second.h"
enum { FROM_HEADERS = 3 * FROM_SECOND };
