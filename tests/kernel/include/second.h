#pragma once
enum { FROM_SECOND = 100 };
