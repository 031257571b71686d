// Starting and stopping a program, and QDP++'s hints, which latjit does not need.
#pragma once

namespace QDP {

/// Applies the flags of <latjit/options.h>. Others are ignored, and all stay in `argv`.
void QDP_initialize(int* argc, char*** argv);
bool QDP_isInitialized();
/// Waits for all ranks.
void QDP_finalize();

/// Ends the whole job. A status of 0 becomes 1.
[[noreturn]] void QDP_abort(int status);
/// These format as printf does, and print one line: QDP_info on the first rank's standard output,
/// and the errors on any rank's standard error.
[[noreturn]] void QDP_error_exit(const char* format, ...);
int QDP_error(const char* format, ...);
int QDP_info(const char* format, ...);

inline void QDP_suspend() {}
inline void QDP_resume() {}

/// The pool moves fields by itself.
inline namespace Hints {
template <class T>
void moveToFastMemoryHint(T& /*field*/, bool /*copy*/ = false) {}
template <class T>
void revertFromFastMemoryHint(T& /*field*/, bool /*copy*/ = false) {}
}  // namespace Hints

/// The level is only remembered: -profile times every kernel. Setting returns the old one.
int getProfileLevel();
int setProfileLevel(int level);

}  // namespace QDP

#define QDP_PUSH_PROFILE(level)
#define QDP_POP_PROFILE()
