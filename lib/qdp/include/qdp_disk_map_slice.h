#pragma once

#include <qdp_map_obj_disk.h>

namespace QDP {

/// One slice of a field, along its last direction, as a value for binary streams.
template <class T>
class TimeSliceIO {
 public:
  TimeSliceIO(T& field, int slice) : field_(field), slice_(slice) {}

  T& getObject() const { return field_; }
  int getTimeSlice() const { return slice_; }
  void setTimeSlice(int slice) { slice_ = slice; }

  /// The other slices stay as they are.
  friend void read(BinaryReader& bin, TimeSliceIO& part) {
    bin.readSlice(latjit::detail::typedField(part.field_), part.slice_);
  }
  friend void write(BinaryWriter& bin, const TimeSliceIO& part) {
    bin.writeSlice(latjit::detail::typedField(part.field_), part.slice_);
  }

 private:
  T& field_;
  int slice_;
};

}  // namespace QDP
