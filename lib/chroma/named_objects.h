// The objects that measurements hand to one another by id. Reading the input declares them, with
// their records, so that every use is checked in advance; running fills in their fields.
#pragma once

#include <latjit/dsl.h>
#include <latjit/dsl/any_field.h>
#include <latjit/gauge/observables.h>

#include <any>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "memory_estimate.h"
#include "quark_record.h"

namespace latjit::detail::chroma {

struct GaugeObject {
  GaugeRecord record;
  AnyGaugeField links{};
  GaugeObservables observables{};
  GaugeBoundary boundary{};  // as far as it is known

  /// Also measures the observables, which most measurements repeat in their output.
  void fill(const AnyGaugeField& u);
  void release() { links = AnyGaugeField(); }
};

struct QuarkObject {
  std::string id;
  QuarkRecord record;
  std::optional<AnyField> field{};
  std::optional<LatticePropagator> dirac{};  // a second name for it, if it has that type
  std::vector<double> correlator{};  // the sum of |field|^2 on each slice of the source's j_decay

  /// Also measures the correlator.
  void fill(const AnyField& s);
  void release();
};

enum class FieldKind { Gauge, Propagator, Fermion, ColourMatrix, Staggered };

/// For three colours. Of a gauge field, that of one direction.
SiteType siteTypeOfKind(FieldKind kind);
std::int64_t bytesPerSite(FieldKind kind);

/// What travels with a field.
struct ObjectRecord {
  static ObjectRecord of(const QuarkRecord& steps) {
    return {[steps](XmlWriter& xml) { steps.write(xml, steps.root()); }, steps};
  }

  GaugeRecord write;                   // one element
  std::optional<QuarkRecord> quark{};  // what that says, if it is known to come from a source
  GaugeBoundary boundary{};            // of a gauge field
};

/// Any field that is neither a GaugeObject nor a QuarkObject.
struct FieldObject {
  ObjectRecord record;
  std::optional<AnyField> field{};

  void release() { field.reset(); }
};

/// The stages of a QuarkObject.
enum class ObjectKind {
  Source,
  Propagator,
  SinkPropagator,
  SequentialSource,
  SequentialPropagator,
  StaggeredSource,
  StaggeredPropagator,
  StaggeredSinkPropagator,
};

/// What exists at the point that reading has reached. Each `id` is the element that holds one.
class NamedObjects {
 public:
  /// Starts with `default_gauge_field`.
  explicit NamedObjects(const std::shared_ptr<GaugeObject>& defaultGauge);

  /// Throws if the field is open, and the measurement is for periodic ones.
  std::shared_ptr<const GaugeObject> gauge(const XmlElement& id) const;
  std::shared_ptr<GaugeObject> declareGauge(const XmlElement& id, const GaugeRecord& record);

  std::shared_ptr<const QuarkObject> quark(const XmlElement& id, ObjectKind kind) const;
  /// One of several kinds.
  std::shared_ptr<const QuarkObject> quark(const XmlElement& id,
                                           const std::vector<ObjectKind>& kinds) const;
  /// At any stage, but not staggered.
  std::shared_ptr<const QuarkObject> anyQuark(const XmlElement& id) const;
  std::shared_ptr<const QuarkObject> anyStaggeredQuark(const XmlElement& id) const;
  /// Its kind follows from the record.
  std::shared_ptr<QuarkObject> declare(const XmlElement& id, const QuarkRecord& record);

  bool holdsField(const XmlElement& id, FieldKind kind) const;
  std::shared_ptr<const FieldObject> field(const XmlElement& id, FieldKind kind) const;
  std::shared_ptr<FieldObject> declareField(const XmlElement& id, FieldKind kind,
                                            const ObjectRecord& record);

  /// Any other kind is a struct with `kDescription` and `release()`, as BasisObject is.
  template <class Object>
  std::shared_ptr<const Object> get(const XmlElement& id) const {
    return held<Object>(id, {Object::kDescription});
  }
  template <class Object>
  std::shared_ptr<Object> declare(const XmlElement& id, Object object, std::int64_t bytesPerSite) {
    return hold(id, std::move(object), Object::kDescription, bytesPerSite);
  }

  /// Frees the id now, and returns the action that frees the field.
  std::function<void()> erase(const XmlElement& id);
  /// The same for an id that exists, and that no element names.
  std::function<void()> drop(const std::string& id);
  /// Frees the fields of all that have not been erased.
  void releaseAll() const;
  std::vector<std::string> ids() const;
  /// Those that have been asked for, or erased, since the last call.
  std::set<std::string> takeUsedIds() { return std::exchange(used_, {}); }

  /// What is declared from now on exists only at the updates that `frequency` divides, and what is
  /// asked for must exist at all of those.
  void setFrequency(int frequency) { frequency_ = frequency; }

  /// The measurement that is being read needs this much beside the objects, while it runs.
  void reserveWork(std::int64_t bytesPerSite);
  /// Its kernels shift so much forwards and backwards, for a site.
  void reserveShifts(std::int64_t bytesPerSite);
  /// It solves for so many columns at once if there is room. Each has `vectors` of this size.
  void reserveColumns(int columns, int vectors, std::int64_t vectorBytes);
  /// Ends the reading of a measurement, and returns what is in use at its peak.
  MemoryUse finishMeasurement();

 private:
  using Descriptions = std::vector<std::string_view>;

  struct Entry {
    std::string_view description;
    std::any object;  // a shared_ptr
    std::function<void()> release;
    std::int64_t bytesPerSite;
    int frequency;
  };

  template <class Object>
  std::shared_ptr<Object> held(const XmlElement& id, const Descriptions& wanted) const {
    return std::any_cast<std::shared_ptr<Object>>(find(id, wanted).object);
  }
  template <class Object>
  std::shared_ptr<Object> hold(const XmlElement& id, Object object, std::string_view description,
                               std::int64_t bytesPerSite) {
    const auto shared = std::make_shared<Object>(std::move(object));
    add(id, {description, shared, [shared] { shared->release(); }, bytesPerSite, frequency_});
    return shared;
  }

  void add(const XmlElement& id, const Entry& entry);
  /// Anything will do if `wanted` is empty.
  const Entry& find(const XmlElement& id, const Descriptions& wanted) const;

  std::map<std::string, Entry> entries_;
  std::map<std::string, int> erasedOnLine_;
  mutable std::set<std::string> used_;
  int frequency_ = 1;
  MemoryUse reserved_;
};

}  // namespace latjit::detail::chroma
