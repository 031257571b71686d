latjit_room(runtime INTERNAL
  SOURCES
    accumulators.cpp backend.cpp background.cpp call_site.cpp
    compilers/compile.cpp compilers/llvm.cpp compilers/nvrtc.cpp
    devices/cpu_device.cpp devices/cuda_device.cpp devices/cuda_driver.cpp
    devices/cores.cpp devices/pages.cpp devices/patient_device.cpp devices/threads.cpp
    executor.cpp field_memory.cpp fields.cpp geometry.cpp graph.cpp halo_exchange.cpp
    host_access.cpp host_mirror.cpp inspection.cpp statement_trace.cpp kernel.cpp
    lattice.cpp launcher.cpp memory.cpp operations.cpp options.cpp pool.cpp
    probes.cpp profile.cpp profile_report.cpp
    ranks/collectives.cpp ranks/grid.cpp ranks/job.cpp ranks/lone_communicator.cpp
    ranks/launch.cpp ranks/placement.cpp ranks/posix_file.cpp
    field_name.cpp packing.cpp recorder.cpp replay.cpp survey.cpp tables.cpp turn.cpp
    selections.cpp settings.cpp shared_library.cpp site_map.cpp site_order.cpp tuner.cpp
    tuned_launch.cpp tuning_space.cpp progress.cpp
    cache_miss.cpp cache_sharing.cpp precompile.cpp variants.cpp
  USES codegen cache
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ${LATJIT_XXHASH}
            ${CMAKE_DL_LIBS})

# GCC's libbacktrace names the call sites in a profile.
file(GLOB gcc_folders /usr/lib/gcc/${CMAKE_SYSTEM_PROCESSOR}-*/*)
find_library(LATJIT_BACKTRACE backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${gcc_folders})
find_file(LATJIT_BACKTRACE_HEADER backtrace.h
  HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} ${gcc_folders} PATH_SUFFIXES include)
if(LATJIT_BACKTRACE AND LATJIT_BACKTRACE_HEADER)
  target_link_libraries(latjit_runtime PRIVATE ${LATJIT_BACKTRACE})
  set_source_files_properties(call_site.cpp PROPERTIES
    COMPILE_DEFINITIONS LATJIT_BACKTRACE_HEADER="${LATJIT_BACKTRACE_HEADER}")
endif()

# LLVM lives in a module of its own, opened only when something has to be compiled.
find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19/lib/cmake/llvm)
if(LLVM_FOUND)
  add_library(latjit_llvm MODULE compilers/llvm_module.cpp)
  target_include_directories(latjit_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_include_directories(latjit_llvm PRIVATE ${PROJECT_SOURCE_DIR})
  target_link_libraries(latjit_llvm PRIVATE LLVM)
  set_property(GLOBAL APPEND PROPERTY LATJIT_MODULES latjit_llvm)
else()
  message(WARNING "LLVM 19 was not found (Debian: llvm-19-dev), so this build can run CPU kernels "
                  "only from a filled cache. Set LLVM_DIR if it is installed elsewhere.")
endif()

# So does MPI, in one module for each family that is installed. MPI_C_COMPILER picks one instead.
function(latjit_mpi_module flavour library)
  add_library(latjit_${flavour} MODULE ranks/mpi_module.cpp)
  target_include_directories(latjit_${flavour} PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_definitions(latjit_${flavour} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_link_libraries(latjit_${flavour} PRIVATE ${library})
  set_property(GLOBAL APPEND PROPERTY LATJIT_MODULES latjit_${flavour})
endfunction()

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND AND NOT MPI_C_COMPILER)
  pkg_check_modules(OPENMPI QUIET IMPORTED_TARGET ompi-c)
  pkg_check_modules(MPICH QUIET IMPORTED_TARGET mpich)
endif()
if(OPENMPI_FOUND)
  latjit_mpi_module(openmpi PkgConfig::OPENMPI)
endif()
if(MPICH_FOUND)
  set_target_properties(PkgConfig::MPICH PROPERTIES INTERFACE_COMPILE_OPTIONS "" INTERFACE_LINK_OPTIONS "")
  latjit_mpi_module(mpich PkgConfig::MPICH)
endif()
if(NOT OPENMPI_FOUND AND NOT MPICH_FOUND)
  set(MPI_DETERMINE_LIBRARY_VERSION ON)
  find_package(MPI QUIET COMPONENTS C)
  if(MPI_C_LIBRARY_VERSION_STRING MATCHES "Open MPI")
    latjit_mpi_module(openmpi MPI::MPI_C)
  elseif(MPI_C_FOUND)
    latjit_mpi_module(mpich MPI::MPI_C)
  endif()
endif()
