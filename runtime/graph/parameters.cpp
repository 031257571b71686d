#include "runtime/graph/parameters.h"

#include <latjit/error.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/graph/statement_block.h"
#include "runtime/memory/host_mirror.h"

namespace latjit::detail {
namespace {

ValueTerm& asValue(const Ref& value) { return static_cast<ValueTerm&>(*value.get()); }
bool isHostValue(const Ref& value) { return opOf(value) == Op::Scalar && !isBatch(value); }
bool isSingleField(const Ref& field) { return opOf(field) == Op::Field && !isBatch(field); }

}  // namespace

FormalParameters::FormalParameters(const Refs& fields, const Refs& scalars)
    : results_(fields.size()), lastBuffers_(fields.size()) {
  if (!std::ranges::all_of(fields, isSingleField) || !std::ranges::all_of(scalars, isHostValue))
    throw InternalError("a parameter of a traced function is no single field or host value");
  for (const Ref& model : fields) {
    geometryOf(model);
    FieldTerm& formal = asField(fields_.emplace_back(fieldLike(asField(model))));
    formal.codecIsCopied = formal.blank = false;
    noteWriting(formal);
  }
  for (const Ref& model : scalars) {
    const Ref& formal = scalars_.emplace_back(hostValue(typeOfNode(model), asValue(model).data()));
    asValue(formal).formal = true;
  }
}

void FormalParameters::noteUse(const FieldTerm& field, bool written) {
  if (fields_.empty()) return;
  used_.insert(&field);
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    if (written && fields_[i].get() == &field) results_[i] = true;
  }
}

bool FormalParameters::accept(const Refs& fields) const {
  return std::ranges::equal(fields, fields_, [](const Ref& actual, const Ref& formal) {
    if (!isSingleField(actual)) return false;
    const FieldTerm& a = asField(actual);
    const FieldTerm& b = asField(formal);
    return a.type == b.type && a.held == b.held && a.codec == b.codec &&
           (!a.lattice || a.lattice == b.lattice);
  });
}

void FormalParameters::check(const Refs& fields, const Refs& scalars) const {
  const auto fits = [](const Ref& actual, const Ref& formal) {
    return isHostValue(actual) && typeOfNode(actual) == typeOfNode(formal);
  };
  if (!accept(fields) || !std::ranges::equal(scalars, scalars_, fits)) {
    throw Error(
        "a traced function was given parameters of other types, geometries, sites or codecs than "
        "it was traced for: trace it again");
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    bool twice = used_.contains(fields[i].get());
    for (std::size_t j = 0; j < i; ++j) twice |= results_[j] && fields[j].get() == fields[i].get();
    if (!results_[i] || !twice) continue;
    throw Error(
        "a traced function was given a field for a result that it also knows as another result, or "
        "by name: give it a copy");
  }
}

FormalParameters::Call::Call(FormalParameters& formal, const Refs& fields, const Refs& scalars)
    : formal_(formal), fields_(fields) {
  formal.check(fields, scalars);
  for (const Ref& field : fields) beforeReading(asField(field));
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (formal.results_[i]) beforeWriting(asField(fields[i]));
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    FieldTerm& actual = asField(fields[i]);
    actual.lattice = asField(formal.fields_[i]).lattice;
    asField(formal.fields_[i]).buffer = actual.buffer;
    repeats_ &= std::exchange(formal.lastBuffers_[i], actual.buffer.get()) == actual.buffer.get();
  }
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (formal.results_[i]) asField(fields[i]).buffer.reset();  // or it would be copied first
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const ValueTerm& actual = asValue(scalars[i]);
    ValueTerm& value = asValue(formal.scalars_[i]);
    repeats_ &= std::memcmp(value.data(), actual.data(), actual.type.bytes()) == 0;
    value.small = actual.small;
    value.large = actual.large;
  }
}

FormalParameters::Call::~Call() {
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    std::shared_ptr<Buffer> borrowed = std::move(asField(formal_.fields_[i]).buffer);
    if (!formal_.results_[i]) continue;
    asField(fields_[i]).buffer = std::move(borrowed);
    asField(fields_[i]).blank = false;
  }
}

}  // namespace latjit::detail
