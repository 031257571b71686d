// The policies that programs give to their holders of singletons.
#pragma once

namespace QDP {

template <class T>
struct CreateUsingNew {
  static T* Create() { return new T; }
  static void Destroy(T* object) { delete object; }
};

template <class T>
struct NoDestroy {
  static void ScheduleDestruction(T* /*object*/, void (* /*destroy*/)()) {}
  static void OnDeadReference() {}
};

template <class T>
struct SingleThreaded {
  using VolatileType = T;
  struct Lock {};
};

}  // namespace QDP
