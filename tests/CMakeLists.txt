find_package(doctest REQUIRED)

include(Tests.cmake)

add_library(test_main OBJECT main.cpp)
target_link_libraries(test_main PUBLIC doctest::doctest)
target_compile_definitions(test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS
  LATJIT_SHARED_DIR="${PROJECT_SOURCE_DIR}/../shared")

# The folders mirror the rooms, and each lists its own tests.
file(GLOB_RECURSE lists CONFIGURE_DEPENDS CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE} ${CMAKE_CURRENT_SOURCE_DIR}/package/outside/CMakeLists.txt)
foreach(list ${lists})
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
