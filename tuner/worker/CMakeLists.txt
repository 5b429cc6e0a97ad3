find_package(OpenCL REQUIRED)
find_package(Threads REQUIRED)
paretune_module(worker paretune_program paretune_repo OpenCL::OpenCL Threads::Threads)
