add_library(faulty_driver MODULE driver/faulty_driver.cpp)
find_package(OpenCL REQUIRED)
target_link_libraries(faulty_driver PRIVATE OpenCL::OpenCL ${CMAKE_DL_LIBS})

paretune_suite(paretune_user)
add_dependencies(test_cli faulty_driver)
target_compile_definitions(test_cli PRIVATE PARETUNE_FAULTY_DRIVER="$<TARGET_FILE:faulty_driver>")
