find_package(OpenCL REQUIRED)
find_package(CLI11 REQUIRED)
find_package(PNG REQUIRED)

paretune_module(host paretune_support OpenCL::OpenCL)
target_link_libraries(paretune_host PRIVATE CLI11::CLI11 PNG::PNG)
