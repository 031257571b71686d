// The compressed, rotated and preconditioned forms of a Wilson or clover operator.
#pragma once

#include "stencil.h"

namespace latjit::detail {

/// `given` has the links as they are, with their weights apart.
template <class Field>
std::function<FastForm<Field>(const FormRequest&)> wilsonFastForms(WilsonStencil<double> given,
                                                                   int timeDirection);

}  // namespace latjit::detail
