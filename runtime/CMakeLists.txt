find_package(OpenMP REQUIRED COMPONENTS CXX GLOBAL)

latjit_room(runtime INTERNAL
  SOURCES
    accumulators.cpp backend.cpp compilers/compile.cpp compilers/llvm.cpp compilers/nvrtc.cpp
    devices/cpu_device.cpp devices/cuda_device.cpp devices/cuda_driver.cpp
    executor.cpp field_memory.cpp fields.cpp geometry.cpp graph.cpp host_access.cpp kernel.cpp
    lattice.cpp launcher.cpp pool.cpp profile.cpp recorder.cpp selections.cpp settings.cpp
    probes.cpp shared_library.cpp site_map.cpp tuner.cpp tuning_space.cpp
  USES codegen cache
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ${LATJIT_XXHASH}
            ${CMAKE_DL_LIBS})

# LLVM lives in a module of its own, opened only when something has to be compiled.
find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19/lib/cmake/llvm)
if(LLVM_FOUND)
  add_library(latjit_llvm MODULE compilers/llvm_module.cpp)
  target_include_directories(latjit_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_include_directories(latjit_llvm PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(latjit_llvm PRIVATE LLVM)
else()
  message(WARNING "LLVM 19 was not found (Debian: llvm-19-dev), so this build can run CPU kernels "
                  "only from a filled cache. Set LLVM_DIR if it is installed elsewhere.")
endif()
