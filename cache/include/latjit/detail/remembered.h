// Results of slow calculations on the host, kept beside the kernels.
#pragma once

#include <functional>
#include <string>

namespace latjit::detail {

/// What `compute` returns, which must depend on `question` alone. It is read from the folder
/// `subject` of the cache if it is there and sound, and otherwise computed and stored.
std::string remembered(const std::string& subject, const std::string& question,
                       const std::function<std::string()>& compute);

}  // namespace latjit::detail
