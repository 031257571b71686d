// DLPack: copies between fields and other libraries' arrays on the same GPU.
#include <dlpack/dlpack.h>
#include <fmt/format.h>
#include <latjit/detail/gpu_arrays.h>

#include "binding.h"

namespace latjit::python {
namespace {

using detail::Word;
using Sizes = std::vector<std::int64_t>;

constexpr const char* kUnusedTensor = "dltensor";

DLDataType dataTypeOf(SiteType type) {
  const DLDataTypeCode code = type.complex ? kDLComplex : isFloat(type.word) ? kDLFloat : kDLInt;
  return {static_cast<std::uint8_t>(code),
          static_cast<std::uint8_t>(8 * storedBytes(type.word) * (type.complex ? 2 : 1)), 1};
}

/// This rank's sites, then spin and colour.
Sizes arrayShape(SiteType type, const Geometry& geometry) {
  Sizes shape(geometry.localExtents().begin(), geometry.localExtents().end());
  for (const detail::Level level : {type.spin, type.colour})
    shape.insert(shape.end(), static_cast<std::size_t>(level.rank), level.size);
  return shape;
}

/// In numbers, with the last index fastest.
Sizes compactStrides(const Sizes& shape) {
  Sizes strides(shape.size(), 1);
  for (std::size_t i = shape.size() - 1; i > 0; --i) strides[i - 1] = strides[i] * shape[i];
  return strides;
}

detail::StridedArray viewOf(char* start, const Sizes& strides, const AnyField& field) {
  const SiteType type = field.type();
  const Sizes shape = arrayShape(type, field.geometry());
  const int bytes = dataTypeOf(type).bits / 8, dimensions = field.geometry().dimensions();
  detail::StridedArray array{start, {}, {0}};
  if (type.complex) array.wordOffsets.push_back(bytes / 2);
  for (int mu = 0; mu < dimensions; ++mu) array.siteStrides.push_back(strides[mu] * bytes);
  for (auto axis = std::ssize(shape) - 1; axis >= dimensions; --axis) {
    const Sizes inner = array.wordOffsets;
    for (std::int64_t i = 1; i < shape[axis]; ++i) {
      for (const std::int64_t offset : inner)
        array.wordOffsets.push_back(offset + i * strides[axis] * bytes);
    }
  }
  return array;
}

struct ExportedTensor {
  std::shared_ptr<void> memory;
  Sizes shape;
  Sizes strides;
  DLManagedTensor managed{};
};

/// `fields` are plain, and the members of a batch if it is `stacked`.
py::capsule exportTensor(const std::vector<AnyField>& fields, bool stacked) {
  const SiteType type = fields.at(0).type();
  const Geometry geometry = fields[0].geometry();
  const std::size_t bytes = geometry.localVolume() * type.bytes();
  auto tensor = std::make_unique<ExportedTensor>();
  tensor->shape = arrayShape(type, geometry);
  {
    const py::gil_scoped_release others;
    tensor->memory = detail::allocateBesidePool(geometry, fields.size() * bytes);
    char* start = static_cast<char*>(tensor->memory.get());
    for (const AnyField& field : fields) {
      exportToGpu(field.node(), viewOf(start, compactStrides(tensor->shape), field));
      start += bytes;
    }
  }
  if (stacked) tensor->shape.insert(tensor->shape.begin(), std::ssize(fields));
  tensor->strides = compactStrides(tensor->shape);
  tensor->managed = {
      {tensor->memory.get(),
       {kDLCUDA, detail::gpuOrdinal(geometry)},
       static_cast<int>(tensor->shape.size()),
       dataTypeOf(type),
       tensor->shape.data(),
       tensor->strides.data(),
       0},
      tensor.get(),
      [](DLManagedTensor* self) { delete static_cast<ExportedTensor*>(self->manager_ctx); }};
  // Whoever takes the tensor renames the capsule, and frees the tensor later.
  const auto freeIfUnused = [](PyObject* capsule) {
    if (PyCapsule_IsValid(capsule, kUnusedTensor) == 0) return;
    auto* const unused =
        static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule, kUnusedTensor));
    unused->deleter(unused);
  };
  return py::reinterpret_steal<py::capsule>(
      PyCapsule_New(&tensor.release()->managed, kUnusedTensor, freeIfUnused));
}

Word wordOfTensor(const DLTensor& tensor, SiteType wanted) {
  const auto [code, bits, lanes] = tensor.dtype;
  for (const Word word : {Word::I32, Word::F32, Word::F64}) {
    const DLDataType own = dataTypeOf({word, code == kDLComplex && isFloat(word)});
    const bool fits = isFloat(word) ? isFloat(wanted.word) : wanted.word == word;
    if (own.code == code && own.bits == bits && lanes == 1 && fits &&
        (code == kDLComplex) == wanted.complex)
      return word;
  }
  throw py::type_error(fmt::format("a {} needs an array of {}", nameOf(wanted),
                                   wanted.complex         ? "complex64 or complex128"
                                   : isFloat(wanted.word) ? "float32 or float64"
                                                          : "int32"));
}

/// In the array's precision. The capsule stays unused, and so frees the tensor when it dies.
AnyField importTensor(const py::capsule& capsule, SiteType type, const Geometry& geometry) {
  const auto* const managed =
      static_cast<DLManagedTensor*>(PyCapsule_GetPointer(capsule.ptr(), kUnusedTensor));
  if (managed == nullptr) throw py::error_already_set();
  const DLTensor& tensor = managed->dl_tensor;
  const Sizes shape(tensor.shape, tensor.shape + tensor.ndim), wanted = arrayShape(type, geometry);
  if (shape != wanted) {
    throw py::value_error(fmt::format("this rank's part of a {} has the shape ({}), not ({})",
                                      nameOf(type), fmt::join(wanted, ", "),
                                      fmt::join(shape, ", ")));
  }
  AnyField field(type.withWord(wordOfTensor(tensor, type)), geometry);
  const Sizes strides = tensor.strides != nullptr
                            ? Sizes(tensor.strides, tensor.strides + tensor.ndim)
                            : compactStrides(shape);
  const py::gil_scoped_release others;
  importFromGpu(field.node(),
                viewOf(static_cast<char*>(tensor.data) + tensor.byte_offset, strides, field));
  return field;
}

}  // namespace

void bindArrayExchange(py::module_& module) {
  module.def("export_tensor", &exportTensor);
  module.def("import_tensor", &importTensor);
  module.def("gpu_ordinal", &detail::gpuOrdinal);
  module.def("gpu_stream", [](const Geometry& geometry) {
    return reinterpret_cast<std::uintptr_t>(detail::gpuStream(geometry));
  });
}

}  // namespace latjit::python
