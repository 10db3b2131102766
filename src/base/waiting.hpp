#pragma once

// A pipe or a terminal can keep a read or a write waiting for ever. An interpreter that is hosting the library must
// still get to run its signal handlers.

namespace colwire {

/// For the whole process. `check` is called about every 50 ms on each thread that waits, and may throw to end the wait.
void set_wait_check(void (*check)());

/// Returns once `descriptor` is ready for `events`, or at once if there is no check.
void wait_with_checks(int descriptor, short events);

/// As `::open`, which for a named pipe waits for the other end.
int open_with_checks(const char* path, int flags);

}  // namespace colwire
