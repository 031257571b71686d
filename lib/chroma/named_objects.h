// The objects that measurements hand to one another by id. Reading the input declares them, with
// their records, so that every use is checked in advance; running fills in their fields.
#pragma once

#include <latjit/dsl.h>
#include <latjit/gauge/observables.h>

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "quark_record.h"

namespace latjit::detail::chroma {

struct GaugeObject {
  GaugeRecord record;
  GaugeField links{};
  GaugeObservables observables{};

  /// Also measures the observables, which most measurements repeat in their output.
  void fill(const GaugeField& u);
  void release() { links = GaugeField(); }
};

struct QuarkObject {
  std::string id;
  QuarkRecord record;
  std::optional<LatticePropagator> field{};
  std::vector<double> correlator{};  // the sum of |field|^2 on each slice of the source's j_decay

  /// Also measures the correlator.
  void fill(const LatticePropagator& s);
  void release() { field.reset(); }
};

enum class ObjectKind { Gauge, Source, Propagator, SinkPropagator };

/// What exists at the point that reading has reached. Each `id` is the element that holds one.
class NamedObjects {
 public:
  /// Starts with `default_gauge_field`.
  explicit NamedObjects(const std::shared_ptr<GaugeObject>& defaultGauge);

  std::shared_ptr<const GaugeObject> gauge(const XmlElement& id) const;
  std::shared_ptr<const QuarkObject> quark(const XmlElement& id, ObjectKind kind) const;
  /// A source or either kind of propagator.
  std::shared_ptr<const QuarkObject> anyQuark(const XmlElement& id) const;
  std::shared_ptr<GaugeObject> declareGauge(const XmlElement& id, const GaugeRecord& record);
  std::shared_ptr<QuarkObject> declare(const XmlElement& id, const QuarkRecord& record);
  /// Frees the id now, and returns the action that frees the field.
  std::function<void()> erase(const XmlElement& id);

 private:
  struct Entry {
    ObjectKind kind;
    std::variant<std::shared_ptr<GaugeObject>, std::shared_ptr<QuarkObject>> object;
  };

  void add(const XmlElement& id, const Entry& entry);
  const Entry& find(const XmlElement& id, std::optional<ObjectKind> kind) const;

  std::map<std::string, Entry> entries_;
  std::map<std::string, int> erasedOnLine_;
};

}  // namespace latjit::detail::chroma
