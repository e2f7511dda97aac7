#pragma once

#include <functional>

extern volatile int work;

std::function<void()> distantCallback();
