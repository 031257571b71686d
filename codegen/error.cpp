#include <latjit/error.h>

namespace latjit {

InternalError::InternalError(const std::string& what)
    : Error("internal error: " + what + ". This is a fault in latjit; please report it.") {}

}  // namespace latjit
