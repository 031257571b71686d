latjit_inner_room(process EXPORTS cores.h settings.h shared_library.h turn.h)
latjit_inner_room(compilers EXPORTS compile.h)
latjit_inner_room(ranks EXPORTS communicator.h grid.h placement.h watchdog.h
  REACHES_UP graph/waiting.h)  # statements run before a rank waits for another
latjit_inner_room(devices EXPORTS device.h pages.h patient_device.h
  REACHES_UP profile/profile.h)
latjit_inner_room(kernels EXPORTS background.h cache_sharing.h kernel.h
  # Variants are compiled ahead for every layout and tuning that a machine may want.
  REACHES_UP lattice/site_map.h machine.h profile/profile.h tuning/tuner.h tuning/tuning_space.h)
latjit_inner_room(profile EXPORTS call_site.h operations.h profile.h
  REACHES_UP graph/waiting.h machine.h memory/pool.h)  # it reports on them
latjit_inner_room(lattice EXPORTS lattice.h site_map.h
  REACHES_UP graph/waiting.h launch/executor.h machine.h)  # a lattice keeps its plans
latjit_inner_room(memory EXPORTS field_memory.h host_mirror.h pool.h
  # A field is a node, and the host sees it only after its pending statements.
  REACHES_UP graph/observer.h graph/recorder.h graph/terms.h)
latjit_inner_room(transports EXPORTS transports.h)
latjit_inner_room(tuning EXPORTS tuned_launch.h)
latjit_inner_room(launch EXPORTS bound_program.h executor.h step_listener.h
  REACHES_UP graph/selections.h graph/terms.h)  # operands are nodes
latjit_inner_room(graph EXPORTS recorder.h)
latjit_inner_room(.)

latjit_room(runtime NO_CALL_SITES USES codegen cache INTERNALS codegen_kernels cache_stores
  EXCEPT compilers/llvm_module.cpp ranks/mpi_module.cpp
  LIBRARIES fmt::fmt nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX ${LATJIT_XXHASH}
            ${CMAKE_DL_LIBS})

# It defines functions that the other sources declare.
set_source_files_properties(process/host_math.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

latjit_interface(runtime_grids HEADERS ranks/grid.h)
latjit_interface(runtime_modules HEADERS process/shared_library.h)
latjit_interface(runtime_ranks HEADERS ranks/communicator.h ranks/shared_file.h)
# Formulas and statements, with nothing of memory or devices.
latjit_interface(runtime_graph INTERNALS codegen_program
  HEADERS graph/leaves.h graph/observer.h graph/selections.h graph/term.h process/turn.h)
# Fields and lattices as they lie in memory.
latjit_interface(runtime_fields INTERNALS runtime_graph codegen_plans
  HEADERS graph/recorder.h graph/terms.h lattice/lattice.h lattice/site_map.h launch/bound_program.h
          devices/device.h devices/launch_rows.h devices/pages.h devices/patient_device.h machine.h
          memory/pool.h)
# What the command measures and reports.
latjit_interface(runtime_workings INTERNALS runtime_fields runtime_ranks codegen_kernels cache_stores
  HEADERS compilers/compile.h kernels/background.h kernels/kernel.h kernels/precompile.h
          kernels/variants.h launch/step_listener.h process/cores.h process/settings.h
          profile/operations.h profile/probes.h profile/profile.h ranks/grid.h ranks/modules.h
          transports/choices.h tuning/tuner.h)

# GCC's libbacktrace names the call sites in a profile.
file(GLOB gcc_folders /usr/lib/gcc/${CMAKE_SYSTEM_PROCESSOR}-*/*)
find_library(LATJIT_BACKTRACE backtrace HINTS ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES} ${gcc_folders})
find_file(LATJIT_BACKTRACE_HEADER backtrace.h
  HINTS ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES} ${gcc_folders} PATH_SUFFIXES include)
if(LATJIT_BACKTRACE AND LATJIT_BACKTRACE_HEADER)
  target_link_libraries(latjit_runtime PRIVATE ${LATJIT_BACKTRACE})
  set_source_files_properties(profile/call_site.cpp PROPERTIES
    COMPILE_DEFINITIONS LATJIT_BACKTRACE_HEADER="${LATJIT_BACKTRACE_HEADER}")
endif()

# LLVM lives in a module of its own, opened only when something has to be compiled.
find_package(LLVM 19.1 CONFIG QUIET HINTS /usr/lib/llvm-19/lib/cmake/llvm)
if(LLVM_FOUND)
  add_library(latjit_llvm MODULE compilers/llvm_module.cpp)
  target_include_directories(latjit_llvm SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  latjit_see_own_folder(latjit_llvm)
  target_link_libraries(latjit_llvm PRIVATE LLVM)
  set_property(GLOBAL APPEND PROPERTY LATJIT_MODULES latjit_llvm)
else()
  message(WARNING "LLVM 19 was not found (Debian: llvm-19-dev), so this build can run CPU kernels "
                  "only from a filled cache. Set LLVM_DIR if it is installed elsewhere.")
endif()

# So does MPI, in one module for each family that is installed. MPI_C_COMPILER picks one instead.
function(latjit_mpi_module flavour library)
  add_library(latjit_${flavour} MODULE ranks/mpi_module.cpp)
  latjit_see_own_folder(latjit_${flavour})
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
