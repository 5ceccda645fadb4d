// The core of bench, with the CPU back end. It needs only the standard library and POSIX.
#pragma once

#include <bench/backend/cpu.hpp>
#include <bench/measure/best.hpp>
#include <bench/measure/transfers.hpp>
#include <bench/model/roofline.hpp>
#include <bench/report/print.hpp>
#include <bench/rtc/kernel.hpp>
