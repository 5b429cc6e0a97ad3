find_package(OpenCL REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)

paretune_module(kfusion paretune_support paretune_datasets)
target_link_libraries(paretune_kfusion PRIVATE OpenCL::OpenCL Eigen3::Eigen PNG::PNG)

add_executable(paretune-kfusion cli/main.cpp)
target_link_libraries(paretune-kfusion PRIVATE paretune_kfusion CLI11::CLI11)
set_target_properties(paretune-kfusion PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
