add_library(faulty_driver MODULE driver/faulty_driver.cpp)
find_package(OpenCL REQUIRED)
target_link_libraries(faulty_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})
# It is preloaded into the linker that PoCL starts too, which has no sanitizer.
if(PARETUNE_SANITIZE)
    target_compile_options(faulty_driver PRIVATE -fno-sanitize=all)
    target_link_options(faulty_driver PRIVATE -fno-sanitize=all)
endif()

paretune_suite(paretune_user)
add_dependencies(test_cli faulty_driver)
target_compile_definitions(test_cli PRIVATE PARETUNE_FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")
