# paretune_module(NAME DEPENDENCY...): the current folder's sources as the library paretune_NAME.
function(paretune_module name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_library(paretune_${name} STATIC ${sources})
    target_include_directories(paretune_${name} PUBLIC ${PROJECT_SOURCE_DIR})
    target_link_libraries(paretune_${name} PUBLIC ${ARGN})
endfunction()

# paretune_suite(DEPENDENCY...): the current folder's sources as the test program test_FOLDER.
function(paretune_suite)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp)
    add_executable(test_${name} ${sources})
    target_link_libraries(test_${name} PRIVATE paretune_harness ${ARGN})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    add_dependencies(suites test_${name})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

# paretune_script_suite(): the current folder's pytest files, which drive a browser or a peer. They find the program
# in the variable PARETUNE.
set(PARETUNE_PYTHON ${PROJECT_BINARY_DIR}/test-tools/bin/python CACHE FILEPATH "A Python with scripts/test-requirements.txt")
function(paretune_script_suite)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
    add_dependencies(suites paretune)
    add_test(NAME ${name} COMMAND ${PARETUNE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT PARETUNE=$<TARGET_FILE:paretune>)
endfunction()

# The program finds what is bundled with it under share/paretune, beside itself.
set(PARETUNE_SHARE ${PROJECT_BINARY_DIR}/share/paretune)
file(MAKE_DIRECTORY ${PARETUNE_SHARE})
foreach(folder IN ITEMS datasets kernels meta programs)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PARETUNE_SHARE}/${folder} SYMBOLIC)
endforeach()
