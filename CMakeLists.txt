cmake_minimum_required(VERSION 3.25)
project(paretune VERSION 0.2.0 LANGUAGES CXX)

option(PARETUNE_WERROR "Treat compiler warnings as errors" OFF)
option(PARETUNE_TESTS "Offer the test targets" OFF)
option(PARETUNE_SANITIZE "Build with Clang's address and undefined-behaviour sanitizers, and offer the fuzzer" OFF)

include(cmake/toolchain.cmake)
include(cmake/modules.cmake)

# Each folder is a target that names the folders it may use, so an include against the flow fails to link.
file(GLOB folders CONFIGURE_DEPENDS support/CMakeLists.txt repo/CMakeLists.txt repo/*/CMakeLists.txt
     datasets/CMakeLists.txt tuner/*/CMakeLists.txt programs/*/CMakeLists.txt)
foreach(folder IN LISTS folders)
    cmake_path(GET folder PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
add_subdirectory(packaging)

if(PARETUNE_TESTS)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
